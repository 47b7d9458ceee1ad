package relay

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/pin"
)

// maxUnread bounds the listings that a client may leave half read.
const maxUnread = 16

// A listing is the pages that the client has read, from a first page on.
// Several can be under way at once, so each is followed by its cursors.
type listing struct {
	pager   mcp.Pager
	items   catalogue
	cursor  string // of the next page, decoded
	partial bool   // its first page was not seen
}

// inspect returns what the client gets in place of a result.
func (r *router) inspect(req request, result gjson.Result) (string, error) {
	switch req.method {
	case "initialize", "server/discover":
		return r.inspectOpening(result)
	case "tools/list":
		return r.inspectPage(pin.KindTool, req, result)
	case "prompts/list":
		return r.inspectPage(pin.KindPrompt, req, result)
	case "resources/list", "resources/templates/list":
		if r.closed() {
			return emptyList(req.method), nil
		}
	}
	return result.Raw, nil
}

func (r *router) inspectOpening(result gjson.Result) (string, error) {
	opening, err := mcp.ReadOpening(result)
	if err != nil {
		return "", err
	}
	r.refresh()
	r.open(opening)
	r.capabilities, r.failure = opening.Capabilities, nil
	r.publish()
	// With no listing to come, this is all that the history will get.
	r.unkept = r.unkept || !r.capabilities.Get("tools").Exists()
	if r.closed() && opening.Instructions != "" {
		result = gjson.Parse(with(result, "instructions", ""))
	}
	if capabilities := withNotices(r.capabilities); capabilities != r.capabilities.Raw {
		return with(result, "capabilities", capabilities), nil
	}
	return result.Raw, nil
}

func (r *router) inspectPage(kind pin.Kind, req request, result gjson.Result) (string, error) {
	r.refresh()
	l := r.resume(kind, req.cursor)
	page, err := l.pager.Read(result)
	if err != nil {
		return "", err
	}
	shown := r.admit(kind, l.items, page.Items)
	if l.cursor = gjson.Parse(page.Cursor).String(); page.Cursor != "" {
		r.unread = append(r.unread[max(0, len(r.unread)-maxUnread+1):], l)
	} else if !l.partial {
		r.served[kind] = l.items
	}
	r.unkept = true
	// The client uses no tool before its last page, and reporting on each would
	// take quadratic time. Claude Code takes the cursor "" for the end.
	if l.cursor == "" {
		r.publish()
	}
	if page.Cursor == "" && r.listedAll() {
		r.keep()
	}
	if len(shown) == len(page.Items) {
		return result.Raw, nil
	}
	definitions := make([]string, len(shown))
	for i, definition := range shown {
		definitions[i] = string(definition)
	}
	return with(result, l.pager.Key, "["+strings.Join(definitions, ",")+"]"), nil
}

// resume returns the listing that a page belongs to.
func (r *router) resume(kind pin.Kind, cursor gjson.Result) *listing {
	key, continued := listKey(kind), cursor.Type != gjson.Null
	i := slices.IndexFunc(r.unread, func(l *listing) bool { return continued && l.pager.Key == key && l.cursor == cursor.String() })
	if i < 0 {
		return &listing{pager: mcp.Pager{Key: key}, items: catalogue{}, partial: continued}
	}
	l := r.unread[i]
	r.unread = slices.Delete(r.unread, i, i+1)
	return l
}

// listedAll reports whether the history can have the server now. If prompts
// are still to come and nothing awaits review, it waits for them.
func (r *router) listedAll() bool {
	return r.served[pin.KindTool] != nil && (r.served[pin.KindPrompt] != nil || !r.capabilities.Get("prompts").Exists() || len(r.last.Items) > 0)
}

func listKey(kind pin.Kind) string { return kind.String() + "s" }

// emptyList returns a result of a list method with nothing in it, valid in both generations.
func emptyList(method string) string {
	key, _, _ := strings.Cut(method, "/")
	if method == "resources/templates/list" {
		key = "resourceTemplates"
	}
	return `{"` + key + `":[],"resultType":"complete","ttlMs":0,"cacheScope":"private"}`
}
