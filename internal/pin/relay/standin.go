package relay

import (
	"fmt"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
)

// A launch that is denied, or that is not known to be the pinned one, is not
// started: it could be any program, or send the entry's headers to any address.
// Until it may start, and while a broken connection is made again, the relay
// stands in as a legacy server that offers nothing.

func (rt *router) standIn(m mcp.Message) {
	if !m.IsRequest() {
		return
	}
	switch m.Method {
	case "initialize":
		result := `{"protocolVersion":` + strictjson.Quote(m.Params.Get("protocolVersion").Str) +
			`,"capabilities":{"tools":{"listChanged":true},"prompts":{"listChanged":true}}` +
			`,"serverInfo":{"name":"hookpin","version":"1"}}`
		rt.toClient(mcp.Response(m.ID, result))
	case "ping":
		rt.toClient(mcp.Response(m.ID, "{}"))
	case "tools/list", "prompts/list":
		rt.toClient(mcp.Response(m.ID, emptyList(m.Method)))
	default:
		rt.fail(m.ID, mcp.CodeNoMethod,
			"the server is not connected. If that lasts, tell the user, who can reconnect it with /mcp.")
	}
}

// connected takes the server into the conversation, repeating to it a handshake that it missed.
func (rt *router) connected() {
	if rt.handshake == nil {
		rt.live = true
		return
	}
	id := gjson.Parse(`"hookpin"`)
	rt.pending[keyOf(id)] = request{id: id, method: "initialize", replayed: true}
	rt.tellServer(withMember(gjson.Parse(rt.handshake.Raw), "id", id.Raw))
}

// disconnected fails all that a broken connection leaves unanswered.
func (rt *router) disconnected(err error) {
	rt.live = false
	for _, req := range rt.pending {
		rt.lost(req.id, err)
	}
}

// finishReplay ends the repeated handshake, and has the client list what the server offers.
func (rt *router) finishReplay(err error) {
	if err != nil {
		rt.report.setFailure(fmt.Errorf("it could not join the session, and must be reconnected with /mcp: %w", err))
		return
	}
	rt.live = true
	rt.tellServer(mcp.Notification("notifications/initialized", "{}"))
	for _, kind := range listedKinds {
		if rt.offers(kind) {
			rt.sendListChanged(kind)
		}
	}
}

// errorIn returns the error that a response holds, without the server's words.
func errorIn(m mcp.Message) error {
	if m.Error.Exists() {
		return fmt.Errorf("error %d", m.Error.Get("code").Int())
	}
	return nil
}
