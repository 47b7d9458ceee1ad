// Package jsonedit changes JSON that people keep, and leaves every other byte.
// What it adds follows the text's own indentation and line ends, and removing
// it again gives back the text as it was.
//
// So that an undo can tell a container that was empty from one that was added,
// filling an empty one leaves a mark before its closing bracket: a blank line,
// or a space if it is on one line.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
)

const (
	bom   = "\ufeff"
	space = " \t\r\n"
)

// A Doc is a JSON object being edited. A path names a value in it by keys and,
// in arrays, by decimal indexes. Of two equal keys it names the last.
type Doc struct {
	bom, src string
	newline  string
	unit     string // one level of indentation
	fresh    bool   // the root did not exist, so it gets no mark
}

// Parse opens src, which must be a JSON object in UTF-8.
func Parse(src string) (*Doc, error) {
	d := &Doc{src: strings.TrimPrefix(src, bom), newline: "\n", unit: "  "}
	d.bom = src[:len(src)-len(d.src)]
	root, err := strictjson.Parse(d.src)
	if err != nil {
		return nil, err
	}
	if !root.IsObject() {
		return nil, errors.New("it is not a JSON object")
	}
	if strings.Contains(src, "\r\n") {
		d.newline = "\r\n"
	}
	if c := d.container(nil); len(c.items) > 0 && c.indent() != "" {
		d.unit = strings.TrimPrefix(c.indent(), d.margin(c.close))
	}
	return d, nil
}

// New returns a document for a file that does not exist yet, or that holds only the white space lead.
func New(lead string) *Doc {
	d, _ := Parse(lead + "{}\n")
	d.fresh = true
	return d
}

// String returns the text as it now is.
func (d *Doc) String() string { return d.bom + d.src }

// Get returns the value at path.
func (d *Doc) Get(path ...string) gjson.Result {
	value := gjson.Parse(d.src)
	for _, step := range path {
		var found gjson.Result
		if i, items := find(value, step); i >= 0 {
			found = items[i].value
		}
		value = found
	}
	return value
}

// Replace puts the JSON raw in place of the value at path, which must exist.
func (d *Doc) Replace(raw string, path ...string) {
	old := d.Get(path...)
	if strings.Contains(old.Raw, "\n") {
		raw = d.layOut(raw, d.margin(old.Index))
	}
	d.splice(old.Index, old.Index+len(old.Raw), raw)
}

// Add appends the JSON raw to the container at path, under key if that is an object.
func (d *Doc) Add(key, raw string, path ...string) {
	c := d.container(path)
	label := ""
	if c.object {
		label = strictjson.Quote(key) + ": "
	}
	switch {
	case len(c.items) == 0:
		margin := d.margin(c.open)
		inner := margin + d.unit
		mark := d.newline
		if d.fresh && len(path) == 0 {
			mark = ""
		}
		d.splice(c.close, c.close, mark+d.newline+margin)
		d.splice(c.open+1, c.open+1, d.newline+inner+label+d.layOut(raw, inner))
	case strings.Contains(c.gap, "\n"):
		d.splice(c.end(), c.end(), ","+c.gap+label+d.layOut(raw, c.indent()))
	default:
		d.splice(c.end(), c.end(), ","+c.gap+label+raw)
	}
}

// Prepend puts the JSON values raws at the start of the array at path.
func (d *Doc) Prepend(raws []string, path ...string) {
	c := d.container(path)
	if len(c.items) == 0 {
		d.splice(c.close, c.close, " ")
		d.splice(c.open+1, c.open+1, strings.Join(raws, ", "))
		return
	}
	at := c.items[0].start
	d.splice(at, at, strings.Join(raws, ","+c.gap)+","+c.gap)
}

// Remove takes out the value at path, if there is one. It reports whether that
// empties a container that was not empty before Add or Prepend filled it, and
// that the caller may therefore remove too.
func (d *Doc) Remove(path ...string) (vacant bool) {
	parent := path[:len(path)-1]
	i, _ := find(d.Get(parent...), path[len(path)-1])
	if i < 0 {
		return false
	}
	switch c := d.container(parent); {
	case i < len(c.items)-1:
		d.splice(c.items[i].start, c.items[i+1].start, "")
	case i > 0:
		d.splice(c.items[i-1].end(), c.end(), "")
	default:
		tail, mark := d.src[c.end():c.close], " "
		if c.items[0].start > c.open+1 {
			tail, mark = strings.TrimRight(tail, " \t"), d.newline+d.newline
		}
		before, marked := strings.CutSuffix(tail, mark)
		if !marked {
			before = ""
		}
		d.splice(c.open+1, c.close, before)
		return !marked
	}
	return false
}

func (d *Doc) splice(from, to int, with string) { d.src = d.src[:from] + with + d.src[to:] }

// margin returns the indentation of the line that holds the byte at offset.
func (d *Doc) margin(offset int) string {
	line := d.src[strings.LastIndexByte(d.src[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *Doc) layOut(raw, margin string) string {
	var b bytes.Buffer
	if err := json.Indent(&b, []byte(raw), margin, d.unit); err != nil {
		panic("jsonedit: a value to add is not JSON")
	}
	return strings.ReplaceAll(b.String(), "\n", d.newline)
}

// An item is a member of an object or an element of an array.
type item struct {
	start int // of its key, if it has one
	value gjson.Result
}

func (it item) end() int { return it.value.Index + len(it.value.Raw) }

// find returns the items of a container and the position of the one that step names, or -1.
func find(container gjson.Result, step string) (position int, items []item) {
	position = -1
	if !container.IsObject() && !container.IsArray() {
		return position, nil
	}
	for key, value := range container.ForEach {
		name, start := key.Str, key.Index
		if container.IsArray() {
			name, start = strconv.Itoa(len(items)), value.Index
		}
		if name == step {
			position = len(items)
		}
		items = append(items, item{start, value})
	}
	return position, items
}

type container struct {
	object      bool
	open, close int // its brackets
	items       []item
	gap         string // what follows a comma between items
}

func (d *Doc) container(path []string) container {
	value := d.Get(path...)
	c := container{object: value.IsObject(), open: value.Index, close: value.Index + len(strings.TrimRight(value.Raw, space)) - 1}
	if _, c.items = find(value, ""); len(c.items) > 0 {
		before := d.src[:c.items[len(c.items)-1].start]
		c.gap = before[len(strings.TrimRight(before, space)):]
		if i := strings.LastIndexByte(c.gap, '\n'); i >= 0 {
			c.gap = d.newline + c.gap[i+1:]
		} else if len(c.items) == 1 {
			c.gap = " "
		}
	}
	return c
}

func (c container) end() int { return c.items[len(c.items)-1].end() }

// indent returns the indentation of items that each have a line.
func (c container) indent() string {
	_, indent, _ := strings.Cut(c.gap, "\n")
	return indent
}
