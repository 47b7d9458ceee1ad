package jsonedit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A container is an object or an array, with its place in the text.
type container struct {
	isObject    bool
	open, close int // the offsets of its brackets
	items       []item
	gap         string // the white space to put after a comma, as the text has it
}

// An item is a member of an object or an element of an array.
type item struct {
	name  string // its key or its index
	start int    // the offset of its key, or of its value if it has no key
	value gjson.Result
}

func (it item) end() int { return it.value.Index + len(it.value.Raw) }

// container returns the container at path. It has no items if path names something else.
func (d *Doc) container(path []string) container {
	value := d.Get(path...)
	length := len(strings.TrimRight(value.Raw, space)) // the root's Raw runs to the end of the text
	items := itemsOf(value)
	return container{
		isObject: value.IsObject(),
		open:     value.Index,
		close:    value.Index + length - 1,
		items:    items,
		gap:      d.gapBetween(items),
	}
}

// gapBetween takes the white space before the last item as the model, without any blank lines.
func (d *Doc) gapBetween(items []item) string {
	if len(items) == 0 {
		return ""
	}
	before := d.src[:items[len(items)-1].start]
	gap := before[len(strings.TrimRight(before, space)):]
	if lineEnd := strings.LastIndexByte(gap, '\n'); lineEnd >= 0 {
		return d.newline + gap[lineEnd+1:]
	}
	if len(items) == 1 {
		return " " // there is no comma to learn from
	}
	return gap
}

func itemsOf(value gjson.Result) []item {
	var items []item
	switch {
	case value.IsObject():
		for key, member := range value.ForEach {
			items = append(items, item{name: key.Str, start: key.Index, value: member})
		}
	case value.IsArray():
		for _, element := range value.ForEach {
			items = append(items, item{name: strconv.Itoa(len(items)), start: element.Index, value: element})
		}
	}
	return items
}

// lastNamed returns the position of the last item with the given name, or -1.
func lastNamed(items []item, name string) int {
	for i, it := range slices.Backward(items) {
		if it.name == name {
			return i
		}
	}
	return -1
}

func (c container) lastItemEnd() int { return c.items[len(c.items)-1].end() }

// indent returns the indentation of items that each have a line.
func (c container) indent() string {
	_, indent, _ := strings.Cut(c.gap, "\n")
	return indent
}
