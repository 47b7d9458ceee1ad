package setup

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/strictjson"
)

// oldList is the file of tool names that the bash and jq hook reads.
const oldList = ".claude/hooks/mcp-approved-tools.txt"

// maxNamed is how many of a server's tools are listed by name. Past it a glob
// is as safe, since the pin fixes what the glob can match, and far shorter.
const maxNamed = 15

// A draft is a project's first policy. It asks where it is unsure, and denies nothing by itself.
type draft struct {
	servers  [][]tool
	skip     []string
	unlisted []string // servers that could be skipped
	folders  []string // the additional directories of Claude Code's settings
	oldList  bool
}

const draftHead = `# The hookpin policy of this project. "hookpin test" checks it.
# Built-in rules already keep credentials unread, writes inside the project
# and secrets out of outgoing calls.
version = 1
`

const destructiveRule = `
[command.destructive]
ask = [
  "git push --force", "git push -f", "git push --force-with-lease", "git push +*", "git push --mirror",
  "git push --delete", "git push -d", "git reset --hard", "git clean -f", "git clean --force",
  "git stash clear", "git filter-branch", "git filter-repo", "gh repo delete",
  "terraform destroy", "terraform apply -destroy", "kubectl delete namespace", "docker volume prune",
  "!git push --dry-run", "!git clean -n", "!git clean --dry-run",
]
reason = "It can destroy work that nothing brings back."
`

func (d draft) String() string {
	return draftHead + d.toolsTable() + skipTable(d.skip, d.unlisted) + destructiveRule + d.pathRules() + d.mailRules() + d.flowRule()
}

func (d draft) toolsTable() string {
	var asked []string
	unpinned := ""
	for _, name := range d.skip {
		asked, unpinned = append(asked, everyTool(name)), ", or have no pin"
	}
	if d.oldList {
		return "\n[tools]\nallow_file = " + strictjson.Quote(oldList) + "\n" + key("ask", asked)
	}
	var allowed []string
	for _, tools := range d.servers {
		kept := names(tools, func(t tool) bool { return !t.destroys })
		if len(kept) > maxNamed {
			kept = []string{everyTool(tools[0].server)}
		}
		allowed = append(allowed, kept...)
		asked = append(asked, names(tools, func(t tool) bool { return t.destroys })...)
	}
	table := "\n[tools]\n# No objection; Claude Code's own prompts still apply. A glob admits only tools that are pinned.\n" + keyEvenIfEmpty("allow", allowed)
	if asked != nil {
		table += "# These look hard to undo" + unpinned + ". Asking wins over allowing.\n" + key("ask", asked)
	}
	return table + "# Any other MCP tool, such as one of a teammate's own servers. \"deny\" is stricter.\nunlisted = \"ask\"\n"
}

// skipTable returns [pins] with the servers to skip, and suggests the others.
func skipTable(skip, others []string) string {
	switch {
	case skip != nil:
		return "\n[pins]\n# These could not be listed, so nothing checks their definitions.\n" + key("skip", literally(skip))
	case others != nil:
		return "\n# These could not be listed. To use them with nothing checking their definitions:\n# [pins]\n# " +
			strings.ReplaceAll(strings.TrimSpace(key("skip", literally(others))), "\n", "\n# ") + "\n"
	}
	return ""
}

// literally returns globs that match little more than names: a server called "*" must not stand for all.
func literally(names []string) (globs []string) {
	for _, name := range names {
		globs = append(globs, strings.Map(func(r rune) rune {
			if r < ' ' || r == 0x7f || strings.ContainsRune(`*[]{}!\`, r) {
				return '?'
			}
			return r
		}, name))
	}
	return globs
}

func (d draft) pathRules() (rules string) {
	if d.folders != nil {
		rules = "\n# The additionalDirectories of .claude/settings.json.\n[path.writes]\n" + key("allow", d.folders)
	}
	if tools := d.names(func(t tool) bool { return t.writesFiles }); tools != nil {
		rules += "\n# These take paths, which the built-in rule path.mcp keeps inside the project.\n[path.git]\n" + key("tools", tools) +
			"ask = [\"./.git\"]\nreason = \"A change in .git can lose history or run a command.\"\n"
	}
	return rules
}

func (d draft) mailRules() string {
	tools := d.names(func(t tool) bool { return t.mails })
	if tools == nil {
		return ""
	}
	return "\n[recipient.known]\n" + key("tools", tools) +
		"allow = [] # add your own domain, as in \"*@example.com\"\nunlisted = \"ask\"\nreason = \"A person confirms who gets mail.\"\n" +
		"\n[size.mail]\n" + key("tools", tools) + "max = \"64KiB\"\neffect = \"ask\"\n"
}

func (d draft) flowRule() string {
	private := d.names(func(t tool) bool { return t.Private })
	untrusted := d.names(func(t tool) bool { return t.Untrusted })
	outbound := d.names(func(t tool) bool { return t.Outbound && !t.browses })
	if private == nil || untrusted == nil || outbound == nil {
		return ""
	}
	return "\n# Asks before sending, once a session has read both private data and an outsider's text.\n[flow.leak]\n" +
		key("private", private) + key("untrusted", untrusted) + key("outbound", outbound)
}

// names returns patterns for the tools of every server that match.
func (d draft) names(match func(tool) bool) (all []string) {
	for _, tools := range d.servers {
		all = append(all, globs(tools, match)...)
	}
	return all
}

// globs is names, but where three or more tools start with the same words and all of them match, one glob stands for them.
func globs(tools []tool, match func(tool) bool) []string {
	count, mixed := map[string]int{}, map[string]bool{}
	for _, t := range tools {
		for _, stem := range t.stems() {
			count[stem]++
			mixed[stem] = mixed[stem] || !match(t)
		}
	}
	tools = slices.DeleteFunc(slices.Clone(tools), func(t tool) bool { return !match(t) })
	for i, t := range tools {
		if n := slices.IndexFunc(t.stems(), func(stem string) bool { return count[stem] >= 3 && !mixed[stem] }); n >= 0 {
			tools[i].name = t.stems()[n] + "*"
		}
	}
	return names(tools, func(tool) bool { return true })
}

func names(tools []tool, match func(tool) bool) (all []string) {
	for _, t := range tools {
		if match(t) {
			all = append(all, t.name)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// key returns a TOML key with a list of strings, or nothing for an empty list.
func key(name string, entries []string) string {
	if entries == nil {
		return ""
	}
	return keyEvenIfEmpty(name, entries)
}

func keyEvenIfEmpty(name string, entries []string) string {
	const width = 110
	var quoted []string
	for _, entry := range entries {
		quoted = append(quoted, strictjson.Quote(entry)) // TOML reads JSON's escapes
	}
	if line := fmt.Sprintf("%s = [%s]\n", name, strings.Join(quoted, ", ")); len(line) <= width {
		return line
	}
	lines := []string{name + " = [", " "}
	for _, entry := range quoted {
		if last := lines[len(lines)-1]; last != " " && len(last)+len(entry)+2 > width {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += " " + entry + ","
	}
	return strings.Join(lines, "\n") + "\n]\n"
}
