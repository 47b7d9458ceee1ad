package mcp

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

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
	Items  []json.RawMessage
	Cursor string // as JSON; empty on the last page
}

// A Pager reads the pages of one listing and holds them to the limits.
type Pager struct {
	Key   string // "tools" or "prompts"
	Items []json.RawMessage

	pages, size int // read so far; size is in bytes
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
		return Page{}, fmt.Errorf("it has no list of %s", p.Key)
	}
	var page Page
	if cursor := fields["nextCursor"]; cursor.Type != gjson.Null {
		page.Cursor = cursor.Raw // even "" is a cursor
	}
	if list.IsArray() {
		for _, item := range list.ForEach {
			page.Items = append(page.Items, json.RawMessage(item.Raw))
			if len(p.Items)+len(page.Items) > MaxItems {
				return Page{}, fmt.Errorf("it has more than the limit of %d %s", MaxItems, p.Key)
			}
		}
	}
	p.pages++
	p.size += len(list.Raw)
	switch {
	case p.pages >= MaxPages && page.Cursor != "":
		return Page{}, fmt.Errorf("it has more than the limit of %d pages", MaxPages)
	case p.size > MaxMessage:
		return Page{}, fmt.Errorf("its pages hold more than the limit of %d MiB", MaxMessage>>20)
	}
	p.Items = append(p.Items, page.Items...)
	return page, nil
}
