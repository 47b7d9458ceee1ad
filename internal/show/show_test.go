package show

import "testing"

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
