package shell

import (
	"fmt"
	"strings"
)

// Past a limit, many values are followed as one unknown value: the rest of a long loop,
// or the thirteenth value of a variable. Their texts are kept, so that each of them is
// still judged where that value is a path.

// surplus is the texts that an unknown value stands for. It is a tree, like origin, so
// that adding a text copies none.
type surplus struct {
	texts       []string
	left, right *surplus

	// unlisted are the ways of touching it that cannot be judged, since there were
	// too many names on the disk to list.
	unlisted Access
}

func (s *surplus) and(other *surplus) *surplus {
	switch {
	case s == nil || s == other:
		return other
	case other == nil:
		return s
	}
	return &surplus{left: s, right: other}
}

// anyOf returns one unknown value that stands for each of values.
func anyOf(values []value) value {
	one := unknown()
	own := &surplus{}
	for _, v := range values {
		one.from = one.from.and(v.from)
		one.surplus = one.surplus.and(v.surplus)
		if v.text != hole {
			own.texts = append(own.texts, v.text)
		}
	}
	if len(own.texts) > 0 {
		one.surplus = one.surplus.and(own)
	}
	return one
}

// edited returns s with edit applied to each text, as for ${f%.bak}. It gives up on the
// values of a variable, which grow with every branch and would be edited again each time.
func (s *surplus) edited(edit func(string) string) *surplus {
	if s == nil || s.left != nil {
		return nil
	}
	edited := &surplus{unlisted: s.unlisted}
	for _, text := range s.texts {
		edited.texts = append(edited.texts, edit(text))
	}
	return edited
}

// surplusUse is one way in which the texts of a surplus have been touched.
type surplusUse struct {
	of  *surplus
	how string
}

// eachPart calls visit for s and the nodes under it. It leaves out those under a node for which visit returns false.
func (a *analyzer) eachPart(s *surplus, visit func(*surplus) bool) {
	stack := []*surplus{s}
	for len(stack) > 0 && a.steps >= 0 {
		part := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if part == nil {
			continue
		}
		if isNew := visit(part); isNew {
			a.spend(1 + len(part.texts))
			stack = append(stack, part.left, part.right)
		}
	}
}

// fillLastHole returns text with filling in the place of its last hole, where a file's name usually stands.
func fillLastHole(text, filling string) string {
	at := strings.LastIndex(text, hole)
	return text[:at] + filling + text[at+len(hole):]
}

// touchSurplus touches v with each text of its surplus.
func (a *analyzer) touchSurplus(v value, how File) {
	// Each text is touched only once in each way. So a read is reported at once: if it waited
	// in a pipe and ended as a use, a later `cat "$f"` would go unseen.
	gathered := a.gathered
	a.gathered = nil
	use := fmt.Sprint(a.cwd(), v.text, how)
	a.eachPart(v.surplus, func(part *surplus) bool {
		if a.touched[surplusUse{part, use}] {
			return false
		}
		a.touched[surplusUse{part, use}] = true
		if how.Access&part.unlisted != 0 {
			a.unreadable("a glob goes through too many files to judge them")
		}
		for _, text := range part.texts {
			a.touch(literal(fillLastHole(v.text, text)), how)
		}
		return true
	})
	a.gathered = gathered
}

// globSurplus returns what a word such as "$dir"/* matches with each text of its surplus, as one value.
func (a *analyzer) globSurplus(word value, glob string) value {
	var matches []value
	var unlisted Access
	seen := map[*surplus]bool{}
	a.eachPart(word.surplus, func(part *surplus) bool {
		if seen[part] {
			return false
		}
		seen[part] = true
		unlisted |= part.unlisted
		for _, text := range part.texts {
			filled := value{text: fillLastHole(word.text, text), from: word.from}
			matches = append(matches, a.expandGlob(filled, fillLastHole(glob, quoteGlob(text)), false)...)
		}
		return true
	})
	word.surplus = nil
	one := anyOf(append(matches, word))
	one.surplus = one.surplus.and(&surplus{unlisted: unlisted})
	return one
}
