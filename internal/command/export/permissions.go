package export

import (
	"slices"
	"strconv"
	"strings"

	"hookpin/internal/claude"
	"hookpin/policy"
)

// Permissions are settings for a project's .claude/settings.json.
type Permissions struct {
	Permissions struct {
		Deny []string `json:"deny"`
	} `json:"permissions"`
	Sandbox struct {
		Network struct {
			AllowedDomains []string `json:"allowedDomains,omitempty"`
			DeniedDomains  []string `json:"deniedDomains,omitempty"`
		} `json:"network,omitzero"`
	} `json:"sandbox,omitzero"`
	Env struct {
		MaxOutputTokens int `json:"MAX_MCP_OUTPUT_TOKENS,string,omitempty"`
	} `json:"env,omitzero"`
}

// A Source is what permissions are exported from.
type Source struct {
	Layers policy.Layers
	Facts  policy.Facts
	Pinned []string // the pinned tools, as Claude Code names them
	// BlockWrites also exports files that the policy lets the agent write but
	// not read. Claude Code's rule against reading a file stops both.
	BlockWrites bool
}

type exporter struct {
	Source
	Notes
	out   Permissions
	rules []*policy.Rule // those that are enforced
}

// ToPermissions returns native deny rules, the sandbox's domains and the limit on MCP results.
func ToPermissions(source Source) (Permissions, Notes) {
	x := &exporter{Source: source}
	x.out.Permissions.Deny = []string{}
	for _, r := range source.Layers.Rules() {
		if r.Audit {
			x.add(r.Scope.String()+" policy", "", inAudit)
		} else if !r.Disabled() {
			x.rules = append(x.rules, r.Rule)
		}
	}
	var hookOnly []string
	for _, r := range x.rules {
		hasNativeForm := x.exportRule(r)
		keepsToList := r.Kind != "tools" && r.Allow != nil && !r.AllowExcepts()
		if !hasNativeForm || r.Ask != nil || keepsToList {
			hookOnly = appendNew(hookOnly, r.ID)
		}
	}
	x.unlistedTools()
	isRead := func(rule string) bool { return strings.HasPrefix(rule, "Read(") }
	if slices.ContainsFunc(x.out.Permissions.Deny, isRead) {
		x.add("Read rules", "", `Claude Code also refuses "ls" of these paths, `+
			"and its sandbox, if it is on, hides them from programs such as ssh")
	}
	if hookOnly != nil {
		x.add(strings.Join(hookOnly, ", "), "", "only the hook enforces these in full: "+
			"Claude Code's deny rules cannot ask, keep to an allow list or judge content")
	}
	return x.out, x.Notes
}

// exportRule exports what it can of r, and reports whether r is of a kind that has deny rules.
func (x *exporter) exportRule(r *policy.Rule) bool {
	switch r.Kind {
	case "tools":
		x.tools(r)
	case "path":
		x.paths(r)
	case "command":
		x.commands(r)
	case "url":
		x.deniedHosts(r)
		x.allowedHosts(r)
	case "output":
		x.outputLimit(r)
		return false
	default:
		return false
	}
	return true
}

func (x *exporter) deny(rules ...string) {
	x.out.Permissions.Deny = appendNew(x.out.Permissions.Deny, rules...)
}

func (x *exporter) tools(r *policy.Rule) {
	entries, exceptions := denials(r)
	for _, entry := range entries {
		for _, glob := range alternatives(entry) {
			spared := slices.DeleteFunc(sideEffects(glob), x.deniesTool)
			switch {
			case overlapsAny(glob, exceptions):
				x.add(r.ID, glob, hasException)
			case !onlyStars(glob) || namesServer(glob):
				x.add(r.ID, glob, noSpelling)
			case len(spared) > 0:
				x.add(r.ID, glob, "left out, since Claude Code would also deny "+strings.Join(spared, " and "))
			case glob == "Bash" && x.deniesTool("PowerShell"):
				x.deny(glob, "PowerShell")
			default:
				x.deny(glob)
			}
		}
	}
}

func (x *exporter) deniesTool(tool string) bool { return x.Layers.ToolEffect(tool) == policy.Deny }

// namesServer reports whether the client would read glob as "mcp__SERVER", and deny all its tools.
func namesServer(glob string) bool {
	_, tool, isMCP := claude.SplitToolName(glob)
	return isMCP && tool == "" && !strings.Contains(glob, "*")
}

// sideEffects returns the other tools that the client denies along with those that glob names.
func sideEffects(glob string) (tools []string) {
	if mayOverlap(glob, "Read") {
		tools = append(tools, "Write", "Edit")
	}
	if mayOverlap(glob, "Bash") {
		tools = append(tools, "Monitor")
	}
	if glob == "Task" { // its old name
		tools = append(tools, "Agent")
	}
	return tools
}

// unlistedTools names the denied tools one by one. "mcp__*" would not do for
// an allow list: in Claude Code it removes the allowed tools too.
func (x *exporter) unlistedTools() {
	globs := slices.Clone(x.out.Permissions.Deny)
	for _, tool := range x.Pinned {
		if x.deniesTool(tool) && !namesServer(tool) && !overlapsAny(tool, globs) {
			x.deny(tool)
		}
	}
}

func (x *exporter) commands(r *policy.Rule) {
	entries, exceptions := denials(r)
	for _, entry := range entries {
		words := strings.Fields(entry)
		excepts := func(exception string) bool { return mayShareCommand(words, strings.Fields(exception)) }
		switch {
		case !coversAll(r, "Bash"):
			x.add(r.ID, entry, "left out, since the rule is not about Bash")
		case slices.ContainsFunc(exceptions, excepts):
			x.add(r.ID, entry, hasException)
		case !isPlain(entry) || strings.ContainsAny(entry, `"'()`):
			// The client's "*" runs across words.
			x.add(r.ID, entry, noSpelling)
		default:
			x.deny("Bash(" + strings.Join(words, " ") + " *)")
			if coversAll(r, "PowerShell") {
				x.deny("PowerShell(" + strings.Join(words, " ") + " *)")
			}
		}
	}
}

// mayShareCommand compares programs alone, since any further word may come anywhere.
func mayShareCommand(a, b []string) bool {
	program := func(word string) string { return strings.ToLower(word[strings.LastIndexByte(word, '/')+1:]) }
	return mayOverlap(program(a[0]), program(b[0]))
}

const (
	bytesPerToken       = 4 // the client's own first estimate
	defaultOutputTokens = 25_000
)

func (x *exporter) outputLimit(r *policy.Rule) {
	limit, ok := r.MaxBytes()
	if !ok {
		return
	}
	tools, exceptions := split(r.Tools)
	everyTool := tools == nil || slices.Contains(tools, "*") || slices.Contains(tools, "mcp__*")
	tokens := (limit + bytesPerToken - 1) / bytesPerToken
	current := x.out.Env.MaxOutputTokens
	switch {
	case !everyTool || overlapsAny("mcp__*", exceptions):
		x.add(r.ID, "", "max is left out, since MAX_MCP_OUTPUT_TOKENS holds for every MCP tool")
	case tokens > defaultOutputTokens:
		x.add(r.ID, "", "max is left out, since it would raise Claude Code's own limit of "+
			strconv.Itoa(defaultOutputTokens)+" tokens")
	case current == 0 || tokens < current:
		x.out.Env.MaxOutputTokens = tokens
	}
}
