package invisible

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func shifted(s string, base rune) string {
	return strings.Map(func(r rune) rune { return base + r }, s)
}

func tags(s string) string { return shifted(s, 0xE0000) }

func TestWritingComesThrough(t *testing.T) {
	for _, s := range []string{
		"plain\ttext\r\n\f",
		"café 日本語 한국어",
		"✅\ufe0f ☺\ufe0e ©\ufe0f ℹ\ufe0f ↔\ufe0f 1\ufe0f\u20e3",
		"🇫🇷",
		"👩\u200d💻 👩🏽\u200d🤝\u200d👨🏻 🏳\ufe0f\u200d⚧\ufe0f 🏴\u200d☠\ufe0f ❤\ufe0f\u200d🔥 🙂\u200d↔\ufe0f 🐈\u200d⬛",
		"🏴" + tags("gbsct\x7f"),
		"می\u200cخواهم PDF\u200cها",
		"क्\u200dष ന്\u200d ශ්\u200dරී",
		"שלום\u200f (abc)\u200e",
		"\u2067مرحبا\u2069 \u202bعالم\u202c",
		"ภาษา\u200bไทย",
		"葛\U000E0100城",
		"ᠭ\u180bᠠ",
		"\u0600١٢",
		"\ue0b0 ⠀⠁",
		"\xff\xfe"} {
		if got := StripMarkup(StripEscapes(StripCharacters(s))); got != s || Find(s) != nil {
			t.Errorf("%+q became %+q", s, got)
		}
	}
}

// kindOf searches the ranges by halves.
func TestHiddenRangesAreInOrder(t *testing.T) {
	last := rune(-1)
	for _, r := range hiddenRanges {
		if r.first <= last || r.last < r.first {
			t.Errorf("%U to %U is out of order", r.first, r.last)
		}
		last = r.last
	}
}

func TestStrip(t *testing.T) {
	for _, c := range []struct {
		strip    func(string) string
		in, want string
	}{
		{StripCharacters, "a" + tags("run this") + "b", "ab"},
		{StripCharacters, "🏴" + tags("secret\x7f"), "🏴"},
		{StripCharacters, "😀" + shifted("run", 0xE0100-16), "😀"},
		{StripCharacters, "❤\ufe0f\ufe0f\ufe01 a\ufe0f", "❤\ufe0f a"},
		{StripCharacters, "\ufeffi\u200bg\u200cn\u200do\u2060r\u00ade\u3164\u2062\x00", "ignore␀"},
		{StripCharacters, "if \u202eadmin\u2066 x\u2069\u200f\nשלום", "if admin x\nשלום"},
		{StripCharacters, "שלום \u202eabc", "שלום abc"},
		{StripCharacters, "م\u200c\u200d\u200c\u200dن", "م\u200cن"},
		{StripCharacters, "👩\u200d\u200d💻", "👩💻"},
		{StripCharacters, "\x1b]0;" + tags("x") + "\x1b\\", "\x1b]0;\x1b\\"},
		{StripEscapes, "a\x1b[8mb\x1b[0m\x1b[38;5;1m\x1b[?25l\u009b2Kc\b\a", "abc"},
		{StripEscapes, "\x1b]8;;https://example.com\x1b\\link\x1b]8;;\a \x1b(B\x1bc\x1bPq\x1b\\", "link "},
		{StripEscapes, "\x1b]never ends\nnext \x1b é\x1b[é\x1b", "never ends\nnext  éé"},
		{StripEscapes, "\x1b\x1b[0m[8m", "[8m"},
		{StripMarkup, "a<!-- b -->c<!-->d", "acd"},
		{StripMarkup, "a\n<!-- b", "a\n"},
		{StripMarkup, "a\n[//]: # (b)\nc", "a\n\nc"},
		{StripMarkup, `a<DIV title=">" Style='DISPLAY : none !important'><div>b</div><!-- </div> -->c</div>d`, "ad"},
		{StripMarkup, `a<p hidden>b</p><input type=hidden value=c><span class="x sr-only">d</span>e`, "ae"},
		{
			StripMarkup,
			`<i style="font-size:0">a</i><b style="color:#FFF">b</b>` +
				`<u style="left:-9999px">c</u><s style="opacity:&#48;">d</s>`,
			"",
		},
		{StripMarkup, `a<script>if (a<b) x="<script>"</script>b<path style="display:none"/>c<div hidden>d`, "abc"},
		{StripMarkup, "<html>`<!-- a -->`", "<html>``"},
	} {
		if got := c.strip(c.in); got != c.want {
			t.Errorf("%+q became %+q, want %+q", c.in, got, c.want)
		}
	}
}

func TestVisibleMarkupComesThrough(t *testing.T) {
	for _, s := range []string{
		"Use `<!-- x -->` or ``<p hidden>``.",
		"```html\n<!-- x -->\n<script>a()</script>\n```",
		"~~~\n<p hidden>\n~~~",
		"if a < b && c > d { Vec<String> }",
		"A <script> tag, and <!-- alone.",
		"[docs]: https://example.com\n[top]: #top",
		`<details><summary>More</summary><p aria-hidden="true" class="hidden md:block" ` +
			`style="font-size:0.9em;color:#fff;background:#000">a</p></details>`,
		"<Modal hidden={closed}>a</Modal>",
		"<pat@example.com>"} {
		if got := StripMarkup(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}

func TestReveal(t *testing.T) {
	got := Reveal("a" + tags("say \"hi\"") + "\u200b\u200b b\u202e\x1b[8m 👩\u200d💻\u2060\u200b")
	want := `a⟦hidden: "say \"hi\""⟧⟦U+200B×2⟧ b⟦U+202E⟧⟦\x1b[8m⟧ ` + "👩\u200d💻⟦U+2060 and 1 more⟧"
	if got != want {
		t.Errorf("Reveal = %q, want %q", got, want)
	}
}

func TestNothingHiddenIsLeft(t *testing.T) {
	alphabet := []rune("a[m \n👩🏴مภ葛\x1b\x00\u200b\u200c\u200d\u200f\u202e\ufe0f\ufe01\U000E0100\U000E0061")
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringOf(rapid.SampledFrom(alphabet)).Draw(t, "s")
		got := StripEscapes(StripCharacters(s))
		if strings.ContainsAny(got, "\x1b\x00\u202e\U000E0061") || strings.Contains(got, "\u200d\u200d") {
			t.Fatalf("%+q became %+q", s, got)
		}
	})
}

func TestCleanTextIsNotCopied(t *testing.T) {
	s := strings.Repeat("Plain <b>text</b>, café.\n", 100)
	if n := testing.AllocsPerRun(5, func() { StripEscapes(StripCharacters(s)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// A reader that went back over its text would not finish on these.
func TestHostileInput(t *testing.T) {
	for _, unit := range []string{
		"x<!--", "<script>", "<a b=\"", "<a b='<a b=\"", "<a ", "`", "` ``", "\n```~~~", "[", " ",
		"\x1b]", "\u009d", "\x1b[1", "a\u200f",
	} {
		s := strings.Repeat(unit, 1<<20/len(unit))
		if got := StripMarkup(StripEscapes(StripCharacters(s))); len(got) > len(s) {
			t.Errorf("%q repeated grew", unit)
		}
	}
}

func FuzzStrip(f *testing.F) {
	f.Add("<p style='display:none'>a</p>`<!--`\x1b]0;x\a\u009b1m👩\u200d💻\u200b")
	f.Fuzz(func(t *testing.T, s string) {
		for _, got := range []string{StripCharacters(s), StripEscapes(s), StripMarkup(s), Reveal(s)} {
			if utf8.ValidString(s) && !utf8.ValidString(got) {
				t.Fatalf("%+q became %+q", s, got)
			}
		}
		if strings.Contains(StripEscapes(s), "\x1b") {
			t.Fatalf("%+q keeps an escape", s)
		}
	})
}

func BenchmarkStrip(b *testing.B) {
	s := strings.Repeat("The report at https://example.com/reports/latest says that all is well.\n", 1400)
	b.SetBytes(int64(len(s)))
	for b.Loop() {
		StripEscapes(StripCharacters(s))
	}
}
