// Package export writes Claude Code's own settings from a policy and pins, as
// a second line of defence that holds even where no hook runs.
//
// The client's rules are coarser than a policy's. An entry is exported only if
// the client would then refuse no tool, file, command, host or server that the
// policy permits; every other entry is named in a note. docs/organisations.md
// lists the side effects that remain. The result never replaces the hook.
package export

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
	"hookpin/policy"
)

// Notes say what was left out and why, for the person who exports.
type Notes struct{ notes []note }

type note struct {
	rule, text string
	entries    []string
}

// add notes something about an entry of a rule, or with an empty entry about the whole rule.
func (n *Notes) add(rule, entry, text string) {
	i := slices.IndexFunc(n.notes, func(old note) bool { return old.rule == rule && old.text == text })
	if i < 0 {
		i = len(n.notes)
		n.notes = append(n.notes, note{rule: rule, text: text})
	}
	if entry != "" {
		n.notes[i].entries = appendNew(n.notes[i].entries, entry)
	}
}

const entriesPerLine = 4

// Lines returns the notes, each followed by the entries that it is about.
func (n *Notes) Lines() (lines []string) {
	for _, note := range n.notes {
		lines = append(lines, fmt.Sprintf("%s: %s", note.rule, note.text))
		for entries := range slices.Chunk(note.entries, entriesPerLine) {
			lines = append(lines, "    "+strings.Join(entries, ", "))
		}
	}
	return lines
}

// Why an entry is left out.
const (
	hasException = "left out, since Claude Code has no exceptions to a deny rule"
	noSpelling   = "left out, since Claude Code has no pattern that means the same"
	inAudit      = "left out, since its policy is in audit mode"
)

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// split returns the entries of a list, and its exceptions without their "!".
func split(list []string) (entries, exceptions []string) {
	for _, entry := range list {
		if rest, ok := strings.CutPrefix(entry, "!"); ok {
			exceptions = append(exceptions, strings.TrimSpace(rest))
		} else {
			entries = append(entries, strings.TrimSpace(entry))
		}
	}
	return entries, exceptions
}

// denials returns a rule's deny entries and everything that lifts them.
func denials(r *policy.Rule) (entries, exceptions []string) {
	entries, exceptions = split(r.Deny)
	if r.AllowExcepts() {
		allowed, _ := split(r.Allow)
		exceptions = append(exceptions, allowed...)
	}
	return entries, exceptions
}

// coversAll reports whether a rule judges these tools by all their arguments.
func coversAll(r *policy.Rule, tools ...string) bool {
	return r.Args == nil && !slices.ContainsFunc(tools, func(tool string) bool { return !r.Covers(tool) })
}

// alternatives returns what a glob's braces stand for; the client has no braces.
func alternatives(pattern string) []string {
	if all, err := glob.Alternatives(pattern); err == nil {
		return all
	}
	return []string{pattern}
}

// onlyStars reports whether a glob has no wildcard but "*", the one that the client reads alike.
func onlyStars(pattern string) bool { return !strings.ContainsAny(pattern, `?[]{}\`) }

func isPlain(pattern string) bool { return onlyStars(pattern) && !strings.Contains(pattern, "*") }

// mayOverlap reports whether some text could match both globs. In doubt it says yes.
func mayOverlap(a, b string) bool {
	if isPlain(b) {
		a, b = b, a
	}
	if pattern, err := glob.Compile(b); isPlain(a) && err == nil {
		return pattern.Match(a)
	}
	startA, endA := glob.Ends(a)
	startB, endB := glob.Ends(b)
	startsAlike := strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)
	endsAlike := strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA)
	return startsAlike && endsAlike
}

func overlapsAny(pattern string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return mayOverlap(pattern, other) })
}
