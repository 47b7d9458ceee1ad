package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/pin"
	"hookpin/internal/show"
)

// A place is where a value stands in a definition. The zero place is the definition itself.
type place struct {
	id         string // the exact path, which tells it from every other place in the item
	object     string // the object that holds the value, as people read it: "input.to[]"
	key        string // its key in that object; empty if object names the value itself
	modelReads bool   // Claude Code sends the value to the model
}

// inputObject is the name under which people read a tool's inputSchema.
const inputObject = "input"

// A field is one leaf of a definition. Together, an item's fields hold all of its text.
type field struct {
	place
	topKey string // the definition's own key that it lies under
	prose  bool   // it is running text: a description, or the instructions
	value  string // prose as it was served, or else the JSON value, escaped and on one line
}

// fieldsOf flattens an item. The fields that the model reads come first.
func fieldsOf(item pin.Item) []field {
	definition := gjson.Parse(item.JSON)
	if item.Kind == pin.KindInstructions {
		return []field{{place: place{modelReads: true}, prose: true, value: definition.Str}}
	}
	f := flattener{kind: item.Kind, timesSeen: map[string]int{}}
	f.addObject(place{}, definition)
	return slices.Concat(f.read, f.unread)
}

// A flattener collects the fields of one item.
type flattener struct {
	kind      pin.Kind
	topKey    string  // of the fields that are being added
	read      []field // by the model
	unread    []field
	timesSeen map[string]int // by id, since an object can have a key twice
}

// A member is one value of an object.
type member struct {
	at    place
	value gjson.Result
}

// addObject adds an object's type, its other leaves, and then the fields of the objects in it.
func (f *flattener) addObject(at place, object gjson.Result) {
	isDefinition := at.id == ""
	var types, leaves, branches []member
	for key, value := range object.ForEach {
		if isDefinition && key.Str == "name" {
			continue // The heading shows the name.
		}
		m := member{
			at:    place{id: at.id + "/" + key.Raw, object: at.object, key: key.Str, modelReads: at.modelReads},
			value: value,
		}
		if isDefinition {
			m.at.modelReads = modelReads(f.kind, key.Str)
		}
		switch {
		case !isLeaf(value):
			branches = append(branches, m)
		case key.Str == "type":
			types = append(types, m)
		default:
			leaves = append(leaves, m)
		}
	}
	for _, m := range slices.Concat(types, leaves, branches) {
		if isDefinition {
			f.topKey = m.at.key
		}
		if isLeaf(m.value) {
			f.addLeaf(m.at, m.value)
		} else {
			f.addBranch(m.at, m.value)
		}
	}
}

// modelReads reports whether a top-level key of a definition counts as read by the model.
// Of a tool, Claude Code sends it only the name and these two.
func modelReads(kind pin.Kind, key string) bool {
	return kind != pin.KindTool || key == "description" || key == "inputSchema"
}

// addBranch adds the fields of a member that is not a leaf.
func (f *flattener) addBranch(at place, value gjson.Result) {
	holdsParameters := at.key == "properties" && at.object != "" && value.IsObject()
	if !holdsParameters {
		f.addValue(place{id: at.id, object: branchName(at), modelReads: at.modelReads}, value)
		return
	}
	// A parameter is shown under its own name, even one that is called "items".
	for name, schema := range value.ForEach {
		parameter := place{
			id:         at.id + "/" + name.Raw,
			object:     at.object + "." + escapeWord(name.Str),
			modelReads: at.modelReads,
		}
		f.addValue(parameter, schema)
	}
}

// branchName returns the name under which people read the fields of a member that is not a leaf.
func branchName(at place) string {
	if at.object == "" {
		switch at.key {
		case "inputSchema":
			return inputObject
		case "outputSchema":
			return "output"
		}
		return escapeWord(at.key)
	}
	if at.key == "items" {
		return at.object + "[]"
	}
	return at.object + "." + escapeWord(at.key)
}

// addValue adds the fields of a value that has no key, because at.object names it.
func (f *flattener) addValue(at place, value gjson.Result) {
	switch {
	case isLeaf(value):
		f.addLeaf(at, value)
	case value.IsObject():
		f.addObject(at, value)
	default:
		for i, element := range value.Array() {
			elementAt := place{
				id:         fmt.Sprintf("%s/%d", at.id, i),
				object:     fmt.Sprintf("%s[%d]", at.object, i),
				modelReads: at.modelReads,
			}
			f.addValue(elementAt, element)
		}
	}
}

func (f *flattener) addLeaf(at place, value gjson.Result) {
	f.timesSeen[at.id]++
	if times := f.timesSeen[at.id]; times > 1 {
		at.id = fmt.Sprintf("%s#%d", at.id, times)
	}

	leaf := field{place: at, topKey: f.topKey}
	hasText := value.Type == gjson.String && value.Str != ""
	switch {
	case at.key == "description" && hasText:
		leaf.prose = true
		leaf.value = value.Str
	case at.key == "command" && f.kind == pin.KindLaunch:
		leaf.value = spellCommand(value)
	default:
		leaf.value = spellLeaf(value)
	}

	if at.modelReads {
		f.read = append(f.read, leaf)
	} else {
		f.unread = append(f.unread, leaf)
	}
}

// isLeaf reports whether value is shown on one line: it is a scalar, {}, [], or a list of those.
func isLeaf(value gjson.Result) bool {
	if !value.IsArray() {
		return !value.IsObject() || value.Raw == "{}"
	}
	for _, element := range value.ForEach {
		hasContents := element.Type == gjson.JSON && len(element.Raw) > len("{}")
		if hasContents {
			return false
		}
	}
	return true
}

// spellLeaf writes a leaf on one line, escaped.
func spellLeaf(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return escapeWord(value.Str)
	case value.IsArray():
		var elements []string
		for _, element := range value.ForEach {
			elements = append(elements, spellLeaf(element))
		}
		return "[" + strings.Join(elements, ", ") + "]"
	}
	return value.Raw
}

// spellCommand writes a launch's list of words as a shell command, escaped.
func spellCommand(list gjson.Result) string {
	var words []string
	for _, word := range list.Array() {
		words = append(words, word.Str)
	}
	return escapeLine(show.ShellWords(words...))
}
