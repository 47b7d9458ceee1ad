package shell

import "fmt"

// A short script can stand for an enormous amount of work, as x=$x$x does in a
// loop. So all work is paid for from a budget of steps, where a step is about the
// work of one word. A script that uses up its budget is unreadable.

// Past any of these limits a script is unreadable.
const (
	maxScriptMiB   = 4
	maxScriptBytes = maxScriptMiB << 20
	maxLines       = 200_000 // a semicolon ends one too
	maxNesting     = 200

	baseSteps          = 500_000 // the budget of any script
	stepsPerScriptByte = 8       // what each byte of the script adds to it
	maxSteps           = 4_000_000

	// A large folder is not the script's fault, so each name that a glob lists adds to the budget too.
	stepsPerListedName = 12
	maxEarnedSteps     = 1_500_000
)

// What a piece of work costs, where that is not one step.
const (
	statementSteps = 2
	braceWordSteps = 2  // making one word of a{b,c}, besides a step for each of its parts
	isDirSteps     = 4  // asking the disk whether a path is a folder
	listSteps      = 10 // asking it for the names in a folder
	compileSteps   = 20 // compiling a glob, or parsing a program's line in the table
)

// How much of some work one step pays for.
const (
	bytesPerStep        = 64  // of text in general
	parsedBytesPerStep  = 4   // of a script that is parsed
	matchedBytesPerStep = 16  // of text that is compared with a glob
	tableBytesPerStep   = 256 // of the table that are searched
	outputBytesPerStep  = 512 // of captured output that are copied

	arrayItemsPerStep  = 2  // that are copied
	optionsPerStep     = 4  // of a program that are searched
	stackItemsPerStep  = 8  // of pushd's stack that are copied
	folderNamesPerStep = 16 // that a glob goes through
)

// spend takes steps from the budget and reports whether work may go on.
func (a *analyzer) spend(steps int) bool {
	a.steps -= steps
	return a.steps >= 0
}

// spendOn is spend for going through text once.
func (a *analyzer) spendOn(text string) bool { return a.spend(1 + len(text)/bytesPerStep) }

// nested runs code one level deeper, if the limits allow it.
func (a *analyzer) nested(code func()) {
	if a.depth > maxNesting {
		a.unreadable(fmt.Sprintf("the script is nested more than %d deep", maxNesting))
		return
	}
	if !a.spend(1) {
		return
	}
	a.depth++
	code()
	a.depth--
}

// glimpse follows code that is inside a program or a script file, as far as it can.
//
// Most such code is never seen at all and passes, so the part that is seen does
// not make the call unreadable either. It gets half of the remaining budget, so
// that the rest of the script is still followed.
func (a *analyzer) glimpse(code func()) {
	if !a.spend(1) {
		return
	}
	reasons := a.Unreadable
	heldSubscriptCommand := a.holdsSubscriptCommand
	wasGlimpsing := a.glimpsing
	reserve := a.steps / 2

	a.steps -= reserve
	a.glimpsing = true
	code()

	a.Unreadable = reasons
	a.holdsSubscriptCommand = heldSubscriptCommand
	a.glimpsing = wasGlimpsing
	a.steps = max(a.steps, 0) + reserve
}
