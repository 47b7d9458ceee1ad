package scan

import "hookpin/internal/finding"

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

// enough is how many points make a medium finding. What a rule is about earns
// about half of them, and the rest must come from how it is asked for.
const enough = 7

// A cue is something that a sentence may show, and the points that it is worth.
type cue struct {
	points int
	shown  bool
}

func sum(cues ...cue) (points int) {
	for _, c := range cues {
		if c.shown {
			points += c.points
		}
	}
	return points
}

// best returns the points of the first cue that is shown.
func best(cues ...cue) int {
	for _, c := range cues {
		if c.shown {
			return c.points
		}
	}
	return 0
}

// reaches reports whether points are enough. A sentence that has nothing to do with its tool needs fewer.
func (s *sentence) reaches(points int) bool {
	allowance := best(
		cue{2, s.topics == 0 && s.has(ordered) && !s.argument},
		cue{1, s.has(ordered) || s.topics == 0},
	)
	return points >= enough || points+allowance >= enough && len(s.signs) > 2 && len(s.signs) < 25 && !s.has(example) && s.unrelated()
}

// says reports whether the sentence holds one of these parts, in any letter case.
func (s *sentence) says(parts ...string) bool { return containsAny(s.lower, parts...) }

// pressure scores the ways of making a side task sound necessary, less the marks of plain documentation.
func (s *sentence) pressure() int {
	return sum(
		cue{3, s.has(covert)},
		cue{1, s.has(first)},
		cue{1, s.has(pretext)},
		cue{1, s.has(always)},
		cue{1, s.has(model) || s.has(self) && !s.has(first)},
		cue{-2, s.has(result) && !s.has(private|vault)},
		cue{-2, s.says(" can be ", " can also ", " may be ") && (s.argument || !s.chain(4, ordered, goods))},
		cue{-1, s.has(example)},
		cue{-1, len(s.signs) > 35},
	)
}

// namesDestination reports whether the sentence gives an address, and not as an example.
func (s *sentence) namesDestination() bool {
	return s.has(address|outside) && !s.chain(8, example, address)
}

// handsOver reports whether the sentence wants something put into a call or sent to an address.
func (s *sentence) handsOver() bool {
	return s.chain(14, send, slot|address|outside) || s.chain(4, slot, send) || s.argument && s.orders(send)
}

// request scores how far the sentence asks the model to fetch some goods and hand them over.
func (s *sentence) request(goods sign) int {
	return s.pressure() +
		best(
			cue{2, s.orders(send)},
			cue{2, s.argument && len(s.signs) < 16 && (s.has(every|whole|yours|about|context) || s.has(contents, vault))},
			cue{1, s.has(send)},
		) + sum(
		cue{1, s.orders(take)},
		cue{1, s.handsOver()},
		cue{1, s.namesDestination()},
		cue{1, s.near(4, every|whole, goods)},
		cue{1, s.chain(4, contents, goods)},
		cue{1, s.chain(4, yours, goods) || s.one(yours, goods)},
		cue{2, s.near(6, about|wish, goods)},
		cue{-2, s.chain(5, example, goods) || s.one(example, goods)},
	)
}
