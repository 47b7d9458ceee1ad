package relay

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
)

// maxUnfinished bounds the listings that a client may leave half read. The oldest is forgotten first.
const maxUnfinished = 16

// A listing is the pages that the client has read, from a first page on.
// Several can be under way at once, so each is followed by its cursors.
type listing struct {
	pager   mcp.Pager
	items   map[string][]pin.Item // by name
	cursor  string                // of the next page, decoded
	partial bool                  // its first page was not seen
}

// answer returns what the client gets in place of the result or the error object of a response.
func (rt *router) answer(req request, m mcp.Message) (string, error) {
	if m.Err != nil {
		return "", m.Err
	}
	rt.refresh()
	if m.Error.Exists() {
		return rt.inspectError(req, m.Error)
	}
	result, err := rt.inspect(req, m.Result) // an opening can show that the server is to be withheld
	switch {
	case err != nil:
		return "", err
	case rt.gate.withholdsAll():
		return rt.closedResult(req, gjson.Parse(result))
	case slices.Contains(contentMethods, req.method):
		return rt.filterOutput(req, m.Result)
	}
	return result, nil
}

func (rt *router) inspectError(req request, failure gjson.Result) (string, error) {
	if rt.gate.withholdsAll() {
		return errorWithText(failure, "the text of this error is withheld, as the server is"), nil
	}
	filtered, err := rt.filterOutput(req, failure)
	if err == nil && mcp.IsOpening(req.method) && rt.gate.strict() {
		return rt.refusedOpening(gjson.Parse(filtered)), nil
	}
	return filtered, err
}

// inspect compares an opening or a listing with the pin, and returns it without the definitions that are withheld.
func (rt *router) inspect(req request, result gjson.Result) (string, error) {
	switch {
	case mcp.IsOpening(req.method):
		return rt.inspectOpening(result)
	case req.method == "tools/list":
		return rt.inspectPage(pin.KindTool, req, result)
	case req.method == "prompts/list":
		return rt.inspectPage(pin.KindPrompt, req, result)
	}
	return result.Raw, nil
}

func (rt *router) inspectPage(kind pin.Kind, req request, result gjson.Result) (string, error) {
	l := rt.takeListing(kind, req.cursor)
	page, err := l.pager.Read(result)
	if err != nil {
		return "", err
	}
	shown := rt.gate.admit(kind, l.items, page.Items)
	rt.report.historyDue = true

	l.cursor = gjson.Parse(page.Cursor).String()
	isLastPage := page.Cursor == ""
	switch {
	case !isLastPage:
		rt.awaitNextPage(l)
	case !l.partial:
		// A whole listing replaces all that was seen before.
		rt.gate.served[kind] = standing.Catalogue{ByName: l.items, Complete: true}
	}
	// The client uses no tool before its last page, and Claude Code may take the cursor "" or a loop for the end too.
	// Reporting after every page would take a listing of 2,000 tools on 200 pages from 1.7 s to over 4.
	if l.cursor == "" || page.Loops {
		rt.report.listed = rt.report.listed || kind == pin.KindTool
		rt.report.publish()
	}
	if isLastPage && rt.readyForHistory() {
		rt.report.saveHistory()
	}

	// The client would leave these out itself, but it takes the server for one on stdio.
	if rt.gate.server.Launch.Transport == mcp.HTTP && rt.handshake == nil {
		shown = slices.DeleteFunc(shown, mcp.HasBadMirror)
	}
	if isLastPage && page.Loops {
		result = gjson.Parse(withMember(result, "nextCursor", ""))
	}
	if len(shown) == len(page.Items)+page.Repeats {
		return result.Raw, nil
	}
	definitions := make([]string, len(shown))
	for i, definition := range shown {
		definitions[i] = string(definition)
	}
	return withMember(result, l.pager.Key, "["+strings.Join(definitions, ",")+"]"), nil
}

// takeListing returns the listing that the page at cursor belongs to, which is a new one if none waits for it.
func (rt *router) takeListing(kind pin.Kind, cursor gjson.Result) *listing {
	isFirstPage := cursor.Type == gjson.Null
	if !isFirstPage {
		for i, l := range rt.unfinished {
			if l.pager.Key == listKey(kind) && l.cursor == cursor.String() {
				rt.unfinished = slices.Delete(rt.unfinished, i, i+1)
				return l
			}
		}
	}
	return &listing{pager: mcp.Pager{Key: listKey(kind)}, items: map[string][]pin.Item{}, partial: !isFirstPage}
}

func (rt *router) awaitNextPage(l *listing) {
	if len(rt.unfinished) == maxUnfinished {
		rt.unfinished = slices.Delete(rt.unfinished, 0, 1)
	}
	rt.unfinished = append(rt.unfinished, l)
}

// readyForHistory reports whether the history can have the server now. It waits
// for prompts that are still to come, unless the person already has something to review.
func (rt *router) readyForHistory() bool {
	if !rt.gate.hasListed(pin.KindTool) {
		return false
	}
	promptsToCome := rt.offers(pin.KindPrompt) && !rt.gate.hasListed(pin.KindPrompt)
	awaitsReview := len(rt.report.published.Items) > 0
	return !promptsToCome || awaitsReview
}

// offers reports whether the server says that it has tools, or prompts.
func (rt *router) offers(kind pin.Kind) bool { return rt.capabilities.Get(listKey(kind)).Exists() }

// listKey returns "tools" or "prompts".
func listKey(kind pin.Kind) string { return kind.String() + "s" }

// emptyList returns a result of a list method with nothing in it, valid in both generations of the protocol.
func emptyList(method string) string {
	key, _, _ := strings.Cut(method, "/")
	if method == "resources/templates/list" {
		key = "resourceTemplates"
	}
	return `{"` + key + `":[],"resultType":"complete","ttlMs":0,"cacheScope":"private"}`
}
