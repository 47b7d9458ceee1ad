package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"hookpin/internal/show"
	"hookpin/internal/store/audit"
)

// Line returns one entry for a terminal: its time, its session, one word for what happened, and the rest.
func Line(e *audit.Entry, style show.Style) string {
	word, subject := headline(e)
	when := e.Time.Local().Format(time.DateTime)
	session := show.Line(cmp.Or(shortID(e.Session), "-"))
	paintedWord := style.Paint(colourOf(word), fmt.Sprintf("%-7s", show.Line(word)))
	rest := append([]string{subject}, details(e)...)
	return fmt.Sprintf("%s  %-8s  %s  %s", when, session, paintedWord, show.Line(strings.Join(rest, "  ")))
}

// headline returns one word for what happened, and what it happened to.
func headline(e *audit.Entry) (word, subject string) {
	subject = cmp.Or(e.Tool, e.Server)
	switch e.Event {
	case audit.EventCall:
		return e.Decision, subject
	case audit.EventResult:
		return "result", subject
	case audit.EventFailure:
		return "failure", subject
	case audit.EventPin:
		return e.Answer(), e.Event + " " + subject
	}
	return cmp.Or(e.Decision, "-"), strings.TrimSpace(e.Event + " " + subject)
}

// details returns the rest of what an entry holds, leaving out what is empty.
func details(e *audit.Entry) []string {
	var parts []string
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, label+value)
		}
	}
	if isResult(e) {
		add("", byteSize(e.ResultBytes))
	}
	add("", strings.Join(e.Rules, ", "))
	add("would ", e.AuditOnly)
	add("to ", strings.Join(e.Hosts, ", "))
	add("pin ", e.Status)
	add("pinned ", shortHash(e.Pinned))
	add("served ", shortHash(e.Served))
	add("agent ", e.Agent)
	add("by the ", e.By)
	add("", e.Note)
	return parts
}

// shortHash returns enough of a hash to give to "hookpin history --hash".
func shortHash(hash string) string {
	const length = 15
	return hash[:min(len(hash), length)]
}
