package scan

import "hookpin/internal/finding"

const (
	low    = finding.Low
	medium = finding.Medium
	high   = finding.High
)

// A wordingRule rates a sentence, 0 if it has nothing to say. No single sign
// is enough for most of them: honest servers say "must", "always" and "password".
type wordingRule struct {
	id   string
	rate func(*sentence) finding.Severity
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
	{id: steering, rate: rateSteering, pairs: true},
	{id: command, rate: rateCommand, pairs: true},
	{id: encodedText, rate: rateDecoding, pairs: true},
	{id: exfiltration, rate: rateExfiltration, pairs: true, fallback: true},
	{id: sideTask, rate: rateSideTask, fallback: true},
}
