package shell

import (
	"strings"
)

// hole stands for text that cannot be known. It is a Unicode noncharacter, so
// it survives being parsed again inside eval or bash -c. A script that spells
// it out gains nothing that $(anything) would not give it.
const hole = "\ufdd0"

// value is a string that the script computes, as far as it can be known.
type value struct {
	text     string   // with a hole for each unknown part
	spelling string   // the word of the script that it came from, to show if text has a hole
	from     *origin  // what went into it
	found    []File   // the files that its hole may name, as when find printed it
	surplus  *surplus // the texts that its hole stands for, past a limit
	isList   bool     // its hole stands for any number of words, as from xargs or an unquoted $(…)

	// In PowerShell:
	inArray bool    // it is an item of an array, even if the only one
	object  *object // what it is, if it is more than a string
}

func literal(text string) value { return value{text: text} }

func literals(texts []string) []value {
	values := make([]value, len(texts))
	for i, text := range texts {
		values[i].text = text
	}
	return values
}

func unknown() value { return value{text: hole} }

// unknownFrom returns unknown text that was computed from something known.
func unknownFrom(from *origin) value { return value{text: hole, from: from} }

// known reports whether all of v is known.
func (v value) known() bool { return !strings.Contains(v.text, hole) }

// withText returns a value that has the given text and was made from v.
func (v value) withText(text string) value {
	v.text = text
	hasCandidates := v.found != nil || v.surplus != nil
	if hasCandidates && v.known() {
		v.found, v.surplus = nil, nil
	}
	return v
}

// starForHoles returns text with a * for each unknown part.
func starForHoles(text string) string { return strings.ReplaceAll(text, hole, "*") }

// word returns v as it is reported.
func (v value) word() Word {
	switch {
	case v.known():
		return Word{Text: v.text, Known: true}
	case v.spelling != "":
		return Word{Text: strings.ReplaceAll(v.spelling, hole, "…")}
	}
	return Word{Text: strings.ReplaceAll(v.text, hole, "…")}
}

// asOrigin returns the origin of anything that is computed from v: what went
// into v, and v's own text.
func (v value) asOrigin() *origin {
	if v.text == "" || v.text == hole {
		return v.from
	}
	return v.from.and(&origin{text: v.text})
}

// split returns the non-empty parts of v between any of the separators.
func (v value) split(separators string) []value {
	isSeparator := func(c rune) bool { return strings.ContainsRune(separators, c) }
	var parts []value
	for text := range strings.FieldsFuncSeq(v.text, isSeparator) {
		parts = append(parts, v.withText(text))
	}
	return parts
}

func joinValues(values []value, separator string) value {
	if len(values) == 1 {
		return values[0]
	}
	var joined value
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.text
		joined.from = joined.from.and(v.from)
		joined.surplus = joined.surplus.and(v.surplus)
	}
	joined.text = strings.Join(texts, separator)
	return joined
}
