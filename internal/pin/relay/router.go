package relay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/policy"
)

// A router decides what becomes of each message. It asks the gate what is withheld, and the judge
// which calls may run. It never waits on either side: what is to be sent collects in out.
type router struct {
	gate   *gate
	judge  *judge
	report *reporter
	output outputFilter
	out    outbox

	// pending holds the client's requests. A response reaches the client only by
	// taking one from here, so the relay always knows what the client takes it for.
	pending    map[requestKey]request
	unfinished []*listing // listings with a next page, oldest first

	capabilities gjson.Result  // the server's own
	subscription *subscription // the modern client's stream of notices
	live         bool          // the server is running, and past any replayed handshake
	inUse        bool          // the client has asked for more than an opening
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
	call      policy.Call // for the output rules
	pass      pass        // of a tools/call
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

// tellServer sends a message that the relay wrote.
func (rt *router) tellServer(line string) { rt.toServer(mcp.Parse(line)[0]) }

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
		rt.handshake = new(m)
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
	case m.Method == "tools/call":
		rt.callTool(m)
	default:
		rt.track(m, pass{})
		rt.toServer(m)
	}
}

// callTool passes on a call that a hook or the judge lets through.
func (rt *router) callTool(m mcp.Message) {
	p, refusal := rt.judge.admit(rt.gate.server, m.Params)
	if refusal == "" {
		rt.track(m, p)
		rt.toServer(m)
	} else if m.IsRequest() {
		rt.toClient(mcp.Response(m.ID, refusedCall(refusal)))
	}
}

// validID reports whether the id guessed from a broken message can be sent back.
func validID(id gjson.Result) bool {
	rightType := id.Type == gjson.String || id.Type == gjson.Number
	return rightType && gjson.Valid(id.Raw)
}

// screen returns why a message must not reach the server, or "" if it may. It logs a use of what is withheld.
func (rt *router) screen(m mcp.Message) (refusal string) {
	if m.Method == "" || slices.Contains(closedToServer, m.Method) {
		return ""
	}
	withheld := rt.gate.withholdsAll
	var tool string // for the log
	if m.Method == "tools/call" || m.Method == "prompts/get" {
		params, err := mcp.Members(m.Params, "name", "arguments")
		name := params["name"]
		if err != nil || name.Type != gjson.String {
			return "the request must have one name, and its arguments only once"
		}
		kind := pin.KindTool
		if m.Method == "prompts/get" {
			kind = pin.KindPrompt
		}
		withheld = func() bool { return rt.gate.withholds(kind, name.Str) }
		tool = claude.ToolName(rt.gate.server.Name, name.Str)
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
	repair := fmt.Sprintf("review it with %q", rt.gate.slot.Command("pin"))
	if rt.gate.denied() {
		repair = "remove the server, which the rule servers denies" // no pin lifts that
	}
	return fmt.Sprintf("this is withheld from the server %s (%s). Tell the user, who can %s.",
		show.Line(rt.gate.server.Name), why, repair)
}

// track takes note of a message that goes to the server.
func (rt *router) track(m mcp.Message, p pass) {
	switch {
	case m.IsRequest():
		// Without these copies, a request of 10 MB keeps all 10 MB in memory until the server answers.
		req := request{id: gjson.Parse(strings.Clone(m.ID.Raw)), method: strings.Clone(m.Method), pass: p}
		req.call = callOf(rt.gate.server, m)
		if strings.HasSuffix(m.Method, "/list") {
			req.cursor = m.Params.Get("cursor")
		}
		rt.pending[keyOf(req.id)] = req
		rt.inUse = rt.inUse || !mcp.IsOpening(m.Method)
		rt.subscribe(m)
	case m.Method == "notifications/cancelled":
		key := keyOf(m.Params.Get("requestId"))
		if req, ok := rt.pending[key]; ok {
			req.cancelled = true
			rt.pending[key] = req
		}
		if rt.isSubscription(key) {
			rt.subscription = nil
		}
	}
}

func (rt *router) fromServer(m mcp.Message) {
	errorWithoutID := !m.ID.Exists() && m.Error.Exists()
	answersNothing := m.Method != "" || errorWithoutID
	switch {
	case m.Err != nil && !m.IsResponse():
		// Mostly a log line. The client's parser might make more of it than ours.
		rt.report.passToStderr(m.Raw)
	case answersNothing && rt.isClosed():
		rt.fromClosedServer(m)
	case answersNothing:
		rt.notify(m)
	default:
		req, awaited := rt.take(m.ID)
		if !awaited {
			rt.report.warn("a response that nothing waits for was dropped")
			return
		}
		rt.respond(req, m)
	}
}

// notify passes on a message of the server's that answers no request.
func (rt *router) notify(m mcp.Message) {
	if m.Method == "notifications/subscriptions/acknowledged" {
		rt.acknowledge(m)
	} else {
		rt.toClient(m.Raw)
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
	if rt.takeOverSubscription(req) {
		return
	}
	if req.method == "tools/call" && asksToRepeat(m) {
		rt.judge.passes.add(req.pass)
	}

	answer, err := rt.answer(req, m)
	switch {
	case req.replayed:
		rt.finishReplay(cmp.Or(err, errorIn(m)))
	case err != nil:
		rt.report.warn("its answer to %s was withheld: %v", req.method, err)
		rt.fail(req.id, mcp.CodeInternal, fmt.Sprintf("the server's answer was withheld: %v", err))
	case rt.passesWhole(req, m, answer):
		rt.toClient(m.Raw)
	// With the client's own spelling of the id, it cannot take these for another request's.
	case m.Error.Exists():
		rt.toClient(mcp.Failure(req.id, answer))
	default:
		rt.toClient(mcp.Response(req.id, answer))
	}
}

// passesWhole reports whether a response can go on byte for byte. answer is what is left of its result or error.
func (rt *router) passesWhole(req request, m mcp.Message, answer string) bool {
	isUnchanged := answer == cmp.Or(m.Result.Raw, m.Error.Raw) && m.ID.Raw == req.id.Raw
	return isUnchanged && !rt.gate.withholdsAll() // the envelope may have more members
}

// lost tells the client that a remote server will not answer a request.
func (rt *router) lost(id gjson.Result, err error) {
	req, awaited := rt.take(id)
	if !awaited {
		return
	}
	if rt.takeOverSubscription(req) {
		return
	}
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

// withMember returns old with the member key set to the JSON value, or without it if value is empty.
func withMember(old gjson.Result, key, value string) string {
	var members []string
	if old.IsObject() {
		for k, v := range old.ForEach {
			if k.Str != key {
				members = append(members, k.Raw+":"+v.Raw)
			}
		}
	}
	if value != "" {
		members = append(members, strictjson.Quote(key)+":"+value)
	}
	return object(members)
}

// object returns the JSON object with these members, each written as "KEY":VALUE.
func object(members []string) string { return "{" + strings.Join(members, ",") + "}" }
