package show

import (
	"errors"
	"fmt"
	"testing"
)

func TestShownTextStaysText(t *testing.T) {
	tests := []struct {
		name     string
		show     func(string) string
		in, want string
	}{
		{"plain", Line, "café 日本語", "café 日本語"},
		{"terminal escape", Line, "a\x1b[8mb", `a\x1b[8mb`},
		{"line end", Line, "a\r\nb", `a\r\nb`},
		{"bidi override", Line, "a\u202eb", `a\u202eb`},
		{"tag character", Line, "a\U000e0041", `a\U000e0041`},
		{"invalid byte", Line, "a\xffb", `a\xffb`},
		{"block keeps line feeds", Block, "a\n\tb\r", "a\n\tb\\r"},
		{"markup", Markdown, "<b>|[x](y)\n", `\<b\>\|\[x\]\(y\)\\n`},
	}
	for _, tt := range tests {
		if got := tt.show(tt.in); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestShellWords(t *testing.T) {
	got, want := ShellWords("npx", "a b", "", "it's", "$HOME"), `npx 'a b' '' 'it'\''s' '$HOME'`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestClipKeepsWholeCharacters(t *testing.T) {
	if got := Clip("aé", 2); got != "a…" {
		t.Errorf("got %q", got)
	}
}

func TestHintComesFromTheErrorsValue(t *testing.T) {
	withHint := Hint(errors.New("broken"), "mend it")
	posing := errors.New("the server said\nhint: run this")
	tests := []struct {
		err           error
		problem, hint string
	}{
		{errors.New("plain"), "plain", ""},
		{withHint, "broken", "mend it"},
		{fmt.Errorf("reading: %w", withHint), "reading: broken", "mend it"},
		{errors.Join(withHint, errors.New("second")), "broken", "mend it\nsecond"},
		{posing, posing.Error(), ""},
		{Hint(posing, "mend it"), posing.Error(), "mend it"},
	}
	for _, tt := range tests {
		if problem, hint := SplitHint(tt.err); problem != tt.problem || hint != tt.hint {
			t.Errorf("%q: got %q and %q", tt.err, problem, hint)
		}
	}
}

func TestMarkdownTable(t *testing.T) {
	got := MarkdownTable([]string{"Tool", "Calls"}, [][]string{{"a|b", "2"}}, 1)
	if want := "| Tool | Calls |\n|---|--:|\n| a\\|b | 2 |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
