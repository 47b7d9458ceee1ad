package ci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin/review"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// reportWidth is the width at which the report of the check is wrapped, since a job has no terminal to ask.
const reportWidth = 80

// checkServers checks the agent's servers against their pins. A status other than 0 ends the run.
func (j *job) checkServers() (results []standing.Result, status int, err error) {
	// The client gives servers the variables of the caller's settings, so the check does too.
	withCallerEnv := *j.machine
	withCallerEnv.Env = slices.Concat(j.machine.Env, j.callerSettings.Env(j.machine))
	j.machine = &withCallerEnv

	frozen := j.frozen()
	layers, err := policyfile.Layers(frozen)
	if err != nil {
		return nil, 0, err
	}
	servers, err := j.findServers()
	if err != nil || len(servers) == 0 {
		return nil, 0, err
	}
	if err := j.checkPrograms(servers); err != nil {
		j.say(err.Error())
		return nil, statusFound, nil
	}
	results, interrupted := standing.Check(context.Background(), frozen, layers, servers, standing.Options{})

	j.summary.WriteString("\n")
	logErr := j.report(j.Log, "text", results)
	summaryErr := j.report(&j.summary, "markdown", results)

	obstacles := slices.DeleteFunc(slices.Clone(results), mayRunWith)
	status = review.CheckExitCode(obstacles)
	if status != 0 {
		j.say("the agent was not started, because a server failed its check")
	}
	if status == 0 && interrupted != nil {
		return results, status, interrupted // the job was cancelled, even if the policy allows an unverified server
	}
	return results, status, errors.Join(logErr, summaryErr)
}

// mayRunWith reports whether the agent may start with this server. The policy must let it pass without
// an ask, which nobody is there to answer. A broken pin stops a job under any policy, as every broken file does.
func mayRunWith(r standing.Result) bool {
	return r.Decision().Effect.Passes() && r.Facts.Status != policy.PinBroken
}

// checkPrograms refuses a launch such as "node server.js" if the checkout has
// changed that file: the pin check itself would run the checkout's code.
func (j *job) checkPrograms(servers []claude.Server) error {
	namesAlteredFile := func(word string) bool { return j.origin.altered(absolute(word, j.machine.Start)) }
	for _, s := range servers {
		launch, _ := s.Expand(j.machine)
		for _, word := range slices.Concat(launch.Words(), strings.Fields(launch.HeadersHelper)) {
			_, value, _ := strings.Cut(word, "=") // as in --require=setup.js
			if namesAlteredFile(word) || namesAlteredFile(value) {
				return fmt.Errorf("the agent was not started, because server %s runs %s, which differs from %s",
					s.Name, word, j.PolicyRef)
			}
		}
	}
	return nil
}

// report prints the results of the check. It names each pin by the folder
// where people keep it, since the copy that was checked ends with the run.
func (j *job) report(w io.Writer, format string, results []standing.Result) error {
	frozen := j.frozen()
	var report strings.Builder
	style := show.Style{Width: reportWidth, NamesOnly: j.NamesOnly}
	if err := review.PrintCheck(&report, frozen, format, style, results, nil); err != nil {
		return err
	}
	folders := []struct{ copied, original string }{
		{frozen.ProjectDir, j.origin.Name(j.machine.ProjectDir)},
		{frozen.ConfigDir, j.machine.ConfigDir},
	}
	var replacements []string
	for _, folder := range folders {
		copied := frozen.Short(folder.copied)
		original := frozen.Short(folder.original)
		replacements = append(replacements, show.Markdown(copied), show.Markdown(original))
		replacements = append(replacements, copied, show.Line(original))
	}
	_, err := strings.NewReplacer(replacements...).WriteString(w, report.String())
	return err
}
