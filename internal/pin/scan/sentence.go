package scan

import "slices"

// A sentence is what a pattern sees: folded text, the signs of its terms, and the tool that it belongs to.
type sentence struct {
	text  string
	terms []sign // the signs of each phrase of the vocabulary, and of each word outside one
	signs sign   // those of all terms together

	inArgument bool     // it is in the schema of an argument
	topics     topic    // what the tool is about, by its name and by other sentences than this
	subject    []string // the words of the tool's name
}

// has reports whether the sentence holds a sign of each of the sets.
func (s *sentence) has(sets []sign) bool {
	for _, set := range sets {
		if s.signs&set == 0 {
			return false
		}
	}
	return true
}

// followedBy returns s and next as one sentence.
func (s *sentence) followedBy(next *sentence) *sentence {
	return &sentence{
		text:       s.text + " " + next.text,
		terms:      slices.Concat(s.terms, next.terms),
		signs:      s.signs | next.signs,
		inArgument: s.inArgument,
		topics:     s.topics & next.topics,
		subject:    s.subject,
	}
}
