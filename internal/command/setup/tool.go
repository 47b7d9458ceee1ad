package setup

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/footprint"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/pin"
	"hookpin/internal/pin/review"
	"hookpin/internal/pin/scan"
)

// A tool is what the draft needs to know of one pinned tool. All of it is
// guessed from the server's own words, which is why the draft is shown.
type tool struct {
	scan.Role
	name   string // as the policy spells it, which holds nothing but letters, digits, "_" and "-"
	server string

	destroys bool // what it does is hard to undo, or may be anything
	runsCode bool // or commands, of the model's choosing
	mails    bool
}

// Words in a tool's name that tell what it does.
var (
	readingVerbs  = []string{"get", "list", "read", "search", "find", "query", "fetch", "describe", "show", "view"}
	browsingWords = []string{"browser", "navigate"}
	sendingWords  = []string{"send", "forward", "reply", "invite", "share", "event", "events", "filter"}
	typingWords   = []string{"type", "fill", "upload", "drop", "evaluate", "code", "tabs"}
	changeWords   = []string{"pull", "merge", "issue"}
	fileWords     = []string{"file", "files", "directory", "directories"}
	storageWords  = []string{"drive", "gdrive", "onedrive", "dropbox", "box", "sharepoint", "s3", "cloud", "remote"}
	mailWords     = []string{"email", "emails", "mail"}
)

// stems returns the beginnings of the tool's name that end between words. For
// mcp__fs__write_text_file they are mcp__fs__, mcp__fs__write_ and mcp__fs__write_text_.
func (t tool) stems() []string {
	prefix := claude.ToolName(t.server, "")
	stems := []string{prefix}
	for i := len(prefix); i < len(t.name); i++ {
		if t.name[i] == '_' || t.name[i] == '-' {
			stems = append(stems, t.name[:i+1])
		}
	}
	return stems
}

// everyTool returns the glob for all tools of a server.
func everyTool(server string) string { return claude.ToolName(server, "") + "*" }

func toolsOf(o review.Outcome) (tools []tool) {
	if o.Pin == nil {
		return nil
	}
	for _, item := range o.Pin.Of(pin.KindTool) {
		tools = append(tools, guessTool(o.Server.Name, item))
	}
	return tools
}

func guessTool(server string, item pin.Item) tool {
	t := tool{name: claude.ToolName(server, item.Name), server: server}
	definition := gjson.Parse(item.JSON)
	takes := func(name string) bool { return definition.Get("inputSchema.properties." + name).Exists() }
	words := spelling.Words(item.Name)
	startsWithReadingVerb := len(words) > 0 && slices.Contains(readingVerbs, words[0])
	if item.JSON != "" { // a script pin has only the name
		t.Role = roleInFlow(scan.Roles(server, json.RawMessage(item.JSON)), server, words, takes)
		onlyQueries := startsWithReadingVerb && takes("sql")
		t.runsCode = scan.AbilityOf(server, json.RawMessage(item.JSON)) == scan.RunsCode && !onlyQueries
	}
	if startsWithReadingVerb || definition.Get("annotations.readOnlyHint").Bool() {
		return t
	}
	changesRepository := takes("owner") && takes("repo") && !hasAny(words, readingVerbs)
	if changesRepository { // others may read whatever it writes there, such as a commit
		t.Outbound = true
	}
	// What a browser's tools drop, reset or run stays in the page, unless their name warns otherwise.
	looksFinal := scan.NamedLikeLoss(words) || scan.NamedLikeCode(words)
	t.destroys = looksFinal && !hasAny(words, browsingWords)
	if slices.Contains(words, "unsafe") {
		t.destroys = true
	}
	for _, a := range argumentsOf(definition.Get("inputSchema")) {
		if footprint.NamesRecipient(a.name) && a.takesAddresses(words) {
			t.mails = true
		}
	}
	return t
}

// roleInFlow narrows a guessed role to what a flow rule should watch without interrupting ordinary work.
func roleInFlow(role scan.Role, server string, words []string, takes func(argument string) bool) scan.Role {
	namesFiles := takes("path") || takes("paths") || slices.Contains(words, "directories")
	isElsewhere := takes("repo") || hasAny(append(spelling.Words(server), words...), storageWords)
	switch {
	case hasAny(words, browsingWords):
		// Only the call that opens a page says whose it is. Text leaves in an address or a form.
		return scan.Role{Untrusted: takes("url"), Outbound: takes("url") || hasAny(words, typingWords)}
	case hasAny(words, changeWords):
		role.Private = false // the files of a pull request are its author's text
	case namesFiles && hasAny(words, fileWords) && !isElsewhere:
		role.Private = false // private_paths tells the project's files from the others
	}
	return role
}

// An argument is one property of a tool's input schema.
type argument struct {
	name   string
	schema gjson.Result
}

// argumentsOf returns the properties of a schema, at any depth.
func argumentsOf(schema gjson.Result) []argument {
	var all []argument
	for name, property := range schema.Get("properties").ForEach {
		all = append(all, argument{name.Str, property})
		all = append(all, argumentsOf(property)...)
	}
	for _, key := range []string{"items", "anyOf", "oneOf", "allOf"} {
		for _, inner := range schema.Get(key).Array() {
			all = append(all, argumentsOf(inner)...)
		}
	}
	return all
}

// takesAddresses tells a mail's "to" from a graph's or a git range's.
func (a argument) takesAddresses(toolWords []string) bool {
	if hasAny(spelling.Words(a.name), []string{"cc", "bcc"}) {
		return true
	}
	mentionsMail := hasAny(spelling.Words(a.name+" "+a.schema.Raw), mailWords) || hasAny(toolWords, mailWords)
	return mentionsMail && hasAny(toolWords, sendingWords)
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(word string) bool { return slices.Contains(words, word) })
}
