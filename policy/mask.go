package policy

import (
	"strings"

	"hookpin/internal/parse/secret"
	"hookpin/internal/show"
)

// knownSecrets finds the live secrets in s, and the tokens of known formats.
func (q *inquiry) knownSecrets(s string) []secret.Match {
	if len(s) < secret.Shortest {
		return nil // and no .env file need be read
	}
	return q.liveSecrets().FindAll(s)
}

// mask returns s without any secret that a rule knows of.
func (q *inquiry) mask(s string) string {
	matches := q.knownSecrets(s)
	for _, r := range q.rules {
		if rule, ok := r.check.(secretRule); ok {
			matches = append(matches, rule.ownSecrets(s)...)
		}
	}
	return secret.Mask(s, matches)
}

const (
	longestURL     = 8192 // of those that are searched for a password
	longestSubject = 100
)

// maskVerdict returns an objection without any secret in it.
func (q *inquiry) maskVerdict(v Verdict) Verdict {
	value := maskURLPasswords(q.mask(v.Value))
	if value != v.Value {
		v.Match = "" // it may hold the same secret in another spelling
	}
	v.Value = value
	v.Match = q.mask(v.Match)
	v.Problem = q.mask(v.Problem)
	v.Instead = q.mask(v.Instead)
	v.Covers = q.mask(v.Covers)
	v.View = q.mask(v.View)
	v.Subject = show.Clip(q.mask(v.Subject), longestSubject)
	return v
}

func maskURLPasswords(s string) string {
	for word := range strings.FieldsSeq(s) {
		if strings.Contains(word, "://") && len(word) < longestURL {
			for _, password := range secret.Held("", word) {
				s = strings.ReplaceAll(s, password, "[masked]")
			}
		}
	}
	return s
}

// HoldsSecret returns a test for tokens of known formats, and for the live secrets of a call made in cwd.
// If a fact is missing, the test takes every text to hold one.
func (f Facts) HoldsSecret(cwd string) func(s string) bool {
	if f.Check() != nil {
		return func(string) bool { return true }
	}
	q := newInquiry(Call{Cwd: cwd}, noInput(), f, nil)
	return func(s string) bool { return q.mask(s) != s }
}
