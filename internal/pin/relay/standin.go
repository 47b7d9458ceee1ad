package relay

import (
	"fmt"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
)

// A launch that is denied, or that is not the pinned one, is not started: it
// could be any program, or send the entry's headers to any address. Until it
// may start, and while a broken connection is made again, the relay stands in
// as a legacy server that offers nothing.

func (r *router) standIn(m mcp.Message) {
	if !m.IsRequest() {
		return
	}
	switch m.Method {
	case "initialize":
		r.toClient(mcp.Response(m.ID, `{"protocolVersion":`+mcp.Quote(m.Params.Get("protocolVersion").Str)+
			`,"capabilities":{"tools":{"listChanged":true},"prompts":{"listChanged":true}},"serverInfo":{"name":"hookpin","version":"1"}}`))
	case "ping":
		r.toClient(mcp.Response(m.ID, "{}"))
	case "tools/list", "prompts/list":
		r.toClient(mcp.Response(m.ID, emptyList(m.Method)))
	default:
		r.fail(m.ID, mcp.CodeNoMethod, "the server is not connected")
	}
}

// started takes the server into the conversation, repeating to it a handshake that it missed.
func (r *router) started() {
	if r.handshake == nil {
		r.live = true
		return
	}
	id := gjson.Parse(`"hookpin"`)
	r.pending[keyOf(id)] = request{id: id, method: "initialize", replayed: true}
	r.toServer(mcp.Parse(with(gjson.Parse(r.handshake.Raw), "id", id.Raw))[0])
}

// dropped fails all that a broken connection leaves unanswered.
func (r *router) dropped(err error) {
	r.live = false
	for _, req := range r.pending {
		r.lost(req.id, err)
	}
}

func (r *router) finishReplay(err error) {
	if err != nil {
		r.failure = fmt.Errorf("it could not join the session, and must be reconnected with /mcp: %w", err)
		r.publish()
		return
	}
	r.live = true
	r.toServer(mcp.Parse(mcp.Notification("notifications/initialized", "{}"))[0])
	for _, kind := range listed {
		if r.capabilities.Get(listKey(kind)).Exists() {
			r.notify(kind)
		}
	}
}

func errorIn(m mcp.Message) error {
	if m.Error.Exists() {
		return fmt.Errorf("error %d", m.Error.Get("code").Int())
	}
	return nil
}
