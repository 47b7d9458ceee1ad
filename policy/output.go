package policy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hookpin/internal/parse/invisible"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/shell"
)

type outputRule struct {
	max    int
	strip  []string // of hidden, escapes and markup
	redact []string // of live, keys, formats and foreign-formats
}

func compileOutput(r *Rule) (checker, error) {
	strip, stripErr := readSet("strip", r.Strip, "hidden", "escapes", "markup")
	redact, redactErr := readSet("redact", r.Redact, "live", "keys", "formats", "foreign-formats")
	o := outputRule{max: math.MaxInt, strip: strip, redact: redact}
	var limitErr error
	if r.Limit != "" {
		o.max, limitErr = parseBytes(r.Limit)
	}
	return o, cmp.Or(stripErr, redactErr, limitErr)
}

// readSet returns the words that entries list and do not except.
func readSet(key string, entries []string, words ...string) ([]string, error) {
	var listed, excepted []string
	for _, e := range entries {
		word, isException := strings.CutPrefix(strings.ToLower(e), "!")
		switch {
		case !slices.Contains(words, word):
			return nil, badEntry(key, e, fmt.Errorf("it is one of %s", strings.Join(words, ", ")))
		case isException:
			excepted = append(excepted, word)
		default:
			listed = append(listed, word)
		}
	}
	return slices.DeleteFunc(listed, func(word string) bool { return slices.Contains(excepted, word) }), nil
}

// stripped returns s without what the rule strips.
func (o outputRule) stripped(s string) string {
	if slices.Contains(o.strip, "escapes") {
		s = invisible.StripEscapes(s)
	}
	if slices.Contains(o.strip, "hidden") {
		s = invisible.StripCharacters(s)
	}
	if slices.Contains(o.strip, "markup") {
		s = invisible.StripMarkup(s)
	}
	return s
}

// A textOrigin says where a text comes from.
type textOrigin bool

const (
	fromAnywhere textOrigin = false
	// In the project's own ordinary files, a token is a fixture that the agent must be able to edit.
	fromProject textOrigin = true
)

// redacted returns s with a mask in place of each secret that the rule redacts.
func (o outputRule) redacted(q *inquiry, s string, origin textOrigin) string {
	if len(s) < secret.Shortest {
		return s
	}
	matches := o.secretsIn(q, s, origin)
	// A colour code, as from grep, may stand in the middle of a secret.
	if joined := invisible.Joined(s); len(joined) != len(s) {
		if more := o.secretsIn(q, joined, origin); len(more) > len(matches) {
			return secret.Mask(joined, more)
		}
	}
	return secret.Mask(s, matches)
}

func (o outputRule) secretsIn(q *inquiry, s string, origin textOrigin) (matches []secret.Match) {
	if slices.Contains(o.redact, "live") {
		matches = append(q.liveSecrets().Find(s), q.quotedCredentials(s)...)
	}
	masksForeign := origin == fromAnywhere && slices.Contains(o.redact, "foreign-formats")
	switch {
	case masksForeign || slices.Contains(o.redact, "formats"):
		matches = append(matches, secret.Formats(s)...)
	case slices.Contains(o.redact, "keys"):
		isToken := func(m secret.Match) bool { return m.Name != "private key" }
		matches = append(matches, slices.DeleteFunc(secret.Formats(s), isToken)...)
	}
	return matches
}

// judgeCall denies an edit that would write a mask back over the secret that it hid.
func (o outputRule) judgeCall(_ activeRule, q *inquiry) (all ruling) {
	if len(o.redact) == 0 {
		return all
	}
	masks := sortedSet(secret.Masks(q.input.Raw))
	if len(masks) == 0 {
		return all
	}
	for _, file := range q.footprint.Files() {
		if !file.Located() || !file.Does(shell.Write) {
			continue
		}
		content := q.space.ReadFile(file.Path)
		shown := o.redacted(q, content, fromAnywhere)
		hidesSecret := func(mask string) bool { return strings.Count(shown, mask) > strings.Count(content, mask) }
		if i := slices.IndexFunc(masks, hidesSecret); i >= 0 {
			v := Verdict{
				Effect:  Deny,
				Key:     "redact",
				Problem: fmt.Sprintf("would put the mask %s where the file has the real secret", masks[i]),
				Instead: "Edit around that value, and leave it as it is.",
			}
			all.add(v.about("writing", q.space.Native(file.Path)))
		}
	}
	return all
}
