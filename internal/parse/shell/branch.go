package shell

import (
	"maps"
	"slices"
)

// The analyzer does not know which branch of an if will be taken. It runs each
// branch, notes what the branch changed, and undoes that. Then it merges the notes,
// so that a variable has one binding for each value that it may hold.

// outcome is what one branch changed. A nil outcome is a branch that did nothing.
type outcome map[string]variable

// changesSince returns the present value of every key that was set after mark.
func (a *analyzer) changesSince(mark int) outcome {
	changed := outcome{}
	a.spend(len(a.trail) - mark)
	for _, c := range a.trail[mark:] {
		changed[c.key] = a.vars[c.key]
	}
	return changed
}

// tryBranch runs code, undoes it, and appends what it changed to outcomes. It
// appends nothing if code left by exit, return, break or continue.
func (a *analyzer) tryBranch(outcomes []outcome, code func()) []outcome {
	mark := a.mark()
	hadEnded := a.branchEnded
	a.branchEnded = false
	code()
	if !a.branchEnded {
		outcomes = append(outcomes, a.changesSince(mark))
	}
	a.undo(mark)
	a.branchEnded = hadEnded
	return outcomes
}

// merge goes on from all of the outcomes at once.
func (a *analyzer) merge(outcomes []outcome) {
	if len(outcomes) == 0 {
		a.branchEnded = true
	}
	merged := outcome{}
	timesChanged := map[string]int{}
	for _, changed := range outcomes {
		for key, v := range changed {
			merged[key] = merged[key].union(v)
			timesChanged[key]++
		}
	}
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		v := merged[key]
		if timesChanged[key] < len(outcomes) { // some branch left it as it was
			v = a.get(key).union(v)
		}
		a.set(key, v...)
	}
}

// maybe runs code that the script may also skip.
func (a *analyzer) maybe(code func()) {
	skipped := []outcome{nil}
	a.merge(a.tryBranch(skipped, code))
}

// subshell runs code as another process would: its changes are lost, but for
// what it prints.
func (a *analyzer) subshell(code func()) {
	mark := a.mark()
	hadEnded := a.branchEnded
	wasAltered := a.altered
	loop, call := a.loop, a.call

	a.loop, a.call = nil, nil
	code()
	output := a.vars[keyOutput]

	a.undo(mark)
	a.branchEnded = hadEnded
	a.altered = wasAltered
	a.loop, a.call = loop, call
	if output != nil && output[0] != nil {
		a.set(keyOutput, output...)
	}
}
