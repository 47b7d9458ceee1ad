package mcp

import (
	"encoding/json"
	"time"
)

// Some servers answer the first listing at once, and announce more tools when they have loaded them.

// MaxLinger bounds the whole wait for those.
const MaxLinger = 3 * time.Second

const toolsChanged = "notifications/tools/list_changed"

// subscribe asks a modern server for the notices that a legacy one sends unasked.
func (c *caller) subscribe() {
	if c.isModern {
		c.send("subscriptions/listen", `{"notifications":{"toolsListChanged":true},`+modernMeta+`}`)
	}
}

// awaitLateTools lists again after each notice of a change, until there is none for as long as linger says.
// A server that fails or leaves meanwhile has served what it listed last.
func (c *caller) awaitLateTools(tools []json.RawMessage, linger Linger) []json.RawMessage {
	end := time.Now().Add(c.shareOfTime(MaxLinger))
	for {
		wait := min(linger(tools), time.Until(end))
		if wait <= 0 || !c.awaitChange(time.After(wait)) {
			return tools
		}
		later, err := c.listAll("tools")
		if err != nil {
			return tools
		}
		tools = later
	}
}

// awaitChange reports whether the server has announced other tools since the last listing began, or does so in time.
func (c *caller) awaitChange(giveUp <-chan time.Time) bool {
	for !c.sawChange {
		if _, err := c.next(giveUp); err != nil && !isRequestError(err) {
			return false
		}
	}
	c.sawChange = false
	return true
}
