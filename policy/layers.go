package policy

import "slices"

// A Scope says whose policy a layer is.
type Scope uint8

// The scopes, from the top down.
const (
	Organisation Scope = iota + 1
	User
	Job // that of "hookpin run --policy"
	Project
)

func (s Scope) String() string {
	names := []string{"default", "organisation", "user", "job", "project"}
	if int(s) >= len(names) {
		return "unknown"
	}
	return names[s]
}

// MarshalText returns the scope's name.
func (s Scope) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a scope's name.
func (s *Scope) UnmarshalText(name []byte) error { return readName(s, 0, Project, string(name)) }

// A Layer is one policy file in its place.
type Layer struct {
	Scope    Scope
	Path     string     // where the file is, so that it can be repaired
	Included []Document // likewise, the files that it names, as far as they were looked for
	Policy   *Policy    // nil if the file is broken
	Err      error      // why it is broken
}

// Layers are policies from the top down. Each is evaluated alone, on the
// built-in rules as the layers above left them, and the strictest answer wins.
// With no layer, the built-in rules and the defaults hold.
type Layers []Layer

// A LayerRule describes a rule as it holds in one layer.
type LayerRule struct {
	*Rule
	Scope   Scope // zero for a default, which no layer wrote
	Audit   bool  // the layer only logs
	Trusted bool  // its approvals skip Claude Code's prompt
}

// Rules describes the rules of every layer: [tools], the built-in rules as that
// layer leaves them, and its own. A built-in rule that the next layer leaves
// as it is comes once. Disabled rules are included.
func (ls Layers) Rules() (rules []LayerRule) {
	for _, r := range ls.activeRules() {
		rules = append(rules, LayerRule{Rule: r.clone(), Scope: r.scope, Audit: r.audit, Trusted: r.trusted})
	}
	return rules
}

// An activeRule is the rule that a LayerRule describes.
type activeRule struct {
	*compiledRule
	scope          Scope
	audit, trusted bool
}

// An inherited rule is a built-in one, as the layers so far have left it.
type inherited struct {
	rule     *compiledRule
	enforced bool // by a layer above, so that one which leaves it alone need not repeat it
}

func (ls Layers) activeRules() (rules []activeRule) {
	var builtin []inherited
	for _, r := range builtins().rules {
		builtin = append(builtin, inherited{rule: r})
	}
	layers := ls
	if len(layers) == 0 {
		layers = Layers{{}} // an empty policy, to carry the built-in rules
	}
	trusted, hasTools := true, false
	for _, layer := range layers {
		p := layer.Policy
		if p == nil {
			p = &Policy{}
		}
		for _, r := range p.rulesOn(builtin) {
			rules = append(rules, activeRule{r, layer.Scope, p.Audit, trusted && !p.Audit})
		}
		trusted = trusted && p.TrustApprovals
		hasTools = hasTools || p.tools != nil
	}
	if !hasTools && ls.Broken() == nil {
		rules = append(rules, activeRule{compiledRule: defaultTools(), audit: ls.onlyAudit()})
	}
	return rules
}

// rulesOn returns the rules of p's layer, and leaves builtin as the next layer inherits it.
func (p *Policy) rulesOn(builtin []inherited) (rules []*compiledRule) {
	if p.tools != nil {
		rules = append(rules, p.tools)
	}
	for i := range builtin {
		b := &builtin[i]
		r := b.rule
		switch table := findRule(p.rules, r.ID); {
		case table == nil:
		case r == builtins().rules[i]:
			r = table.onBuiltin // not compiling path.secrets again saves 1.8 million instructions
		default:
			r = r.extended(table.Rule)
		}
		r = p.guarded(r)
		if r != b.rule || !b.enforced {
			rules = append(rules, r)
			*b = inherited{rule: r, enforced: !p.Audit}
		}
	}
	for _, r := range p.rules {
		if findRule(builtins().rules, r.ID) == nil {
			rules = append(rules, p.guarded(r))
		}
	}
	return rules
}

// guarded returns r, which also covers the files that p includes if it has guards_policy.
func (p *Policy) guarded(r *compiledRule) *compiledRule {
	if !isTrue(r.GuardsPolicy) {
		return r
	}
	if table := p.guardTable(); table != nil {
		return r.extended(table)
	}
	return r
}

// extended returns r with a table added.
func (r *compiledRule) extended(table *Rule) *compiledRule {
	sum, err := r.kind.compileRule(r.plus(table))
	if err != nil {
		// Parse has checked each table, but together they can still pass a limit.
		sum.check = failedRule{err}
	}
	return sum
}

// A failedRule stands for a rule that could not be compiled, and denies every call.
type failedRule struct{ err error }

func (f failedRule) judgeCall(activeRule, *inquiry) ruling {
	v := Verdict{Effect: Deny, Subject: "the rule", Problem: "cannot be used: " + f.err.Error()}
	return rulingOf(v.advising("Ask the person to shorten this rule's tables, which are too large together."))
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
	enforces := func(l Layer) bool { return l.Policy == nil || !l.Policy.Audit }
	return len(ls) > 0 && !slices.ContainsFunc(ls, enforces)
}
