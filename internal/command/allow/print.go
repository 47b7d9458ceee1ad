package allow

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hookpin/internal/parse/tomledit"
	"hookpin/internal/show"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// longestLine bounds one objection on the screen, since a call can make its value as long as it likes.
const longestLine = 700

func describe(v policy.Verdict) string { return show.Clip(v.String(), longestLine) }

func printObjections(w io.Writer, last sessions.Last, objections []policy.Verdict, now time.Time) {
	did := "denied"
	switch {
	case last.Effect.Passes():
		did = "logged, in audit mode, an objection to"
	case last.Effect == policy.Ask:
		did = "asked about"
	}
	tool := show.Line(show.Clip(last.Tool, longestLine))
	fmt.Fprintf(w, "%s, hookpin %s a call of %s:\n", age(now.Sub(last.Time)), did, tool)
	var lines []string
	for _, v := range objections[:min(len(objections), maxObjections)] {
		if line := describe(v); !slices.Contains(lines, line) { // two layers can say the same
			lines = append(lines, line)
			fmt.Fprintln(w, "  "+line)
		}
	}
	if more := len(objections) - maxObjections; more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
}

func age(passed time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case passed < time.Minute:
		return "Just now"
	case passed < time.Hour:
		return show.Count(int(passed/time.Minute), "minute") + " ago"
	case passed < day:
		return show.Count(int(passed/time.Hour), "hour") + " ago"
	}
	return show.Count(int(passed/day), "day") + " ago"
}

func (p *plan) printObstacles(w io.Writer) {
	for i, o := range p.obstacles {
		// Objections with the same remedy have all been shown above, so the first stands for the rest.
		if i == 0 || p.obstacles[i-1].remedy.Error() != o.remedy.Error() {
			fmt.Fprintf(w, "  %s\n    hint: %s\n", describe(o.objection), show.Line(o.remedy.Error()))
		}
	}
}

func (p *plan) printEdits(w io.Writer) {
	whose := [...]string{
		Local:   "only for you, in this project",
		Project: "for everyone in this project",
		User:    "for you, in every project",
	}[p.target]
	if p.file.isNew {
		whose = "a new file; " + whose
	}
	fmt.Fprintf(w, "\nIn %s (%s):\n", show.Line(p.machine.Short(p.file.path)), whose)
	for i, e := range p.edits {
		fmt.Fprintln(w, "  "+show.Line(e.String()))
		note := p.noteOn(e)
		isSaidNext := i+1 < len(p.edits) && p.noteOn(p.edits[i+1]) == note
		if note != "" && !isSaidNext {
			fmt.Fprintln(w, "    "+show.Line(note))
		}
	}
	if p.addsUserLayer() {
		p.warnOfUserLayer(w)
	}
}

// noteOn tells the person what else an entry lets pass, or how to widen it.
func (p *plan) noteOn(e edit) string {
	switch {
	case e.cancels != "":
		return fmt.Sprintf("This cancels the entry %s for every call.", tomledit.Quote(e.cancels))
	case e.rule.Kind == "command":
		return "The same command with further arguments passes too."
	case e.rule.Kind == "url" && e.list == "allow":
		return "It covers every page there, and a command may send secret variables to it without a question."
	case e.rule.Kind == "url":
		return "It covers the pages under it."
	case e.rule.Kind != "path":
		return ""
	}
	folder := e.entry[:max(0, strings.LastIndexByte(e.entry, '/'))]
	name := strings.TrimPrefix(folder, "!")
	if name == "" || name == "." || checkPath(absolute(name, p.facts.Places), p.layers, p.facts) != nil {
		return ""
	}
	return fmt.Sprintf("To cover its whole folder, shorten the entry to %s afterwards.", tomledit.Quote(folder))
}

func (p *plan) addsUserLayer() bool { return p.target == User && p.file.isNew && !p.machine.UserLayer }

// warnOfUserLayer tells of the one edit that can make other calls stricter.
func (p *plan) warnOfUserLayer(w io.Writer) {
	fmt.Fprintln(w, "\nOnce you have a user policy, no project can loosen a built-in rule for you.")
	var loosened []string
	inForce := p.layers.Rules()
	for _, layer := range p.layers {
		if layer.Scope != policy.Project {
			continue
		}
		for _, r := range layer.Policy.Rules() {
			if rule := RuleOf(policy.Verdict{Rule: r.ID, Scope: layer.Scope}, inForce); rule != nil && rule.Builtin {
				loosened = append(loosened, "["+r.ID+"]")
			}
		}
	}
	if len(loosened) > 0 {
		fmt.Fprintf(w, "What this project opens in %s closes, until your policy opens it too.\n",
			strings.Join(loosened, ", "))
	}
}
