package policy

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/show"
)

const (
	// maxMessage keeps a message under the 10,000 characters that Claude Code shows.
	maxMessage = 9000
	// A denial shows this much of a value. A question shows all, since the person decides on it.
	deniedValue = 300
)

func (v Verdict) String() string {
	value := v.Value
	if v.Effect == Deny {
		value = show.Clip(value, deniedValue)
	}
	if value != "" {
		value = `"` + value + `"`
	}
	parts := slices.DeleteFunc([]string{v.Rule + ":", v.Subject, value, v.Problem}, func(s string) bool { return s == "" })
	return show.Line(strings.Join(parts, " ") + ".")
}

// Message tells the agent or the person why the call was denied, is asked about or was approved.
func (d Decision) Message() string {
	var lines []string
	add := func(line string) {
		if line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	deciding := slices.DeleteFunc(slices.Clone(d.Verdicts), func(v Verdict) bool { return v.Audit || v.Effect != d.Effect })
	if d.Effect.Passes() {
		for _, v := range deciding {
			add(v.Rule)
		}
		return "hookpin: approved by " + strings.Join(lines, ", ")
	}
	size, room := 0, maxMessage
	if d.Effect == Deny {
		room = maxMessage / 4
	}
	for i, v := range deciding {
		line := v.String()
		isFirst := i == 0 || deciding[i-1].Rule != v.Rule
		if size += len(line); size > room && !isFirst {
			add(v.Rule + ": and more that do not fit here.")
		} else {
			add(line)
		}
		if i == len(deciding)-1 || deciding[i+1].Rule != v.Rule {
			add(strings.TrimRight("  "+strings.TrimSpace(show.Line(v.Reason)+" "+show.Line(v.Instead)), " "))
		}
	}
	head, tail := "hookpin asks before this call.", ""
	if d.Effect != Ask {
		head, tail = "hookpin denied this call.", "\nDo not try another route to the same end. If the task needs this, tell the person."
	}
	body := strings.Join(lines, "\n")
	if len(body) > maxMessage {
		body = show.Clip(body, maxMessage) + "\nThe rest is too long to show."
	}
	return head + "\n" + body + tail
}

// allowedHint tells the agent what a rule does allow.
func allowedHint(r *Rule) string {
	const most = 6
	switch {
	case r.Kind == "tools":
		return "Use a tool that is listed."
	case r.Builtin:
		return "Use a path there."
	}
	var shown []string
	for _, e := range r.Allow {
		if len(shown) == most {
			return "Allowed: " + strings.Join(shown, ", ") + " and more."
		}
		if !strings.HasPrefix(e, "!") {
			shown = append(shown, fmt.Sprintf("%q", e))
		}
	}
	if len(shown) == 0 {
		return ""
	}
	return "Allowed: " + strings.Join(shown, ", ") + "."
}
