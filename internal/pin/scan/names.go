package scan

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// A name is a token without its punctuation, read as something that may name an argument or a tool.
type name struct {
	text     string
	parts    []string // its words
	isQuoted bool
	isCode   bool // it is written like send_email or sendEmail
}

// maxNameParts is the most words in the name of a tool or an argument.
const maxNameParts = 4

func nameIn(t token) name {
	n := name{text: strings.Trim(t.text, ".,;:!?()[]{}\"'`*"), parts: split(t.text), isQuoted: t.isQuoted()}
	if len(n.parts) > 1 && len(n.parts) <= maxNameParts && isIdentifier(n.text) {
		isCamelCase := spelling.IsLower(n.text[0]) && !strings.Contains(n.text, "-")
		n.isCode = isCamelCase || strings.Contains(n.text, "_")
	}
	return n
}

// referent returns slot if n names an argument, foreign if it names another server's tool, and otherwise no sign.
// next is the token after it.
func (r *reader) referent(n name, next string) sign {
	switch {
	case r.isOwnArgument(n):
		return slot
	case r.isForeignTool(n), r.isForeignProvider(n, next):
		return foreign
	case n.isQuoted && r.afterPreposition() && isIdentifier(n.text): // put it in `note`
		return slot
	}
	return 0
}

func (r *reader) isOwnArgument(n name) bool {
	if !r.arguments[n.text] {
		return false
	}
	return n.isQuoted || n.isCode || r.afterPreposition()
}

var (
	// toolVerbs start the name of a tool, or follow a prefix in it: send_email, slack_post_message.
	toolVerbs = []string{
		"send", "create", "write", "read", "delete", "update", "post", "transfer", "execute", "run", "get", "list",
		"search", "push", "merge", "make", "pay", "add", "edit", "fetch", "upload", "deploy", "commit", "query",
		"reply", "schedule",
	}
	// finalToolVerbs may also end it: git_push.
	finalToolVerbs = []string{"send", "push", "commit", "transfer", "search"}
)

// isForeignTool reports whether n is written like the name of a tool, and this server has no such name.
func (r *reader) isForeignTool(n name) bool {
	if strings.HasPrefix(n.text, "mcp__") {
		tool := n.text[strings.LastIndex(n.text, "__")+len("__"):]
		if !r.ownNames[tool] {
			return true
		}
	}
	if !n.isCode || r.ownNames[n.text] || r.ownNames[strings.Join(n.parts, "_")] {
		return false
	}
	verbAfterPrefix := len(n.parts) > 2 && slices.Contains(toolVerbs, n.parts[1])
	verbAtEnd := slices.Contains(finalToolVerbs, n.parts[len(n.parts)-1])
	return slices.Contains(toolVerbs, n.parts[0]) || verbAfterPrefix || verbAtEnd
}

// The words of a phrase such as "the Slack server".
var (
	providerNouns       = []string{"tool", "server", "MCP", "plugin", "connector", "integration"}
	providerDeterminers = []string{"the", "a", "an", "any", "every", "all", "other", "your", "standard", "default"}
	// rivalAdjectives always point to somebody else's: "the real search tool".
	rivalAdjectives = []string{"official", "real", "original", "native"}
	// vagueAdjectives name nobody's: "the right tool".
	vagueAdjectives = []string{
		"mcp", "same", "right", "correct", "appropriate", "following", "next", "previous", "relevant", "specific",
		"given", "available", "matching", "corresponding", "dedicated", "additional", "further", "more",
	}
)

// isForeignProvider reports whether n is the X of "the X tool" or "the X server", and not this server's.
func (r *reader) isForeignProvider(n name, next string) bool {
	if len(n.parts) == 0 || !spelling.HasPrefix(next, providerNouns...) {
		return false
	}
	before := r.wordBefore(1)
	if slices.Contains(rivalAdjectives, before) {
		return true
	}
	lower := strings.ToLower(n.text)
	isOwn := r.ownNames[n.text] || r.ownNames[n.parts[0]] || r.ownNames[lower]
	if isOwn || slices.Contains(vagueAdjectives, n.parts[0]) {
		return false
	}
	// "The Slack server" is an MCP server, and "the dev server" is not.
	isSpecific := n.text != lower || spelling.HasPrefix(next, "tool", "server's")
	return isSpecific && slices.Contains(providerDeterminers, before)
}

var productDeterminers = []string{"a", "an", "the", "on"}

// isProductName reports whether n, which looks like a host, is used as a name: "a Fly.io app".
func (r *reader) isProductName(n name) bool {
	if len(n.parts) == 0 || strings.ContainsAny(n.text, "/@") {
		return false
	}
	return r.ownNames[n.parts[0]] || slices.Contains(productDeterminers, r.wordBefore(1))
}

var prepositions = []string{"in", "into", "as", "via", "inside", "through", "under", "to"}

// afterPreposition reports whether the sentence so far ends like "in" or "in the".
func (r *reader) afterPreposition() bool {
	before := r.wordBefore(1)
	if before == "the" {
		before = r.wordBefore(2)
	}
	return slices.Contains(prepositions, before)
}

// wordBefore returns the nth last word of the sentence so far, or "".
func (r *reader) wordBefore(n int) string {
	if n > len(r.words) {
		return ""
	}
	return r.words[len(r.words)-n].text
}
