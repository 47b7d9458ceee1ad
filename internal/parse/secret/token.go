package secret

import (
	"strings"
	"sync"

	"hookpin/internal/parse/spelling"
)

// Formats returns the tokens of known providers and the private keys in s, in
// order. Placeholders and the examples of providers' manuals are not among them.
func Formats(s string) []Match {
	if len(s) < shortestToken {
		return nil
	}
	return search(s, tokensAndKeys)
}

func tokensAndKeys(s string) []Match { return append(tokens(s), privateKeys(s)...) }

// tokens finds the tokens of known providers. One can start wherever no letter or digit comes before.
func tokens(s string) []Match {
	var matches []Match
	for i := nextLongRun(s, 0); i < len(s); i = nextLongRun(s, i) {
		for end := i + anyToken.span(s[i:]); i < end; {
			name, length := tokenAt(s, i)
			if name != "" {
				matches = append(matches, Match{Start: i, End: i + length, Name: name})
			}
			toNextWord := alphanumeric.span(s[i:]) + 1
			i += max(length, toNextWord)
		}
	}
	return matches
}

// nextLongRun returns the start of the first run of token characters in s[from:] that could hold a token, or len(s).
// It reads each candidate from its end, and so steps over most of any prose:
// BenchmarkMegabyte takes 1.9 ms with this, and 9 ms if every word is tried as a token.
func nextLongRun(s string, from int) int {
	for start := from; start+shortestToken <= len(s); {
		gap := start + shortestToken - 1
		for gap >= start && anyToken.has(s[gap]) {
			gap--
		}
		if gap < start {
			return start
		}
		start = gap + 1
	}
	return len(s)
}

// tokenAt returns the name and length of the token at s[i:]. For text that only looks like a token,
// such as a placeholder, it returns a length without a name, so that the caller does not read that text again.
func tokenAt(s string, i int) (name string, length int) {
	for _, p := range prefixesFrom(s[i]) {
		rest, ok := strings.CutPrefix(s[i:], p.text)
		if !ok {
			continue
		}
		n := p.format.body.span(rest)
		if n < p.format.min {
			continue
		}
		body := strings.TrimRight(rest[:n], ".") // the full stop of a sentence
		fits := p.format.min <= len(body) && len(body) <= p.format.max
		endsWord := alphanumeric.span(rest[n:]) == 0
		if fits && endsWord && !isExampleToken(body) && !isIncidental(s[:i], p.text) {
			return p.format.name, len(p.text) + len(body)
		}
		length = max(length, len(p.text)+n)
	}
	return "", length
}

// isIncidental reports whether the text before a prefix shows it to be no secret.
func isIncidental(before, prefix string) bool {
	const longestByChance = 3 // so many characters turn up by chance inside base64url
	if len(prefix) <= longestByChance && spelling.HasSuffix(before, "-", "_") {
		return true
	}
	// A signed link names the key that signed it, and is made to be handed on.
	return spelling.HasSuffix(before, "X-Amz-Credential=", "AWSAccessKeyId=")
}

type prefix struct {
	text   string
	format *format
}

var (
	prefixesOnce sync.Once
	prefixes     [256][]prefix // by their first byte
)

// prefixesFrom returns the prefixes that start with a byte, in the order of formats.
func prefixesFrom(first byte) []prefix {
	prefixesOnce.Do(func() {
		for i := range formats {
			for _, text := range formats[i].prefixes {
				prefixes[text[0]] = append(prefixes[text[0]], prefix{text, &formats[i]})
			}
		}
	})
	return prefixes[first]
}
