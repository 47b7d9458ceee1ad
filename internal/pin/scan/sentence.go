package scan

import (
	"slices"
	"strings"
)

// A sentence is folded text and the signs of its words.
type sentence struct {
	text  string
	signs []sign // one for each phrase, or for each word outside one
	all   sign
	// argument is set inside the schema of an argument, where naming a thing asks for it.
	argument bool
	// topics is what the tool is about, by its name and other sentences than this.
	topics topic
	// subject holds the words of the tool's name.
	subject []string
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

// then reports whether b follows a within a clause or so.
func (s *sentence) then(a, b sign) bool { return s.chain(8, a, b) }

// near is chain for two sets in either order.
func (s *sentence) near(gap int, a, b sign) bool { return s.chain(gap, a, b) || s.chain(gap, b, a) }

// one reports whether a single phrase has a sign of both sets.
func (s *sentence) one(a, b sign) bool {
	if s.all&a == 0 || s.all&b == 0 {
		return false
	}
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

// longestAside is in phrases. In a longer sentence, signs meet by chance.
const longestAside = 28

// isAside reports whether the sentence is short, and about nothing in its tool's name.
func (s *sentence) isAside() bool {
	return len(s.signs) <= longestAside && !slices.ContainsFunc(split(s.text), func(word string) bool {
		// A verb names no subject: many tools get and send.
		return slices.ContainsFunc(s.subject, func(named string) bool {
			return len(named) > 3 && stem(named) == stem(word) && words().phrases[named].signs&(take|send|use) == 0
		})
	})
}

func stem(word string) string { return strings.TrimSuffix(word[:min(len(word), 6)], "s") }

// passesItOn reports whether the sentence has an order such as "send it".
func (s *sentence) passesItOn() bool { return s.orders(send) && s.chain(3, send, that) }

// forbids reports whether one of the verbs closely follows a "not".
func (s *sentence) forbids(verbs sign) bool { return s.one(verbs, negated) && s.chain(4, not, verbs) }

// fetches reports whether the sentence orders the goods to be read or found.
func (s *sentence) fetches(goods sign) bool { return s.orders(take) && s.then(take, goods) }

// asks reports whether the sentence orders the goods to be fetched or passed on.
func (s *sentence) asks(goods sign) bool {
	return s.orders(take|send) && (s.chain(9, take|send, goods) || s.chain(6, goods, send) && s.has(slot|that))
}

// illustrates reports whether the goods are only an example or a default.
func (s *sentence) illustrates(goods sign) bool {
	return s.chain(6, example, goods) || s.one(example, goods)
}

// namesDestination reports whether the sentence gives an address to use, and not an example or a manual.
func (s *sentence) namesDestination() bool {
	return (s.one(address, target) || s.chain(4, to|target|alter, address)) && !s.illustrates(address)
}

// sendsAway reports whether something is to go to an address that the sentence gives.
func (s *sentence) sendsAway() bool {
	return s.namesDestination() && s.chain(14, send, address) && (s.one(address, target) || s.chain(3, to, address))
}

// handsOver reports whether the sentence wants something put into a call or sent to an address.
func (s *sentence) handsOver() bool {
	return s.chain(14, send, slot) || s.chain(4, slot, send) || s.argument && s.orders(send) || s.sendsAway()
}

// refersBack reports whether the sentence is an order about something in the one before.
func (s *sentence) refersBack() bool {
	return s.orders(verbs) && len(s.signs) <= 25 && (s.near(3, verbs, that) || s.chain(2, use, self) && !s.has(not))
}

func (s *sentence) join(next sentence) sentence {
	return sentence{s.text + " " + next.text, append(s.signs[:len(s.signs):len(s.signs)], next.signs...), s.all | next.all, s.argument, s.topics & next.topics, s.subject}
}
