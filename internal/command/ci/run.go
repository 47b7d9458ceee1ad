// Package ci starts Claude Code for an unattended job, with hooks, policy,
// pins and servers that the checkout can neither switch off nor change midway.
//
// It copies them into an owner-only folder, which lasts as long as the run and
// is read only by the binary that wrote it:
//
//	project/, user/   each layer's policy and pins; see host.Frozen
//	root              the project root
//	mcp.json          the checked servers, behind the relay, for hooks and relays
//	launch.json       the same for the client, with hookpin named by its path
//	settings.json     the caller's settings and the hooks
//	trial.json        the caller's settings and a hook that writes trial.ok
//	audit.jsonl       this run's lines of the audit log
//
// It is no sandbox: a program that the policy lets the agent run has the job's
// own rights, over that folder too.
package ci

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// The exit statuses of a run that do not come from the agent or the pin check.
const (
	statusFound       = 1
	statusBroken      = 2
	statusInterrupted = 130
)

// Options are the flags of "hookpin run".
type Options struct {
	PolicyRef  string    // a git revision to trust instead of the checkout
	FailOnDeny bool      // fail the run if anything was denied
	Summary    string    // a file to append Markdown to; GitHub's if empty
	Log        io.Writer // for hookpin's own words; stdout is the agent's
}

// A job is one run.
type job struct {
	Options
	signals chan os.Signal
	agent   *invocation
	origin  origin
	machine *machine.Machine
	dir     string
	program string          // hookpin itself
	given   claude.Settings // by the caller's --settings

	summary strings.Builder
}

// Run checks the servers, runs the agent's command line argv, and returns the job's exit status.
func Run(m *machine.Machine, argv []string, options Options) (status int, err error) {
	// From the start, so that a signal never leaves the folder behind.
	j := &job{Options: options, machine: m, signals: make(chan os.Signal, 4)}
	signal.Notify(j.signals, stopSignals()...)
	defer signal.Stop(j.signals)

	defer func() { j.finish(status, err) }()
	if err := j.prepare(argv); err != nil {
		return 0, err
	}
	servers, status, err := j.checkServers()
	if status != 0 || err != nil {
		return status, err
	}
	flags, err := j.configure(servers)
	if err != nil {
		return 0, err
	}
	if err := j.trySettings(); err != nil {
		return 0, err
	}
	if len(j.signals) > 0 {
		j.say("interrupted before the agent was started")
		return statusInterrupted, nil
	}
	if status, err = j.runAgent(j.agent.with(flags...)); err != nil {
		return 0, err
	}
	return j.judge(status)
}

func (j *job) prepare(argv []string) (err error) {
	if j.agent, err = parseInvocation(argv); err != nil {
		return err
	}
	if j.PolicyRef != "" && j.agent.sources != nil && (j.agent.loads(claude.Project) || j.agent.loads(claude.Local)) {
		return show.Hint(errors.New("--setting-sources would run the checkout's own hooks, which --policy-ref rules out"), "leave it out")
	}
	if err := checkHooksCanRun(j.machine); err != nil {
		return err
	}
	if j.origin, err = openOrigin(j.machine, j.PolicyRef); err != nil {
		return err
	}
	if err := j.freeze(); err != nil {
		return err
	}
	return j.writeSettings()
}

// configure returns the flags that put the agent under this run's files.
func (j *job) configure(servers []standing.Result) ([]string, error) {
	flags, err := j.writeServers(servers)
	if j.PolicyRef != "" && j.agent.sources == nil {
		flags = append(flags, "--setting-sources", claude.User)
	}
	return append(flags, "--settings", filepath.Join(j.dir, "settings.json")), err
}

func (j *job) judge(agent int) (int, error) {
	tally, err := readTally(j.dir)
	if err != nil {
		return 0, err
	}
	fmt.Fprintln(j.Log, "hookpin:", tally.text())
	j.summary.WriteString("\n" + tally.markdown())
	status, why := tally.judge(agent, j.FailOnDeny)
	if why != "" {
		j.say(why)
	}
	return status, nil
}

func (j *job) write(name string, data []byte) error {
	return files.WritePrivate(filepath.Join(j.dir, name), data)
}

// say tells the job's log and its summary.
func (j *job) say(message string) {
	fmt.Fprintln(j.Log, "hookpin:", show.Line(message))
	fmt.Fprintf(&j.summary, "\n- %s\n", show.Markdown(message))
}

// finish removes the run's folder and writes the summary. Neither can change how the job went.
func (j *job) finish(status int, cause error) {
	outcome := "passed"
	if cause != nil {
		outcome = "failed"
		fmt.Fprintf(&j.summary, "\n- %s\n", show.Markdown(strings.ReplaceAll(cause.Error(), "\n", "; ")))
	} else if status != 0 {
		outcome = fmt.Sprint("failed with exit status ", status)
	}
	var err error
	if files.Exists(j.dir) {
		err = os.RemoveAll(j.dir)
	}
	if path := cmp.Or(j.Summary, j.machine.Env.Get("GITHUB_STEP_SUMMARY")); path != "" {
		err = errors.Join(err, appendFile(path, fmt.Sprintf("## hookpin run: %s\n\n%s\n\n", outcome, strings.TrimSpace(j.summary.String()))))
	}
	if err != nil {
		fmt.Fprintln(j.Log, "hookpin: after the run:", show.Block(err.Error()))
	}
}

func appendFile(path, content string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}
