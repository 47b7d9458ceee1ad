package setup

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/review"
	"hookpin/internal/pin/scan"
	"hookpin/policy"
)

// A tool is what the draft needs to know of one pinned tool. All of it is
// guessed from the server's own words, which is why the draft is shown.
type tool struct {
	scan.Role
	name   string // as the policy spells it, which holds nothing but letters, digits, "_" and "-"
	server string

	destroys    bool
	writesFiles bool
	mails       bool
	browses     bool // a question at every page would be noise
}

// stems returns the beginnings of the tool's name that end between words, the server's own first.
func (t tool) stems() (stems []string) {
	for i := len(everyTool(t.server)) - len("_*"); i < len(t.name); i++ {
		if t.name[i] == '_' || t.name[i] == '-' {
			stems = append(stems, t.name[:i+1])
		}
	}
	return stems
}

func everyTool(server string) string { return claude.ToolName(server, "") + "*" }

func toolsOf(o review.Outcome) (tools []tool) {
	if o.Pin == nil {
		return nil
	}
	for _, item := range o.Pin.Of(pin.KindTool) {
		t := tool{name: claude.ToolName(o.Server.Name, item.Name), server: o.Server.Name}
		definition := gjson.Parse(item.JSON)
		if item.JSON != "" {
			t.Role = scan.Roles(o.Server.Name, json.RawMessage(item.JSON))
		}
		words := wordsOf(item.Name)
		reads := definition.Get("annotations.readOnlyHint").Bool() || hasAny(words[:min(1, len(words))], "get list read search find query fetch describe show view")
		t.browses = hasAny(words, "browser navigate")
		t.destroys = !reads && !t.browses && hasAny(words, "delete remove destroy drop purge wipe truncate erase revoke terminate merge refund")
		writes := !reads && hasAny(words, "write edit patch append move copy rename delete remove save download directory")
		for name, schema := range arguments(definition.Get("inputSchema")) {
			t.writesFiles = t.writesFiles || writes && policy.NamesPath(name)
			t.mails = t.mails || !reads && policy.NamesRecipient(name) && takesAddresses(name, schema, words)
		}
		tools = append(tools, t)
	}
	return tools
}

// takesAddresses tells a mail's "to" from a graph's or a git range's.
func takesAddresses(name string, schema gjson.Result, toolWords []string) bool {
	if hasAny(wordsOf(name), "cc bcc") {
		return true
	}
	mentionsMail := hasAny(wordsOf(name+" "+schema.Raw), "email emails mail") || hasAny(toolWords, "email emails mail")
	return mentionsMail && hasAny(toolWords, "send forward reply invite share event events filter")
}

// arguments iterates over the properties of a schema, at any depth.
func arguments(schema gjson.Result) func(func(name string, schema gjson.Result) bool) {
	return func(yield func(string, gjson.Result) bool) {
		for queue := []gjson.Result{schema}; len(queue) > 0; queue = queue[1:] {
			for name, property := range queue[0].Get("properties").ForEach {
				if !yield(name.Str, property) {
					return
				}
				queue = append(queue, property)
			}
			for _, key := range []string{"items", "anyOf", "oneOf", "allOf"} {
				queue = append(queue, queue[0].Get(key).Array()...)
			}
		}
	}
}

// wordsOf splits text at punctuation and at the humps of camel case, in lower case.
func wordsOf(s string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range s {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasAny(words []string, wanted string) bool {
	return slices.ContainsFunc(strings.Fields(wanted), func(word string) bool { return slices.Contains(words, word) })
}
