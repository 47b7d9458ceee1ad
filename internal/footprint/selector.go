package footprint

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/strictjson"
)

// A Selector names arguments of a call, as "message.to" or "**.path" does in a rule's args.
type Selector struct {
	text string
	keys glob.Path
}

// ParseSelector reads one entry of args.
func ParseSelector(text string) (Selector, error) {
	switch {
	case strings.Contains(text, "[") || strings.HasPrefix(text, "$."):
		return Selector{}, errors.New(`name keys only, as in "attendees.email"; arrays are walked through`)
	case strings.HasPrefix(text, "!"):
		return Selector{}, errors.New("args has no exceptions")
	}
	folded := foldKey(text)
	keys, err := glob.CompilePath(folded)
	if err != nil {
		return Selector{}, err
	}
	if len(keys) != strings.Count(folded, "/")+1 {
		return Selector{}, errors.New("it has an empty name")
	}
	return Selector{text, keys}, nil
}

func (s Selector) String() string { return s.text }

// foldKey gives the spelling in which keys are compared. A dot in a key counts
// as nesting, since some servers unflatten their arguments.
func foldKey(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.ToUpper(ShortName(key))), ".", "/")
}

// Selects reports whether s names the argument that keys lead to.
func (s Selector) Selects(keys []string) bool {
	if len(keys) == 0 {
		return false
	}
	// The last name is compared first, so that a deep value does not cost a pass over all the keys above it.
	lastKey := foldKey(keys[len(keys)-1])
	lastName := lastKey[strings.LastIndexByte(lastKey, '/')+1:]
	if !s.keys[len(s.keys)-1:].Match(lastName) {
		return false
	}
	folded := make([]string, len(keys))
	for i, key := range keys {
		folded[i] = foldKey(key)
	}
	return s.keys.Match(strings.Join(folded, "/"))
}

// Arrays says what a selected array gives.
type Arrays uint8

// The two ways to take an array.
const (
	EachElement Arrays = iota
	WholeArray
)

// Select yields the values that the selectors name, duplicates included. It leaves out empty ones.
func (f *Footprint) Select(selectors []Selector, arrays Arrays) iter.Seq[strictjson.Node] {
	return func(yield func(strictjson.Node) bool) {
		for n := range f.nodes {
			skipped := n.IsArray()
			if arrays == WholeArray {
				skipped = n.Element
			}
			if skipped || n.IsKey || n.IsEmpty() {
				continue
			}
			selected := slices.ContainsFunc(selectors, func(s Selector) bool { return s.Selects(n.Keys) })
			if selected && !yield(n) {
				return
			}
		}
	}
}

// Gives reports whether the argument that s names holds more than spaces and separators.
func (f *Footprint) Gives(s Selector, arrays Arrays) bool {
	for n := range f.Select([]Selector{s}, arrays) {
		if strings.Trim(n.Text(), " \t\r\n,;") != "" {
			return true
		}
	}
	return false
}
