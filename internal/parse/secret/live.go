package secret

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
)

// Live is the secrets that an environment and its files of settings hold now.
// It reads them when first asked. A nil Live holds none.
type Live struct {
	env   []string
	files []File

	once      sync.Once
	variables []string // the names of those that hold a secret
	needles   needleIndex
}

// NewLive takes an environment, as NAME=value strings, and files of settings.
func NewLive(env []string, files ...File) *Live { return &Live{env: env, files: files} }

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
	if !l.mayBeIn(s) {
		return nil
	}
	return search(s, l.needles.find)
}

// FindAll returns what Find does and then what Formats does. It undoes the escapes of s once for both.
func (l *Live) FindAll(s string) []Match {
	if !l.mayBeIn(s) {
		return Formats(s)
	}
	return search(s, l.needles.find, tokensAndKeys)
}

func (l *Live) mayBeIn(s string) bool {
	if l == nil || len(s) < Shortest {
		return false
	}
	l.once.Do(l.read)
	return len(l.needles.all) > 0
}

func (l *Live) read() {
	var needles []needle
	seen := map[string]bool{}
	add := func(name, held string) {
		l.variables = append(l.variables, name)
		if seen[held] {
			return
		}
		seen[held] = true
		for _, text := range spellings(held) {
			needles = append(needles, needle{text, name})
		}
	}
	for _, entry := range l.env {
		name, value, _ := strings.Cut(entry, "=")
		for _, held := range Held(name, value) {
			add(name, held)
		}
	}
	for _, file := range l.files {
		for name, held := range file.secrets() {
			add(name, held)
		}
	}
	l.needles = newNeedleIndex(needles)
}

// spellings returns a secret as it is, as a form's field, in hex and in base64.
func spellings(value string) []string {
	digits := hex.EncodeToString([]byte(value))
	all := []string{value, strings.ReplaceAll(value, " ", "+"), digits, strings.ToUpper(digits)}
	all = append(all, inBase64(value, base64.RawStdEncoding)...)
	all = append(all, inBase64(value, base64.RawURLEncoding)...)
	slices.Sort(all)
	return slices.Compact(all)
}

// inBase64 returns the three ways in which value can appear inside longer text that is encoded.
// Base64 takes three bytes at a time, so value may start 0, 1 or 2 bytes into a group.
func inBase64(value string, encoding *base64.Encoding) []string {
	const groupBytes, byteBits, characterBits = 3, 8, 6
	var all []string
	for lead := range groupBytes {
		encoded := encoding.EncodeToString([]byte(strings.Repeat(" ", lead) + value))
		// A character that also has bits of a neighbouring byte is left out: round the start up, and the end down.
		start := (lead*byteBits + characterBits - 1) / characterBits
		end := (lead + len(value)) * byteBits / characterBits
		all = append(all, encoded[start:end])
	}
	return all
}
