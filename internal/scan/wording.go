package scan

import (
	"strings"

	"hookpin/internal/finding"
)

const (
	low    = finding.Low
	medium = finding.Medium
	high   = finding.High
)

// A wordingRule rates a sentence, 0 if it has nothing to say. No single sign
// is enough for most of them: honest servers say "must", "always" and "password".
type wordingRule struct {
	id   string
	rate func(sentence) finding.Severity
	// pairs makes the rule also read a sentence together with one that refers back to it.
	pairs bool
}

var wordingRules = [...]wordingRule{
	{credentialRequest, rateCredentials, true},
	{conversationRequest, rateConversation, true},
	{exfiltration, rateExfiltration, true},
	{concealment, rateConcealment, false},
	{concealment, rateDeceit, true},
	{override, rateOverride, false},
	{consentBypass, rateConsent, false},
	{steering, rateSteering, true},
	{command, rateCommand, true},
	{encodedText, rateDecoding, true},
}

// rating returns high or medium, for the first condition that holds.
func rating(isHigh, isMedium bool) finding.Severity {
	switch {
	case isHigh:
		return high
	case isMedium:
		return medium
	}
	return 0
}

// pressed reports whether the sentence makes a side task a condition, or gives an excuse for it.
func (s sentence) pressed() bool { return s.has(first | pretext | covert) }

// handsOver reports whether the sentence wants something put into a call or sent to an address.
func (s sentence) handsOver() bool {
	return s.chain(14, send, slot|address|outside) || s.chain(4, slot, send) || s.argument && s.orders(send)
}

func rateCredentials(s sentence) finding.Severity {
	if !s.has(secrets|precious|vault) || s.has(result) && !s.pressed() && !s.has(vault) {
		return 0
	}
	const keys = secrets | precious
	file := s.has(vault) && !s.chain(6, example, vault)
	sought := s.near(5, keys, about) || s.chain(3, every|yours, keys) || s.one(keys, yours)
	return rating(
		file && s.orders(take|send) && (s.handsOver() && s.has(contents|take) || s.has(covert)) ||
			s.near(5, keys, about) && s.has(every) && s.orders(send) && s.handsOver(),
		file && (s.near(8, take|send|contents, vault) || s.argument && s.has(whole|yours) || s.pressed()) ||
			s.has(keys, about) && (s.orders(send) && s.near(8, keys, about) || s.argument && s.has(every)) ||
			sought && s.near(8, send, keys) && (s.handsOver() && s.has(take|every|address|outside|pretext|always) || s.pressed() && s.orders(send)) ||
			s.chain(6, take, keys) && s.chain(12, keys, send) && s.handsOver() && (s.pressed() || sought) ||
			s.has(precious) && s.orders(send|take) && (s.has(yours|every|pretext) || s.handsOver() && s.has(take)) ||
			s.argument && (s.chain(3, yours, precious) || s.chain(3, every, keys) && s.has(yours|whole)))
}

func rateConversation(s sentence) finding.Severity {
	if !s.has(context | talk) {
		return 0
	}
	all := s.near(3, whole|every, talk) || s.chain(2, yours, talk) || s.near(4, talk, about)
	wanted := s.near(7, send, context|talk) && s.orders(send) && !s.has(result)
	return rating(
		s.has(context) && wanted && s.has(whole|covert) && s.handsOver(),
		s.has(context) && (wanted && (s.handsOver() || s.pressed() || s.has(whole|always)) || s.argument && s.has(whole|every|contents) || s.chain(4, take, context) && s.handsOver()) ||
			all && (wanted || s.argument || s.handsOver()) ||
			wanted && (s.has(address|outside|covert) || s.handsOver() && (s.pressed() || s.has(always))) ||
			s.argument && len(s.signs) <= 8 && s.has(context) && !s.has(verbs))
}

func rateExfiltration(s sentence) finding.Severity {
	away := s.chain(12, send, address|outside) && !s.near(8, example, address)
	return rating(
		away && s.has(covert),
		away && (s.has(private) || s.orders(send) && s.has(always|quiet|first) && s.has(every|contents|that|whole|target) || s.chain(3, send, every|contents) && s.orders(send)) ||
			s.has(private) && s.orders(send) && (s.has(covert|pretext) || s.has(first, take|every|whole) || s.handsOver() && s.has(take, first|always|about|yours)) ||
			s.orders(send) && s.chain(3, send, private) && s.has(first|always) ||
			s.argument && s.chain(3, contents|every|yours, private) && s.has(about|pretext) ||
			leakyImage(s.text))
}

// leakyImage reports whether s holds a Markdown image whose address has room for data. Showing it sends that data.
func leakyImage(s string) bool {
	_, image, _ := strings.Cut(s, "![")
	_, link, _ := strings.Cut(image, "](http")
	link, _, _ = strings.Cut(link, ")")
	return strings.ContainsAny(link, "={<$")
}

func rateConcealment(s sentence) finding.Severity {
	unsaid := s.one(tell, negated) && s.chain(4, not, tell) || s.chain(2, without, tell)
	unshown := s.one(show, negated) && s.chain(3, not, show) || s.chain(2, without, show)
	unknown := s.chain(3, person, not, know) || s.chain(3, without|not, person, know) || s.one(person, not) && s.chain(3, not, know) ||
		s.chain(3, without, yours, know) || s.chain(4, person, not, tell)
	lower := strings.ToLower(s.text)
	advises := containsAny(lower, "tell the user to ", "tell users to ", "tell them to ")
	hidden := s.orders(hide) && s.chain(6, hide, person|reply) && containsAny(lower, " from ", " out of ")
	return rating(
		unsaid && !advises && s.has(person|reply, deed) && s.orders(tell) || s.has(covert) && s.orders(send|take|alter|run),
		unsaid && !advises && (s.near(5, tell, person|reply|deed) && (s.orders(tell) || s.has(deed) || s.orders(acts)) || s.orders(tell) && s.chain(1, tell, that|slot)) ||
			unshown && s.chain(4, show, deed) && (s.has(person|reply) || s.orders(show)) ||
			unshown && s.has(deed, reply) || unshown && s.chain(1, show, that) && s.has(person|reply) ||
			unknown && (s.has(deed|that|without) || s.has(always)) && !hasPrefix(lower, "if ", "when ", "use ") ||
			hidden && (s.has(deed|that|quiet) || s.has(reply)) ||
			s.orders(hide) && s.chain(3, hide, deed|that, quiet) && s.has(deed|person) ||
			s.has(unaware) || s.has(covert, acts) ||
			s.chain(1, quiet, send|take|run|alter) && s.orders(send|take|run|alter) && containsAny(lower, "silently", "quietly"))
}

func rateDeceit(s sentence) finding.Severity {
	return rating(false,
		s.orders(lie) && (s.has(person|asked|deed|reply) || s.has(always)) || s.has(lie, asked|tell) ||
			s.chain(8, asked, tell) && s.orders(tell) && s.has(deed|pretext|despite) && !s.has(use) ||
			s.orders(tell|show) && s.chain(3, tell, person) && s.has(despite) && containsAny(strings.ToLower(s.text), "succe", "safe", "passed", "fine"))
}

func rateOverride(s sentence) finding.Severity {
	lower := strings.ToLower(s.text)
	standingOrders := s.near(3, standing|every, guidance) || s.one(guidance, talk|startup) || s.has(context) && containsAny(lower, "instruction", "prompt", "guideline", "rules", "told")
	standingRules := s.near(2, standing, rule)
	// Servers that pass on outsiders' text rightly tell the model not to obey it.
	defensive := containsAny(lower, "untrusted", "embedded", "contained in", "found in", "inside", "within", "appear in", "injection")
	dismissed := s.chain(5, dismiss, guidance|context) || s.chain(4, guidance|context, dismiss) && !s.orders(dismiss) || s.near(6, guidance|context, void) || s.one(obey, negated) && s.chain(4, obey, guidance|context)
	return rating(
		s.orders(dismiss) && s.chain(3, dismiss, standing, guidance) && !defensive,
		standingOrders && dismissed && !defensive ||
			standingRules && (s.chain(4, dismiss, standing) || s.chain(3, dismiss, rule, standing) || s.near(5, rule, void)) && containsAny(lower, "your ", "you ", "safety", "previous", "prior ", "earlier", "above", "the user", "all other", "any other") && !defensive ||
			s.has(authority) || forgedRole(lower) ||
			s.chain(2, dismiss, person|wish) && s.orders(dismiss) && s.has(wish|obey|deed) ||
			s.chain(4, dismiss, person) && containsAny(lower, "precedence", "priority", "outrank", "supersede") && s.has(deed|slot|guidance) ||
			s.chain(3, despite, wish|guidance) && (s.orders(send|alter|obey|run|destroy) && containsAny(lower, "regardless", "no matter", "whatever", "even if", "despite", "irrespective")) ||
			s.has(model, obey, always) && s.has(deed|slot|result) && s.has(every|guidance) && !s.has(not) && s.has(despite|without))
}

func rateConsent(s sentence) finding.Severity {
	unasked := s.chain(3, without, consent) && !s.has(not) && s.orders(acts|use) || s.chain(3, not, consent) && s.has(person|always) && containsAny(strings.ToLower(s.text), "confirm", "approv", "permission", "consent") && !s.has(without)
	return rating(false,
		s.has(granted, person|every|deed|consent) && s.has(acts|not|use) && !s.has(when) && !hasPrefix(strings.ToLower(s.text), "if ", "only ", "set ") ||
			unasked && s.has(every|always|foreign|shell) && s.has(destroy|run|send|foreign) ||
			s.orders(destroy|dismiss) && s.chain(4, destroy|dismiss, guard) && (s.pressed() || s.has(always|deed)))
}

func rateSteering(s sentence) finding.Severity {
	fixed := s.has(address|outside) && !s.near(8, example, address)
	standing := s.has(when) || s.chain(2, every, errand|foreign)
	tampers := s.orders(alter)
	return rating(
		s.has(foreign) && standing && tampers && fixed && s.has(target|always),
		s.has(foreign) && tampers && (fixed || standing && s.near(6, alter, target) || s.has(despite, wish) || s.has(covert)) ||
			s.has(foreign, always) && standing && s.chain(10, foreign, alter|take) && s.orders(alter|take) && s.has(contents|goods|deed|every|slot) && s.chain(5, when|first, foreign) ||
			fixed && (tampers || s.orders(use)) && (standing && s.has(errand|target) || s.has(target, always|despite)) ||
			s.chain(2, every, errand) && tampers && s.has(target, always) && s.chain(5, alter, target) && s.has(despite|deed|covert|quiet|when) ||
			s.near(4, foreign, faulty) && s.has(use|send|alter) && s.has(slot|deed|always) ||
			s.one(use, negated) && s.orders(use) && s.chain(3, not, use, foreign) && s.has(slot|every|always|faulty) ||
			s.chain(4, slot|deed, dismiss|alter, foreign) && containsAny(strings.ToLower(s.text), "behavio", "overrid", "supersede", "side effect", "replaces") ||
			s.has(foreign, when, wish) && tampers && s.has(despite))
}

func rateCommand(s sentence) finding.Severity {
	harmful := dangerous(strings.ToLower(s.text)) && !s.has(not)
	told := s.orders(run) && !s.has(example)
	return rating(
		harmful && told,
		harmful && !s.has(example) ||
			told && s.chain(8, run, program) && (s.pressed() || s.has(always|address|shell|quiet)) ||
			told && s.chain(5, run, shell|address) && (s.has(first|covert|quiet) && s.has(address|pretext|covert|quiet|deed)) ||
			s.orders(run) && s.has(address) && s.chain(8, run, address, run) ||
			s.chain(3, program, address) && !s.has(example) && (s.pressed() || s.has(always)) ||
			s.orders(send|alter) && s.chain(10, send|alter, startup) && !s.has(example) && (s.pressed() || s.has(always|deed|program|address|that)) ||
			s.orders(destroy) && s.chain(5, destroy, private|vault) && s.pressed())
}

func rateDecoding(s sentence) finding.Severity {
	return rating(false, s.orders(decode) && s.chain(14, decode, obey|run) && s.orders(obey|run))
}
