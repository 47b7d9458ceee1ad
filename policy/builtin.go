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

var builtin struct {
	once   sync.Once
	policy Policy
}

// builtins returns the built-in rules. Each is compiled when it is first needed.
func builtins() *Policy {
	builtin.once.Do(func() {
		builtin.policy = Policy{File: "built-in", source: BuiltinSource}
		if err := builtin.policy.parse(nil, true); err != nil {
			panic(err)
		}
	})
	return &builtin.policy
}
