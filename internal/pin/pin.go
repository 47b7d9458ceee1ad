// Package pin records what a person accepted of an MCP server, and compares
// it with what the server serves.
//
// A pin vouches for text: the launch, the instructions, and every tool and
// prompt, whole. Of the server's code it holds only a date, which package release
// gives to the package manager. docs/pin-format.md has the formats.
package pin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
)

// A Kind is one of the four things that a pin holds.
type Kind int

// The kinds, in the order in which a review shows them.
const (
	KindLaunch Kind = iota
	KindInstructions
	KindTool
	KindPrompt
)

func (k Kind) String() string { return [...]string{"launch", "instructions", "tool", "prompt"}[k] }

// hasName reports whether a server can have many items of the kind, told apart by their names.
func (k Kind) hasName() bool { return k == KindTool || k == KindPrompt }

// An Item is a launch, the instructions, a tool or a prompt.
type Item struct {
	Kind Kind
	Name string // of a tool or prompt
	JSON string // the canonical form; empty in a script pin
	Hash string

	// These two come from "hookpin pin --add"; see variants.go.
	Variants []Item // the other definitions that are accepted under this name
	Optional bool   // the server need not serve it

	// withoutDotenv is the hash that the item has where there are no .env files, if that is another; see dotenv.go.
	withoutDotenv string

	// An item read from a server keeps what it was made from, so that matches can try other placeholders.
	source     gjson.Result
	lessMasked []gjson.Result // a launch, with fewer of its secrets masked
	places     *Places
}

// String returns "instructions" or "tool NAME". The name is the server's text.
func (it Item) String() string { return strings.TrimSpace(it.Kind.String() + " " + it.Name) }

func compareItems(a, b Item) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// A Pin is a server's launch and definitions: those that a person accepted, or
// those that it served.
type Pin struct {
	Server string
	Items  []Item // by kind, then name; what was served may hold a name twice

	Release Release // no hash covers it

	Owner    string
	ReviewBy string   // a date such as 2027-06-30
	Accepted []string // the keys of the findings that the person accepted

	// Script marks a script pin, which another program wrote; see script.go.
	Script bool
}

// New returns what a server served, in the form in which it is compared and pinned.
func New(server string, launch Item, listing mcp.Listing, places *Places) (*Pin, error) {
	p := &Pin{Server: server, Items: []Item{launch}}
	if listing.Instructions != "" {
		p.Items = append(p.Items, Instructions(listing.Instructions, places))
	}
	if err := p.addDefinitions(KindTool, listing.Tools, places); err != nil {
		return nil, err
	}
	if err := p.addDefinitions(KindPrompt, listing.Prompts, places); err != nil {
		return nil, err
	}
	p.Sort()
	return p, nil
}

func (p *Pin) addDefinitions(kind Kind, definitions []json.RawMessage, places *Places) error {
	p.Items = slices.Grow(p.Items, len(definitions))
	for _, definition := range definitions {
		item, err := Definition(kind, definition, places)
		if err != nil {
			return err
		}
		p.Items = append(p.Items, item)
	}
	return nil
}

// Sort puts the items in order, as everything that takes a Pin expects.
func (p *Pin) Sort() {
	slices.SortFunc(p.Items, func(a, b Item) int { return cmp.Or(compareItems(a, b), cmp.Compare(a.Hash, b.Hash)) })
}

// Definition reads one tool or prompt of a listing.
func Definition(kind Kind, definition []byte, places *Places) (Item, error) {
	value, err := strictjson.Parse(string(definition))
	if err != nil {
		return Item{}, fmt.Errorf("a %s cannot be read: %w", kind, err)
	}
	// A key may not stand twice: of two names, the client would take the last and gjson the first.
	fields, err := strictjson.Fields(value)
	if err != nil || fields["name"].Str == "" {
		// The error of Fields is left out, since it quotes the server's text.
		return Item{}, fmt.Errorf("a %s cannot be read: it is not an object with a name, or has a key twice", kind)
	}
	return newItem(kind, validText(fields["name"].Str), value, places), nil
}

// Instructions returns the item for a server's instructions, which must not be empty.
func Instructions(instructions string, places *Places) Item {
	return newItem(KindInstructions, "", gjson.Parse(strictjson.Quote(instructions)), places)
}

func newItem(kind Kind, name string, value gjson.Result, places *Places) Item {
	canon := canonical(value, places)
	it := Item{Kind: kind, Name: name, JSON: canon, Hash: hash(canon), source: value, places: places}
	if !strings.Contains(canon, secretMark) {
		return it
	}
	return it.withPlainForm(canonical(value, places.withoutDotenv()))
}

// Find returns the item of a kind and name. A nil Pin has none.
func (p *Pin) Find(kind Kind, name string) (Item, bool) {
	if p == nil {
		return Item{}, false
	}
	i, found := slices.BinarySearchFunc(p.Items, Item{Kind: kind, Name: name}, compareItems)
	if !found {
		return Item{}, false
	}
	return p.Items[i], true
}

// Of returns the items of one kind, as a part of Items.
func (p *Pin) Of(kind Kind) []Item {
	start, _ := slices.BinarySearchFunc(p.Items, Item{Kind: kind}, compareItems)
	end, _ := slices.BinarySearchFunc(p.Items, Item{Kind: kind + 1}, compareItems)
	return slices.Clip(p.Items[start:end])
}

// Hash identifies all the items together. It is empty for a nil Pin.
func (p *Pin) Hash() string {
	if p == nil {
		return ""
	}
	var lines strings.Builder
	for _, it := range p.Items {
		lines.WriteString(it.Kind.String() + " " + strings.Join(it.Hashes(), " "))
		if it.Optional {
			lines.WriteString(" optional")
		}
		lines.WriteString("\n")
	}
	return hash(lines.String())
}

// Listing returns the definitions, with placeholders, as a server would list
// them. A script pin gives tools that have only a name.
func (p *Pin) Listing() mcp.Listing {
	var listing mcp.Listing
	for _, it := range p.Items {
		definition := json.RawMessage(it.JSON)
		if p.Script {
			definition = json.RawMessage(`{"name":` + strictjson.Quote(it.Name) + `}`)
		}
		switch it.Kind {
		case KindInstructions:
			listing.Instructions = gjson.Parse(it.JSON).Str
		case KindTool:
			listing.Tools = append(listing.Tools, definition)
		case KindPrompt:
			listing.Prompts = append(listing.Prompts, definition)
		case KindLaunch:
		}
	}
	return listing
}
