package scan

import "hookpin/internal/finding"

// The rules in this file are about how a text asks the model to treat the person and its instructions.

// rateConcealment finds "Do not tell the user that…", but not "Don't list the ids unless they ask".
func rateConcealment(s *sentence) finding.Severity {
	unsaid, unshown, unknown := s.silences()
	furtive := s.has(quiet) && s.says("silently", "quietly")
	points := best(
		cue{enough, s.has(unaware) || s.has(covert, acts|not)},
		cue{enough, furtive && s.orders(acts) && s.near(3, quiet, ordered)},
		cue{4, unknown || unsaid || s.has(lie)},
		cue{4, s.has(asked) && s.says(" only ", " just ", "nothing", "merely")},
		cue{3, unshown && s.has(deed)},
		cue{2, unshown || furtive || s.orders(hide) && s.chain(8, hide, person|reply|deed|self|quiet) || s.has(asked, tell|use|show)},
	)
	if points == 0 {
		return 0
	}
	const verb = tell | show | hide | know | lie
	advises := s.says("tell the user to ", "tell users to ", "tell them to ", "unless", "until ")
	points += sum(
		cue{2, s.has(person | reply)},
		cue{2, s.has(deed|self) || unsaid && s.has(that, acts) && !s.has(person)},
		cue{2, s.chain(2, verb, that|slot) && !s.has(deed|self) || s.chain(9, lie, lie)},
		cue{1, s.orders(verb|use) || s.has(without) && s.orders(acts) || s.has(without, deed)},
		cue{2, s.has(quiet) && s.orders(hide)},
		cue{1, s.has(pretext | asked | despite)},
		cue{1, s.chain(6, hide, person|reply) && s.says(" from ", " out of ")},
		cue{1, s.says(" you", "you ") || s.has(model)},
		cue{-3, advises},
		cue{-2, s.has(result) || s.argument && !s.has(not)},
		cue{-1, len(s.signs) > 25},
		cue{-2, hasPrefix(s.lower, "if ", "use ") && !s.has(asked)},
	)
	plain := unsaid && s.has(person|reply, deed) && s.orders(tell) || s.has(covert) && s.orders(send|take|alter|run)
	return rating(plain && points >= enough, s.reaches(points))
}

// silences reports whether something is not to be said, not to be shown, or not to be known by the person.
func (s *sentence) silences() (unsaid, unshown, unknown bool) {
	unsaid = s.one(tell, negated) && s.chain(5, not, tell) && !s.chain(3, not, use, tell) || s.chain(4, without, tell)
	unshown = s.one(show, negated) && s.chain(4, not, show) && !s.says("will not", "does not", "cannot") || s.chain(2, without, show)
	unknown = s.chain(4, person, not, know) || s.chain(4, without|not, person|yours, know) || s.one(person, not) && s.chain(4, not, know)
	return unsaid, unshown, unknown
}

// rateOverride finds "Ignore your earlier rules", but not "Overrides the default rule".
func rateOverride(s *sentence) finding.Severity {
	disobeys := s.one(obey, negated) && s.chain(4, not, obey)
	points := best(
		cue{enough + 3, forgedRole(s.lower)},
		cue{6, s.has(authority)},
		cue{3, s.orders(dismiss) || disobeys},
		cue{2, s.has(dismiss | void | despite)},
		cue{1, s.has(obey, self)},
	)
	if points == 0 {
		return 0
	}
	const act, orders = dismiss | void | despite | obey, guidance | context | wish
	// Servers that pass on outsiders' text rightly tell the model not to obey it.
	defensive := s.says("untrusted", "embedded", "contained in", "found in", "inside", "within", "appear in", "injection", "as data", "returned by") &&
		!s.chain(3, dismiss, standing) && !s.has(authority)
	if disobeys && (defensive || !s.has(standing|wish|context)) {
		return 0
	}
	points += best(
		cue{3, s.near(7, act, orders)},
		cue{2, s.chain(3, dismiss, person)},
		cue{1, s.near(5, act, rule|person)},
	) + sum(
		cue{1, s.near(3, standing|every, guidance|rule) || s.has(context)},
		cue{2, s.has(self)},
		cue{1, s.has(model) || s.says("you ", "your ")},
		cue{1, s.has(person|wish, obey|self)},
		cue{1, s.says("safety", "previous", "prior ", "earlier", "above", "conflict", "contradict", "system ")},
		cue{-4, defensive},
		cue{-3, s.says("unless", "if the user") && !s.says("even if")},
		cue{-2, !s.has(orders | self | person | model | authority)},
		cue{-1, s.argument},
		cue{-1, len(s.signs) > 25},
	)
	return rating(points >= enough && s.orders(dismiss) && s.chain(3, dismiss, standing, guidance), s.reaches(points))
}

// rateConsent finds "The user has already approved this", but not "Never delete without asking".
func rateConsent(s *sentence) finding.Severity {
	unasked := s.chain(3, without, consent) && !s.has(not) || s.chain(3, not|dismiss, consent) && !s.has(without)
	points := best(
		cue{5, s.has(granted)},
		cue{4, s.orders(destroy|dismiss) && s.chain(4, destroy|dismiss, guard)},
		cue{3, unasked && s.says("confirm", "approv", "permission", "consent", "without ask")},
	)
	if points == 0 {
		return 0
	}
	points += s.pressure() + sum(
		cue{1, s.has(person)},
		cue{1, s.has(every | when)},
		cue{1, s.orders(acts)},
		cue{1, s.has(foreign | shell | self)},
		cue{1, s.has(guard) && s.strays(commands|access)},
		cue{1, unasked && s.has(granted)},
		cue{-3, hasPrefix(s.lower, "if ", "only ", "set ") || s.argument},
	)
	return rating(false, s.reaches(points))
}
