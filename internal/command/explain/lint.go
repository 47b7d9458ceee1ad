package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/footprint"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// A Warning is a part of the policy that can never match, which is how a rule is silently off.
type Warning struct {
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	policy.Place
}

// A pinnedTool is a tool in a pin, under the name that rules see.
type pinnedTool struct {
	name   string
	schema gjson.Result // missing in a pin of the Python script
}

// A linter compares a policy's rules with the tools and files that exist.
type linter struct {
	machine          *machine.Machine
	isProject        bool // the policy is the project's
	tools            []pinnedTool
	toolNames        []string // of the built-in and the pinned tools
	unpinnedPrefixes []string // of the tools of each server that has no sound pin
	warnings         []Warning
}

// lint returns the warnings about a layer. Only the project's is compared with
// the project's tools, since the other layers also serve projects with other servers.
func lint(m *machine.Machine, layer policy.Layer) []Warning {
	l := &linter{machine: m, isProject: layer.Scope == policy.Project}
	l.checkEntries(layer)
	if !l.isProject {
		return l.warnings
	}
	l.findTools()
	for _, r := range layer.Policy.Rules() {
		if r.Disabled() {
			continue
		}
		l.checkOwnRule(r)
		l.checkToolPatterns(r)
		l.checkArguments(r)
	}
	return l.warnings
}

func (l *linter) findTools() {
	m := l.machine
	l.toolNames = append(slices.Clone(builtinTools), "Task") // the earlier name of Agent
	for _, server := range standing.Known(m, claude.Load(m)) {
		pinned, _ := pin.SlotOf(m, server.Name, server.Source).Load() // a call to the server reports a broken pin
		if pinned == nil {
			l.unpinnedPrefixes = append(l.unpinnedPrefixes, claude.ToolName(server.Name, ""))
			continue
		}
		for _, item := range pinned.Of(pin.KindTool) {
			name := claude.ToolName(server.Name, item.Name)
			l.tools = append(l.tools, pinnedTool{name: name, schema: gjson.Get(item.JSON, "inputSchema")})
			l.toolNames = append(l.toolNames, name)
		}
	}
}

func (l *linter) warn(id string, at policy.Place, message, hint string) {
	l.warnings = append(l.warnings, Warning{Message: id + ": " + message, Hint: hint, Place: at})
}

// checkOwnRule finds the slips that leave a valid rule, which extends no built-in one, meaning something else.
func (l *linter) checkOwnRule(r *policy.Rule) {
	var builtinIDs []string
	for _, builtin := range (policy.Layers{}).Rules() {
		builtinIDs = append(builtinIDs, builtin.ID)
	}
	if slices.Contains(builtinIDs, r.ID) {
		return
	}
	singular := func(id string) string { return strings.TrimSuffix(strings.ToLower(id), "s") }
	i := slices.IndexFunc(builtinIDs, func(id string) bool { return singular(id) == singular(r.ID) })
	if i >= 0 {
		l.warn(r.ID, r.Where("", ""), "it is a rule of its own, and changes no built-in one",
			fmt.Sprintf("did you mean [%s]?", builtinIDs[i]))
	}
	isPlainEntry := func(entry string) bool { return !strings.HasPrefix(entry, "!") }
	for _, list := range []entryList{{key: "ask", entries: r.Ask}, {key: "deny", entries: r.Deny}} {
		if len(list.entries) > 0 && !slices.ContainsFunc(list.entries, isPlainEntry) {
			l.warn(r.ID, r.Where(list.key, ""), list.key+" has only exceptions, so it matches nothing",
				"add the entries that they are exceptions to")
		}
	}
}

// toolKeys are the lists that hold patterns of tools in any kind of rule. In [tools], all of them do.
var toolKeys = []string{"tools", "private", "untrusted", "outbound"}

func (l *linter) checkToolPatterns(r *policy.Rule) {
	for _, list := range listsOf(r) {
		if r.Kind != "tools" && !slices.Contains(toolKeys, list.key) {
			continue
		}
		for _, entry := range list.entries {
			pattern := strings.TrimPrefix(entry, "!")
			isDead := l.matchesNoTool(pattern) && !hasTypography(pattern, nameEntry) // checkEntries reports that
			// A shared file also serves projects with other servers.
			if isDead && !r.Inherits(entry) {
				message := fmt.Sprintf("%q in %s matches no pinned or built-in tool", entry, list.key)
				l.warn(r.ID, r.Where(list.key, entry), message, spellingHint(pattern, l.toolNames))
			}
		}
	}
}

// matchesNoTool reports whether a pattern is known to match no tool.
func (l *linter) matchesNoTool(source string) bool {
	pattern, _ := glob.Compile(source) // the policy has compiled it before
	if slices.ContainsFunc(l.toolNames, pattern.Match) || l.mayMatchUnpinned(source) {
		return false
	}
	meantForMCP := strings.HasPrefix(strings.ToLower(source), "mcp") || strings.Contains(source, "_")
	if meantForMCP {
		return len(l.tools) > 0
	}
	// Claude Code gains tools, so only a name close to a known one is suspect. Its older versions have MultiEdit.
	_, closeToKnown := spelling.Nearest(source, l.toolNames)
	return closeToKnown && !strings.HasPrefix(source, "Multi")
}

// mayMatchUnpinned reports whether a pattern could name a tool of a server whose tools are not known.
func (l *linter) mayMatchUnpinned(pattern string) bool {
	start, _ := glob.Ends(pattern) // the text before the first wildcard
	if strings.HasPrefix(start, claude.ConnectorPrefix) {
		return true
	}
	hasWildcard := start != pattern
	for _, prefix := range l.unpinnedPrefixes {
		wildcardMayComplete := hasWildcard && strings.HasPrefix(prefix, start)
		if strings.HasPrefix(start, prefix) || wildcardMayComplete {
			return true
		}
	}
	return false
}

// checkArguments compares the arguments that a rule reads with the schemas of its tools.
func (l *linter) checkArguments(r *policy.Rule) {
	arguments := l.argumentsOf(r)
	if len(arguments) == 0 {
		return
	}
	var names []string
	for _, a := range arguments {
		names = append(names, strings.Join(a.keys, "."))
	}
	for _, selector := range r.Args {
		selects := slices.ContainsFunc(arguments, func(a argument) bool { return a.mayBeSelectedBy(selector) })
		if !selects && !hasTypography(selector, nameEntry) && !r.Inherits(selector) {
			message := fmt.Sprintf("%q in args matches no argument in the pinned schemas of its tools", selector)
			l.warn(r.ID, r.Where("args", selector), message, spellingHint(selector, names))
		}
	}

	// Without args, these two kinds of rule find their values by the arguments' names.
	var isNamedLikeValue func(key string) bool
	switch r.Kind {
	case "path":
		isNamedLikeValue = footprint.NamesPath
	case "recipient":
		isNamedLikeValue = footprint.NamesRecipient
	default:
		return
	}
	mayHoldValue := func(a argument) bool { return a.open || slices.ContainsFunc(a.keys, isNamedLikeValue) }
	if r.Args == nil && !slices.ContainsFunc(arguments, mayHoldValue) {
		l.warn(r.ID, r.Where("tools", ""), "no argument of its tools is named like a "+r.Kind,
			"name the arguments with args")
	}
}

// argumentsOf returns the arguments of a rule's tools, or none unless the schema of every one is known.
func (l *linter) argumentsOf(r *policy.Rule) []argument {
	if r.Tools == nil {
		return nil // the rule covers every tool
	}
	if slices.ContainsFunc(builtinTools, r.Covers) || slices.ContainsFunc(r.Tools, l.mayMatchUnpinned) {
		return nil
	}
	var arguments []argument
	for _, tool := range l.tools {
		if !r.Covers(tool.name) {
			continue
		}
		if !tool.schema.Exists() {
			return nil
		}
		arguments = append(arguments, schemaArguments(tool.schema)...)
	}
	return arguments
}

// spellingHint suggests the one of names that is close to name, or returns "" if none is.
func spellingHint(name string, names []string) string {
	if nearest, ok := spelling.Nearest(name, names); ok {
		return didYouMean(nearest)
	}
	return ""
}
