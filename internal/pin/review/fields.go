package review

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/pin"
	"hookpin/internal/show"
)

// A field is one leaf of a definition. Together, an item's fields hold all of its text.
type field struct {
	id    string // tells it from every other field of the item
	node  string // the object that holds it, as people read it: "input.to[]"
	key   string
	value string // the text if prose, else a short spelling of the JSON value
	prose bool
	read  bool // Claude Code sends it to the model
}

// fields flattens an item: its description, its input, then what the model does not read.
func fields(it pin.Item) []field {
	value := gjson.Parse(it.JSON)
	if it.Kind == pin.KindInstructions {
		return []field{{value: value.Str, prose: true, read: true}}
	}
	f := flattener{seen: map[string]int{}, kind: it.Kind}
	f.object(field{}, value)
	var read, unread []field
	for _, leaf := range f.fields {
		if leaf.read {
			read = append(read, leaf)
		} else {
			unread = append(unread, leaf)
		}
	}
	return append(read, unread...)
}

type flattener struct {
	kind   pin.Kind
	fields []field
	seen   map[string]int
}

// object adds an object's type, its other leaves, and then those of the objects in it.
func (f *flattener) object(at field, object gjson.Result) {
	for pass := range 3 {
		for key, value := range object.ForEach {
			member := field{id: at.id + "/" + key.Raw, node: at.node, key: key.Str, read: at.read}
			if at.id == "" {
				member.read = f.kind != pin.KindTool || key.Str == "description" || key.Str == "inputSchema"
			}
			switch leaf := isLeaf(value); {
			case at.id == "" && key.Str == "name": // that is the heading
			case leaf && pass < 2 && (pass == 0) == (key.Str == "type"):
				f.leaf(member, value)
			case !leaf && pass == 2:
				f.branch(member, value)
			}
		}
	}
}

func (f *flattener) branch(at field, value gjson.Result) {
	switch {
	case at.key == "properties" && at.node != "" && value.IsObject():
		// A parameter is shown under its own name, even one that is called "items".
		for name, schema := range value.ForEach {
			f.element(field{id: at.id + "/" + name.Raw, node: at.node + "." + word(name.Str), read: at.read}, schema)
		}
		return
	case at.key == "items" && at.node != "":
		at.node += "[]"
	case at.node != "":
		at.node += "." + word(at.key)
	case at.key == "inputSchema" || at.key == "outputSchema":
		at.node = strings.TrimSuffix(at.key, "Schema")
	default:
		at.node = word(at.key)
	}
	f.element(at, value)
}

// element adds a value whose place at.node already spells out.
func (f *flattener) element(at field, value gjson.Result) {
	at.key = ""
	switch {
	case isLeaf(value):
		f.leaf(at, value)
	case value.IsObject():
		f.object(at, value)
	default:
		for i, element := range value.Array() {
			f.element(field{id: fmt.Sprintf("%s/%d", at.id, i), node: fmt.Sprintf("%s[%d]", at.node, i), read: at.read}, element)
		}
	}
}

func (f *flattener) leaf(at field, value gjson.Result) {
	if f.seen[at.id]++; f.seen[at.id] > 1 {
		at.id += fmt.Sprint("#", f.seen[at.id])
	}
	at.prose = value.Type == gjson.String && value.Str != "" && at.key == "description"
	switch {
	case at.prose:
		at.value = value.Str
	case f.kind == pin.KindLaunch && at.key == "command":
		var words []string
		for _, w := range value.Array() {
			words = append(words, w.Str)
		}
		at.value = line(show.ShellWords(words...))
	default:
		at.value = spell(value)
	}
	f.fields = append(f.fields, at)
}

// isLeaf reports whether value holds no object with members.
func isLeaf(value gjson.Result) bool {
	if value.IsArray() {
		for _, element := range value.ForEach {
			if element.Type == gjson.JSON && len(element.Raw) > len("{}") {
				return false
			}
		}
		return true
	}
	return !value.IsObject() || value.Raw == "{}"
}

// spell writes a leaf on one line, escaped.
func spell(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return word(value.Str)
	case value.IsArray():
		var elements []string
		for _, element := range value.ForEach {
			elements = append(elements, spell(element))
		}
		return "[" + strings.Join(elements, ", ") + "]"
	}
	return value.Raw
}

// word escapes s, and quotes it unless it can only be read as one string.
func word(s string) string {
	shown := line(s)
	if s == "" || shown != s || strings.ContainsAny(s, ` ,"[]`) || gjson.Valid(s) {
		return `"` + strings.ReplaceAll(shown, `"`, `\"`) + `"`
	}
	return s
}
