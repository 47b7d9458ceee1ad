package explain

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/command/allow"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// An Explanation is a decision, with the place of each rule that had a verdict.
type Explanation struct {
	Tool      string          `json:"tool"`
	Decision  policy.Effect   `json:"decision"`
	AuditOnly policy.Effect   `json:"audit_only,omitempty"`
	Rules     []PlacedVerdict `json:"rules"`
}

// A PlacedVerdict is a verdict, where its rule is written, and the edit that would change it.
type PlacedVerdict struct {
	policy.Verdict
	policy.Place
	Edit string `json:"edit,omitempty"`
}

// Explain adds to a decision what a person needs in order to change it.
func (p *Project) Explain(tool string, d policy.Decision) Explanation {
	e := Explanation{Tool: tool, Decision: d.Effect, AuditOnly: d.AuditOnly, Rules: []PlacedVerdict{}}
	rules := p.layers.Rules()
	// Finding a line parses the file again, and hundreds of verdicts can share one entry.
	type entryKey struct {
		scope            policy.Scope
		rule, key, entry string
	}
	places := map[entryKey]policy.Place{}
	for _, v := range d.Verdicts {
		rule := allow.RuleOf(v, rules)
		at := entryKey{scope: v.Scope, rule: v.Rule, key: v.Key, entry: v.Entry}
		if _, found := places[at]; !found {
			places[at] = p.where(v, rule)
		}
		placed := PlacedVerdict{Verdict: v, Place: places[at]}
		if edit := editFor(v, rule); edit != "" && !v.Effect.Passes() {
			placed.Edit = "in " + p.fileToEdit(v) + ", " + edit
		}
		e.Rules = append(e.Rules, placed)
	}
	return e
}

func (p *Project) where(v policy.Verdict, rule *policy.Rule) policy.Place {
	if rule != nil {
		if v.Key == "unlisted" {
			return rule.Where("allow", "")
		}
		return rule.Where(v.Key, v.Entry)
	}
	for _, l := range p.layers {
		if l.Scope == v.Scope && l.Policy != nil {
			return l.Policy.Where(v.Rule, v.Key)
		}
	}
	return policy.Place{File: "built-in"}
}

// fileToEdit returns the policy that can change a verdict. A default is for the
// project to change, unless it is about somebody's own server.
func (p *Project) fileToEdit(v policy.Verdict) string {
	isPinsDefault := v.Scope == 0 && v.Rule == "pins"
	var dir string
	switch {
	case v.Scope == policy.Organisation:
		dir = p.machine.OrgDir
	case v.Scope == policy.User, isPinsDefault && p.isPersonal(v.Value):
		dir = p.machine.ConfigDir
	default:
		dir = p.machine.ProjectDir
	}
	return p.machine.Short(filepath.Join(dir, machine.PolicyName))
}

// isPersonal reports whether a server is configured somewhere else than in the project.
func (p *Project) isPersonal(server string) bool {
	s, configured := claude.Load(p.machine).Find(server)
	return configured && !s.Disabled && s.Source != claude.Project
}

// editFor says how to change the policy so that the verdict's value passes, or returns "" if it cannot tell.
func editFor(v policy.Verdict, rule *policy.Rule) string {
	table := "[" + v.Rule + "]"
	add := func(entry, list string) string { return fmt.Sprintf("add %q to %s in %s", entry, list, table) }
	switch {
	case v.Rule == "pins":
		return add(v.Match, "skip") + `; or, better, run "hookpin pin"`
	case v.Rule == "servers":
		return "change " + v.Key + " in " + table
	case rule == nil:
		return ""
	}
	switch v.Key {
	case "deny", "ask":
		if rule.AllowExcepts() {
			return add(v.Match, "allow")
		}
		if rule.Kind == "command" || v.Match == v.Entry {
			return fmt.Sprintf("remove %q from %s in %s, or add an exception that starts with !", v.Entry, v.Key, table)
		}
		return add("!"+v.Match, v.Key)
	case "unlisted", "unlisted_builtin", "secret":
		if v.Match != "" {
			return add(v.Match, "allow")
		}
	case "min", "max", "required":
		return "change " + v.Key + " in " + table
	case "outbound":
		return add("!"+v.Value, "outbound")
	}
	return ""
}

// indent lines a report's details up under the text that follows a word such as "approve" or "warning".
const indent = "        "

// Write prints the explanation for a terminal.
func (e Explanation) Write(w io.Writer, style show.Style) {
	fmt.Fprintf(w, "%s: %s", show.Line(e.Tool), style.Paint(colourOf(e.Decision), e.Decision.String()))
	if e.Decision == policy.Allow {
		fmt.Fprint(w, " (no objection; Claude Code's own permissions still apply)")
	}
	if e.AuditOnly != 0 {
		fmt.Fprintf(w, "; without audit mode: %s", e.AuditOnly)
	}
	fmt.Fprintln(w)
	for i, v := range e.Rules {
		// A verdict that passes takes one line, and needs no blank line after it.
		if i == 0 || !e.Rules[i-1].Effect.Passes() {
			fmt.Fprintln(w)
		}
		v.write(w, style)
	}
}

func (v PlacedVerdict) write(w io.Writer, style show.Style) {
	place := v.Place.String()
	if v.Audit {
		place += ", audit mode"
	}
	effect := style.Paint(colourOf(v.Effect), fmt.Sprintf("%-7s", v.Effect))
	fmt.Fprintf(w, "%s %s  %s\n", effect, show.Line(v.Rule), style.Paint(show.Dim, "("+show.Line(place)+")"))
	if v.Effect.Passes() {
		return
	}
	problem := strings.TrimPrefix(v.Verdict.String(), show.Line(v.Rule)+": ")
	for _, line := range []string{problem, show.Line(v.Reason)} {
		if line != "" {
			fmt.Fprintln(w, indent+line)
		}
	}
	if next := cmp.Or(v.Edit, v.Instead); next != "" {
		fmt.Fprintln(w, indent+"to change it: "+show.Line(next))
	}
}

func colourOf(e policy.Effect) show.Colour {
	switch e {
	case policy.Deny:
		return show.Red
	case policy.Ask:
		return show.Yellow
	default:
		return show.Green
	}
}
