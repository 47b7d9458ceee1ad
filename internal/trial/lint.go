package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/text"
	"hookpin/internal/wild"
	"hookpin/policy"
)

// A Warning is a part of the policy that can never match, which is how a rule is silently off.
type Warning struct {
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	policy.Place
}

// A tool is a pinned tool, under the name that rules see.
type tool struct {
	name   string
	schema gjson.Result // missing in a pin of the Python script
}

func builtinTools() []string {
	return strings.Fields("Agent Bash Edit Glob Grep Monitor NotebookEdit PowerShell Read Skill ToolSearch WebFetch WebSearch Write")
}

func (b *Bench) lint(p *policy.Policy) (warnings []Warning) {
	var tools []tool
	for _, s := range b.servers {
		if s.pin == nil {
			continue
		}
		for _, item := range s.pin.Of(pin.KindTool) {
			tools = append(tools, tool{claude.ToolName(s.Name, item.Name), gjson.Get(item.JSON, "inputSchema")})
		}
	}
	for _, r := range append([]*policy.Rule{p.Tools}, p.Rules...) {
		if r == nil || r.Disabled() {
			continue
		}
		warn := func(key, entry, message, hint string) {
			warnings = append(warnings, Warning{r.ID + ": " + message, hint, r.Where(key, entry)})
		}
		for _, list := range toolLists(r) {
			for _, entry := range list.entries {
				if hint, ok := b.matchesNothing(strings.TrimPrefix(entry, "!"), tools); ok {
					warn(list.key, entry, fmt.Sprintf("%q in %s matches no pinned or built-in tool", entry, list.key), hint)
				}
			}
		}
		if arguments, known := b.argumentsOf(r, tools); known {
			lintArguments(r, arguments, warn)
		}
	}
	return warnings
}

type toolList struct {
	key     string
	entries []string
}

func toolLists(r *policy.Rule) []toolList {
	if r.Kind == "tools" {
		return []toolList{{"allow", r.Allow}, {"approve", r.Approve}, {"ask", r.Ask}, {"deny", r.Deny}}
	}
	return []toolList{{"tools", r.Tools}, {"private", r.Private}, {"untrusted", r.Untrusted}, {"outbound", r.Outbound}}
}

// matchesNothing reports whether a pattern is known to match no tool, with a hint.
func (b *Bench) matchesNothing(source string, tools []tool) (hint string, nothing bool) {
	pattern, _ := wild.Compile(source)
	names := builtinTools()
	for _, t := range tools {
		names = append(names, t.name)
	}
	if slices.ContainsFunc(names, pattern.Match) || b.reachesUnpinned(source) {
		return "", false
	}
	if nearest, ok := text.Nearest(source, names); ok {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	if strings.HasPrefix(strings.ToLower(source), "mcp") || strings.Contains(source, "_") {
		return hint, len(tools) > 0
	}
	// Claude Code gains tools, so only a name close to a known one is suspect.
	return hint, hint != "" && !strings.HasPrefix(source, "Multi")
}

// reachesUnpinned reports whether a pattern could name a tool of a server whose tools are not known.
func (b *Bench) reachesUnpinned(pattern string) bool {
	start, _ := wild.Ends(pattern)
	prefixes := []string{"mcp__claude_ai_"}
	for _, s := range b.servers {
		if s.pin == nil {
			prefixes = append(prefixes, s.prefix())
		}
	}
	return strings.HasPrefix(start, prefixes[0]) || slices.ContainsFunc(prefixes[1:], func(prefix string) bool {
		return strings.HasPrefix(start, prefix) || start != pattern && strings.HasPrefix(prefix, start)
	})
}

// argumentsOf returns the arguments of a rule's tools, if the schema of every one is known.
func (b *Bench) argumentsOf(r *policy.Rule, tools []tool) (arguments []argument, known bool) {
	if r.Tools == nil || slices.ContainsFunc(builtinTools(), r.Covers) || slices.ContainsFunc(r.Tools, b.reachesUnpinned) {
		return nil, false
	}
	for _, t := range tools {
		if r.Covers(t.name) {
			if !t.schema.Exists() {
				return nil, false
			}
			arguments, known = append(arguments, schemaArguments(t.schema)...), true
		}
	}
	return arguments, known
}

func lintArguments(r *policy.Rule, arguments []argument, warn func(key, entry, message, hint string)) {
	var names []string
	for _, a := range arguments {
		names = append(names, strings.Join(a.keys, "."))
	}
	for _, arg := range r.Args {
		if !slices.ContainsFunc(arguments, func(a argument) bool { return a.mayBe(arg) }) {
			hint := ""
			if nearest, ok := text.Nearest(arg, names); ok {
				hint = fmt.Sprintf("did you mean %q?", nearest)
			}
			warn("args", arg, fmt.Sprintf("%q in args matches no argument in the pinned schemas of its tools", arg), hint)
		}
	}
	namesValue := policy.NamesRecipient
	if r.Kind == "path" {
		namesValue = policy.NamesPath
	}
	holdsValue := func(a argument) bool { return a.open || slices.ContainsFunc(a.keys, namesValue) }
	if r.Args == nil && (r.Kind == "path" || r.Kind == "recipient") && !slices.ContainsFunc(arguments, holdsValue) {
		warn("tools", "", "no argument of its tools is named like a "+r.Kind, "name the arguments with args")
	}
}
