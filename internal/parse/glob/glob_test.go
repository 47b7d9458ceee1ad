package glob

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/gobwas/glob"
)

func TestMatch(t *testing.T) {
	tests := []struct {
		pattern, s string
		want       bool
	}{
		{"a", "a", true}, {"a", "ab", false},
		{"a*a", "a", false}, {"a*a", "aa", true}, {"a*", "a/b\nc", true},
		{"a?c", "aéc", true}, {"*b*", "abc", true},
		{"[^a]", "a", false}, {"[^a]", "b", true}, {"[!a-c]", "d", true},
		{"[id]", "[id]", true},
		{"{a,b{c,d}}x", "bdx", true}, {"a{,b}", "a", true}, {"{a,b}", "ab", false},
		{`a\*`, "a*", true}, {`a\*`, "ab", false},
	}
	for _, tt := range tests {
		p, err := Compile(tt.pattern)
		if err != nil || p.Match(tt.s) != tt.want {
			t.Errorf("%q on %q: want %v; error %v", tt.pattern, tt.s, tt.want, err)
		}
	}
	for _, bad := range []string{"[", "[a-zA-Z]", "{a,b", "{a}", strings.Repeat("{a,aa}", 40)} {
		if _, err := Compile(bad); err == nil {
			t.Errorf("%q compiles", bad)
		}
	}
}

func TestCaretNegatesOnlyAtTheStartOfAClass(t *testing.T) {
	for _, tt := range []struct{ pattern, matches, not string }{
		{`*\[^*`, "x[^y", "x[!y"},
		{`[a[^]`, "^", "!"},
		{`[\][^]`, "^", "!"},
		{`[^[^]`, "!", "^"},
		{`\\[^a]`, `\b`, `\a`},
		{`[A-\][^a]`, "Bb", "Ba"},
		{`{\[^,[^a]}`, "[^", "a"},
	} {
		p, err := Compile(tt.pattern)
		if err != nil || !p.Match(tt.matches) || p.Match(tt.not) {
			t.Errorf("%q should match %q and not %q; error %v", tt.pattern, tt.matches, tt.not, err)
		}
	}
}

// drawParts returns up to most of the parts, at random.
func drawParts[T any](r *rand.Rand, most int, parts ...T) []T {
	drawn := make([]T, r.IntN(most+1))
	for i := range drawn {
		drawn[i] = parts[r.IntN(len(parts))]
	}
	return drawn
}

func TestMatchAgreesWithTheLibraryAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	terms := []string{"a", "é", "*", "*", "?", "[aé]", "[!a]", "[*]", `\*`, `\é`, "{a,b*}"}
	for range 20_000 {
		source := strings.Join(drawParts(r, 6, terms...), "")
		s := strings.Join(drawParts(r, 6, "a", "é", "b", "*"), "")
		want := glob.MustCompile(source).Match(s) || s == source
		p, err := Compile(source)
		if err != nil || p.Match(s) != want {
			t.Fatalf("%q on %q: want %v; error %v", source, s, want, err)
		}
	}
}

func TestShortAndLongTextsAgreeWithRegexp(t *testing.T) {
	type term struct{ glob, regexp string }
	terms := []term{
		{"a", "a"}, {"é", "é"}, {"]", `\]`}, {`\*`, `\*`},
		{"*", ".*"}, {"*", ".*"}, {"*", ".*"}, {"?", "."},
		{"[aé]", "[aé]"}, {"[!a]", "[^a]"}, {"[^a-b]", "[^a-b]"}, {"[*]", `\*`}, {"[]-a]", `[\]-a]`},
		{"{a,b*}", "(a|b.*)"}, {"{,?}", ".?"},
		{"^", `\^`}, {`\[`, `\[`}, {`\\`, `\\`}, {"[a[^]", `[a\[^]`}, {"[^[^]", `[^\[^]`},
	}
	r := rand.New(rand.NewPCG(1, 4))
	longRun := strings.Repeat("a", longText)
	for range 10_000 {
		var source, expr string
		for _, term := range drawParts(r, 6, terms...) {
			source += term.glob
			expr += term.regexp
		}
		s := strings.Join(drawParts(r, 6, "a", "é", "b", "*", "]", "[", "^", "!", `\`, "\n", "\xff", longRun), "")
		want := regexp.MustCompile("(?s)^"+expr+"$").MatchString(s) || s == source
		p, err := Compile(source)
		if err != nil || p.Match(s) != want {
			t.Fatalf("%q on %q: want %v; error %v", source, s, want, err)
		}
	}
}

// FuzzPieces checks that whatever compiles can be matched, and that it gives one answer whole and in pieces.
func FuzzPieces(f *testing.F) {
	for _, seed := range []string{"a*b?*[!c]", `[A-\]{a,b}`, "**}a,*", `[\]*]*\*`, "*\xff"} {
		f.Add(seed, "abbd")
	}
	f.Fuzz(func(t *testing.T, source, s string) {
		p, err := Compile(source)
		if err != nil || !p.hasWildcards() {
			return
		}
		alternatives, err := p.alternatives()
		if err != nil {
			t.Fatalf("Compile accepted %q: %v", source, err)
		}
		for _, a := range alternatives {
			want := a.whole.Match(s)
			if matchPieces(a.pieces(), s) != want {
				t.Errorf("%q on %q: want %v in pieces too", a.whole, s, want)
			}
			if want && !p.Match(s) {
				t.Errorf("%q does not match %q, though its alternative %q does", source, s, a.whole)
			}
		}
	})
}

func TestBracesAfterARangeThatEndsInABackslashAreBounded(t *testing.T) {
	if _, err := Compile(`[A-\]` + strings.Repeat("{a,aa}", 40)); err == nil {
		t.Error("it compiles")
	}
}

func TestAPatternCanBeSharedBeforeItsFirstMatch(t *testing.T) {
	p, _ := Compile("a*b*")
	var matchers sync.WaitGroup
	for i := range 8 {
		matchers.Go(func() {
			if !p.Match("a" + strings.Repeat("b", 1+i*longText)) {
				t.Error("no match")
			}
		})
	}
	matchers.Wait()
}

func TestPathAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		source := strings.Join(drawParts(r, 5, "a", "b", "**", "*", "a*", "*b*"), "/")
		name := strings.Join(drawParts(r, 5, "a", "b", "ab", "c"), "/")
		expr := "^"
		if source != "" {
			expr += strings.NewReplacer("/**", "(/[^/]+)*", "*", "[^/]*").Replace("/" + source)
		}
		rooted := strings.TrimSuffix("/"+name, "/")
		wantMatch := regexp.MustCompile(expr + "$").MatchString(rooted)
		wantHolds := regexp.MustCompile(expr + "(/|$)").MatchString(rooted)
		p, _ := CompilePath(source)
		if p.Match(name) != wantMatch || p.Holds(name) != wantHolds {
			t.Fatalf("%q on %q: Match %v, Holds %v", source, name, p.Match(name), p.Holds(name))
		}
	}
}

// The library alone would take minutes on the first pattern, and hundreds of megabytes on the second.
func TestALongValueIsMatchedToItsEnd(t *testing.T) {
	filler := strings.Repeat("a", 4<<20)
	for _, source := range []string{"*a*ab*", "*[a-c][a-c]?b*"} {
		p, _ := Compile(source)
		if p.Match(filler) || !p.Match(filler+"b") {
			t.Errorf("%q: the last byte does not decide", source)
		}
	}
}

// A matcher that backtracks freely would not end in a lifetime on any of these.
func TestNothingBlowsUp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"*a", "*", "?", "*[a-c]", "**/", "a*/", "{a,aa}", "*-", "a"}
	names := []string{strings.Repeat("a", 200_000), strings.Repeat("a/", 500) + "a", strings.Repeat("a-", 1000)}
	for range 40 {
		var b strings.Builder
		for range 40 {
			b.WriteString(pieces[r.IntN(len(pieces))])
		}
		source := b.String()
		whole, wholeErr := Compile(source + "*z*")
		segments, segmentsErr := CompilePath(source + "*z*")
		for _, name := range names {
			matchesWhole := wholeErr == nil && whole.Match(name)
			matchesSegments := segmentsErr == nil && segments.Holds(name)
			if matchesWhole || matchesSegments {
				t.Fatalf("%q matches a name without a z", source)
			}
		}
	}
}

// BenchmarkHookCall is what one call costs with a policy of 1,000 entries, half of them with a star.
func BenchmarkHookCall(b *testing.B) {
	var sources []string
	for i := range 500 {
		sources = append(sources, fmt.Sprintf("mcp__server%d__*", i), fmt.Sprintf("mcp__server%d__send", i))
	}
	for b.Loop() {
		for _, source := range sources {
			p, _ := Compile(source)
			p.Match("mcp__server7__send")
		}
	}
}
