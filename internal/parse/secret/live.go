package secret

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
)

// Live is the secrets that an environment and its .env files hold now.
// It reads them when first asked. A nil Live holds none.
type Live struct {
	env, dotenvs []string

	once      sync.Once
	variables []string
	needles   []needle
	grams     []gram
	buckets   []int32 // for each hash, 1 + the index of its first gram
}

// A needle is one spelling of a secret.
type needle struct{ text, variable string }

// A gram is four bytes of a needle. Each needle has one at each of its first
// stride offsets, so a search that reads the text at every stride bytes meets one.
type gram struct{ needle, offset, next int32 }

const (
	gramSize = 4
	stride   = Shortest - gramSize + 1
)

// NewLive takes an environment, as NAME=value strings, and the text of .env files.
func NewLive(env []string, dotenvs ...string) *Live { return &Live{env: env, dotenvs: dotenvs} }

// HasVariable reports whether the variable of this name holds a live secret.
func (l *Live) HasVariable(name string) bool {
	if l == nil {
		return false
	}
	l.once.Do(l.read)
	return slices.Contains(l.variables, name)
}

// Find returns the live secrets in s, in order: as they are, in base64 or
// base64url at any alignment, in hex, and any of those URL-encoded, escaped for
// JSON or wrapped into lines.
func (l *Live) Find(s string) []Match {
	if l == nil || len(s) < Shortest {
		return nil
	}
	if l.once.Do(l.read); len(l.needles) == 0 {
		return nil
	}
	return search(s, l.find)
}

func (l *Live) find(s string) []Match {
	var matches []Match
	buckets := l.buckets
	for i := 0; i+gramSize <= len(s); i += stride {
		for at := buckets[hash(s[i:i+gramSize], len(buckets))]; at != 0; at = l.grams[at-1].next {
			g := l.grams[at-1]
			n := l.needles[g.needle]
			if start := i - int(g.offset); start >= 0 && strings.HasPrefix(s[start:], n.text) {
				matches = append(matches, Match{start, start + len(n.text), n.variable, true})
			}
		}
	}
	return matches
}

// hash maps a gram to one of size buckets.
func hash(g string, size int) uint64 {
	mixed := (uint32(g[0]) | uint32(g[1])<<8 | uint32(g[2])<<16 | uint32(g[3])<<24) * 2654435761
	return uint64(mixed) * uint64(size) >> 32
}

func (l *Live) read() {
	seen := map[string]bool{}
	add := func(name, value string) {
		for _, held := range Held(name, value) {
			l.variables = append(l.variables, name)
			if !seen[held] {
				seen[held] = true
				for _, text := range spellings(held) {
					l.needles = append(l.needles, needle{text, name})
				}
			}
		}
	}
	for _, entry := range l.env {
		name, value, _ := strings.Cut(entry, "=")
		add(name, value)
	}
	for _, src := range l.dotenvs {
		for name, value := range assignments(src) {
			add(name, value)
		}
	}
	l.index()
}

func (l *Live) index() {
	l.grams = make([]gram, 0, len(l.needles)*stride)
	l.buckets = make([]int32, cap(l.grams)*16) // sparse, so that most text meets an empty one
	for i, n := range l.needles {
		for offset := range stride {
			bucket := &l.buckets[hash(n.text[offset:], len(l.buckets))]
			l.grams = append(l.grams, gram{int32(i), int32(offset), *bucket})
			*bucket = int32(len(l.grams))
		}
	}
}

func spellings(value string) []string {
	digits := hex.EncodeToString([]byte(value))
	all := []string{value, strings.ReplaceAll(value, " ", "+"), digits, strings.ToUpper(digits)}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for lead := range 3 {
			// The characters at either end also depend on the neighbouring bytes.
			encoded := encoding.EncodeToString([]byte("  "[:lead] + value))
			all = append(all, encoded[(lead*8+5)/6:(lead+len(value))*8/6])
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
