package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"hookpin/internal/parse/glob"
)

// toolRule is [tools]: a rule whose one value is the tool's name.
type toolRule struct{ *lists[glob.Pattern] }

func parseToolPattern(source string) (glob.Pattern, error) {
	if strings.ContainsAny(source, "(|.:") {
		// Such a pattern would silently match nothing.
		return glob.Pattern{}, errors.New(`tool names hold only letters, digits, "_" and "-"; write a glob such as "mcp__docs_v2__*", and use a command or path rule for arguments`)
	}
	if server, isMCP := strings.CutPrefix(source, "mcp__"); isMCP && !strings.Contains(server, "__") && !strings.ContainsAny(server, "*{") {
		return glob.Pattern{}, fmt.Errorf("for all the tools of a server, write %q", source+"__*")
	}
	if err := checkSingle(source); err != nil {
		return glob.Pattern{}, err
	}
	return glob.Compile(source)
}

// checkSingle refuses several names in one entry, which would match none of them.
func checkSingle(source string) error {
	if strings.Contains(source, " ") || strings.Contains(source, ",") && !strings.Contains(source, "{") {
		return errors.New(`an entry is one name, without spaces; write several as ["one", "two"]`)
	}
	return nil
}

// compileTools compiles globs on tool names. Exceptions alone are exceptions to every tool.
func compileTools(key string, texts []string) (list[glob.Pattern], error) {
	l, err := compileList(key, texts, parseToolPattern)
	if len(l.entries) == 0 && len(l.exceptions) > 0 {
		all, _ := glob.Compile("*")
		l.entries = append(l.entries, entry[glob.Pattern]{text: "*", pattern: all})
	}
	return l, err
}

func named(name string) matcher[glob.Pattern] {
	return func(p *glob.Pattern, _ bool) bool { return p.Match(name) }
}

func hasName(l list[glob.Pattern], name string) bool { return l.find(named(name), false) != "" }

func (d *decoder) readTools(t table) *Rule {
	t.only("allow approve ask deny unlisted unlisted_builtin allow_file reason")
	r := readKeys("tools", t)
	if r.Allow == nil {
		r.Allow = []string{}
	}
	if t.has("allow_file") {
		r.Allow = append(r.Allow, d.readAllowFile(t)...)
	}
	t.report(r.compileToolLists())
	return r
}

func (r *Rule) compileToolLists() error {
	l, err := compileLists(r, grammar[glob.Pattern]{parseToolPattern, (*glob.Pattern).Covers})
	r.check = toolRule{l}
	return err
}

func (d *decoder) readAllowFile(t table) (entries []string) {
	p := d.policy
	p.AllowFile = strings.ReplaceAll(t.text("allow_file"), `\`, "/")
	_, err := parsePathPattern("./" + p.AllowFile) // path.guard will name it
	if d.include == nil {
		err = errors.New("files cannot be included here")
	} else if err == nil {
		p.allowText, err = d.include(p.AllowFile)
	}
	if err != nil {
		t.fail("allow_file", "create the file, with one tool name a line, or remove allow_file", "allow_file: %v", err)
	}
	for i, line := range strings.Split(p.allowText, "\n") {
		name := allowFileEntry(line)
		// The line is not shown, since the file may be any file.
		if strings.ContainsAny(name, " \t\r\"'=") && d.err == nil {
			d.err = &Error{p.AllowFile, i + 1, "the line is not one tool name", "write one name a line, without quotes; # starts a comment"}
		}
		// A name that no tool can have allows nothing here, as it allowed nothing under grep.
		if _, err := parseToolPattern(name); name != "" && err == nil {
			entries = append(entries, name)
		}
	}
	return entries
}

func allowFileEntry(line string) string {
	name, _, _ := strings.Cut(line, "#")
	return strings.TrimSpace(name)
}

// defaultTools is the [tools] that holds where no layer has one.
func defaultTools() *Rule {
	r := &Rule{ID: "tools", Kind: "tools", Allow: []string{}, from: []*Policy{builtins()}}
	_ = r.compileToolLists() // it has no entries to be wrong
	return r
}

func (t toolRule) judge(q inquiry) { q.say(t.answer(q.rule.Rule, q.Tool), "the tool", q.Tool) }

func (t toolRule) answer(r *Rule, tool string) outcome {
	o := t.lookup(named(tool))
	if o.key != "unlisted" || (Call{Tool: tool}).IsMCP() {
		return o
	}
	o.key, o.effect = "unlisted_builtin", cmp.Or(r.UnlistedBuiltin, Allow)
	if tool == "PowerShell" && o.effect == Allow {
		o.effect, o.problem = Ask, "runs commands that hookpin cannot read"
	}
	return o
}

// ToolEffect returns what the [tools] tables alone answer for a tool of this name.
func (ls Layers) ToolEffect(tool string) Effect {
	effect := Allow
	for _, r := range ls.Rules() {
		if r.Builtin {
			continue
		}
		if t, ok := r.check.(toolRule); ok && !r.Audit {
			if e := t.answer(r.Rule, tool).effect; e != Approve || r.Trusted {
				effect = max(effect, e)
			}
		}
	}
	return effect
}
