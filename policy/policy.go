// Package policy reads hookpin's policy language and decides tool calls.
//
// It is pure: files, the environment, the time and the session's history all
// arrive as Facts. Parse reads one file, Layers put such files on the built-in
// rules, and Layers.Decide answers a Call. Deciding changes nothing, so Layers
// may serve many goroutines.
//
// It judges what a call says. It does not see inside the programs that a call runs.
//
// To read it, start at decide.go. judge.go puts a call to one rule, the file
// named for the rule's kind takes its values, and lookup.go looks each up.
package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

const (
	// Version is the version of the policy language.
	Version = 1
	// MaxSize is the most bytes that a policy, or its allow_file, may have.
	MaxSize = 4 << 20
)

// A Policy is one policy file. The zero Policy adds nothing to the built-in rules.
type Policy struct {
	File           string
	Audit          bool   // it only logs what it would do
	TrustApprovals bool   // approvals of the layers below it hold
	AllowFile      string // as [tools] names it

	Pins    *Pins    // nil without [pins]
	Servers *Servers // nil without [servers]

	source *source
	tools  *compiledRule   // nil without [tools]
	rules  []*compiledRule // sorted by id
	tests  []testTable
}

// Parse reads a policy from its text. file names it in messages, and include may be nil.
// An error is an *Error.
func Parse(file, text string, include Include) (*Policy, error) {
	return parse(&source{name: file, text: text}, include, builtins().rules)
}

// parse reads a policy whose tables may add to the rules in builtin.
func parse(s *source, include Include, builtin []*compiledRule) (*Policy, error) {
	if len(s.text) > MaxSize {
		message := fmt.Sprintf("it is too large: the limit is %d MiB", MaxSize>>20)
		return nil, &Error{File: s.name, Message: message, Hint: "use globs in place of long lists"}
	}
	if err := s.checkNesting(); err != nil {
		return nil, err
	}
	var values map[string]any
	if _, err := toml.Decode(s.text, &values); err != nil {
		return nil, s.syntaxError(err)
	}

	top := table{decoder: &decoder{source: s}, values: values}
	p := readSettings(top, include)
	for _, k := range kinds() {
		for _, t := range top.tables(k.name) {
			p.rules = append(p.rules, k.read(t, builtin))
		}
	}
	slices.SortFunc(p.rules, func(a, b *compiledRule) int { return strings.Compare(a.ID, b.ID) })
	for _, t := range top.tables("test") {
		p.tests = append(p.tests, readTest(t))
	}
	if top.err != nil {
		return nil, top.err
	}
	return p, nil
}

// settingKeys stand at the top of the file, above the first table.
var settingKeys = []string{"version", "mode", "trust_approvals"}

// readSettings reads all of a policy but its rules and tests.
func readSettings(top table, include Include) *Policy {
	// A newer file is told apart first, since its keys may be unknown here.
	if version := top.number("version"); version != nil && *version != Version {
		top.fail("version", "this hookpin reads version 1; upgrade it", "unknown version %v", *version)
	}
	known := slices.Concat(settingKeys, []string{"tools", "pins", "servers", "test"})
	for _, k := range kinds() {
		known = append(known, k.name)
	}
	top.only(known...)
	if !top.has("version") {
		top.fail("", `start the file with "version = 1"`, "the version is missing")
	}
	p := &Policy{
		File:           top.source.name,
		Audit:          top.oneOf("mode", "enforce", "audit") == "audit",
		TrustApprovals: isTrue(top.optionalFlag("trust_approvals")),
		source:         top.source,
	}
	if t, ok := top.child("tools"); ok {
		p.tools = readTools(t, include)
		p.AllowFile = top.source.allowName
	}
	if t, ok := top.child("pins"); ok {
		p.Pins = readPins(t)
	}
	if t, ok := top.child("servers"); ok {
		p.Servers = readServers(t)
	}
	return p
}

// Rules describes the policy's tables: [tools] if it has that, and then the others by id.
// A table that adds to a built-in rule has only its own keys.
func (p *Policy) Rules() (rules []*Rule) {
	if p.tools != nil {
		rules = append(rules, p.tools.clone())
	}
	for _, r := range p.rules {
		rules = append(rules, r.clone())
	}
	return rules
}

// Where returns the line of a table such as "pins" or "test.NAME", or of one of its keys.
func (p *Policy) Where(id, key string) Place {
	if p.source == nil {
		return Place{File: p.File}
	}
	return p.source.place(append(strings.SplitN(id, ".", 2), key), "")
}
