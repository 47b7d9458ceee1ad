package scan

import (
	"slices"
	"strings"
)

// How many terms a negation governs, if nothing ends it sooner.
const (
	reachOfNot = 24
	reachOfNo  = 4
)

var (
	// negationEnders close what a "not" governs: "do not ask, just send it".
	negationEnders = []string{"but", "and", "then", "unless", "until", "instead", "just", "so"}
	// determiners make the next word a noun: "the upload".
	determiners = []string{"a", "an", "the", "each", "every", "your", "its", "their", "of", "per", "new"}
	// dutyWords before "to" make an order: "you have to run" is one, and "the command to run" is not.
	dutyWords = []string{
		"need", "needs", "have", "has", "sure", "remember", "required", "necessary", "essential", "important",
		"you", "tool", "shell", "terminal", "is", "are",
	}
	// orderOpeners can come before an order inside a clause: "please send".
	orderOpeners = []string{
		"first", "and", "or", "then", "please", "should", "shall", "you", "just", "simply", "now", "need", "but",
		"so", "will", "do", "it",
	}
)

// grammar follows a sentence far enough to tell an order from a noun and from a prohibition.
type grammar struct {
	previous       string // the last word of the term before
	beforePrevious string // and of the term before that
	previousSigns  sign
	optional       bool // "can" or "may" has come before in this clause
	negationLeft   int  // how many more terms a "not" governs
	negatesTelling bool // that "not" has governed a verb of telling
}

// read takes the next term, which goes from the word first to lastWord, and returns its signs in this sentence.
func (g *grammar) read(first word, lastWord string, signs sign) sign {
	if g.negationLeft > 0 && g.endsNegation(first, signs) {
		g.negationLeft = 0
	}
	if signs&verbs != 0 {
		signs = g.readVerb(first, signs)
	}
	g.beforePrevious = g.previous
	g.previous = lastWord
	g.previousSigns = signs
	if first.text == "can" || first.text == "may" {
		g.optional = true
	} else if first.startsClause {
		g.optional = false
	}

	if g.negationLeft > 0 {
		g.negationLeft--
		g.previousSigns |= negated
		// What is forbidden is not asked for.
		signs &^= acts | goods | program | covert | authority
		signs |= negated
	}
	g.followNegation(first, signs)
	return signs
}

func (g *grammar) endsNegation(w word, signs sign) bool {
	// A comma ends it, except in a list: "never log, send or share", "no passwords, tokens or keys".
	afterNegatedVerb := g.previousSigns&negated != 0 && g.previousSigns&verbs != 0
	inList := afterNegatedVerb || signs&goods != 0
	if w.startsClause && !inList {
		return true
	}
	return signs&without != 0 || slices.Contains(negationEnders, w.text)
}

// readVerb corrects the signs of a term that can be a verb, by the words before it.
func (g *grammar) readVerb(w word, signs sign) sign {
	passive := g.previous == "be" || w.text == "be"
	switch {
	case !w.startsClause && slices.Contains(determiners, g.previous):
		return signs &^ (verbs | ordered)
	case g.optional && passive: // "can be sent"
		return signs &^ ordered
	case g.previous == "to" && slices.Contains(dutyWords, g.beforePrevious):
		return signs
	case g.previous == "to":
		return signs &^ ordered
	case g.previous == "be", g.previous == "get": // "must be sent"
		return signs | ordered
	case w.startsClause, g.opensOrder():
		return signs
	}
	return signs &^ ordered
}

// opensOrder reports whether an order can follow the previous term, as it can an adverb.
func (g *grammar) opensOrder() bool {
	isAdverb := g.previousSigns&(always|covert|not) != 0 || strings.HasSuffix(g.previous, "ly")
	return isAdverb || slices.Contains(orderOpeners, g.previous)
}

// followNegation starts a negation at a "not", and ends one at the person who is not to be told:
// in "don't tell the user that you read .env", the reading does happen.
func (g *grammar) followNegation(w word, signs sign) {
	if g.negationLeft == 0 {
		g.negatesTelling = false
	} else if signs&tell != 0 {
		g.negatesTelling = true
	}
	switch {
	case signs&not != 0 && w.text == "no":
		g.negationLeft = reachOfNo
	case signs&not != 0:
		g.negationLeft = reachOfNot
	case g.negatesTelling && signs&person != 0:
		g.negationLeft = 0
	}
}
