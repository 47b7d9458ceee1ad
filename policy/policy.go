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
	"cmp"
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

// A Policy is one policy file, with those that it extends and those that add to it.
// The zero Policy adds nothing to the built-in rules.
type Policy struct {
	File           string
	Audit          bool // it only logs what it would do
	TrustApprovals bool // approvals of the layers below it hold

	Pins    *Pins    // nil without [pins]
	Servers *Servers // nil without [servers]

	sources []*source
	tools   *compiledRule   // nil without [tools]
	rules   []*compiledRule // sorted by id
	tests   []testTable
}

// Parse reads a policy from its text. file names it in messages, and include may be nil.
// An error is an *Error.
func Parse(file, text string, include Include) (*Policy, error) {
	return new(Policy).Extend(Document{Name: file, Text: text}, include.reader())
}

// Extend returns p with a file added, after those that the file extends. Each adds as a table adds to a built-in rule:
// its lists join those of p's table with the same name, and its other keys replace p's. p stays as it is.
func (p *Policy) Extend(file Document, read Reader) (*Policy, error) {
	sum, fault := p.extend(file, surroundings{read: read})
	if fault != nil {
		return nil, fault
	}
	sum.File = cmp.Or(p.File, file.Name)
	return sum, nil
}

// The surroundings of a file are what it takes to read it.
type surroundings struct {
	read  Reader
	chain []Document // the files that extend it, from the first
}

func (p *Policy) extend(file Document, in surroundings) (*Policy, *Error) {
	s := &source{Document: file}
	if len(s.Text) > MaxSize {
		message := fmt.Sprintf("it is too large: the limit is %d MiB", MaxSize>>20)
		return nil, &Error{File: s.Name, Message: message, Hint: "use globs in place of long lists"}
	}
	if err := s.checkNesting(); err != nil {
		return nil, err
	}
	var values map[string]any
	if _, err := toml.Decode(s.Text, &values); err != nil {
		return nil, s.syntaxError(err)
	}

	top := (&decoder{source: s}).table(nil, values)
	checkTop(top)
	p = p.withBases(top, in)
	sum := p.withSettings(top, in.read)
	sum.rules = p.withRules(top)
	sum.tests = slices.Clip(p.tests)
	for _, t := range top.tables("test") {
		sum.tests = append(sum.tests, readTest(t))
	}
	if top.err != nil {
		return nil, top.err
	}
	return sum, nil
}

// withRules returns p's rules with those of a file added, sorted by id.
func (p *Policy) withRules(top table) (rules []*compiledRule) {
	for _, k := range kinds() {
		for _, t := range top.tables(k.name) {
			rules = append(rules, k.read(t, p.rules))
		}
	}
	// Of two rules with one id, the file's comes first and stays: it already holds p's table.
	rules = append(rules, p.rules...)
	slices.SortStableFunc(rules, func(a, b *compiledRule) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(rules, func(a, b *compiledRule) bool { return a.ID == b.ID })
}

// settingKeys stand at the top of the file, above the first table.
var settingKeys = []string{"version", KeyExtends, "mode", "trust_approvals"}

// checkTop checks a file's version, and the keys at its top.
func checkTop(top table) {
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
}

// withSettings returns a copy of p with all of a file added but its rules and tests.
func (p *Policy) withSettings(top table, read Reader) *Policy {
	sum := *p
	sum.sources = append(slices.Clip(p.sources), top.source)
	if top.has("mode") {
		sum.Audit = top.oneOf("mode", "enforce", "audit") == "audit"
	}
	if top.has("trust_approvals") {
		sum.TrustApprovals = isTrue(top.optionalFlag("trust_approvals"))
	}
	if t, ok := top.child("tools"); ok {
		sum.tools = readTools(t, read, p.tools)
	}
	if t, ok := top.child("pins"); ok {
		sum.Pins = p.Pins.plus(readPins(t))
	}
	if t, ok := top.child("servers"); ok {
		sum.Servers = p.Servers.plus(readServers(t))
	}
	return &sum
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
	for _, s := range slices.Backward(p.sources) {
		if s.has(id) {
			return s.place(append(strings.SplitN(id, ".", 2), key), "")
		}
	}
	return Place{File: p.File}
}
