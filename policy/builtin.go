package policy

import (
	_ "embed"
	"sync"
)

// BuiltinSource is the text of the built-in rules.
//
//go:embed builtin.toml
var BuiltinSource string

// DefaultUser is the user policy that "hookpin init --user" writes, and that
// stands in for a missing one wherever hookpin guards every project of a user.
const DefaultUser = `# Your own hookpin policy. It holds in every project, on top of the built-in
# rules, and no project can loosen it. "hookpin test" checks it.
version = 1

# Let a project's "approve" entries skip Claude Code's prompt.
trust_approvals = false

# A project's own [tools] narrows this. List tools by name to be asked about the rest.
[tools]
allow = ["mcp__*"]
unlisted = "ask"

# Ask, rather than deny, so that projects without pins keep working.
[pins]
unpinned = "ask"
unverified = "ask"
changed = "deny"
`

//go:generate go test -run TestBuiltinRulesAreThoseOfTheirSource -update

// builtins returns the built-in rules. Each is compiled when it is first needed.
var builtins = sync.OnceValue(func() *Policy {
	p := &Policy{File: "built-in", source: BuiltinSource}
	for i := range builtinRules {
		r := &builtinRules[i]
		r.Builtin, r.from = true, []*Policy{p}
		if err := r.compileScope(); err != nil {
			panic(err)
		}
		p.Rules = append(p.Rules, r)
	}
	return p
})
