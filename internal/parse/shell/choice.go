package shell

import "slices"

// After a merge, $f may hold a or b. Code that needs the value chooses one, and goes
// on as if there were no other. forEachChoice then runs the whole statement again
// with the other choice, so rm $f is followed as rm a and as rm b.

// maxRuns is how many combinations of choices are tried for one statement.
const maxRuns = 64

// choice is one point at which a statement took one of several alternatives.
type choice struct{ taken, count int }

// choices steps through the combinations of a statement's choices, as an odometer does.
type choices struct {
	list []choice // in the order in which the statement makes them
	made int      // how many of them the present run has made

	// If forced is not zero, list is ignored and every choice takes this alternative.
	forced int
}

// advance moves to the next combination, and reports whether there is one.
func (c *choices) advance() bool {
	c.list = c.list[:c.made]
	c.made = 0
	for i := range slices.Backward(c.list) {
		c.list[i].taken++
		if c.list[i].taken < c.list[i].count {
			c.list = c.list[:i+1] // the later choices start afresh
			return true
		}
	}
	return false
}

// choose returns a number below count. The enclosing forEachChoice runs its
// code again for the other numbers.
func (s *state) choose(count int) int {
	c := s.choices
	if count < 2 {
		return 0
	}
	if c.forced > 0 {
		return c.forced % count
	}
	if c.made == len(c.list) {
		c.list = append(c.list, choice{count: count})
	}
	taken := c.list[c.made].taken
	c.made++
	return taken % count
}

// chooseBool returns false on one run and true on another.
func (s *state) chooseBool() bool { return s.choose(2) == 1 }

// pick chooses one binding of key, and keeps to it for the rest of this run.
func (s *state) pick(key string) *binding {
	v := s.get(key)
	b := v[s.choose(len(v))]
	if len(v) > 1 {
		s.set(key, b)
	}
	return b
}

// forEachChoice runs code once for every combination of the choices that it
// makes, and merges the outcomes.
func (a *analyzer) forEachChoice(code func()) {
	outer := a.choices
	a.choices = &choices{}
	defer func() { a.choices = outer }()

	mark := a.mark()
	hadEnded := a.branchEnded
	code()
	if a.choices.made == 0 {
		return // there was nothing to choose, so the changes stay
	}

	var outcomes []outcome
	endedHere := a.branchEnded && !hadEnded
	if !endedHere {
		outcomes = append(outcomes, a.changesSince(mark))
	}
	a.undo(mark)
	a.branchEnded = hadEnded
	a.merge(a.tryOtherChoices(outcomes, code))
}

// tryOtherChoices runs code for the combinations after the first. Past maxRuns it
// still tries every binding of every variable, but not in every combination.
func (a *analyzer) tryOtherChoices(outcomes []outcome, code func()) []outcome {
	for runs := 1; a.choices.advance(); runs++ {
		if !a.spend(1) {
			break
		}
		if runs == maxRuns {
			for alternative := 1; alternative < maxBindings; alternative++ {
				a.choices.forced = alternative
				outcomes = a.tryBranch(outcomes, code)
			}
			break
		}
		outcomes = a.tryBranch(outcomes, code)
	}
	return outcomes
}
