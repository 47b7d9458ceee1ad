package explain

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// An Explanation is a decision with the place of each rule that spoke.
type Explanation struct {
	Tool      string        `json:"tool"`
	Decision  policy.Effect `json:"decision"`
	AuditOnly policy.Effect `json:"audit_only,omitempty"`
	Rules     []Spoken      `json:"rules"`
}

// Spoken is a verdict, where its rule is written, and the edit that would change it.
type Spoken struct {
	policy.Verdict
	policy.Place
	Edit string `json:"edit,omitempty"`
}

// Explain adds to a decision what a person needs in order to change it.
func (b *Bench) Explain(tool string, d policy.Decision) Explanation {
	e := Explanation{Tool: tool, Decision: d.Effect, AuditOnly: d.AuditOnly, Rules: []Spoken{}}
	rules := b.layers.Rules()
	type spot struct {
		scope            policy.Scope
		rule, key, entry string
	}
	places := map[spot]policy.Place{} // finding a line parses the file again
	for _, v := range d.Verdicts {
		var rule *policy.Rule
		if i := slices.IndexFunc(rules, func(r policy.LayerRule) bool { return r.ID == v.Rule && r.Scope == v.Scope }); i >= 0 {
			rule = rules[i].Rule
		}
		at := spot{v.Scope, v.Rule, v.Key, v.Entry}
		if _, ok := places[at]; !ok {
			places[at] = b.where(v, rule)
		}
		s := Spoken{Verdict: v, Place: places[at]}
		if edit := editFor(v, rule); edit != "" && !v.Effect.Passes() {
			s.Edit = "in " + b.fileToEdit(v) + ", " + edit
		}
		e.Rules = append(e.Rules, s)
	}
	return e
}

func (b *Bench) where(v policy.Verdict, rule *policy.Rule) policy.Place {
	if rule != nil {
		if v.Key == "unlisted" {
			return rule.Where("allow", "")
		}
		return rule.Where(v.Key, v.Entry)
	}
	for _, l := range b.layers {
		if l.Scope == v.Scope && l.Policy != nil {
			return l.Policy.Where(v.Rule, v.Key)
		}
	}
	return policy.Place{File: "built-in"}
}

// fileToEdit returns the policy that can change a verdict. A default is for the
// project to change, unless it is about somebody's own server.
func (b *Bench) fileToEdit(v policy.Verdict) string {
	dir := b.machine.ProjectDir
	personal := slices.ContainsFunc(b.servers, func(s server) bool { return s.Name == v.Value && s.Source != "project" })
	switch {
	case v.Scope == policy.Organisation:
		dir = b.machine.OrgDir
	case v.Scope == policy.User || v.Scope == 0 && v.Rule == "pins" && personal:
		dir = b.machine.ConfigDir
	}
	return b.machine.Short(filepath.Join(dir, machine.PolicyName))
}

func editFor(v policy.Verdict, rule *policy.Rule) string {
	table := "[" + v.Rule + "]"
	add := func(entry, list string) string {
		return fmt.Sprintf("add %s to %s in %s", strconv.Quote(entry), list, table)
	}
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

// Write prints the explanation for a terminal.
func (e Explanation) Write(w io.Writer, style show.Style) {
	fmt.Fprintf(w, "%s: %s", show.Line(e.Tool), paint(style, e.Decision, e.Decision.String()))
	if e.Decision == policy.Allow {
		fmt.Fprint(w, " (no objection; Claude Code's own permissions still apply)")
	}
	if e.AuditOnly != 0 {
		fmt.Fprintf(w, "; without audit mode: %s", e.AuditOnly)
	}
	fmt.Fprintln(w)
	for i, s := range e.Rules {
		if i == 0 || !e.Rules[i-1].Effect.Passes() {
			fmt.Fprintln(w)
		}
		place := s.Place.String()
		if s.Audit {
			place += ", audit mode"
		}
		fmt.Fprintf(w, "%s %s  %s\n", paint(style, s.Effect, fmt.Sprintf("%-7s", s.Effect)), show.Line(s.Rule), style.Paint(show.Dim, "("+show.Line(place)+")"))
		if s.Effect.Passes() {
			continue
		}
		for _, line := range []string{strings.TrimPrefix(s.Verdict.String(), show.Line(s.Rule)+": "), show.Line(s.Reason)} {
			if line != "" {
				fmt.Fprintln(w, "        "+line)
			}
		}
		if next := cmp.Or(s.Edit, s.Instead); next != "" {
			fmt.Fprintln(w, "        to change it: "+show.Line(next))
		}
	}
}

func paint(style show.Style, e policy.Effect, s string) string {
	switch e {
	case policy.Deny:
		return style.Paint(show.Red, s)
	case policy.Ask:
		return style.Paint(show.Yellow, s)
	default:
		return style.Paint(show.Green, s)
	}
}
