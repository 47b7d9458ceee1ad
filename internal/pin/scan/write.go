package scan

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

// Write prints findings in a format: "text", "json" or "markdown".
// As text and Markdown they come without a heading or a tally, which are the command's own.
func Write(w io.Writer, format string, style show.Style, findings []Finding) error {
	findings = Fit(style, findings)
	if format == "json" {
		// No findings are an empty list, and not null.
		return strictjson.WriteIndented(w, jsonReport{Findings: append([]Finding{}, findings...)})
	}
	out := bufio.NewWriter(w)
	for _, f := range findings {
		if format == "markdown" {
			fmt.Fprintln(out, show.JobLog(f.markdown()))
		} else {
			fmt.Fprintln(out, show.JobLog(f.terminal(style)))
		}
	}
	return out.Flush()
}

// Fit returns findings as they may be shown in a style.
func Fit(style show.Style, findings []Finding) []Finding {
	if !style.NamesOnly {
		return findings
	}
	var fit []Finding
	for _, f := range findings {
		fit = append(fit, f.WithoutText())
	}
	return fit
}

type jsonReport struct {
	Findings []Finding `json:"findings"`
}

var severityColours = [...]show.Colour{unrated: show.Dim, Low: show.Dim, Medium: show.Yellow, High: show.Red}

// terminal returns the finding as lines that fit the style's width.
func (f Finding) terminal(style show.Style) string {
	const indent = "    "
	severity := style.Paint(severityColours[f.Severity], f.Severity.String())
	rule := style.Paint(show.Bold, show.Line(f.Rule))
	var b strings.Builder
	b.WriteString(join("  ", severity, rule, show.Line(f.subject())) + "\n")
	// paragraph wraps text, with label before its first line and laterLabel before the others.
	paragraph := func(label, laterLabel, text string) {
		rest := show.Line(text)
		for rest != "" {
			end, skip := style.LineEnd(rest, len(indent+label))
			b.WriteString(indent + label + rest[:end] + "\n")
			rest = rest[end+skip:]
			label = laterLabel
		}
	}
	paragraph("", "", f.Message)
	paragraph("at ", "   ", join(", ", f.position(), f.Place))
	paragraph("> ", "> ", f.Excerpt)
	for line := range strings.Lines(show.Block(f.Detail)) {
		b.WriteString(indent + strings.TrimSuffix(line, "\n") + "\n")
	}
	paragraph("hint: ", "      ", f.Advice)
	return b.String()
}

func (f Finding) markdown() string {
	var b strings.Builder
	headline := join(": ", join(" in ", f.Rule, f.subject()), f.Message)
	fmt.Fprintf(&b, "- **%s** %s\n", f.Severity, show.Markdown(headline))
	paragraph := func(label, s string) {
		if s != "" {
			b.WriteString("\n  " + label + show.Markdown(s) + "\n")
		}
	}
	paragraph("At ", join(", ", f.position(), f.Place))
	b.WriteString(show.Fenced("text", show.Line(f.Excerpt)) + show.Fenced("diff", show.Block(f.Detail)))
	paragraph("Hint: ", f.Advice)
	return b.String()
}
