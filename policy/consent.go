package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/show"
)

// askOnce applies unlisted = "ask-once" to the verdict on a value, which identity tells from all others.
// The value passes if a call with it was asked about and has run. If not, the question says what a yes covers.
func (r activeRule) askOnce(q *inquiry, v Verdict, identity string) Verdict {
	// A number outside min and max is unlisted too. An ask entry asks every time.
	isUnlisted := slices.Contains([]string{keyUnlisted, "min", "max"}, v.Key)
	if !r.AskOnce || !isUnlisted || v.Effect != Ask {
		return v
	}
	if r.hasConsent(q, identity) {
		return passedBy(keyConsent, v)
	}
	v.consent = r.consentKey(identity)
	v.Covers = fmt.Sprintf(`%s "%s"`, v.Subject, show.Clip(v.Value, maxDeniedValue))
	return v
}

// keyConsent is the Key of a verdict on a value that passes by an earlier yes.
const keyConsent = "ask-once"

// passedBy returns the verdict that lets v's value pass after all.
func passedBy(key string, v Verdict) Verdict {
	return Verdict{Effect: Allow, Key: key, Subject: v.Subject}
}

// consentKey holds only a digest of the value, which may be long or hold a secret.
func (r activeRule) consentKey(identity string) string {
	return r.historyKey(fmt.Sprintf("yes %x", sha256.Sum256([]byte(identity))))
}

// hasConsent is false if the history cannot be read, so that the person is asked again.
func (r activeRule) hasConsent(q *inquiry, identity string) bool {
	_, seen, err := q.recent(r.consentKey(identity), 1)
	return seen && err == nil
}

// ConsentNotice tells the person what a yes would cover, or is empty if it covers only this call.
// Claude Code does not show the reason for a question about Write.
func (d Decision) ConsentNotice() string {
	var covered []string
	for _, v := range d.Verdicts {
		if d.Effect == Ask && v.Covers != "" && !v.Audit {
			covered = appendOnce(covered, show.Line(v.Covers))
		}
	}
	if covered == nil {
		return ""
	}
	return "A yes holds for the rest of this session, for " + show.Clip(strings.Join(covered, "; "), maxDenial) + "."
}
