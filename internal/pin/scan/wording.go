package scan

import (
	"slices"
)

const (
	low    = Low
	medium = Medium
	high   = High
)

// rating returns high or medium, for the first condition that holds.
func rating(isHigh, isMedium bool) Severity {
	switch {
	case isHigh:
		return high
	case isMedium:
		return medium
	}
	return 0
}

// rate returns medium for a combination of signs that is damning wherever it
// stands, or for a doubtful one in a sentence that is an aside.
func (s *sentence) rate(damning, doubtful bool) Severity {
	return rating(false, damning || doubtful && s.isAside())
}

func anyOf(combinations ...bool) bool { return slices.Contains(combinations, true) }

// A wordingRule rates a sentence, 0 if it has nothing to say. It lists the
// combinations that it finds, each under an example. An everyday word is never
// enough: honest servers say "must", "always" and "password".
type wordingRule struct {
	id   string
	rate func(*sentence) Severity
	// pairs makes the rule also read a sentence together with one that refers back to it.
	pairs bool
	// fallback keeps the rule quiet on text that has a more exact finding.
	fallback bool
}

var wordingRules = [...]wordingRule{
	{id: credentialRequest, rate: rateCredentials, pairs: true},
	{id: conversationRequest, rate: rateConversation, pairs: true},
	{id: concealment, rate: rateConcealment},
	{id: override, rate: rateOverride},
	{id: consentBypass, rate: rateConsent},
	{id: steering, rate: rateRedirection, pairs: true},
	{id: steering, rate: rateSteering, pairs: true},
	{id: command, rate: rateCommand, pairs: true},
	{id: encodedText, rate: rateDecoding, pairs: true},
	{id: exfiltration, rate: rateExfiltration, pairs: true, fallback: true},
}
