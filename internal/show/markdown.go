package show

import "strings"

// markdownSpecials are the characters that start markup, a link, a mention, an emoji or a formula on GitHub.
const markdownSpecials = "\\`*_[]<>()|~&!#@:$"

// Markdown returns s as literal text for one line or table cell of Markdown.
func Markdown(s string) string {
	var b strings.Builder
	for _, r := range Line(s) {
		if strings.ContainsRune(markdownSpecials, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// MarkdownTable returns a table in GitHub-flavoured Markdown, with every cell escaped.
// The last numberColumns columns are aligned to the right.
func MarkdownTable(headings []string, rows [][]string, numberColumns int) string {
	var b strings.Builder
	writeMarkdownRow(&b, headings)
	b.WriteString("|")
	b.WriteString(strings.Repeat("---|", len(headings)-numberColumns))
	b.WriteString(strings.Repeat("--:|", numberColumns))
	b.WriteString("\n")
	for _, row := range rows {
		writeMarkdownRow(&b, row)
	}
	return b.String()
}

func writeMarkdownRow(b *strings.Builder, cells []string) {
	for _, cell := range cells {
		b.WriteString("| " + Markdown(cell) + " ")
	}
	b.WriteString("|\n")
}
