package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// IsOpening reports whether a client begins a connection with method.
func IsOpening(method string) bool { return method == "initialize" || method == "server/discover" }

// An Opening is the result of initialize or server/discover.
type Opening struct {
	Instructions string
	Capabilities gjson.Result
}

// ReadOpening reads the result of initialize or server/discover.
func ReadOpening(result gjson.Result) (Opening, error) {
	fields, err := Members(result, "instructions", "capabilities")
	if err != nil {
		return Opening{}, err
	}
	instructions := fields["instructions"]
	if instructions.Type != gjson.String && instructions.Type != gjson.Null {
		return Opening{}, errors.New("its instructions are not a string")
	}
	return Opening{Instructions: instructions.Str, Capabilities: fields["capabilities"]}, nil
}

// A Page is the result of tools/list or prompts/list.
type Page struct {
	Items   []json.RawMessage // without those that an earlier page had
	Repeats int               // how many those are
	Cursor  string            // as JSON; empty on the last page
	// Loops is set if the page points to a cursor that has come before. It is the last if it has no new items either.
	Loops bool
}

var errNoList = errors.New("it has no list")

// A Pager reads the pages of one listing and holds them to the limits.
type Pager struct {
	Key   string // "tools" or "prompts"
	Items []json.RawMessage

	pages, size int // read so far; size is in bytes
	// These are of those pages. Many servers end on the cursor "", or on their
	// last cursor again, and answer that with a page that they have served before.
	seenItems, seenCursors map[string]bool
}

// Read reads the next page and adds it to p.Items.
func (p *Pager) Read(result gjson.Result) (Page, error) {
	fields, err := Members(result, p.Key, "nextCursor")
	if err != nil {
		return Page{}, err
	}
	list := fields[p.Key]
	// Servers written in Go send null for an empty list.
	if !list.IsArray() && list.Raw != "null" {
		return Page{}, fmt.Errorf("%w of %s", errNoList, p.Key)
	}
	page, err := p.readItems(list)
	if err != nil {
		return Page{}, err
	}
	if cursor := fields["nextCursor"]; cursor.Type != gjson.Null { // even "" is a cursor
		page.Loops = p.seenCursors[cursor.Raw]
		if !page.Loops || len(page.Items) > 0 {
			page.Cursor = cursor.Raw
		}
	}
	p.pages++
	p.size += len(list.Raw) + len(page.Cursor)
	switch {
	case p.pages >= maxPages && page.Cursor != "":
		return Page{}, fmt.Errorf("it has more than the limit of %d pages", maxPages)
	case p.size > maxMessage:
		return Page{}, fmt.Errorf("its pages hold more than the limit of %d MiB", maxMessage>>20)
	}
	p.Items = append(p.Items, page.Items...)
	p.remember(page)
	return page, nil
}

func (p *Pager) readItems(list gjson.Result) (page Page, err error) {
	if !list.IsArray() {
		return Page{}, nil
	}
	for _, item := range list.ForEach {
		if p.seenItems[item.Raw] {
			page.Repeats++
			continue
		}
		page.Items = append(page.Items, json.RawMessage(item.Raw))
		if len(p.Items)+len(page.Items) > maxItems {
			return Page{}, fmt.Errorf("it has more than the limit of %d %s", maxItems, p.Key)
		}
	}
	return page, nil
}

func (p *Pager) remember(page Page) {
	if page.Cursor == "" {
		return // no page follows
	}
	if p.seenItems == nil {
		p.seenItems, p.seenCursors = map[string]bool{}, map[string]bool{}
	}
	p.seenCursors[strings.Clone(page.Cursor)] = true
	for _, item := range page.Items {
		p.seenItems[string(item)] = true
	}
}
