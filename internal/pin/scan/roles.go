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

const (
	readingVerbs = " get list read search find query fetch retrieve view show describe download export lookup select open browse scrape crawl extract navigate snapshot history replies execute "
	sendingVerbs = " send post publish reply forward upload share invite tweet notify push "
	writingVerbs = " create add update write edit submit comment "

	privateNouns = " file files directory email emails mail inbox message messages thread threads channel channels contact contacts calendar event events customer customers " +
		"invoice invoices payment payments sql database table tables record records row rows document documents drive note notes secret secrets memory graph nodes log logs "
	untrustedNouns = " web url urls browser internet news scrape crawl email emails mail inbox message messages thread threads channel issue issues comment comments " +
		"ticket tickets pull review reviews discussion discussions tweet tweets feed posts "
	publicNouns = " issue comment pull merge review discussion gist message email event webhook repository ticket "
)

// Roles guesses a tool's roles from its name, its server's name, its arguments
// and its annotations. It is for drafts and advice, and never decides a call.
func Roles(server string, tool json.RawMessage) Role {
	return roles(server, parseAll([]json.RawMessage{tool})[0])
}

func roles(server string, tool gjson.Result) Role {
	name := split(fold(tool.Get("name").Str))
	holds := func(parts []string, list string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return among(part, list) })
	}
	// The first verb says what a tool does: get_post reads.
	verb := ""
	if i := slices.IndexFunc(name, func(part string) bool { return among(part, readingVerbs+sendingVerbs+writingVerbs) }); i >= 0 {
		verb = name[i]
	}
	readOnly := tool.Get("annotations.readOnlyHint").Bool()
	reads := among(verb, readingVerbs) || readOnly
	properties := tool.Get("inputSchema.properties")
	// Whoever runs a site reads the addresses that are fetched from it.
	fetches := (reads || holds(name, " request http ")) && (properties.Get("url").Exists() || properties.Get("urls").Exists()) && !strings.Contains(tool.Get("name").Str, "resource")
	subject := name
	if len(name) == 1 || !holds(name, privateNouns+untrustedNouns) {
		subject = append(split(fold(server)), name...)
	}
	return Role{
		Private:   reads && !fetches && (holds(subject, privateNouns+" postgres mysql sqlite gmail slack notion filesystem ") || properties.Get("sql").Exists()) && !holds(name, " browser web "),
		Untrusted: fetches || reads && holds(subject, untrustedNouns+" tavily exa brave firecrawl gmail "),
		Outbound:  fetches || !readOnly && (among(verb, sendingVerbs) || among(verb, writingVerbs) && holds(name, publicNouns)),
	}
}
