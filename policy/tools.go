package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/glob"
)

// toolRule is [tools]: a rule whose one value is the tool's name.
type toolRule struct{ *lists[glob.Pattern] }

func toolsKind() *kind {
	return &kind{
		name:    "tools",
		keys:    []string{"allow", "approve", "ask", "deny", "unlisted", "unlisted_builtin", "allow_file", "reason"},
		compile: compileToolRule,
	}
}

func compileToolRule(r *Rule) (checker, error) {
	l, err := compileLists(r, grammar[glob.Pattern]{parseToolPattern, (*glob.Pattern).Covers})
	return toolRule{l}, err
}

// otherSenders, in a rule's tools, stands for Claude Code's own tools that are not known to be harmless.
const otherSenders = "{senders}"

// parseToolPattern refuses the spellings that would silently match no tool.
func parseToolPattern(source string) (glob.Pattern, error) {
	if source == otherSenders {
		return glob.Exactly(source), nil
	}
	if strings.ContainsAny(source, "(|.:") {
		return glob.Pattern{}, errors.New(`tool names hold only letters, digits, "_" and "-"; ` +
			`write a glob such as "mcp__docs_v2__*", and use a command or path rule for arguments`)
	}
	rest, isMCP := strings.CutPrefix(source, "mcp__")
	if isMCP && !strings.Contains(rest, "__") && !strings.ContainsAny(rest, "*{") {
		return glob.Pattern{}, fmt.Errorf("for all the tools of a server, write %q", source+"__*")
	}
	if err := checkSingle(source); err != nil {
		return glob.Pattern{}, err
	}
	return glob.Compile(source)
}

// checkSingle refuses several names in one entry, which would match none of them.
func checkSingle(source string) error {
	hasBareComma := strings.Contains(source, ",") && !strings.Contains(source, "{")
	if hasBareComma || strings.Contains(source, " ") {
		return errors.New(`an entry is one name, without spaces; write several as ["one", "two"]`)
	}
	return nil
}

// compileTools compiles globs on tool names. Exceptions alone are exceptions to every tool.
func compileTools(key string, texts []string) (list[glob.Pattern], error) {
	l, err := compileList(key, texts, parseToolPattern)
	if len(l.entries) == 0 && len(l.exceptions) > 0 {
		return compileList(key, append([]string{"*"}, texts...), parseToolPattern)
	}
	return l, err
}

// namedTool matches the patterns that name a tool, or spell out its other name, as "Task" is Agent's.
func namedTool(tool string) matcher[glob.Pattern] {
	otherName := footprint.OtherName(tool)
	return func(p *glob.Pattern, _ aim) bool {
		if p.Match(tool) {
			return true
		}
		if otherName == "" {
			return false
		}
		// "Task*" is meant for TaskCreate and its kin.
		spelled, _ := glob.Alternatives(p.String())
		return slices.Contains(spelled, otherName)
	}
}

// hasTool takes Bash to stand for PowerShell too, so that a rule is not silently off on Windows.
func hasTool(l list[glob.Pattern], tool string) bool {
	if footprint.IsPowerShell(tool) && hasTool(l, "Bash") {
		return !l.excepts(namedTool(tool), toStop)
	}
	return len(l.entries) > 0 && l.find(namedTool(tool), toStop) != ""
}

// readTools reads [tools], which always has an allow list. It adds to earlier, if that is not nil.
func readTools(t table, read Reader, earlier *compiledRule) *compiledRule {
	k := toolsKind()
	r := readRule(k, t)
	if r.Allow == nil {
		r.Allow = []string{}
	}
	if t.has("allow_file") {
		r.Allow = append(r.Allow, readAllowFile(t, read)...)
	}
	if earlier != nil {
		r = earlier.plus(r)
	}
	compiled, err := k.compileRule(r)
	t.report(err)
	return compiled
}

// defaultTools is the [tools] that holds where no layer has one.
func defaultTools() *compiledRule {
	r := &Rule{ID: "tools", Kind: "tools", Allow: []string{}, file: builtins().sources[0]}
	compiled, _ := toolsKind().compileRule(r) // it has no entries to be wrong
	return compiled
}

func (t toolRule) judgeCall(r activeRule, q *inquiry) ruling {
	return rulingOf(r.askOnce(q, t.judgeTool(r, q.call.Tool), q.call.Tool))
}

func (t toolRule) judgeTool(r activeRule, tool string) Verdict {
	v := t.lookUp(namedTool(tool)).about("the tool", tool)
	switch {
	case v.Key != keyUnlisted:
		return v
	case footprint.IsMCP(tool) && r.AskOnce:
		return v
	case footprint.IsMCP(tool):
		return v.advising("Use a tool that is listed.")
	}
	v.Key = "unlisted_builtin"
	v.Effect = cmp.Or(r.UnlistedBuiltin, Allow)
	if footprint.IsPowerShell(tool) { // it is no way round an objection to Bash
		if bash, objects := t.objection(namedTool("Bash")); objects && bash.Effect > v.Effect {
			return bash.about("the tool", tool)
		}
	}
	if v.Effect == Allow && footprint.IsOpaque(tool) {
		v.Effect = Ask
		v.Problem = "runs commands that hookpin cannot read"
	}
	return v
}

// ToolEffect returns what the [tools] tables alone answer for a tool of this name.
func (ls Layers) ToolEffect(tool string) Effect {
	var verdicts []Verdict
	for _, r := range ls.activeRules() {
		if t, ok := r.check.(toolRule); ok {
			verdicts = append(verdicts, r.sign(t.judgeTool(r, tool)))
		}
	}
	return enforcedEffect(verdicts)
}

// NotListing returns the layers that stop an MCP tool only because their [tools] does not list it.
func (ls Layers) NotListing(tool string) (scopes []Scope) {
	hasProject := slices.ContainsFunc(ls, func(l Layer) bool { return l.Scope == Project && l.Policy != nil })
	for _, r := range ls.activeRules() {
		t, isTools := r.check.(toolRule)
		if !isTools {
			continue
		}
		v := t.judgeTool(r, tool)
		switch {
		case v.Key != keyUnlisted || v.Effect.Passes():
		case r.scope != 0:
			scopes = append(scopes, r.scope)
		case hasProject: // no layer has a [tools], and the project's would replace the default
			scopes = append(scopes, Project)
		}
	}
	return scopes
}
