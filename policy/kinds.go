package policy

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/glob"
)

// A kind is a family of rules: the keys that it takes and how it is compiled.
type kind struct {
	name    string
	keys    []string
	needs   [][]string // of each group, a rule must have one key
	arrays  footprint.Arrays
	compile func(r *Rule) (checker, error)
}

// kinds returns every kind but that of [tools]. Each has a file of its name.
var kinds = sync.OnceValue(func() []*kind {
	common := func(more ...string) []string { return append([]string{"tools", "reason", "enabled"}, more...) }
	listed := func(more ...string) []string {
		return append(common("args", "required", "allow", "ask", "deny", "unlisted", "instead"), more...)
	}
	someList := []string{"allow", "ask", "deny", "required"}
	return []*kind{{
		name: "path", compile: compilePath,
		keys:  listed("access", "unknown", "keep", "effect", "credentials", "guards_policy", "added_folders"),
		needs: [][]string{{"allow", "ask", "deny", "keep", "required"}},
	}, {
		name: "recipient", compile: compileRecipient,
		keys:  listed(),
		needs: [][]string{{"tools"}, someList},
	}, {
		name: "url", compile: compileURL,
		keys:  listed("unknown"),
		needs: [][]string{someList},
	}, {
		name: "command", compile: compileCommand,
		keys:  listed("approve", "unknown"),
		needs: [][]string{{"allow", "approve", "ask", "deny"}},
	}, {
		name: "value", compile: compileValue,
		keys:  listed("min", "max"),
		needs: [][]string{{"tools"}, {"args"}, {"allow", "ask", "deny", "min", "max", "required"}},
	}, {
		name: "size", compile: compileSize,
		keys:   common("args", "required", "max", "effect"),
		needs:  [][]string{{"max"}},
		arrays: footprint.WholeArray, // or splitting a text into a list would get it past the limit
	}, {
		name: "secret", compile: compileSecret,
		keys:   common("args", "patterns", "allow", "effect", "network_only"),
		arrays: footprint.WholeArray,
	}, {
		name: "rate", compile: compileRate,
		keys:  common("max", "effect"),
		needs: [][]string{{"max"}},
	}, {
		name: "flow", compile: compileFlow,
		keys:  common("private", "private_paths", "untrusted", "outbound", "round_trips", "effect"),
		needs: [][]string{{"outbound"}, {"private", "private_paths", "untrusted"}},
	}, {
		name: "output", compile: compileOutput,
		keys:  common("max", "strip", "redact"),
		needs: [][]string{{"max", "strip", "redact"}},
	}}
})

func kindNamed(name string) *kind {
	return kinds()[slices.IndexFunc(kinds(), func(k *kind) bool { return k.name == name })]
}

// A compiledRule is a rule that is ready to judge calls. It is never changed, and no caller gets hold of it.
type compiledRule struct {
	*Rule
	kind  *kind
	tools list[glob.Pattern]
	args  []footprint.Selector
	check checker

	onBuiltin *compiledRule // for a table that adds to a built-in rule, the two together
}

// compileRule checks every key of r. An error is a *keyError.
func (k *kind) compileRule(r *Rule) (*compiledRule, error) {
	tools, toolsErr := compileTools("tools", r.Tools)
	args, argsErr := compileSelectors(r.Args)
	check, checkErr := k.compile(r)
	compiled := &compiledRule{Rule: r, kind: k, tools: tools, args: args, check: check}
	return compiled, cmp.Or(toolsErr, argsErr, checkErr)
}

func compileSelectors(args []string) (selectors []footprint.Selector, err error) {
	for _, arg := range args {
		selector, err := footprint.ParseSelector(arg)
		if err != nil {
			return nil, badEntry("args", arg, err)
		}
		selectors = append(selectors, selector)
	}
	return selectors, nil
}

// applies reports whether the rule speaks about calls of a tool.
func (r *compiledRule) applies(tool string) bool {
	coversTool := r.Tools == nil || hasTool(r.tools, tool)
	return coversTool && !r.Disabled()
}

// appliesTo is applies for a whole call, whose input can make its tool one of the senders.
func (r *compiledRule) appliesTo(q *inquiry) bool {
	if r.applies(q.call.Tool) {
		return true
	}
	coversSenders := !r.Disabled() && slices.Contains(r.Tools, otherSenders)
	return coversSenders && q.footprint.IsOtherSender() && !r.tools.excepts(namedTool(q.call.Tool), toStop)
}

// read reads and checks the table of one rule. It may add to a built-in rule, or to one in earlier.
func (k *kind) read(t table, earlier []*compiledRule) *compiledRule {
	r := readRule(k, t)
	before := findRule(earlier, r.ID)
	if before != nil {
		r = before.plus(r)
	}
	if base := findRule(builtins().rules, r.ID); base != nil {
		// If a layer above turns out to change the rule too, the table is compiled again on top of that.
		sum, err := k.compileRule(base.plus(r))
		t.report(err)
		return &compiledRule{Rule: r, kind: k, onBuiltin: sum}
	}
	for _, group := range k.needs {
		if before == nil && !slices.ContainsFunc(group, t.has) {
			t.fail("", k.missingKeyHint(), "a %s rule needs %s", k.name, strings.Join(group, " or "))
		}
	}
	compiled, err := k.compileRule(r)
	t.report(err)
	return compiled
}

func (k *kind) missingKeyHint() string {
	for _, r := range builtins().rules {
		if r.Kind == k.name {
			return "add it, or name a built-in rule, such as " + r.ID + ", to change that"
		}
	}
	return "add it"
}

// findRule returns the rule with this id from rules that are sorted by id, or nil.
func findRule(rules []*compiledRule, id string) *compiledRule {
	byID := func(r *compiledRule, id string) int { return strings.Compare(r.ID, id) }
	if i, ok := slices.BinarySearchFunc(rules, id, byID); ok {
		return rules[i]
	}
	return nil
}
