package report

import (
	"fmt"
	"strings"

	"hookpin/internal/show"
)

const markdownRows = 100 // keeps a report within what a job summary or a comment holds

// Markdown returns the report as GitHub-flavoured Markdown.
func (r *Report) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n%s\n", title, strings.Join(r.summary(), " "))
	for _, t := range append([]table{r.anomalyTable(markdownRows)}, r.tables(markdownRows)...) {
		if len(t.rows) == 0 {
			continue
		}
		fmt.Fprintf(&b, "\n## %s\n\n", t.title)
		numberColumns := 0
		if t.holds == holdsNumbers {
			numberColumns = len(t.columns) - 1
		}
		b.WriteString(show.MarkdownTable(t.columns, t.rows, numberColumns))
		if t.more > 0 {
			fmt.Fprintf(&b, "\n%s\n", t.footnote())
		}
	}
	return b.String()
}
