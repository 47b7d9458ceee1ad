package scan

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"hookpin/internal/show"
)

// Write prints findings in a format: "text", "json", "sarif" or "markdown".
// As text and Markdown they come without a heading or a tally, which are the command's own.
func Write(w io.Writer, format string, style show.Style, findings []Finding) error {
	switch format {
	case "json":
		return writeJSON(w, struct {
			Findings []Finding `json:"findings"`
		}{append([]Finding{}, findings...)})
	case "sarif":
		return writeJSON(w, sarif(findings))
	}
	out := bufio.NewWriter(w)
	for _, f := range findings {
		if format == "markdown" {
			fmt.Fprintln(out, f.markdown())
		} else {
			fmt.Fprintln(out, f.Terminal(style, ""))
		}
	}
	return out.Flush()
}

func writeJSON[T any](w io.Writer, report T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

// Terminal returns the finding as lines that start with indent and fit the style's width.
func (f Finding) Terminal(style show.Style, indent string) string {
	colour := [...]show.Colour{show.Dim, show.Dim, show.Yellow, show.Red}[f.Severity]
	var b strings.Builder
	b.WriteString(indent + join("  ", style.Paint(colour, f.Severity.String()), style.Paint(show.Bold, show.Line(f.Rule)), show.Line(f.subject())) + "\n")
	indent += "    "
	paragraph := func(label, more, s string) {
		for s = show.Line(s); s != ""; label = more {
			end, skip := style.LineEnd(s, len(indent+label))
			b.WriteString(indent + label + s[:end] + "\n")
			s = s[end+skip:]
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
	fmt.Fprintf(&b, "- **%s** %s\n", f.Severity, show.Markdown(join(": ", join(" in ", f.Rule, f.subject()), f.Message)))
	paragraph := func(label, s string) {
		if s != "" {
			b.WriteString("\n  " + label + show.Markdown(s) + "\n")
		}
	}
	paragraph("At ", join(", ", f.position(), f.Place))
	b.WriteString(fenced("text", show.Line(f.Excerpt)) + fenced("diff", show.Block(f.Detail)))
	paragraph("Hint: ", f.Advice)
	return b.String()
}

// fenced returns s as a block of code in a list item, in which no link, image or mention is live.
func fenced(language, s string) string {
	if s == "" {
		return ""
	}
	longest := 2
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return strings.ReplaceAll("\n"+fence+language+"\n"+strings.TrimRight(s, "\n")+"\n"+fence, "\n", "\n  ") + "\n"
}
