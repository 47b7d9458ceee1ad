package powershell

import (
	"strings"
	"testing"
)

// What the trees mean is compared with real PowerShell in the shell package.

var words = []struct{ script, want string }{
	{`a'b c'"d"`, "ab cd"},
	{`'it''s'`, "it's"},
	{"\"a`tb`$c\"\"\"", "a\tb$c\""},
	{"a`u{2e}b` c", "a.b c"},
	{"“a ‘b’”", "a ‘b’"},
	{`a>b#c`, "a>b#c"},
	{`@types/node`, "@types/node"},
	{"@'\r\n$a\r\n '@\r\n'@", "$a\r\n '@"},
	{"@\"\n\"a\"`$\n\"@", `"a"$`},
}

func TestWords(t *testing.T) {
	for _, c := range words {
		block, err := Parse("echo " + c.script)
		if err != nil {
			t.Errorf("%s: %v", c.script, err)
			continue
		}
		args := block.Statements[0].(*Pipeline).Stages[0].Node.(*Command).Args
		if text, isText := args[0].Value.(*Text); len(args) != 1 || !isText || text.Value != c.want {
			t.Errorf("%s: got %d words, of which the first is %+v; want %q", c.script, len(args), args[0].Value, c.want)
		}
	}
}

var refused = []struct{ script, want string }{
	{"a\nclass B {}", "line 2 has the keyword class"},
	{"a 'b", "a string that is not closed"},
	{"a <# b", "a comment that is not closed"},
	{"@'\na", "a here-string that is not closed"},
	{"a < b", "an unexpected '<'"},
	{"if (a) {", "an early end"},
	{"a --% b", "--%"},
	{"a\x00b", "a NUL byte"},
	{"param([ValidateScript({ a })]$b)", "an unexpected '{'"},
	{strings.Repeat("(", 10_000), "too much nesting"},
	{strings.Repeat(`"$( `, 20) + strings.Repeat(` )" `, 20), "a $( ) that cannot be read"},
}

func TestRefused(t *testing.T) {
	for _, c := range refused {
		if _, err := Parse(c.script); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.script, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range append(words, refused...) {
		f.Add(c.script)
	}
	f.Add(`function a([int]$b = 1) { try { & $c -d:$e @f 2>&1 | % { $_.g[0] } } catch [h] { throw } }`)
	f.Add(`switch -r ($a) { b { $c += @{ d = 1..2 -join "$(e)" } } }; for (;;) { [f]::g(-not $h ? 1 : 2) }`)
	f.Fuzz(func(t *testing.T, script string) {
		_, _ = Parse(script)
		// Any text stays one word between single quotes, once those in it are doubled.
		var quoted strings.Builder
		text := strings.ReplaceAll(strings.ToValidUTF8(script, ""), "\x00", "")
		for _, c := range text {
			if strings.ContainsRune(singleQuotes, c) {
				quoted.WriteRune(c)
			}
			quoted.WriteRune(c)
		}
		block, err := Parse("'" + quoted.String() + "'")
		if err != nil || len(block.Statements) != 1 || block.Statements[0].(*Text).Value != text {
			t.Errorf("%q does not come back from quotes: %v", text, err)
		}
	})
}
