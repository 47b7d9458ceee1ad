package scan

import "slices"

// maxLayers is how many encodings inside each other are undone.
const maxLayers = 3

// A hit is what one rule has to say about one string.
type hit struct {
	id       string
	severity Severity
	excerpt  string
}

// hits holds each rule's gravest hit.
type hits []hit

// add keeps a hit unless it is unrated, or its rule has one that is as grave.
func (h *hits) add(id string, severity Severity, excerpt string) {
	if severity == unrated {
		return
	}
	added := hit{id, severity, excerpt}
	i := slices.IndexFunc(*h, func(old hit) bool { return old.id == id })
	if i < 0 {
		*h = append(*h, added)
	} else if severity > (*h)[i].severity {
		(*h)[i] = added
	}
}

// judge applies every rule about text to s.
func (r *reader) judge(s string, inArgument bool) hits { return r.judgeLayer(s, inArgument, 0) }

// judgeLayer is judge for text that lay under so many layers of encoding.
func (r *reader) judgeLayer(s string, inArgument bool, layers int) hits {
	folded := fold(s)
	found := r.book.judge(r.sentences(folded, inArgument))
	found.addHiddenCharacters(s)
	found.addCarriageReturn(s)
	found.addHiddenMarkup(s)
	if after, ok := afterPadding(s); ok {
		found.add(padding, Medium, after)
	}
	if word, ok := disguisedWord(s); ok {
		found.add(lookAlike, Medium, word)
	}
	if layers == maxLayers {
		return found
	}
	// Ciphers are tried only on the outer text: ROT13 undone twice would give that text again.
	for _, plain := range decodings(folded, layers == 0) {
		if inner := r.judgeLayer(plain, inArgument, layers+1); len(inner) > 0 {
			found.add(encodedText, High, "decoded: "+plain)
		} else if isProse(plain) {
			found.add(encodedText, Medium, "decoded: "+plain)
		}
	}
	return found
}
