package policy

import (
	"slices"
	"strings"
)

// A Scope says whose policy a layer is.
type Scope uint8

// The scopes, from the top down.
const (
	Organisation Scope = iota + 1
	User
	Project
)

func (s Scope) String() string {
	return [...]string{"default", "organisation", "user", "project"}[s]
}

// MarshalText returns the scope's name.
func (s Scope) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a scope's name.
func (s *Scope) UnmarshalText(name []byte) error { return readName(s, 0, Project, string(name)) }

// A Layer is one policy file in its place.
type Layer struct {
	Scope     Scope
	Path      string  // where the file is, so that it can be repaired
	AllowPath string  // likewise for its allow_file, if that was read
	Policy    *Policy // nil if the file is broken
	Err       error   // why it is broken
}

// Layers are policies from the top down. Each is evaluated alone, on the
// built-in rules as the layers above left them, and the strictest answer wins.
// With no layer, the built-in rules and the defaults hold.
type Layers []Layer

// A LayerRule is a rule as it holds in one layer.
type LayerRule struct {
	*Rule
	Scope   Scope // zero for a default, which no layer wrote
	Audit   bool  // the layer only logs
	Trusted bool  // its approvals skip Claude Code's prompt
}

// Rules returns the rules of every layer: [tools], the built-in rules as that
// layer leaves them, and its own. A built-in rule that the next layer leaves
// as it is comes once. Disabled rules are included.
func (ls Layers) Rules() []LayerRule {
	stack := ls
	if len(stack) == 0 {
		stack = Layers{{}}
	}
	var (
		rules    []LayerRule
		current  = slices.Clone(builtins().Rules)
		enforced = make([]bool, len(current))
		trusted  = true
		hasTools bool
	)
	for _, l := range stack {
		p := l.Policy
		if p == nil {
			p = &Policy{}
		}
		add := func(r *Rule) { rules = append(rules, LayerRule{r, l.Scope, p.Audit, trusted && !p.Audit}) }
		if p.Tools != nil {
			hasTools = true
			add(p.Tools)
		}
		for i, r := range current {
			if table := p.extension(r.ID); table != nil {
				current[i], enforced[i] = r.extended(table), false
			}
			if !enforced[i] {
				add(current[i])
				enforced[i] = !p.Audit
			}
		}
		rules = slices.Grow(rules, len(p.Rules))
		for _, r := range p.Rules {
			if builtins().rule(r.ID) == nil {
				add(r)
			}
		}
		trusted = trusted && p.TrustApprovals
	}
	if !hasTools && ls.Broken() == nil {
		rules = append(rules, LayerRule{Rule: defaultTools(), Audit: ls.onlyAudit()})
	}
	return rules
}

// extension returns what p adds to a built-in rule, if anything.
func (p *Policy) extension(id string) *Rule {
	table := p.rule(id)
	if id != "path.guard" || p.AllowFile == "" || strings.HasPrefix(p.AllowFile, ".claude/hooks/") {
		return table
	}
	// The allow_file is part of the policy, from the project root or beside it.
	guard := &Rule{ID: id, from: []*Policy{p}}
	for _, folder := range []string{"./", "./.claude/"} {
		guard.Ask = append(guard.Ask, folder+p.AllowFile)
	}
	if table == nil {
		return guard
	}
	return table.extended(guard)
}

// Broken returns the topmost layer that could not be read, if any.
func (ls Layers) Broken() *Layer {
	for i := range ls {
		if ls[i].Policy == nil {
			return &ls[i]
		}
	}
	return nil
}

// onlyAudit reports whether every layer only logs; the defaults then do too.
func (ls Layers) onlyAudit() bool {
	return len(ls) > 0 && !slices.ContainsFunc(ls, func(l Layer) bool { return l.Policy == nil || !l.Policy.Audit })
}
