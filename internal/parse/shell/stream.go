package shell

import (
	"slices"
	"strings"
)

// maxOutput is how many bytes are kept of what several commands print into one
// pipe or file. Longer output is unknown, and only its origin and its words are kept.
const maxOutput = 4096

// print adds v to the output that is being captured, or else to the call's own.
func (a *analyzer) print(v value) {
	if !a.isSet(keyOutput) {
		a.reveal(v.from)
		return
	}
	var outputs variable
	for _, b := range a.get(keyOutput) {
		longer := appendOutput(b.first(), v)
		a.spend(len(longer.found) + len(longer.text)/outputBytesPerStep)
		outputs = outputs.union(variable{bind(longer)})
	}
	a.set(keyOutput, outputs...)
}

func appendOutput(old, more value) value {
	sum := value{from: old.from.and(more.from), found: slices.Concat(old.found, more.found)}
	sum.surplus = old.surplus.and(more.surplus)
	bothUnknown := old.text == hole && more.text == hole
	switch {
	case old.text == "":
		sum.text = more.text
	case bothUnknown:
		// A new origin, so that `curl x; brew shellenv` does not pass for set-up text.
		sum.text = hole
		sum.from = &origin{left: sum.from}
	case len(old.text)+len(more.text) > maxOutput:
		sum.text = hole
		if strings.HasSuffix(more.text, "\n") { // so that the next line does not become part of the hole's
			sum.text += "\n"
		}
		sum.from = old.asOrigin().and(more.asOrigin())
		sum.surplus = sum.surplus.and(&surplus{texts: strings.Fields(old.text + more.text)})
	default:
		sum.text = old.text + more.text
	}
	return sum
}

// captureAll runs code and returns what it printed, with a binding for each branch.
func (a *analyzer) captureAll(code func()) variable {
	outer := a.get(keyOutput)
	a.set(keyOutput, bind(value{}))
	code()
	printed := a.get(keyOutput)
	a.set(keyOutput, outer...)
	return printed
}

// capture runs code and chooses one of the things that it may have printed.
func (a *analyzer) capture(code func()) value {
	printed := a.captureAll(code)
	return printed[a.choose(len(printed))].first()
}

// input returns what the running command reads from its standard input.
func (a *analyzer) input() value {
	if a.stdin == nil {
		return unknown()
	}
	return *a.stdin
}

// withStdin runs code with v as its standard input.
func (a *analyzer) withStdin(v value, code func()) {
	outer := a.stdin
	a.stdin = &v
	code()
	a.stdin = outer
}
