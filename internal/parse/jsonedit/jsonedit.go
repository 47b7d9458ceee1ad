// Package jsonedit changes JSON that people keep, and leaves every other byte.
// What it adds follows the text's own indentation and line ends, and removing
// it again gives back the text as it was.
//
// So that an undo can tell a container that was empty from one that was added,
// filling an empty one leaves a mark before its closing bracket: a blank line,
// or a space if it is on one line.
//
// tailscale/hujson also keeps bytes, but would replace only the small part that
// finds a value (container.go). Its Patch adds members without indentation,
// changes the first of two equal keys where Claude Code reads the last, and
// leaves no such mark; its parser refuses a byte order mark.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
)

const (
	bom   = "\ufeff"
	space = " \t\r\n"

	// oneLineMark is the mark of an empty container that was filled on one line.
	oneLineMark = " "
)

// A Doc is a JSON object being edited. A path names a value in it by keys and,
// in arrays, by decimal indexes. Of two equal keys it names the last.
type Doc struct {
	bom     string // the byte order mark before src, if there is one
	src     string
	newline string
	unit    string // one level of indentation
	isNew   bool   // the root did not exist, so it gets no mark
}

// Parse opens src, which must be a JSON object in UTF-8.
func Parse(src string) (*Doc, error) {
	text, hasBOM := strings.CutPrefix(src, bom)
	d := &Doc{src: text, newline: "\n", unit: "  "}
	if hasBOM {
		d.bom = bom
	}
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
	if c := d.container(nil); c.indent() != "" {
		d.unit = strings.TrimPrefix(c.indent(), d.margin(c.close))
	}
	return d, nil
}

// New returns a document for a file that does not exist yet, or that holds only the white space lead.
func New(lead string) *Doc {
	d, _ := Parse(lead + "{}\n")
	d.isNew = true
	return d
}

// String returns the text with the edits so far.
func (d *Doc) String() string { return d.bom + d.src }

// Get returns the value at path.
func (d *Doc) Get(path ...string) gjson.Result {
	value := gjson.Parse(d.src)
	for _, step := range path {
		items := itemsOf(value)
		i := lastNamed(items, step)
		if i < 0 {
			return gjson.Result{}
		}
		value = items[i].value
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
	if c.isObject {
		label = strictjson.Quote(key) + ": "
	}
	switch {
	case len(c.items) == 0:
		margin := d.margin(c.open)
		inner := margin + d.unit
		mark := d.newline
		if d.isNew && len(path) == 0 {
			mark = ""
		}
		d.insert(c.close, mark+d.newline+margin)
		d.insert(c.open+1, d.newline+inner+label+d.layOut(raw, inner))
	case strings.Contains(c.gap, "\n"):
		d.insert(c.lastItemEnd(), ","+c.gap+label+d.layOut(raw, c.indent()))
	default:
		d.insert(c.lastItemEnd(), ","+c.gap+label+raw)
	}
}

// Prepend puts the JSON values raws at the start of the array at path.
func (d *Doc) Prepend(raws []string, path ...string) {
	c := d.container(path)
	if len(c.items) == 0 {
		d.insert(c.close, oneLineMark)
		d.insert(c.open+1, strings.Join(raws, ", "))
		return
	}
	separator := "," + c.gap
	d.insert(c.items[0].start, strings.Join(raws, separator)+separator)
}

// Remove takes out the value at path, if there is one. It reports whether that
// empties a container that was not empty before Add or Prepend filled it, and
// that the caller may therefore remove too.
func (d *Doc) Remove(path ...string) (vacant bool) {
	parent, name := path[:len(path)-1], path[len(path)-1]
	c := d.container(parent)
	i := lastNamed(c.items, name)
	switch {
	case i < 0: // there is nothing to remove
	case len(c.items) == 1:
		wasMarked := d.removeOnlyItem(c)
		return !wasMarked
	case i == len(c.items)-1:
		d.splice(c.items[i-1].end(), c.items[i].end(), "")
	default:
		d.splice(c.items[i].start, c.items[i+1].start, "")
	}
	return false
}

// removeOnlyItem empties c. If c has the mark, the white space before the mark
// is what c held when it was empty, and stays.
func (d *Doc) removeOnlyItem(c container) (wasMarked bool) {
	tail := d.src[c.lastItemEnd():c.close]
	mark := oneLineMark
	if touchesBracket := c.items[0].start == c.open+1; !touchesBracket {
		// Add puts the item on its own line, and indents the closing bracket after the blank line.
		tail = strings.TrimRight(tail, " \t")
		mark = d.newline + d.newline
	}
	original, wasMarked := strings.CutSuffix(tail, mark)
	if !wasMarked {
		original = ""
	}
	d.splice(c.open+1, c.close, original)
	return wasMarked
}

func (d *Doc) splice(from, to int, with string) { d.src = d.src[:from] + with + d.src[to:] }

func (d *Doc) insert(at int, text string) { d.splice(at, at, text) }

// margin returns the indentation of the line that holds the byte at offset.
func (d *Doc) margin(offset int) string {
	line := d.src[strings.LastIndexByte(d.src[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// layOut indents raw for a line that starts with margin.
func (d *Doc) layOut(raw, margin string) string {
	var b bytes.Buffer
	if err := json.Indent(&b, []byte(raw), margin, d.unit); err != nil {
		panic("jsonedit: a value to add is not JSON")
	}
	return strings.ReplaceAll(b.String(), "\n", d.newline)
}
