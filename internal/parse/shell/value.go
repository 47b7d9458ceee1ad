package shell

import (
	"slices"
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

// wholeEnvironment returns what env prints: unknown text that holds every variable.
func wholeEnvironment() value { return unknownFrom(&origin{wholeEnv: true}) }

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

// origin records what flowed into a value, so that a secret is still noticed
// after base64 or jq. It is a tree: a leaf is one source, and any other node joins
// two origins without copying them. A nil origin is empty.
type origin struct {
	variable string // an environment variable
	text     string // literal text
	wholeEnv bool   // every environment variable
	setup    bool   // the value is all a program's own shell set-up, as ssh-agent prints

	left, right *origin
}

// and returns the origin of something that was made from both o and other.
func (o *origin) and(other *origin) *origin {
	switch {
	case o == nil || o == other:
		return other
	case other == nil:
		return o
	}
	return &origin{left: o, right: other}
}

// recordSent records in the network command c everything that went into sent.
func (a *analyzer) recordSent(c *Command, sent *origin) {
	seen := map[*origin]bool{}
	stack := []*origin{sent}
	for len(stack) > 0 {
		if !a.spend(1) {
			break
		}
		o := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if o == nil || seen[o] {
			continue
		}
		seen[o] = true
		stack = append(stack, o.right, o.left)

		if o.wholeEnv {
			c.WholeEnv = true
		}
		if o.variable != "" {
			c.Vars = append(c.Vars, o.variable)
		}
		if o.text == "" {
			continue
		}
		if a.spendOn(o.text) {
			c.Texts = append(c.Texts, strings.Split(o.text, hole)...)
		}
	}
	slices.Sort(c.Vars)
	c.Vars = slices.Compact(c.Vars)
}
