package setup

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/machine"
)

// approvedList is a file of tool names, one a line, that a project may have from a hand-written hook.
const approvedList = machine.ClaudeDirName + "/hooks/mcp-approved-tools.txt"

// maxNamed is how many of a server's tools are listed by name. Past it a glob
// is as safe, since the pin fixes what the glob can match, and far shorter.
const maxNamed = 15

// A draft is a project's first policy. It asks where it is unsure, and denies nothing by itself.
type draft struct {
	servers  [][]tool // the tools of each pinned server
	skip     []string // the servers to skip
	unlisted []string // servers that could be skipped
	folders  []string // the additional directories of Claude Code's settings

	hasApprovedList bool
}

const draftHead = `# The hookpin policy of this project. "hookpin test" checks it.
# Built-in rules already keep credentials unread and secrets out of outgoing calls,
# and ask before destructive commands and writes outside the project.
version = 1
`

// String returns the policy file.
func (d draft) String() string {
	return draftHead + d.toolsTable() + skipTable(d.skip, d.unlisted) + d.writesRule() + d.mailRules() + d.flowRule()
}

func (d draft) toolsTable() string {
	var allowed, asked []string
	for _, server := range d.skip {
		asked = append(asked, everyTool(server))
	}
	if d.hasApprovedList {
		return "\n[tools]\nallow_file = " + strictjson.Quote(approvedList) + "\n" + optionalList("ask", asked)
	}
	for _, tools := range d.servers {
		entries := allowEntries(tools, true)
		for _, name := range namesOf(tools, func(t tool) bool { return t.runsCode && !t.destroys }) {
			entries = append(slices.DeleteFunc(entries, func(entry string) bool { return entry == name }), "!"+name)
		}
		allowed = append(allowed, entries...)
		asked = append(asked, namesOf(tools, func(t tool) bool { return t.destroys })...)
	}
	table := `
[tools]
# No objection; Claude Code's own prompts still apply. A glob admits only tools that are pinned.
`
	if slices.ContainsFunc(allowed, func(entry string) bool { return entry[0] == '!' }) {
		table += `# Those with "!" run code, so they are left unlisted.` + "\n"
	}
	table += tomlList("allow", allowed)
	if asked != nil {
		why := "These look hard to undo"
		if len(d.skip) > 0 {
			why += ", or have no pin"
		}
		table += "# " + why + ". Asking wins over allowing.\n" + tomlList("ask", asked)
	}
	return table + `# Any other MCP tool, such as one of a teammate's own servers. A yes holds for
# that tool until the session ends. "ask" and "deny" are stricter.
unlisted = "ask-once"
`
}

// allowEntries returns the entries that allow the harmless tools of one server.
func allowEntries(tools []tool, mayUseGlob bool) []string {
	harmless := namesOf(tools, func(t tool) bool { return !t.destroys })
	if len(harmless) > maxNamed && mayUseGlob {
		return []string{everyTool(tools[0].server)}
	}
	return harmless
}

// skipTable returns [pins] with the servers to skip. If there are none, it suggests the others in a comment.
func skipTable(skip, others []string) string {
	switch {
	case skip != nil:
		return `
[pins]
# These could not be listed, so nothing checks their definitions.
` + tomlList("skip", globsForNames(skip))
	case others != nil:
		skipLines := linesOf(tomlList("skip", globsForNames(others)))
		return `
# These could not be listed. To use them with nothing checking their definitions:
# [pins]
# ` + strings.Join(skipLines, "\n# ") + "\n"
	}
	return ""
}

// globsForNames puts "?" for each character that is special in a glob or cannot be shown.
// Otherwise a server called "*" would stand for all.
func globsForNames(names []string) (globs []string) {
	const del = 0x7f
	for _, name := range names {
		globs = append(globs, strings.Map(func(r rune) rune {
			if r < ' ' || r == del || strings.ContainsRune(`*[]{}!\`, r) {
				return '?'
			}
			return r
		}, name))
	}
	return globs
}

func (d draft) writesRule() string {
	if d.folders == nil {
		return ""
	}
	return `
# The additionalDirectories of .claude/settings.json. A shared file opens no folder by itself.
[path.writes]
` + tomlList("allow", d.folders)
}

func (d draft) mailRules() string {
	tools := d.patterns(func(t tool) bool { return t.mails })
	if tools == nil {
		return ""
	}
	return `
[recipient.known]
` + tomlList("tools", tools) + `allow = [] # add your own domain, as in "*@example.com"
unlisted = "ask"
reason = "A person confirms who gets mail."

[size.mail]
` + tomlList("tools", tools) + `max = "64KiB"
effect = "ask"
`
}

// privatePaths are documents and data. Not all that lies outside the project is among them: people read
// neighbouring repositories every day, and would then be asked at every push.
const privatePaths = `private_paths = [
  "~/{Desktop,Documents,Downloads,Dropbox,OneDrive*,Mail,Maildir,[Nn]otes,[!.]*.{md,txt,json}}",
  "~/Library/{CloudStorage,Mail,Messages,Mobile Documents}", "/var/{backups,lib,log,mail}",
  "*.{csv,db,dump,sqlite,sqlite3,xlsx}", "**/*.{csv,db,docx,dump,pdf,sqlite,sqlite3,xlsx}",
  "!.", "!{claude}", "!{scratch}", "!~/Documents/GitHub", "!**/*.{png,jpg}",
  "!**/{fixtures,testdata,node_modules}",
]
`

// flowRule is drafted only where a server brings in an outsider's text. WebFetch alone would put it in all.
func (d draft) flowRule() string {
	untrusted := d.patterns(func(t tool) bool { return t.Untrusted })
	if untrusted == nil {
		return ""
	}
	private := d.patterns(func(t tool) bool { return t.Private })
	outbound := d.patterns(func(t tool) bool { return t.Outbound })
	return `
# Asks before sending, once a session has read both private data and an outsider's text.
# Code does not count as private. Add the folders that do, such as "./customers", to private_paths.
[flow.leak]
round_trips = true  # data may go to this machine, and back to the repository that it was read from
` + optionalList("private", private) + privatePaths +
		tomlList("untrusted", append(untrusted, "WebFetch")) +
		tomlList("outbound", append(outbound, "Bash", "Monitor", "WebFetch"))
}

// patterns returns names and globs that cover the matching tools of every server.
func (d draft) patterns(match func(tool) bool) (all []string) {
	for _, tools := range d.servers {
		all = append(all, patternsOf(tools, match)...)
	}
	return all
}

// patternsOf is namesOf, but where several tools start with the same words
// and all of them match, one glob stands for them.
func patternsOf(tools []tool, match func(tool) bool) (patterns []string) {
	const minToolsPerGlob = 3
	toolsWithStem := map[string]int{}
	coversOthers := map[string]bool{} // a tool that does not match has the stem
	for _, t := range tools {
		for _, stem := range t.stems() {
			toolsWithStem[stem]++
			coversOthers[stem] = coversOthers[stem] || !match(t)
		}
	}
	makesGlob := func(stem string) bool { return toolsWithStem[stem] >= minToolsPerGlob && !coversOthers[stem] }
	for _, t := range tools {
		if !match(t) {
			continue
		}
		pattern := t.name
		stems := t.stems()
		if i := slices.IndexFunc(stems, makesGlob); i >= 0 {
			pattern = stems[i] + "*"
		}
		patterns = append(patterns, pattern)
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// namesOf returns the sorted names of the tools that match.
func namesOf(tools []tool, match func(tool) bool) (names []string) {
	for _, t := range tools {
		if match(t) {
			names = append(names, t.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// optionalList is tomlList, but returns nothing for an empty list.
func optionalList(key string, entries []string) string {
	if entries == nil {
		return ""
	}
	return tomlList(key, entries)
}

// tomlList returns a TOML key with a list of strings, on several lines if it is long.
func tomlList(key string, entries []string) string {
	const width = 110
	var quoted []string
	for _, entry := range entries {
		quoted = append(quoted, strictjson.Quote(entry)) // TOML reads JSON's escapes
	}
	if line := fmt.Sprintf("%s = [%s]\n", key, strings.Join(quoted, ", ")); len(line) <= width {
		return line
	}
	var lines []string
	for _, entry := range quoted {
		item := " " + entry + ","
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(item) <= width {
			lines[last] += item
		} else {
			lines = append(lines, " "+item)
		}
	}
	return key + " = [\n" + strings.Join(lines, "\n") + "\n]\n"
}
