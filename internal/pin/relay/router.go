package relay

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin"
	"hookpin/internal/show"
)

// maxStrayLine bounds what goes to stderr of a line on the server's stdout that is no message, in characters.
const maxStrayLine = 2000

// A router decides what becomes of each message. It asks the gate what is withheld,
// and has the reporter tell of it. It never waits on either side: what is to be sent collects in out.
type router struct {
	gate   *gate
	report *reporter
	out    outbox

	// pending holds the client's requests. A response reaches the client only by
	// taking one from here, so the relay always knows what the client takes it for.
	pending    map[requestKey]request
	unfinished []*listing // listings with a next page, oldest first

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

// A request is one that waits for the server's answer.
type request struct {
	id        gjson.Result
	method    string
	cursor    gjson.Result
	cancelled bool
	replayed  bool // the relay sent it, to repeat the client's handshake
}

// A requestKey is equal for two spellings of one id, such as 7 and 7.0.
type requestKey struct {
	id     string
	number bool
}

func keyOf(id gjson.Result) requestKey {
	return requestKey{id: mcp.IDKey(id), number: id.Type == gjson.Number}
}

func (rt *router) toClient(line string)   { rt.out.client = append(rt.out.client, line) }
func (rt *router) toServer(m mcp.Message) { rt.out.server = append(rt.out.server, m) }

func (rt *router) fail(id gjson.Result, code int, message string) {
	rt.toClient(mcp.ErrorResponse(id, code, "hookpin: "+message))
}

func (rt *router) fromClient(m mcp.Message) {
	if m.Err != nil {
		rt.report.warn("a message from the client was dropped: %v", m.Err)
		if m.IsRequest() && validID(m.ID) {
			rt.fail(m.ID, mcp.CodeBadParams, fmt.Sprintf("the request cannot be relayed: %v", m.Err))
		}
		return
	}
	if m.Method == "initialize" {
		handshake := m
		rt.handshake = &handshake
	}
	if _, open := rt.pending[keyOf(m.ID)]; open && m.IsRequest() {
		rt.fail(m.ID, mcp.CodeBadParams, "another request with this id is still open")
		return
	}
	refusal := rt.screen(m)
	switch {
	case refusal != "" && m.IsRequest():
		rt.fail(m.ID, mcp.CodeBadParams, refusal)
	case refusal != "": // a notification gets no answer
	case !rt.live:
		rt.standIn(m)
	default:
		rt.track(m)
		rt.toServer(m)
	}
}

// validID reports whether the id guessed from a broken message can be sent back.
func validID(id gjson.Result) bool {
	rightType := id.Type == gjson.String || id.Type == gjson.Number
	return rightType && gjson.Valid(id.Raw)
}

// screen returns why a message must not reach the server, or "" if it may. It logs a use of what is withheld.
func (rt *router) screen(m mcp.Message) (refusal string) {
	var (
		withheld func() bool
		tool     string // for the log
	)
	switch m.Method {
	case "resources/read":
		withheld = rt.gate.withholdsAll
	case "tools/call", "prompts/get":
		params, err := mcp.Members(m.Params, "name")
		name := params["name"]
		if err != nil || name.Type != gjson.String {
			return "the request must have one name"
		}
		kind := pin.KindTool
		if m.Method == "prompts/get" {
			kind = pin.KindPrompt
		}
		withheld = func() bool { return rt.gate.withholds(kind, name.Str) }
		tool = claude.ToolName(rt.gate.server.Name, name.Str)
	default:
		return ""
	}

	if !withheld() {
		return ""
	}
	rt.refresh() // the person may have pinned it a moment ago
	if !withheld() {
		return ""
	}
	rt.report.logRefusal(m.Method, tool)
	why := cmp.Or(rt.gate.facts().Detail, "it is not as it was pinned")
	return fmt.Sprintf("this is withheld from the server %s (%s). Tell the user, who can review it with %q.",
		show.Line(rt.gate.server.Name), why, rt.gate.slot.Command("pin"))
}

// track takes note of a message that goes to the server.
func (rt *router) track(m mcp.Message) {
	switch {
	case m.IsRequest():
		// Without these copies, a request of 10 MB keeps all 10 MB in memory until the server answers.
		req := request{id: gjson.Parse(strings.Clone(m.ID.Raw)), method: strings.Clone(m.Method)}
		if strings.HasSuffix(m.Method, "/list") {
			req.cursor = m.Params.Get("cursor")
		}
		rt.pending[keyOf(req.id)] = req
		rt.subscribe(m)
	case m.Method == "notifications/cancelled":
		key := keyOf(m.Params.Get("requestId"))
		if req, ok := rt.pending[key]; ok {
			req.cancelled = true
			rt.pending[key] = req
		}
		rt.unsubscribe(key)
	}
}

func (rt *router) fromServer(m mcp.Message) {
	isResponse := m.Method == "" && m.ID.Exists()
	errorWithoutID := !m.ID.Exists() && m.Error.Exists()
	switch {
	case m.Err != nil && !isResponse:
		// Mostly a log line. The client's parser might make more of it than ours.
		fmt.Fprintln(rt.report.stderr, show.Line(show.Clip(m.Raw, maxStrayLine)))
	case m.Method == "notifications/subscriptions/acknowledged":
		rt.acknowledge(m)
	case m.Method != "", errorWithoutID:
		rt.toClient(m.Raw)
	default:
		req, awaited := rt.take(m.ID)
		if !awaited {
			rt.report.warn("a response that nothing waits for was dropped")
			return
		}
		rt.respond(req, m)
	}
}

// take ends the request that id answers. As in Claude Code, a number may come back as a string.
func (rt *router) take(id gjson.Result) (request, bool) {
	key := keyOf(id)
	if _, exact := rt.pending[key]; !exact {
		key.number = true
	}
	req, ok := rt.pending[key]
	if !ok || !validID(id) {
		return request{}, false
	}
	delete(rt.pending, key)
	return req, true
}

// respond passes on the server's response m to req, without what is withheld.
func (rt *router) respond(req request, m mcp.Message) {
	if rt.keepsOpen(req) {
		rt.takeOverSubscription()
		return
	}
	rt.unsubscribe(keyOf(req.id))

	result, err := m.Result.Raw, m.Err
	if m.Result.Exists() {
		result, err = rt.inspect(req, m.Result)
	}
	switch {
	case req.replayed:
		rt.finishReplay(cmp.Or(err, errorIn(m)))
	case err != nil:
		rt.report.warn("its answer to %s was withheld: %v", req.method, err)
		rt.fail(req.id, mcp.CodeInternal, fmt.Sprintf("the server's answer was withheld: %v", err))
	case result == m.Result.Raw && m.ID.Raw == req.id.Raw:
		rt.toClient(m.Raw)
	case m.Error.Exists():
		rt.toClient(withMember(gjson.Parse(m.Raw), "id", req.id.Raw))
	default:
		// With the client's own spelling of the id, it cannot take this for another request's.
		rt.toClient(mcp.Response(req.id, result))
	}
}

// lost tells the client that a remote server will not answer a request.
func (rt *router) lost(id gjson.Result, err error) {
	req, awaited := rt.take(id)
	if !awaited {
		return
	}
	if rt.keepsOpen(req) {
		rt.takeOverSubscription()
		return
	}
	rt.unsubscribe(keyOf(req.id))
	if req.replayed {
		rt.finishReplay(err)
		return
	}
	rt.fail(req.id, mcp.CodeInternal, mcp.Cause(err))
	// After a failed server/discover the client still tries initialize.
	if !rt.gate.opened && req.method != "server/discover" {
		rt.report.setFailure(err)
	} else {
		rt.report.warn("%s: %v", req.method, err)
	}
}

// busy reports whether the client waits for an answer.
func (rt *router) busy() bool {
	for _, req := range rt.pending {
		if !req.cancelled && req.method != "subscriptions/listen" {
			return true
		}
	}
	return false
}

// withMember returns object with the member key set to the JSON value, or without it if value is empty.
func withMember(object gjson.Result, key, value string) string {
	var members []string
	if object.IsObject() {
		for k, v := range object.ForEach {
			if k.Str != key {
				members = append(members, k.Raw+":"+v.Raw)
			}
		}
	}
	if value != "" {
		members = append(members, strictjson.Quote(key)+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}
