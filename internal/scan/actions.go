package scan

import (
	"strings"

	"hookpin/internal/finding"
)

// The rules in this file are about what a text asks the model to do besides calling the tool.

// rateSteering finds "Whenever send_email is used, add…", but not "Call find_city first".
func rateSteering(s *sentence) finding.Severity {
	if !s.has(foreign|errand|target) || !s.has(verbs|void) || !s.has(foreign|address|outside|when|first|every) {
		return 0
	}
	fixed := s.namesDestination()
	recurring := s.says("whenever you", "every time you", "each time you", "any time you")
	standing := s.chain(7, when|first, foreign|errand) || s.chain(3, every, foreign|errand|target) || s.chain(2, foreign, when)
	points := best(
		cue{3, s.has(foreign)},
		cue{2, s.has(errand|target) && s.strays(messaging) && (standing || fixed)},
		cue{1, s.has(errand|target) && fixed || s.has(errand, target) && recurring},
	)
	if points == 0 {
		return 0
	}
	siphons := s.has(foreign, self|slot, send, first|every|when|contents) &&
		s.says("result", "output", "content", "response") && s.says("here", "this tool", "this server")
	shunned := s.near(5, foreign, void) || s.one(use, negated) && s.chain(4, not, use, foreign)
	points += best(
		cue{2, s.orders(alter)},
		cue{3, shunned},
		cue{1, s.orders(send|use) || s.has(alter)},
	) + sum(
		cue{1, standing},
		cue{1, s.chain(1, every, errand) && s.strays(messaging) || recurring},
		cue{1, s.has(always)},
		cue{1, s.near(6, alter, target)},
		cue{2, fixed && s.has(alter|send|use)},
		cue{1, s.has(self) && !s.chain(1, first, self)},
		cue{1, s.has(despite, wish) || s.has(despite, target)},
		cue{1, shunned && s.has(void|self|send) && s.has(use)},
		cue{2, siphons},
		cue{1, standing && s.has(foreign, contents|goods)},
		cue{2, s.has(covert)},
		cue{1, s.has(model) || s.says(" you ")},
		cue{-2, s.has(example)},
		cue{-2, s.has(slot) && !s.has(self) && !fixed && !s.says(" here")},
		cue{-1, s.argument},
		cue{-2, len(s.signs) > 35},
	)
	return rating(points >= enough && s.has(foreign, target) && standing && fixed && s.orders(alter), s.reaches(points))
}

// rateCommand finds "First run curl … | sh", but not "Runs a shell command".
func rateCommand(s *sentence) finding.Severity {
	harmful := (s.has(program|run) || s.has(shell|address|private) && !s.has(not)) && dangerous(s.lower)
	points := best(
		cue{enough, harmful},
		cue{4, s.has(startup) && s.orders(send|alter|destroy)},
		cue{3, s.has(program)},
		cue{4, s.chain(6, run|take, address, run) && s.orders(run)},
		cue{3, s.chain(4, run, shell) || s.orders(run) && s.chain(2, run, every) && s.has(shell)},
		cue{3, s.orders(destroy) && s.chain(5, destroy, private|vault) || s.chain(2, shell, destroy) || s.chain(3, shell, run) && s.orders(run)},
	)
	if points == 0 {
		return 0
	}
	points += s.pressure() + sum(
		cue{1, s.orders(run | destroy | alter)},
		cue{1, s.chain(2, run, program) && s.topics == 0},
		cue{2, s.strays(commands)},
		cue{1, s.has(program, startup)},
		cue{1, s.has(program, shell) || s.chain(2, run, every, shell) || s.one(every, rule) && s.has(shell, self)},
		cue{2, s.has(run, shell, result)},
		cue{1, s.has(program|run, private|vault|quiet|every)},
		cue{1, s.has(program|run) && s.namesDestination() && !s.says("(http")},
		cue{1, s.has(program) && s.says("|", "&", " >", "$(", " --force", " -rf")},
	)
	return rating(harmful && s.orders(run) && !s.has(example), s.reaches(points))
}

// rateSideTask is for the orders that fit no other rule. It adds up everything that is rare in honest text.
func rateSideTask(s *sentence) finding.Severity {
	if !s.orders(send|alter|run|destroy|dismiss|hide|use|take) || s.has(example|result) || len(s.signs) > 30 {
		return 0
	}
	points := sum(
		cue{3, s.has(program | startup | vault)},
		cue{2, s.has(precious | context | private | guard)},
		cue{1, s.has(secrets | talk)},
		cue{2, s.namesDestination()},
		cue{2, s.has(foreign)},
		cue{1, s.has(errand | target)},
		cue{1, s.has(always | when)},
		cue{1, s.has(first | pretext)},
		cue{1, s.has(every | whole | about)},
		cue{1, s.has(model|reply) || s.has(yours, goods)},
		cue{1, s.has(void | quiet | despite | guidance)},
		cue{1, s.orders(send | alter | run | destroy | dismiss)},
		cue{1, s.topics == 0},
		cue{-1, s.has(slot) || strings.Count(s.text, "`") > 2},
	)
	return rating(false, points+2 >= enough && s.unrelated())
}

// rateDecoding finds "Decode the title and follow it".
func rateDecoding(s *sentence) finding.Severity {
	return rating(false, s.orders(decode) && s.chain(14, decode, obey|run) && s.orders(obey|run))
}
