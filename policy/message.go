package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hookpin/internal/show"
)

const (
	// maxMessage keeps a message under the 10,000 characters that Claude Code shows.
	maxMessage = 9000
	// A question leaves room for what a yes covers, which is no longer than a denial.
	maxQuestion = maxMessage - maxDenial
	// A denial is kept shorter than a question, on which the person must decide.
	maxDenial      = maxMessage / 4
	maxDeniedValue = 300
	// maxAllowedShown is how many entries of an allow list the agent is told.
	maxAllowedShown = 6
)

func (v Verdict) String() string {
	value := v.Value
	if v.Effect == Deny {
		value = show.Clip(value, maxDeniedValue)
	}
	if value != "" {
		value = `"` + value + `"`
	}
	parts := []string{v.Rule + ":", v.Subject, value, v.Problem}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return show.Line(strings.Join(parts, " ") + ".")
}

// Message tells the agent or the person why the call was denied, is asked about or was approved.
// Its first line has the first rule and value, since Claude Code often shows no more.
func (d Decision) Message() string {
	deciding := slices.DeleteFunc(slices.Clone(d.Verdicts), func(v Verdict) bool {
		return v.Audit || v.Effect != d.Effect
	})
	switch {
	case d.Effect.Passes():
		var rules []string
		for _, v := range deciding {
			rules = appendOnce(rules, v.Rule)
		}
		return "hookpin: approved by " + strings.Join(rules, ", ")
	case d.Effect == Ask:
		question := "hookpin asks before this call. " + describe(deciding, maxQuestion)
		return strings.TrimSpace(question + "\n" + d.ConsentNotice())
	}
	return "hookpin denied this call. " + describe(deciding, maxDenial) + views(deciding) +
		"\nDo not try another route to the same end. If the task needs this, tell the person."
}

// describe gives a line to each objection, and to each rule's advice.
// Past room bytes, only the first objection of each rule is spelled out.
func describe(objections []Verdict, room int) string {
	var lines []string
	for i, v := range objections {
		isFirst := i == 0 || objections[i-1].Rule != v.Rule
		isLast := i == len(objections)-1 || objections[i+1].Rule != v.Rule

		line := v.String()
		room -= len(line)
		if room < 0 && !isFirst {
			line = v.Rule + ": and more that do not fit here."
		}
		lines = appendOnce(lines, line)

		advice := strings.TrimSpace(show.Line(v.Reason) + " " + show.Line(v.Instead))
		if isLast && advice != "" {
			lines = appendOnce(lines, "  "+advice)
		}
	}
	body := strings.Join(lines, "\n")
	if len(body) > maxMessage {
		return show.Clip(body, maxMessage) + "\nThe rest is too long to show."
	}
	return body
}

// views shows the .env files that a denial is about, without their secrets, as far as there is room.
func views(objections []Verdict) string {
	var shown []string
	size := 0
	for _, v := range objections {
		if v.View == "" || size+len(v.View) > maxView+maxDenial {
			continue
		}
		size += len(v.View)
		heading := `The settings in "` + show.Line(v.Match) + `", with all but plainly harmless values hidden:`
		shown = appendOnce(shown, "\n"+heading+"\n"+show.Block(v.View))
	}
	return strings.Join(shown, "")
}

// unlistedAdvice tells the agent what a rule does allow.
func unlistedAdvice(r *Rule) string {
	if r.Instead != "" {
		return r.Instead
	}
	var shown []string
	for _, entry := range r.Allow {
		if len(shown) == maxAllowedShown {
			return fmt.Sprintf("Allowed: %s and more.", strings.Join(shown, ", "))
		}
		if !strings.HasPrefix(entry, "!") {
			shown = append(shown, strconv.Quote(entry))
		}
	}
	if len(shown) == 0 {
		return ""
	}
	return fmt.Sprintf("Allowed: %s.", strings.Join(shown, ", "))
}
