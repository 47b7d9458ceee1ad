package glob

import (
	"math/rand/v2"
	"regexp"
	"strings"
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

func TestMatchAgreesWithTheLibraryAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	draw := func(parts ...string) (s string) {
		for range r.IntN(7) {
			s += parts[r.IntN(len(parts))]
		}
		return s
	}
	for range 20_000 {
		source, s := draw("a", "é", "*", "*", "?", "[aé]", "[!a]", "[*]", `\*`, `\é`, "{a,b*}"), draw("a", "é", "b", "*")
		p, err := Compile(source)
		if want := glob.MustCompile(source).Match(s) || s == source; err != nil || p.Match(s) != want {
			t.Fatalf("%q on %q: want %v; error %v", source, s, want, err)
		}
	}
}

func TestPathAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	join := func(parts ...string) string {
		var chosen []string
		for range r.IntN(6) {
			chosen = append(chosen, parts[r.IntN(len(parts))])
		}
		return strings.Join(chosen, "/")
	}
	for range 3000 {
		source, name := join("a", "b", "**", "*", "a*", "*b*"), join("a", "b", "ab", "c")
		expr := "^"
		if source != "" {
			expr += strings.NewReplacer("/**", "(/[^/]+)*", "*", "[^/]*").Replace("/" + source)
		}
		p, _ := CompilePath(source)
		rooted := strings.TrimSuffix("/"+name, "/")
		if p.Match(name) != regexp.MustCompile(expr+"$").MatchString(rooted) || p.Holds(name) != regexp.MustCompile(expr+"(/|$)").MatchString(rooted) {
			t.Fatalf("%q on %q: Match %v, Holds %v", source, name, p.Match(name), p.Holds(name))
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
			if wholeErr == nil && whole.Match(name) || segmentsErr == nil && segments.Holds(name) {
				t.Fatalf("%q matches a name without a z", source)
			}
		}
	}
}
