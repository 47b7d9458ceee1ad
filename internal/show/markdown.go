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
	return strings.ReplaceAll(b.String(), "www.", `www\.`) // GitHub makes a link of that too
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

// Fenced returns s, which is escaped, as a block of code in a list item, in which no link, image or mention is live.
func Fenced(language, s string) string {
	if s == "" {
		return ""
	}
	// The fence is longer than any run of backticks inside, so that s cannot close it.
	length := len("```")
	for backticks := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		length = max(length, len(backticks)+1)
	}
	fence := strings.Repeat("`", length)
	block := "\n" + fence + language + "\n" + strings.TrimRight(s, "\n") + "\n" + fence
	return strings.ReplaceAll(block, "\n", "\n  ") + "\n"
}
