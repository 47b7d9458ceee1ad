package review

import (
	"fmt"
	"io"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Report prints the results of a check, and the problems of the configuration,
// as "text", "json", "sarif" or "markdown".
func Report(w io.Writer, m *machine.Machine, format string, style show.Style, results []standing.Result, problems []claude.Problem) error {
	rp := reporter{page{w, style}, m, time.Now()}
	switch format {
	case "json":
		return rp.json(results, problems)
	case "sarif":
		return scan.Write(w, format, style, rp.allFindings(results, problems, true))
	case "markdown":
		return rp.markdown(results, problems)
	}
	rp.text(results, problems)
	return nil
}

type reporter struct {
	page
	m   *machine.Machine
	now time.Time
}

// status is a result's word in every format.
func status(r *standing.Result) string {
	decision := r.Decision()
	switch {
	case decision.Denial != "":
		return "denied"
	case decision.Skipped:
		return "skipped"
	}
	return r.Facts.Status.String()
}

// answer says in a few words what was found, and what to do about it.
func answer(r *standing.Result) (summary, hint string) {
	decision := r.Decision()
	switch {
	case decision.Denial != "":
		return "denied by the rule servers, and not started: " + decision.Denial, "remove the server from Claude Code's configuration"
	case decision.Skipped:
		return "not checked, by [pins] skip", ""
	case r.Facts.Status == policy.PinUnpinned:
		return "nobody has approved its definitions", "review and approve them: " + r.Slot.Command("pin")
	case r.Facts.Status == policy.PinChanged && r.Served == nil:
		return "its launch is not the pinned one, so it was not started", "if you trust the new launch: " + r.Slot.Command("pin")
	case r.Relayed:
		return r.Drift.String() + ", but only in what a running Claude Code is served", "if you have restored the server, reconnect it with /mcp; else read the difference before you pin it again: " + r.Slot.Command("pin")
	case r.Facts.Status == policy.PinChanged:
		return r.Drift.String(), "read the difference before you pin it again: " + r.Slot.Command("pin")
	case r.Facts.Status == policy.PinOK && r.Pinned.Script:
		return contents(r.Pinned) + ", by a pin of the Python script", "that pin leaves out the launch, instructions and prompts; to cover them: " + r.Slot.Command("pin")
	case r.Facts.Status == policy.PinOK:
		return contents(r.Pinned), ""
	}
	cause, hint := show.SplitHint(r.Cause)
	return "could not be verified, because " + cause, hint
}

func (rp reporter) text(results []standing.Result, problems []claude.Problem) {
	for _, p := range problems {
		p.File = rp.m.Short(p.File)
		label := "warning"
		if p.Broken {
			label = "error"
		}
		rp.say("", show.Yellow, "%s: %v", label, p)
	}
	if len(results) == 0 {
		rp.say("", "", "No MCP server was found to check.")
	}
	// What needs reading comes last, where a terminal leaves it in view.
	for _, quiet := range []bool{true, false} {
		for i := range results {
			if r := &results[i]; (ExitCode(results[i:i+1]) == 0) == quiet {
				rp.result(r)
			}
		}
	}
}

func (rp reporter) result(r *standing.Result) {
	summary, hint := answer(r)
	colour := show.Red
	switch status(r) {
	case "ok":
		colour = show.Green
	case "skipped", "unverified":
		colour = show.Yellow
	}
	const indent = "           "
	rp.wrap(span{fmt.Sprintf("%-11s", status(r)), colour}, span{text: indent},
		span{show.Line(r.Server.Name), show.Bold}, span{text: ": " + show.Block(summary)})
	difference := status(r) == "changed"
	if difference {
		rp.say(indent, show.Dim, "pinned: %s", r.Pinned.Hash())
		if r.Served != nil {
			rp.say(indent, show.Dim, "served: %s", r.Served.Hash())
		}
		rp.drift(r.Drift, place(scanDrift(r.Pinned, r.Served, r.Drift)))
		rp.blank()
		rp.say("", "", "hint: %s", hint)
		rp.blank()
	} else if hint != "" {
		rp.say(indent, "", "hint: %s", hint)
	}
	for _, note := range rp.notes(r) {
		rp.say(indent, show.Yellow, "%s", note.Message)
		if s := r.Sighting(rp.m); note.Rule == ruleRelayed && s != nil {
			rp.drift(s.Drift, place(scanDrift(r.Pinned, s.Served, s.Drift)))
			rp.blank()
		}
		rp.say(indent, "", "hint: %s", note.Advice)
	}
}

func (rp reporter) markdown(results []standing.Result, problems []claude.Problem) error {
	fmt.Fprint(rp.w, "## MCP pins\n\n")
	if len(results) == 0 {
		fmt.Fprintln(rp.w, "No MCP server was found to check.")
	} else {
		fmt.Fprint(rp.w, "| Server | Source | Status | Summary |\n|---|---|---|---|\n")
	}
	for i := range results {
		r := &results[i]
		summary, _ := answer(r)
		fmt.Fprintf(rp.w, "| %s | %s | %s | %s |\n", show.Markdown(r.Server.Name), r.Server.Source, status(r), show.Markdown(show.Clip(summary, 200)))
	}
	rp.blank()
	return scan.Write(rp.w, "markdown", show.Style{}, rp.allFindings(results, problems, false))
}
