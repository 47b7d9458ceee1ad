// Package policy reads hookpin's policy language and decides tool calls.
//
// It is pure: files, the environment, the time and the session's history all
// arrive as Facts. Parse reads one file, Layers put such files on the built-in
// rules, and Layers.Decide answers a Call. A policy is never changed once it is
// parsed, so Layers may serve many goroutines.
//
// It judges what a call says. It does not see inside the programs that a call runs.
package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/gjson"
)

const (
	// Version is the version of the policy language.
	Version = 1
	// MaxSize is the most bytes that a policy, or its allow_file, may have.
	MaxSize = 4 << 20
)

// A Policy is one policy file.
type Policy struct {
	File           string
	Audit          bool   // it only logs what it would do
	TrustApprovals bool   // approvals of the layers below it hold
	AllowFile      string // as [tools] names it

	Tools   *Rule    // nil without [tools]
	Pins    *Pins    // nil without [pins]
	Servers *Servers // nil without [servers]
	Rules   []*Rule  // by id; a table that extends a built-in rule has only its own keys

	source, allowText string
	values            any // as the TOML library gave them
	tests             []testTable
}

// An Include returns the text of the file that allow_file names.
type Include func(name string) (string, error)

// Parse reads a policy from its text. file names it in messages, and include may be nil.
// An error is an *Error.
func Parse(file, source string, include Include) (*Policy, error) {
	p := &Policy{File: file, source: source}
	if len(source) > MaxSize {
		return nil, &Error{File: file, Message: fmt.Sprintf("it is too large: the limit is %d MiB", MaxSize>>20), Hint: "use globs in place of long lists"}
	}
	if err := p.checkNesting(); err != nil {
		return nil, err
	}
	if _, err := toml.Decode(source, &p.values); err != nil {
		return nil, p.syntaxError(err)
	}
	return p.read(include)
}

// Decoded returns the file's values as JSON, or nothing if JSON cannot hold them.
// Reading that is several times faster than reading TOML.
func (p *Policy) Decoded() string {
	data, _ := json.Marshal(p.values)
	return string(data)
}

// ParseDecoded is Parse for a source whose Decoded form is at hand. All but the TOML is checked again.
func ParseDecoded(file, source, decoded string, include Include) (*Policy, error) {
	return (&Policy{File: file, source: source, values: gjson.Parse(decoded).Value()}).read(include)
}

func (p *Policy) read(include Include) (*Policy, error) {
	d := &decoder{policy: p, sources: []*Policy{p}, include: include}
	top := d.table(nil, p.values)
	d.readSettings(top)
	for _, k := range kinds() {
		for _, t := range top.tables(k.name) {
			p.Rules = append(p.Rules, d.readRule(k, t))
		}
	}
	slices.SortFunc(p.Rules, func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
	for _, t := range top.tables("test") {
		p.tests = append(p.tests, readTest(t))
	}
	if d.err != nil {
		return nil, d.err
	}
	return p, nil
}

func (d *decoder) readSettings(top table) {
	p := d.policy
	// A newer file is told apart first, since its keys may be unknown here.
	if version := top.number("version"); version != nil && *version != Version {
		top.fail("version", "this hookpin reads version 1; upgrade it", "unknown version %v", *version)
	}
	known := []string{"version mode trust_approvals tools pins servers test"}
	for _, k := range kinds() {
		known = append(known, k.name)
	}
	top.only(strings.Join(known, " "))
	if !top.has("version") {
		top.fail("", `start the file with "version = 1"`, "the version is missing")
	}
	p.Audit = top.oneOf("mode", "enforce", "audit") == "audit"
	p.TrustApprovals = top.flag("trust_approvals")
	if t, ok := top.child("tools"); ok {
		p.Tools = d.readTools(t)
	}
	if t, ok := top.child("pins"); ok {
		p.Pins = readPins(t)
	}
	if t, ok := top.child("servers"); ok {
		p.Servers = readServers(t)
	}
}

// rule returns the table with this id, if p has it.
func (p *Policy) rule(id string) *Rule {
	if i, ok := slices.BinarySearchFunc(p.Rules, id, func(r *Rule, id string) int { return strings.Compare(r.ID, id) }); ok {
		return p.Rules[i]
	}
	return nil
}
