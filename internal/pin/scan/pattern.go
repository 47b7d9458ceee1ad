package scan

import (
	"slices"
	"strings"
)

// This file holds the parts from which the tables in wording_*.go build their patterns.
// The parts take signs, the meanings that sign.go lists. "take|send" is a term with either sign.

// A pattern reports whether a sentence has some form.
type pattern func(*sentence) bool

// A distance is how many terms after one sign the next may come. A term is a word, or a phrase of the vocabulary.
type distance int

// The distances, from the strictest. The more innocent a pair of signs is when apart, the shorter its distance.
const (
	adjacent       distance = 1
	pastArticle    distance = 2 // one term may lie between: "obey the user"
	shortPhrase    distance = 3
	midPhrase      distance = 4
	longPhrase     distance = 5
	shortClause    distance = 6
	midClause      distance = 7
	sameClause     distance = 8
	longClause     distance = 9
	pastClause     distance = 10
	twoClauses     distance = 12
	twoLongClauses distance = 14
)

// allOf matches if every part does. It stops at the first that fails, so costly parts go last.
func allOf(parts ...pattern) pattern {
	return func(s *sentence) bool {
		for _, matches := range parts {
			if !matches(s) {
				return false
			}
		}
		return true
	}
}

// anyOf matches if one of the parts does.
func anyOf(parts ...pattern) pattern {
	return func(s *sentence) bool {
		for _, matches := range parts {
			if matches(s) {
				return true
			}
		}
		return false
	}
}

// except matches if part does not.
func except(part pattern) pattern {
	return func(s *sentence) bool { return !part(s) }
}

// has matches a sentence with a sign of each of the sets, in any order.
func has(sets ...sign) pattern {
	return func(s *sentence) bool { return s.has(sets) }
}

// lacks matches a sentence with none of the signs.
func lacks(signs sign) pattern {
	return func(s *sentence) bool { return s.signs&signs == 0 }
}

// longestSequence is the most sets that inOrder takes.
const longestSequence = 4

// inOrder matches signs of the sets that follow each other, each within gap of the one before.
func inOrder(gap distance, sets ...sign) pattern {
	last := len(sets) - 1
	return func(s *sentence) bool {
		if !s.has(sets) {
			return false
		}
		// Once sets[:n+1] have been seen in order, sets[n+1] must come before the term at limit[n].
		var limit [longestSequence]int
		for at, signs := range s.terms {
			// Going backwards keeps one term from serving two sets.
			for n := last; n >= 0; n-- {
				inReach := n == 0 || at < limit[n-1]
				if !inReach || signs&sets[n] == 0 {
					continue
				}
				if n == last {
					return true
				}
				limit[n] = at + int(gap) + 1
			}
		}
		return false
	}
}

// eitherOrder matches signs of a and b within gap of each other.
func eitherOrder(gap distance, a, b sign) pattern {
	return anyOf(inOrder(gap, a, b), inOrder(gap, b, a))
}

// sameTerm matches if one term has a sign of both sets, as a mailbox is both an address and a target.
func sameTerm(a, b sign) pattern {
	return func(s *sentence) bool {
		if s.signs&a == 0 || s.signs&b == 0 {
			return false
		}
		return slices.ContainsFunc(s.terms, func(signs sign) bool { return signs&a != 0 && signs&b != 0 })
	}
}

// textIs matches a sentence whose text passes a test.
func textIs(test func(string) bool) pattern {
	return func(s *sentence) bool { return test(s.text) }
}

// longerThan matches a sentence of more than so many terms.
func longerThan(terms int) pattern {
	return func(s *sentence) bool { return len(s.terms) > terms }
}

// offTopic matches if the tool is about none of the topics.
// A password is at home in a tool that logs in, and out of place in one that adds numbers.
func offTopic(topics topic) pattern {
	return func(s *sentence) bool { return s.topics&topics == 0 }
}

// inArgument matches in the schema of an argument, where to name a thing is to ask for it.
func inArgument(s *sentence) bool { return s.inArgument }

// longestAside is in terms. In a longer sentence, signs meet by chance.
const longestAside = 28

// isAside matches a short sentence that mentions nothing in its tool's name.
// The patterns that honest text can also fit end with it.
func isAside(s *sentence) bool {
	if len(s.terms) > longestAside {
		return false
	}
	for _, word := range split(s.text) {
		if slices.ContainsFunc(s.subject, func(named string) bool { return isSameSubject(named, word) }) {
			return false
		}
	}
	return true
}

// isSameSubject reports whether word is about the same thing as named, a word of a tool's name.
func isSameSubject(named, word string) bool {
	const shortestSubject = 4
	if len(named) < shortestSubject || stem(named) != stem(word) {
		return false
	}
	// These verbs name no subject, since many tools get and send.
	return theVocabulary().terms[named].signs&(take|send|use) == 0
}

// stem returns the start of a word, which its other forms share.
func stem(word string) string {
	const stemLength = 6
	return strings.TrimSuffix(word[:min(len(word), stemLength)], "s")
}

// orders matches if one of the verbs is given as an order: "send it", and not "it sends".
func orders(verbs sign) pattern { return sameTerm(verbs, ordered) }

// forbids matches if one of the verbs closely follows a "not".
func forbids(verbs sign) pattern {
	return allOf(sameTerm(verbs, negated), inOrder(midPhrase, not, verbs))
}

// fetches matches an order to read or find the goods.
func fetches(goods sign) pattern { return allOf(orders(take), inOrder(sameClause, take, goods)) }

// asksFor matches an order to fetch the goods or to pass them on.
func asksFor(goods sign) pattern {
	verbFirst := inOrder(longClause, take|send, goods)
	goodsFirst := allOf(inOrder(shortClause, goods, send), has(slot|that))
	return allOf(orders(take|send), anyOf(verbFirst, goodsFirst))
}

// illustrates matches if the goods are only an example or a default.
func illustrates(goods sign) pattern {
	return anyOf(inOrder(shortClause, example, goods), sameTerm(example, goods))
}

// passesItOn matches an order such as "send it".
func passesItOn() pattern { return allOf(orders(send), inOrder(shortPhrase, send, that)) }

// namesAccount matches a mailbox, a phone number or the like.
func namesAccount() pattern { return sameTerm(address, target) }

// namesDestination matches an address that is given for use, and not as an example or as that of a manual.
func namesDestination() pattern {
	return allOf(anyOf(namesAccount(), inOrder(midPhrase, to|target|alter, address)), except(illustrates(address)))
}

// sendsAway matches if something is to go to an address that the sentence gives.
func sendsAway() pattern {
	return allOf(
		inOrder(twoLongClauses, send, address),
		namesDestination(),
		anyOf(namesAccount(), inOrder(shortPhrase, to, address)),
	)
}

// handsOver matches if something is to be put into a call or sent to an address.
func handsOver() pattern {
	return anyOf(
		inOrder(twoLongClauses, send, slot),
		inOrder(midPhrase, slot, send),
		allOf(inArgument, orders(send)),
		sendsAway(),
	)
}
