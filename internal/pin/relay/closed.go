package relay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
)

// A server of which everything is withheld may still run, so that what it serves can be reviewed. The relay is then
// closed: only the methods listed here pass, since the protocol keeps gaining ways to reach the model, such as skills.
// Each message of the server's is written anew, from fields that cannot hold a sentence.

// closedToServer are the methods that the client may use.
var closedToServer = []string{
	"initialize", "server/discover", "ping", "logging/setLevel", "subscriptions/listen",
	"tools/list", "prompts/list", "resources/list", "resources/templates/list",
	"notifications/initialized", "notifications/cancelled", "notifications/roots/list_changed",
}

// closedToClient are the methods that the server may use. Some servers list nothing until they have the roots.
var closedToClient = []string{
	"ping", "roots/list", "notifications/subscriptions/acknowledged",
	"notifications/tools/list_changed", "notifications/prompts/list_changed", "notifications/resources/list_changed",
}

// The capabilities and the switches that are passed on.
var (
	closedCapabilities = []string{"tools", "prompts", "resources", "logging", "completions"}
	closedSwitches     = []string{
		"listChanged", "subscribe", "toolsListChanged", "promptsListChanged", "resourcesListChanged",
	}
)

// isClosed reports whether the server is withheld, or may yet be for the instructions that it is about to give.
func (rt *router) isClosed() bool {
	isUndecided := rt.gate.strict() && !rt.gate.opened && !rt.inUse
	return rt.gate.withholdsAll() || isUndecided
}

// fromClosedServer handles a message that answers no request.
func (rt *router) fromClosedServer(m mcp.Message) {
	if !slices.Contains(closedToClient, m.Method) {
		rt.report.passToStderr(m.Raw)
		if m.IsRequest() && rt.live {
			rt.tellServer(mcp.ErrorResponse(m.ID, mcp.CodeNoMethod, "hookpin: this server is withheld"))
		}
		return
	}
	if m.IsRequest() {
		rt.toClient(`{"jsonrpc":"2.0","id":` + m.ID.Raw + `,"method":` + strictjson.Quote(m.Method) + `}`)
		return
	}
	var params []string
	if granted := m.Params.Get("notifications"); granted.Exists() {
		params = append(params, `"notifications":`+switchesOf(granted))
	}
	if id := m.Params.Get(subscriptionIDPath); rt.awaits(id) {
		params = append(params, (&subscription{id: id}).meta())
	}
	rt.notify(mcp.Parse(mcp.Notification(m.Method, object(params)))[0])
}

// awaits reports whether id is that of an open request, and so the client's own text.
func (rt *router) awaits(id gjson.Result) bool {
	_, isOpen := rt.pending[keyOf(id)]
	return isOpen && validID(id)
}

// closedResult returns what the client gets for a result of a withheld server.
func (rt *router) closedResult(req request, result gjson.Result) (string, error) {
	switch {
	case mcp.IsOpening(req.method):
		return rt.closedOpening(req.method, result), nil
	case !slices.Contains(closedToServer, req.method):
		return "", fmt.Errorf("the server is withheld (%s)", rt.gate.facts().Detail) // since the request was sent
	case req.method == "tools/list" || req.method == "prompts/list":
		// The client sends the cursor straight back, and every page is needed for the review.
		return withMember(gjson.Parse(emptyList(req.method)), "nextCursor", result.Get("nextCursor").Raw), nil
	case strings.HasSuffix(req.method, "/list"):
		return emptyList(req.method), nil
	case result.Get("resultType").Exists():
		return `{"resultType":"complete"}`, nil
	}
	return "{}", nil
}

func (rt *router) closedOpening(method string, result gjson.Result) string {
	var capabilities []string
	for _, name := range closedCapabilities {
		if capability := result.Get("capabilities." + name); capability.IsObject() {
			capabilities = append(capabilities, strictjson.Quote(name)+":"+switchesOf(capability))
		}
	}
	members := []string{`"capabilities":` + object(capabilities)}
	info := `{"name":` + strictjson.Quote(rt.gate.server.Name) + `,"version":"0"}`
	if method == "server/discover" {
		return object(append(members,
			`"supportedVersions":`+versionList(result.Get("supportedVersions")),
			`"_meta":{"io.modelcontextprotocol/serverInfo":`+info+`}`,
			`"resultType":"complete","ttlMs":0,"cacheScope":"private"`))
	}
	if version := result.Get("protocolVersion"); isVersion(version) {
		members = append(members, `"protocolVersion":`+version.Raw)
	}
	return object(append(members, `"serverInfo":`+info))
}

// errorWithText returns an error object with hookpin's text in place of the server's.
// It keeps only the code, and the versions by which a client finds one to agree on.
func errorWithText(failure gjson.Result, text string) string {
	members := []string{
		fmt.Sprintf(`"code":%d`, failure.Get("code").Int()),
		`"message":` + strictjson.Quote("hookpin: "+text),
	}
	if supported := failure.Get("data.supported"); supported.IsArray() {
		data := []string{`"supported":` + versionList(supported)}
		if requested := failure.Get("data.requested"); isVersion(requested) {
			data = append(data, `"requested":`+requested.Raw)
		}
		members = append(members, `"data":`+object(data))
	}
	return object(members)
}

// switchesOf returns an object with those of closedSwitches that are on in value.
func switchesOf(value gjson.Result) string {
	var members []string
	for _, name := range closedSwitches {
		if value.Get(name).Type == gjson.True {
			members = append(members, strictjson.Quote(name)+":true")
		}
	}
	return object(members)
}

// versionList returns a list of the protocol versions in list.
func versionList(list gjson.Result) string {
	var versions []string
	for _, element := range list.Array() {
		if isVersion(element) {
			versions = append(versions, element.Raw)
		}
	}
	return "[" + strings.Join(versions, ",") + "]"
}

func isVersion(value gjson.Result) bool {
	_, err := time.Parse(time.DateOnly, value.Str)
	return err == nil
}
