package policy

import (
	_ "embed"
	"sync"
)

//go:embed builtin.toml
var builtinText string

// BuiltinSource is a copy of the text of the built-in rules.
var BuiltinSource = builtinText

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
unlisted = "ask-once"

# Ask, rather than deny, so that projects without pins keep working.
[pins]
unpinned = "ask"
unverified = "ask"
changed = "deny"
`

// builtins returns the built-in rules. They come from builtin_gen.go, which a test holds equal to builtin.toml.
// Not parsing that file makes a usual call 7% faster.
//
//go:generate go test -run TestGeneratedRules -update
var builtins = sync.OnceValue(func() *Policy {
	file := &source{Document: Document{Name: "built-in", Text: builtinText}}
	p := &Policy{sources: []*source{file}}
	for _, r := range generatedRules() {
		r.file = file
		compiled, err := kindNamed(r.Kind).compileRule(r)
		if err != nil {
			panic(err) // the rules are part of the program, and every test uses them
		}
		p.rules = append(p.rules, compiled)
	}
	return p
})
