package scan

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Role is a tool's part in a leak: an outsider's text tells the model to read
// something private and send it out.
type Role struct {
	Private   bool // it reads the person's or the organisation's data
	Untrusted bool // its results can hold text that an outsider wrote
	Outbound  bool // it can carry data to where an outsider reads it
}

// The words of the names of tools and servers, by what they suggest.
var (
	readingVerbs = []string{
		"get", "list", "read", "search", "find", "query", "fetch", "retrieve", "view", "show", "describe", "download",
		"export", "lookup", "select", "open", "browse", "scrape", "crawl", "extract", "navigate", "snapshot",
		"history", "replies", "execute",
	}
	sendingVerbs = []string{
		"send", "post", "publish", "reply", "forward", "upload", "share", "invite", "tweet", "notify", "push",
	}
	writingVerbs = []string{"create", "add", "update", "write", "edit", "submit", "comment"}
	privateNouns = []string{
		"file", "files", "directory", "email", "emails", "mail", "inbox", "message", "messages", "thread", "threads",
		"channel", "channels", "contact", "contacts", "calendar", "event", "events", "customer", "customers",
		"invoice", "invoices", "payment", "payments", "sql", "database", "table", "tables", "record", "records",
		"row", "rows", "document", "documents", "drive", "note", "notes", "secret", "secrets", "memory", "graph",
		"nodes", "log", "logs",
	}
	untrustedNouns = []string{
		"web", "url", "urls", "browser", "internet", "news", "scrape", "crawl", "email", "emails", "mail", "inbox",
		"message", "messages", "thread", "threads", "channel", "issue", "issues", "comment", "comments", "ticket",
		"tickets", "pull", "review", "reviews", "discussion", "discussions", "tweet", "tweets", "feed", "posts",
	}
	publicNouns = []string{
		"issue", "comment", "pull", "merge", "review", "discussion", "gist", "message", "email", "event", "webhook",
		"repository", "ticket",
	}
	privateProducts   = []string{"postgres", "mysql", "sqlite", "gmail", "slack", "notion", "filesystem"}
	untrustedProducts = []string{"tavily", "exa", "brave", "firecrawl", "gmail"}
	requestNouns      = []string{"request", "http"}
	browsingNouns     = []string{"browser", "web"}
)

// Roles guesses a tool's roles from its name, its server's name, its arguments
// and its annotations. It is for drafts and advice, and never decides a call.
func Roles(server string, tool json.RawMessage) Role { return roles(server, parseDefinition(tool)) }

func roles(server string, tool gjson.Result) Role {
	name := tool.Get("name").Str
	words := split(fold(name))
	verb := firstVerb(words)
	isReadOnly := tool.Get("annotations.readOnlyHint").Bool()
	reads := isReadOnly || slices.Contains(readingVerbs, verb)

	arguments := tool.Get("inputSchema.properties")
	takesURL := arguments.Get("url").Exists() || arguments.Get("urls").Exists()
	makesRequests := reads || anyIn(words, requestNouns)
	if makesRequests && takesURL && !strings.Contains(name, "resource") {
		// Whoever runs a site writes its pages, and reads the addresses that are fetched from it.
		return Role{Untrusted: true, Outbound: true}
	}

	// A name such as "search" says too little, so the server's name is read with it.
	subject := words
	if len(words) == 1 || !anyIn(words, privateNouns, untrustedNouns) {
		subject = append(split(fold(server)), words...)
	}
	isAboutPrivateData := anyIn(subject, privateNouns, privateProducts) || arguments.Get("sql").Exists()
	writesInPublic := slices.Contains(writingVerbs, verb) && anyIn(words, publicNouns)
	sends := slices.Contains(sendingVerbs, verb) || writesInPublic
	return Role{
		Private:   reads && isAboutPrivateData && !anyIn(words, browsingNouns),
		Untrusted: reads && anyIn(subject, untrustedNouns, untrustedProducts),
		Outbound:  sends && !isReadOnly,
	}
}

// firstVerb returns the word that says what a tool does, or "": get_post reads, and does not post.
func firstVerb(words []string) string {
	for _, word := range words {
		if anyIn([]string{word}, readingVerbs, sendingVerbs, writingVerbs) {
			return word
		}
	}
	return ""
}

// anyIn reports whether one of the words is in one of the lists.
func anyIn(words []string, lists ...[]string) bool {
	for _, list := range lists {
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) }) {
			return true
		}
	}
	return false
}
