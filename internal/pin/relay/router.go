package relay

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
)

// A router decides what becomes of each message. It never waits on either side:
// what is to be sent collects in out.
type router struct {
	*reporter
	out outbox

	// pending holds the client's requests. A response reaches the client only by
	// taking one from here, so the relay always knows what the client takes it for.
	pending map[requestKey]request
	unread  []*listing // listings with a next page, oldest first

	capabilities gjson.Result  // the server's own
	subscription *subscription // the modern client's stream of notices
	live         bool          // the server is running, and past any replayed handshake
	handshake    *mcp.Message  // the client's initialize, for a server that joins late
}

// An outbox is what must be sent, in order for each side.
type outbox struct {
	client []string
	server []mcp.Message
}

type request struct {
	id        gjson.Result
	method    string
	cursor    gjson.Result
	cancelled bool
	replayed  bool // the relay's own
}

type requestKey struct {
	id     string
	number bool
}

func keyOf(id gjson.Result) requestKey { return requestKey{mcp.IDKey(id), id.Type == gjson.Number} }

func (r *router) toClient(line string)   { r.out.client = append(r.out.client, line) }
func (r *router) toServer(m mcp.Message) { r.out.server = append(r.out.server, m) }

func (r *router) fail(id gjson.Result, code int, message string) {
	r.toClient(mcp.ErrorResponse(id, code, "hookpin: "+message))
}

func (r *router) fromClient(m mcp.Message) {
	if m.Method == "initialize" && m.Err == nil {
		handshake := m
		r.handshake = &handshake
	}
	_, taken := r.pending[keyOf(m.ID)]
	switch {
	case m.Err != nil:
		r.warn("a message from the client was dropped: %v", m.Err)
		if m.IsRequest() && usable(m.ID) {
			r.fail(m.ID, mcp.CodeBadParams, fmt.Sprintf("the request cannot be relayed: %v", m.Err))
		}
	case m.IsRequest() && taken:
		r.fail(m.ID, mcp.CodeBadParams, "another request with this id is still open")
	case r.refuse(m):
	case !r.live:
		r.standIn(m)
	default:
		r.track(m)
		r.toServer(m)
	}
}

// usable reports whether the id guessed from a broken message can be sent back.
func usable(id gjson.Result) bool {
	return (id.Type == gjson.String || id.Type == gjson.Number) && gjson.Valid(id.Raw)
}

func (r *router) track(m mcp.Message) {
	if m.IsRequest() {
		// A copy of the id, so that a large request is not held while the server works.
		req := request{id: gjson.Parse(strings.Clone(m.ID.Raw)), method: strings.Clone(m.Method)}
		if strings.HasSuffix(m.Method, "/list") {
			req.cursor = m.Params.Get("cursor")
		}
		r.pending[keyOf(req.id)] = req
		r.subscribe(m)
	} else if m.Method == "notifications/cancelled" {
		key := keyOf(m.Params.Get("requestId"))
		if req, ok := r.pending[key]; ok {
			req.cancelled = true
			r.pending[key] = req
		}
		r.unsubscribe(key)
	}
}

// refuse answers, and reports true for, a use of something that is withheld.
func (r *router) refuse(m mcp.Message) bool {
	kind := pin.KindTool
	switch m.Method {
	case "tools/call":
	case "prompts/get":
		kind = pin.KindPrompt
	case "resources/read":
		return r.refuseIf(m, r.closed, "")
	default:
		return false
	}
	params, err := mcp.Members(m.Params, "name")
	name := params["name"]
	if err != nil || name.Type != gjson.String {
		if m.IsRequest() {
			r.fail(m.ID, mcp.CodeBadParams, "the request must have one name")
		}
		return true
	}
	return r.refuseIf(m, func() bool { return r.withholds(kind, name.Str) }, claude.ToolName(r.server.Name, name.Str))
}

func (r *router) refuseIf(m mcp.Message, withheld func() bool, tool string) bool {
	if !withheld() {
		return false
	}
	if r.refresh(); !withheld() { // the person may have pinned a moment ago
		return false
	}
	r.log(audit.Entry{Tool: tool, Status: string(r.status()), Note: m.Method + " refused"})
	if m.IsRequest() {
		r.fail(m.ID, mcp.CodeBadParams, fmt.Sprintf("this is withheld from the server %s (%s). Tell the user, who can review it with %q.",
			show.Line(r.server.Name), cmp.Or(r.why(), "it is not as it was pinned"), r.slot.Command("pin")))
	}
	return true
}

func (r *router) fromServer(m mcp.Message) {
	switch {
	case m.Err != nil && (m.Method != "" || !m.ID.Exists()):
		// Mostly a log line. The client's parser might make more of it than ours.
		fmt.Fprintln(r.stderr, show.Line(show.Clip(m.Raw, 2000)))
	case m.Method == "notifications/subscriptions/acknowledged":
		r.acknowledge(m)
	case m.Method != "", !m.ID.Exists() && m.Error.Exists():
		r.toClient(m.Raw)
	default:
		if req, ok := r.take(m.ID); ok {
			r.respond(req, m)
		} else {
			r.warn("a response that nothing waits for was dropped")
		}
	}
}

// take ends the request that id answers. As in Claude Code, a number may come back as a string.
func (r *router) take(id gjson.Result) (request, bool) {
	key := keyOf(id)
	if _, exact := r.pending[key]; !exact {
		key.number = true
	}
	req, ok := r.pending[key]
	if !ok || !usable(id) {
		return request{}, false
	}
	delete(r.pending, key)
	return req, true
}

func (r *router) respond(req request, m mcp.Message) {
	if r.outlive(req) {
		return
	}
	result, err := m.Result.Raw, m.Err
	if m.Result.Exists() {
		result, err = r.inspect(req, m.Result)
	}
	switch {
	case req.replayed:
		r.finishReplay(cmp.Or(err, errorIn(m)))
	case err != nil:
		r.warn("its answer to %s was withheld: %v", req.method, err)
		r.fail(req.id, mcp.CodeInternal, fmt.Sprintf("the server's answer was withheld: %v", err))
	case result == m.Result.Raw && m.ID.Raw == req.id.Raw:
		r.toClient(m.Raw)
	case m.Error.Exists():
		r.toClient(with(gjson.Parse(m.Raw), "id", req.id.Raw))
	default:
		// With the client's own spelling of the id, it cannot take this for another request's.
		r.toClient(mcp.Response(req.id, result))
	}
}

// lost tells the client that a remote server will not answer a request.
func (r *router) lost(id gjson.Result, err error) {
	req, ok := r.take(id)
	switch {
	case !ok || r.outlive(req):
	case req.replayed:
		r.finishReplay(err)
	default:
		r.fail(req.id, mcp.CodeInternal, mcp.Cause(err))
		if !r.opened && req.method != "server/discover" {
			r.failure = err
			r.publish()
		} else {
			r.warn("%s: %v", req.method, err)
		}
	}
}

// busy reports whether the client waits for an answer.
func (r *router) busy() bool {
	for _, req := range r.pending {
		if !req.cancelled && req.method != "subscriptions/listen" {
			return true
		}
	}
	return false
}

// with returns object with the member key set to the JSON value, or without it if value is empty.
func with(object gjson.Result, key, value string) string {
	var members []string
	for k, v := range object.ForEach {
		if k.Str != key && object.IsObject() {
			members = append(members, k.Raw+":"+v.Raw)
		}
	}
	if value != "" {
		members = append(members, mcp.Quote(key)+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}
