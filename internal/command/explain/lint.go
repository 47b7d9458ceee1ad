package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin"
	"hookpin/internal/show"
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

// Check returns an error for a call that Claude Code would never make, and that every rule would therefore pass.
func Check(call policy.Call) error {
	nearest, _ := spelling.Nearest(call.Tool, builtinTools())
	switch {
	case strings.ContainsAny(call.Tool, " /"):
		return show.Hint(fmt.Errorf("%.80q is not a tool's name", call.Tool), "for a shell command, use: hookpin explain -- 'COMMAND'")
	case nearest != call.Tool && strings.EqualFold(nearest, call.Tool):
		return show.Hint(fmt.Errorf("there is no tool %q", call.Tool), fmt.Sprintf("did you mean %q?", nearest))
	}
	argument := ""
	switch call.Tool {
	case "Read", "Write", "Edit":
		argument = "file_path"
	case "Bash":
		argument = "command"
	case "WebFetch":
		argument = "url"
	}
	if input := gjson.Parse(call.Input); argument != "" && !strictjson.IsEmpty(input) && !input.Get(argument).Exists() {
		return show.Hint(fmt.Errorf("the input of %s has no %s", call.Tool, argument), "that is the argument which Claude Code sends, and rules read")
	}
	return nil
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
		lintLists(r, warn)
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

// lintLists finds the slips that leave a valid rule meaning something else.
func lintLists(r *policy.Rule, warn func(key, entry, message, hint string)) {
	var builtin []string
	for _, b := range (policy.Layers{}).Rules() {
		builtin = append(builtin, b.ID)
	}
	if slices.Contains(builtin, r.ID) {
		return
	}
	stem := func(id string) string { return strings.TrimSuffix(strings.ToLower(id), "s") }
	if i := slices.IndexFunc(builtin, func(id string) bool { return stem(id) == stem(r.ID) }); i >= 0 {
		warn("", "", "it is a rule of its own, and changes no built-in one", fmt.Sprintf("did you mean [%s]?", builtin[i]))
	}
	for _, list := range []toolList{{"ask", r.Ask}, {"deny", r.Deny}} {
		if len(list.entries) > 0 && !slices.ContainsFunc(list.entries, func(e string) bool { return e[0] != '!' }) {
			warn(list.key, "", list.key+" has only exceptions, so it matches nothing", "add the entries that they are exceptions to")
		}
	}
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
	pattern, _ := glob.Compile(source)
	names := builtinTools()
	for _, t := range tools {
		names = append(names, t.name)
	}
	if slices.ContainsFunc(names, pattern.Match) || b.reachesUnpinned(source) {
		return "", false
	}
	if nearest, ok := spelling.Nearest(source, names); ok {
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
	start, _ := glob.Ends(pattern)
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
			if nearest, ok := spelling.Nearest(arg, names); ok {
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
