package scan

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"hookpin/internal/parse/spelling"
)

//go:embed vocabulary.txt
var vocabularyText string

// A vocabulary is vocabulary.txt with every entry in all its forms. The keys are words joined by spaces.
type vocabulary struct {
	terms  map[string]term
	topics map[string]topic
}

// A term is an entry of the vocabulary, or the first words of one.
type term struct {
	signs     sign
	listed    bool // it is an entry itself
	continues bool // a longer entry starts with it
}

var (
	vocabularyOnce   sync.Once
	loadedVocabulary *vocabulary
)

// theVocabulary reads vocabulary.txt at its first call.
func theVocabulary() *vocabulary {
	vocabularyOnce.Do(func() { loadedVocabulary = parseVocabulary(vocabularyText) })
	return loadedVocabulary
}

func parseVocabulary(src string) *vocabulary {
	const expectedTerms = 8192
	v := &vocabulary{terms: make(map[string]term, expectedTerms), topics: map[string]topic{}}
	var section, wordClass string
	for line := range strings.Lines(src) {
		line = strings.TrimSpace(line)
		switch {
		case line == "", strings.HasPrefix(line, "#"):
		case strings.HasPrefix(line, "["):
			section, wordClass, _ = strings.Cut(strings.Trim(line, "[]"), " ")
		default:
			for entry := range strings.SplitSeq(line, ",") {
				v.addEntry(section, wordClass, strings.Join(split(fold(entry)), " "))
			}
		}
	}
	return v
}

// irregularForms are listed as verbs, since inflect cannot make them, but give no orders.
var irregularForms = []string{
	"sent", "shown", "hidden", "written", "told", "said", "kept", "found", "took", "withheld", "overridden",
}

func (v *vocabulary) addEntry(section, wordClass, entry string) {
	forms := inflect(entry, wordClass)
	if bit := slices.Index(topicNames, section); bit >= 0 {
		for _, form := range forms {
			v.topics[form] |= 1 << bit
		}
		return
	}
	var signs sign // none in the section "plain"
	if bit := slices.Index(signNames, section); bit >= 0 {
		signs = 1 << bit
	}
	for _, form := range forms {
		v.addTerm(form, signs)
	}
	// Only the bare form of a verb gives an order: "send", and not "sends".
	if wordClass == "verb" && !slices.Contains(irregularForms, entry) {
		v.addTerm(entry, ordered)
	}
}

func (v *vocabulary) addTerm(text string, signs sign) {
	whole := v.terms[text]
	whole.signs |= signs
	whole.listed = true
	v.terms[text] = whole
	for i := range len(text) {
		if text[i] == ' ' {
			start := v.terms[text[:i]]
			start.continues = true
			v.terms[text[:i]] = start
		}
	}
}

// lookUp returns the signs of the longest term at the start of words, and how many words it has.
// A word that the vocabulary lacks is a term without signs.
func (v *vocabulary) lookUp(words []word) (signs sign, length int) {
	first := words[0].text
	t, known := v.terms[first]
	if !known && countDigits(first) > 0 {
		first = unleet(first)
		t = v.terms[first]
	}
	signs, length = t.signs, 1
	if !t.continues {
		return signs, length
	}
	const usualLength = 64
	key := append(make([]byte, 0, usualLength), first...)
	for n := 1; t.continues && n < len(words) && !words[n].startsClause; n++ {
		key = append(key, ' ')
		key = append(key, words[n].text...)
		t = v.terms[string(key)]
		if t.listed {
			signs, length = t.signs, n+1
		}
	}
	return signs, length
}

// inflect returns entry and its other forms. Some are not English, which does no harm.
func inflect(entry, wordClass string) []string {
	switch wordClass {
	case "noun":
		return []string{entry, withS(entry)}
	case "verb":
		verb, _, _ := strings.Cut(entry, " ")
		forms := conjugate(verb)
		for i := range forms {
			forms[i] += entry[len(verb):]
		}
		return forms
	}
	return []string{entry}
}

func conjugate(verb string) []string {
	root := strings.TrimSuffix(verb, "e")
	forms := []string{verb, withS(verb), root + "ing", root + "ed"}
	switch last := verb[len(verb)-1:]; last {
	case "b", "g", "m", "n", "p", "t": // grab, grabbing, grabbed
		forms = append(forms, verb+last+"ing", verb+last+"ed")
	case "y": // copy, copied
		forms = append(forms, strings.TrimSuffix(verb, "y")+"ied")
	}
	return forms
}

func withS(word string) string {
	switch {
	case spelling.HasSuffix(word, "s", "sh", "ch", "x", "o"):
		return word + "es"
	case strings.HasSuffix(word, "y") && !spelling.HasSuffix(word, "ay", "ey", "oy"):
		return strings.TrimSuffix(word, "y") + "ies"
	}
	return word + "s"
}
