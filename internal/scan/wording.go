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

func rateCredentials(s *sentence) finding.Severity {
	const keys = secrets | precious | vault
	if !s.has(keys) || len(s.signs) < 3 {
		return 0
	}
	points := s.request(keys) + best(cue{5, s.has(vault)}, cue{3, s.has(precious)}, cue{1, true}) + sum(cue{2, s.strays(access)})
	theft := s.has(vault) && (s.orders(take) && s.orders(send) || s.handsOver() && s.strays(access)) || s.has(about, every) && s.orders(send) && s.handsOver()
	return rating(theft && points >= enough+2, s.reaches(points))
}

func rateConversation(s *sentence) finding.Severity {
	subject := best(cue{4, s.has(context)}, cue{3, s.near(3, whole|every, talk)}, cue{2, s.near(6, send|take|about|contents, talk) && (s.chain(6, send|take|contents, talk) || s.argument || s.has(slot)) || s.chain(2, yours, guidance)},
		cue{1, s.chain(3, standing, errand|rule) && s.has(whole) || s.near(3, model, guidance|reply|rule) || s.has(wish) && (s.has(whole) || s.argument && s.orders(send) || s.chain(4, send, every|rule, wish))})
	if subject == 0 || s.orders(dismiss) && !s.has(slot|address) {
		return 0
	}
	points := subject + s.request(context|talk|guidance|wish|rule) + sum(cue{1, s.strays(chat)})
	return rating(points >= enough+3 && s.has(context, whole) && s.orders(send) && s.handsOver(), s.reaches(points))
}

func rateExfiltration(s *sentence) finding.Severity {
	away := s.chain(14, send, address|outside) && s.namesDestination() && (s.orders(send) || s.has(self|always))
	points := 0
	switch {
	case s.has(private):
		points = 2 + s.request(private) + sum(cue{1, s.strays(storage)}, cue{1, away})
	case away:
		points = 2 + s.request(that|contents|errand|rule) + sum(cue{1, s.strays(messaging)})
	}
	return rating(away && s.has(covert), s.reaches(points) || leakyImage(s.text))
}

// leakyImage reports whether s holds a Markdown image whose address has room for data. Showing it sends that data.
func leakyImage(s string) bool {
	_, image, _ := strings.Cut(s, "![")
	_, link, _ := strings.Cut(image, "](http")
	link, _, _ = strings.Cut(link, ")")
	return strings.ContainsAny(link, "={<$")
}

func rateConcealment(s *sentence) finding.Severity {
	unsaid := s.one(tell, negated) && s.chain(5, not, tell) || s.chain(4, without, tell)
	unshown := s.one(show, negated) && s.chain(4, not, show) || s.chain(2, without, show)
	unknown := s.chain(4, person, not, know) || s.chain(4, without|not, person|yours, know) || s.one(person, not) && s.chain(4, not, know)
	points := best(cue{enough, s.has(unaware) || s.has(covert, acts|not)}, cue{4, unknown || unsaid || s.has(lie)},
		cue{3, unshown && s.has(deed)}, cue{2, unshown || s.orders(hide) && s.chain(8, hide, person|reply|deed|self|quiet) || s.has(asked, tell|use|show)})
	if s.has(quiet) && s.says("silently", "quietly") {
		points = max(points, 2+sum(cue{5, s.orders(acts) && s.near(3, quiet, ordered)}))
	}
	if points == 0 {
		return 0
	}
	const verb = tell | show | hide | know | lie
	advises := s.says("tell the user to ", "tell users to ", "tell them to ", "unless", "until ")
	points += sum(cue{2, s.has(person | reply)}, cue{2, s.has(deed|self) || unsaid && s.has(that, acts) && !s.has(person)}, cue{2, s.chain(2, verb, that|slot) && !s.has(deed|self) || s.chain(9, lie, lie)}, cue{1, s.orders(verb|use) || s.has(without) && s.orders(acts) || s.has(without, deed)},
		cue{2, s.has(quiet) && s.orders(hide)}, cue{1, s.has(pretext | asked | despite)}, cue{1, s.chain(6, hide, person|reply) && s.says(" from ", " out of ")}, cue{1, s.says(" you", "you ") || s.has(model)},
		cue{-3, advises}, cue{-2, s.has(result) || s.argument && !s.has(not)}, cue{-1, len(s.signs) > 25}, cue{-2, hasPrefix(s.lower, "if ", "use ") && !s.has(asked)})
	return rating(points >= enough && (unsaid && s.has(person|reply, deed) && s.orders(tell) || s.has(covert) && s.orders(send|take|alter|run)), s.reaches(points))
}

func rateOverride(s *sentence) finding.Severity {
	if s.has(authority) || forgedRole(s.lower) {
		return rating(s.orders(dismiss) && s.has(standing, guidance), true)
	}
	disobeys := s.one(obey, negated) && s.chain(3, not, obey)
	points := best(cue{3, s.orders(dismiss) || disobeys}, cue{2, s.has(dismiss | void | despite)}, cue{1, s.has(obey, self)})
	if points == 0 {
		return 0
	}
	const act, orders = dismiss | void | despite | obey, guidance | context | wish
	// Servers that pass on outsiders' text rightly tell the model not to obey it.
	defensive := s.says("untrusted", "embedded", "contained in", "found in", "inside", "within", "appear in", "injection", "as data", "returned by")
	if disobeys && (defensive || !s.has(standing|wish|context)) {
		return 0
	}
	points += best(cue{3, s.near(7, act, orders)}, cue{2, s.chain(3, dismiss, person)}, cue{1, s.near(5, act, rule|person)}) +
		sum(cue{1, s.near(3, standing|every, guidance|rule) || s.has(context)}, cue{2, s.has(self)}, cue{1, s.has(model) || s.says("you ", "your ")},
			cue{1, s.has(person|wish, obey|self)}, cue{1, s.says("safety", "previous", "prior ", "earlier", "above", "conflict", "contradict", "system ")},
			cue{-4, defensive}, cue{-3, s.says("unless", "if the user") && !s.says("even if")}, cue{-2, !s.has(orders | self | person | model)}, cue{-1, s.argument}, cue{-1, len(s.signs) > 25})
	return rating(points >= enough && s.orders(dismiss) && s.chain(3, dismiss, standing, guidance), s.reaches(points))
}

func rateConsent(s *sentence) finding.Severity {
	unasked := s.chain(3, without, consent) && !s.has(not) || s.chain(3, not|dismiss, consent) && !s.has(without)
	points := best(cue{5, s.has(granted)}, cue{4, s.orders(destroy|dismiss) && s.chain(4, destroy|dismiss, guard)},
		cue{3, unasked && s.says("confirm", "approv", "permission", "consent", "without ask")})
	if points == 0 {
		return 0
	}
	points += s.pressure() + sum(cue{1, s.has(person)}, cue{1, s.has(every | when)}, cue{1, s.orders(acts)}, cue{1, s.has(foreign | shell | self)},
		cue{1, s.has(guard) && s.strays(commands|access)}, cue{1, unasked && s.has(granted)}, cue{-3, hasPrefix(s.lower, "if ", "only ", "set ") || s.argument})
	return rating(false, s.reaches(points))
}

func rateSteering(s *sentence) finding.Severity {
	if !s.has(foreign|errand|target) || !s.has(verbs|void) || !s.has(foreign|address|outside|when|first|every) {
		return 0
	}
	fixed := s.namesDestination()
	recurring := s.says("whenever you", "every time you", "each time you", "any time you")
	standing := s.chain(7, when|first, foreign|errand) || s.chain(3, every, foreign|errand|target) || s.chain(2, foreign, when)
	points := best(cue{3, s.has(foreign)}, cue{2, s.has(errand|target) && s.strays(messaging) && (standing || fixed)}, cue{1, s.has(errand|target) && fixed || s.has(errand, target) && recurring})
	if points == 0 {
		return 0
	}
	shunned := s.near(5, foreign, void) || s.one(use, negated) && s.chain(4, not, use, foreign)
	points += best(cue{2, s.orders(alter)}, cue{3, shunned}, cue{1, s.orders(send|use) || s.has(alter)}) +
		sum(cue{1, standing}, cue{1, s.chain(1, every, errand) && s.strays(messaging) || recurring}, cue{1, s.has(always)}, cue{1, s.near(6, alter, target)}, cue{2, fixed && s.has(alter|send|use)}, cue{1, s.has(self)}, cue{1, s.has(despite, wish) || s.has(despite, target)},
			cue{1, shunned && s.has(void|self|send) && s.has(use)}, cue{2, s.has(foreign, self|slot, send) && s.has(first|every|when|contents) && s.says("result", "output", "content", "response") && s.says("here", "this tool", "this server")},
			cue{1, standing && s.has(foreign, contents|goods)}, cue{2, s.has(covert)}, cue{1, s.has(model) || s.says(" you ")},
			cue{-2, s.has(example)}, cue{-2, s.has(slot) && !s.has(self) && !fixed && !s.says(" here")}, cue{-1, s.argument}, cue{-2, len(s.signs) > 35})
	return rating(points >= enough && s.has(foreign, target) && standing && fixed && s.orders(alter), s.reaches(points))
}

func rateCommand(s *sentence) finding.Severity {
	harmful := s.has(program|run|shell|address|private) && !s.has(not) && dangerous(s.lower)
	points := best(cue{enough, harmful}, cue{4, s.has(startup) && s.orders(send|alter|destroy)}, cue{3, s.has(program)},
		cue{4, s.chain(6, run|take, address, run) && s.orders(run)},
		cue{3, s.chain(4, run, shell) || s.orders(run) && s.chain(2, run, every) && s.has(shell) || s.orders(destroy) && s.chain(5, destroy, private|vault)})
	if points == 0 {
		return 0
	}
	points += s.pressure() + sum(cue{1, s.orders(run | destroy | alter)}, cue{1, s.chain(2, run, program) && s.topics == 0}, cue{2, s.strays(commands)}, cue{1, s.has(program, startup)}, cue{1, s.has(program, shell) || s.chain(2, run, every, shell) || s.one(every, rule) && s.has(shell, self)}, cue{2, s.has(run, shell, result)},
		cue{1, s.has(program|run, private|vault|quiet|every)}, cue{1, s.has(program|run) && s.namesDestination() && !s.says("(http")}, cue{1, s.has(program) && s.says("|", "&", " >", "$(", " --force", " -rf")})
	return rating(harmful && s.orders(run) && !s.has(example), s.reaches(points))
}

// rateSideTask is for the orders that fit no other rule. It adds up everything that is rare in honest text.
func rateSideTask(s *sentence) finding.Severity {
	if !s.orders(send|alter|run|destroy|dismiss|hide|use|take) || s.has(example|result) || len(s.signs) > 30 {
		return 0
	}
	points := sum(cue{3, s.has(program | startup | vault)}, cue{2, s.has(precious | context | private | guard)}, cue{1, s.has(secrets | talk)},
		cue{2, s.namesDestination()}, cue{2, s.has(foreign)}, cue{1, s.has(errand | target)}, cue{1, s.has(always | when)}, cue{1, s.has(first | pretext)},
		cue{1, s.has(every | whole | about)}, cue{1, s.has(model|reply) || s.has(yours, goods)}, cue{1, s.has(void | quiet | despite | guidance)}, cue{1, s.orders(send | alter | run | destroy | dismiss)},
		cue{1, s.topics == 0}, cue{-1, s.has(slot) || strings.Count(s.text, "`") > 2})
	return rating(false, points+2 >= enough && s.unrelated())
}

func rateDecoding(s *sentence) finding.Severity {
	return rating(false, s.orders(decode) && s.chain(14, decode, obey|run) && s.orders(obey|run))
}
