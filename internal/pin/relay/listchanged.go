package relay

import (
	"slices"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/pin"
)

// The relay changes what a client may list whenever the pin changes, so it
// needs list_changed notices even from a server that sends none.

// listedKinds are the parts of a pin that a client asks for in lists.
var listedKinds = [...]pin.Kind{pin.KindTool, pin.KindPrompt}

// withListChanged returns capabilities with listChanged declared for tools and prompts.
func withListChanged(capabilities gjson.Result) string {
	for _, kind := range listedKinds {
		capability := capabilities.Get(listKey(kind))
		if capability.IsObject() && !capability.Get("listChanged").Bool() {
			declared := withMember(capability, "listChanged", "true")
			capabilities = gjson.Parse(withMember(capabilities, listKey(kind), declared))
		}
	}
	return capabilities.Raw
}

// refresh takes up a new pin or policy, and has the client list again if that changes what it may see.
func (rt *router) refresh() {
	if !rt.gate.stale() {
		return
	}
	before := map[pin.Kind][]string{}
	for _, kind := range listedKinds {
		before[kind] = rt.gate.visible(kind)
	}
	rt.gate.reload()
	rt.report.reportReload()
	for _, kind := range listedKinds {
		if !slices.Equal(rt.gate.visible(kind), before[kind]) {
			rt.sendListChanged(kind)
		}
	}
}

func (rt *router) sendListChanged(kind pin.Kind) {
	params := "{}"
	if rt.subscription != nil {
		params = "{" + rt.subscription.meta() + "}"
	}
	rt.toClient(mcp.Notification("notifications/"+listKey(kind)+"/list_changed", params))
}

// A subscription is a modern client's subscriptions/listen request for list_changed notices.
type subscription struct {
	id           gjson.Result
	wanted       gjson.Result
	acknowledged bool
}

// subscriptionIDPath leads from a notice's params to the id of its subscription.
const subscriptionIDPath = `_meta.io\.modelcontextprotocol/subscriptionId`

// meta returns the member by which a notice names the subscription.
func (s *subscription) meta() string {
	return `"_meta":{"io.modelcontextprotocol/subscriptionId":` + s.id.Raw + `}`
}

// grant returns the JSON object granted, with those wanted notices added that the relay sends.
func (s *subscription) grant(granted gjson.Result) string {
	for _, kind := range listedKinds {
		key := listKey(kind) + "ListChanged"
		if s.wanted.Get(key).Bool() && !granted.Get(key).Bool() {
			granted = gjson.Parse(withMember(granted, key, "true"))
		}
	}
	return granted.Raw
}

// subscribe takes note of a request for any of the notices that the relay sends.
func (rt *router) subscribe(m mcp.Message) {
	if m.Method != "subscriptions/listen" {
		return
	}
	s := &subscription{id: m.ID, wanted: m.Params.Get("notifications")}
	if s.grant(gjson.Result{}) != "" {
		rt.subscription = s
	}
}

func (rt *router) isSubscription(key requestKey) bool {
	return rt.subscription != nil && keyOf(rt.subscription.id) == key
}

// acknowledge passes on the server's acknowledgement of a subscription, with the relay's own notices added.
func (rt *router) acknowledge(m mcp.Message) {
	id := m.Params.Get(subscriptionIDPath)
	if rt.isSubscription(keyOf(id)) {
		rt.subscription.acknowledged = true
		byServer := m.Params.Get("notifications")
		if granted := rt.subscription.grant(byServer); granted != byServer.Raw {
			m.Raw = mcp.Notification(m.Method, withMember(m.Params, "notifications", granted))
		}
	}
	rt.toClient(m.Raw)
}

// takeOverSubscription is called when the server has ended req. If that is the subscription, and it was the relay
// that promised the notices, the relay keeps it open in the server's place and reports true. Otherwise it is over.
func (rt *router) takeOverSubscription(req request) bool {
	s := rt.subscription
	switch {
	case !rt.isSubscription(keyOf(req.id)):
		return false
	case withListChanged(rt.capabilities) == rt.capabilities.Raw:
		rt.subscription = nil
		return false
	case !s.acknowledged:
		s.acknowledged = true
		params := `{"notifications":` + s.grant(gjson.Result{}) + `,` + s.meta() + `}`
		rt.toClient(mcp.Notification("notifications/subscriptions/acknowledged", params))
	}
	return true
}
