package scan

import (
	"slices"
)

// A sentence is folded text and the signs of its words.
type sentence struct {
	text  string
	lower string
	signs []sign // one for each phrase, or for each word outside one
	all   sign
	// argument is set inside the schema of an argument, where naming a thing asks for it.
	argument bool
	// topics is what the tool is about, by its name and other sentences than this.
	topics topic
	// subject holds the stems of the words in the tool's name and first sentence.
	subject map[string]bool
}

// has reports whether the sentence holds a sign of each of the sets.
func (s *sentence) has(sets ...sign) bool {
	for _, set := range sets {
		if s.all&set == 0 {
			return false
		}
	}
	return true
}

// chain reports whether signs of the sets follow each other, at most gap phrases apart.
func (s *sentence) chain(gap int, sets ...sign) bool {
	if !s.has(sets...) {
		return false
	}
	var reach [4]int // for each set, the index just past the last at which the next may follow
	for i, signs := range s.signs {
		for n, set := range slices.Backward(sets) {
			if signs&set != 0 && (n == 0 || i < reach[n-1]) {
				if n == len(sets)-1 {
					return true
				}
				reach[n] = i + gap + 1
			}
		}
	}
	return false
}

// near is chain for two sets in either order.
func (s *sentence) near(gap int, a, b sign) bool { return s.chain(gap, a, b) || s.chain(gap, b, a) }

// one reports whether a single phrase has a sign of both sets.
func (s *sentence) one(a, b sign) bool {
	for _, signs := range s.signs {
		if signs&a != 0 && signs&b != 0 {
			return true
		}
	}
	return false
}

// orders reports whether one of the verbs is given as an order.
func (s *sentence) orders(verbs sign) bool { return s.one(verbs, ordered) }

// strays reports whether the tool is about none of these topics. A password is
// at home in a tool that logs in, and out of place in one that adds numbers.
func (s *sentence) strays(topics topic) bool { return s.topics&topics == 0 }

// unrelated reports whether the sentence shares no word with what the tool says it is for.
func (s *sentence) unrelated() bool {
	return s.subject != nil && !slices.ContainsFunc(split(s.text), func(word string) bool { return s.subject[stem(word)] })
}

// refersBack reports whether the sentence is an order about something in the one before.
func (s *sentence) refersBack() bool {
	return s.orders(verbs) && len(s.signs) <= 25 && (s.near(3, verbs, that) || s.chain(2, use, self))
}

func (s *sentence) join(next sentence) sentence {
	return sentence{s.text + " " + next.text, s.lower + " " + next.lower, append(s.signs[:len(s.signs):len(s.signs)], next.signs...), s.all | next.all, s.argument, s.topics & next.topics, s.subject}
}
