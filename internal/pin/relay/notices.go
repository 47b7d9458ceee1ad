package relay

import (
	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/pin"
)

// The relay changes what a client may list whenever the pin changes, so it
// needs list_changed notices even from a server that sends none.

var listed = [...]pin.Kind{pin.KindTool, pin.KindPrompt}

// withNotices returns capabilities with listChanged declared for tools and prompts.
func withNotices(capabilities gjson.Result) string {
	for _, kind := range listed {
		if c := capabilities.Get(listKey(kind)); c.IsObject() && !c.Get("listChanged").Bool() {
			capabilities = gjson.Parse(with(capabilities, listKey(kind), with(c, "listChanged", "true")))
		}
	}
	return capabilities.Raw
}

// refresh takes up a new pin or policy, and has the client list again if that changes what it may see.
func (r *router) refresh() {
	if !r.stale() {
		return
	}
	before := [...]string{r.view(listed[0]), r.view(listed[1])}
	r.reload()
	if r.policyErr != nil {
		r.warn("%v", r.policyErr)
	}
	r.publish()
	for i, kind := range listed {
		if r.view(kind) != before[i] {
			r.notify(kind)
		}
	}
}

func (r *router) notify(kind pin.Kind) {
	params := "{}"
	if r.subscription != nil {
		params = "{" + r.subscription.meta() + "}"
	}
	r.toClient(mcp.Notification("notifications/"+listKey(kind)+"/list_changed", params))
}

// A subscription is a modern client's subscriptions/listen request for list_changed notices.
type subscription struct {
	id           gjson.Result
	wanted       gjson.Result
	acknowledged bool
}

func (s *subscription) meta() string {
	return `"_meta":{"io.modelcontextprotocol/subscriptionId":` + s.id.Raw + `}`
}

// grant returns the JSON object granted, with the notices that the relay sends added.
func (s *subscription) grant(granted gjson.Result) string {
	for _, kind := range listed {
		if key := listKey(kind) + "ListChanged"; s.wanted.Get(key).Bool() && !granted.Get(key).Bool() {
			granted = gjson.Parse(with(granted, key, "true"))
		}
	}
	return granted.Raw
}

func (r *router) subscribe(m mcp.Message) {
	if m.Method != "subscriptions/listen" {
		return
	}
	if s := (&subscription{id: m.ID, wanted: m.Params.Get("notifications")}); s.grant(gjson.Result{}) != "" {
		r.subscription = s
	}
}

func (r *router) unsubscribe(key requestKey) {
	if r.subscription != nil && keyOf(r.subscription.id) == key {
		r.subscription = nil
	}
}

func (r *router) acknowledge(m mcp.Message) {
	s, granted := r.subscription, m.Params.Get("notifications")
	if s != nil && keyOf(m.Params.Get(`_meta.io\.modelcontextprotocol/subscriptionId`)) == keyOf(s.id) {
		if s.acknowledged = true; s.grant(granted) != granted.Raw {
			m.Raw = mcp.Notification(m.Method, with(m.Params, "notifications", s.grant(granted)))
		}
	}
	r.toClient(m.Raw)
}

// outlive keeps open a subscription that the server has ended, if it was the
// relay that promised the notices. It reports whether req is that subscription.
func (r *router) outlive(req request) bool {
	s := r.subscription
	if s == nil || keyOf(s.id) != keyOf(req.id) {
		return false
	}
	if withNotices(r.capabilities) == r.capabilities.Raw {
		r.subscription = nil
		return false
	}
	if !s.acknowledged {
		s.acknowledged = true
		r.toClient(mcp.Notification("notifications/subscriptions/acknowledged", `{"notifications":`+s.grant(gjson.Result{})+`,`+s.meta()+`}`))
	}
	return true
}
