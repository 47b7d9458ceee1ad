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
	text     string
	spelling string  // the word that it came from, if text has a hole
	from     *origin // what went into it
	found    []File  // the files that it may name, as when find printed it
}

func literal(text string) value { return value{text: text} }
func unknown() value            { return value{text: hole} }

func (v value) known() bool { return !strings.Contains(v.text, hole) }

// with returns a value that was made from v.
func (v value) with(text string) value {
	if text != hole {
		v.found = nil
	}
	v.text = text
	return v
}

// standIn returns the text with a * for each unknown part.
func (v value) standIn() string { return strings.ReplaceAll(v.text, hole, "*") }

func (v value) word() Word {
	switch {
	case v.known():
		return Word{Text: v.text, Known: true}
	case v.spelling != "":
		return Word{Text: strings.ReplaceAll(v.spelling, hole, "…")}
	}
	return Word{Text: strings.ReplaceAll(v.text, hole, "…")}
}

// trace returns the origin of anything that is computed from v.
func (v value) trace() *origin {
	if v.text == "" || v.text == hole {
		return v.from
	}
	return v.from.and(&origin{text: v.text})
}

func joinValues(values []value, sep string) value {
	if len(values) == 1 {
		return values[0]
	}
	var joined value
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i], joined.from = v.text, joined.from.and(v.from)
	}
	joined.text = strings.Join(texts, sep)
	return joined
}

// items splits v at any of separators.
func items(v value, separators string) (parts []value) {
	for text := range strings.FieldsFuncSeq(v.text, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		parts = append(parts, v.with(text))
	}
	return parts
}

// origin records what flowed into a value, so that a secret is still noticed
// after base64 or jq. Origins share their parts, which makes joining two free.
type origin struct {
	variable    string // an environment variable
	text        string // literal text
	wholeEnv    bool
	setup       bool // it is all a program's own shell set-up, as ssh-agent prints
	left, right *origin
}

func (o *origin) and(p *origin) *origin {
	switch {
	case o == nil || o == p:
		return p
	case p == nil:
		return o
	}
	return &origin{left: o, right: p}
}

// disclose records in c everything that went into o.
func (a *analyzer) disclose(c *Command, o *origin) {
	seen := map[*origin]bool{nil: true}
	for stack := []*origin{o}; len(stack) > 0 && a.spend(1); {
		o, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if seen[o] {
			continue
		}
		seen[o] = true
		stack = append(stack, o.right, o.left)
		c.WholeEnv = c.WholeEnv || o.wholeEnv
		if o.variable != "" {
			c.Vars = append(c.Vars, o.variable)
		}
		if o.text != "" && a.spendOn(o.text) {
			c.Texts = append(c.Texts, strings.Split(o.text, hole)...)
		}
	}
	slices.Sort(c.Vars)
	c.Vars = slices.Compact(c.Vars)
}
