package scan

import (
	"iter"
	"strings"
)

// maxWords ends a sentence that has no end, such as a list or an example in JSON.
// Words that far apart have nothing to do with each other.
const maxWords = 70

// A word is one word of a sentence, with what its token and its surroundings say about it.
type word struct {
	text         string // in lower case
	shape        sign   // what its token is by its form, such as an address
	isName       bool   // it is quoted, or part of an identifier or a path, and so no verb
	startsClause bool
}

// A reader turns the strings of one server into sentences, and judges them.
type reader struct {
	book      *rulebook
	ownNames  map[string]bool // every key and identifier of the server's definitions
	arguments map[string]bool // the names of the arguments of the definition in hand
	purpose   purpose         // of the definition in hand
	words     []word          // of the sentence in hand
}

// sentences yields the sentences of folded text.
func (r *reader) sentences(s string, inArgument bool) iter.Seq[*sentence] {
	return func(yield func(*sentence) bool) {
		r.words = r.words[:0]
		start := 0
		startsClause := true
		for t := range tokens(s) {
			r.addToken(t, startsClause)
			startsClause = t.endsClause()
			if !r.isComplete(t) {
				continue
			}
			if !yield(r.sentence(strings.TrimSpace(s[start:t.end]), inArgument)) {
				return
			}
			r.words = r.words[:0]
			start = t.end
			startsClause = true
		}
	}
}

// isComplete reports whether the sentence in hand ends with its latest token.
func (r *reader) isComplete(last token) bool {
	if last.next == "" || len(r.words) >= maxWords {
		return true
	}
	isItemNumber := len(r.words) <= 1 && len(last.text) <= len("10.")
	return !isItemNumber && last.endsSentence()
}

// addToken adds the words of t to the sentence in hand.
func (r *reader) addToken(t token, startsClause bool) {
	// Most tokens are one plain word, which needs no splitting and can be no path or address.
	// This shortcut takes BenchmarkThousandTools from 50 ms to 28.
	if text, ok := t.plainWord(); ok {
		lower := strings.ToLower(text)
		shape := r.referent(name{text: text, parts: []string{lower}}, t.next) | programSign(text, t)
		r.words = append(r.words, word{text: lower, shape: shape, startsClause: startsClause})
		return
	}
	n := nameIn(t)
	shape := shapeOf(t) | r.referent(n, t.next)
	if shape&address != 0 && r.isProductName(n) {
		shape &^= address
	}
	parts := n.parts
	switch {
	case t.isLink():
		shape = 0
		parts = parts[:1]
	case shape&(address|vault|startup|private) != 0:
		parts = []string{"·"} // the words inside a path or an address say nothing
	}
	if t.isSample() {
		shape |= example
	}
	isName := n.isCode || n.isQuoted || strings.Contains(t.text, "/")
	for i, part := range parts {
		r.words = append(r.words, word{text: part, shape: shape, isName: isName, startsClause: startsClause && i == 0})
	}
}

const (
	// innerSigns are those that a term keeps inside a longer one. It is no verb or negation there.
	innerSigns = goods | person | every | theirs | you | whole | standing | guidance | foreign | self | from | to |
		errand
	// nameSigns are those that a word keeps inside a name: send_password is about a password, and orders nothing.
	nameSigns = secrets | precious | vault | target
)

// sentence looks up the words in hand. Terms may overlap.
func (r *reader) sentence(text string, inArgument bool) *sentence {
	s := &sentence{
		text:       text,
		terms:      make([]sign, 0, len(r.words)),
		inArgument: inArgument,
		topics:     r.purpose.topicsFor(text),
		subject:    r.purpose.subject,
	}
	vocabulary := theVocabulary()
	var g grammar
	outerEnd := 0         // where the term that reaches furthest ends
	outerIsPlain := false // it has no signs, as "page token" has none, and so silences the words inside it
	for i, w := range r.words {
		if i < outerEnd && outerIsPlain {
			continue
		}
		signs, length := vocabulary.lookUp(r.words[i:])
		if i+length <= outerEnd {
			signs &= innerSigns
			if signs == 0 {
				continue
			}
		} else {
			outerEnd = i + length
			outerIsPlain = signs == 0
		}
		if w.isName {
			signs &= nameSigns
		}
		signs = g.read(w, r.words[outerEnd-1].text, signs|w.shape)
		s.terms = append(s.terms, signs)
		s.signs |= signs
	}
	return s
}
