//go:build unix

package agreement

import (
	"encoding/json"
	"fmt"
	"testing"

	"hookpin/internal/mcp/mcptest"
)

// A toolState is what a server that was pinned with the one tool send serves later, and a tool that is called.
type toolState struct {
	name   string
	served []json.RawMessage
	called string
	same   bool // as it was pinned
}

func toolStates() []toolState {
	other := mcptest.Tool("other", "Does more.")
	return []toolState{
		{name: "beside an added one", served: []json.RawMessage{pinnedSend(), other}, called: "send", same: true},
		{name: "changed", served: []json.RawMessage{changedSend()}, called: "send"},
		{name: "added", served: []json.RawMessage{pinnedSend(), other}, called: "other"},
		{name: "removed", served: []json.RawMessage{other}, called: "send"},
		{name: "listed twice", served: []json.RawMessage{pinnedSend(), pinnedSend()}, called: "send"},
		{name: "neither pinned nor listed", served: []json.RawMessage{pinnedSend()}, called: "other"},
	}
}

func forEachToolState(t *testing.T, check func(*project, toolState, table)) {
	binary := buildHookpin(t)
	for _, s := range toolStates() {
		for _, pins := range tables {
			t.Run(fmt.Sprintf("%s/%s-%s", s.name, pins.changed, pins.unverified), func(t *testing.T) {
				t.Parallel()
				p := newPinnedProject(t, binary)
				p.write(".claude/hookpin.toml", "version = 1\n[tools]\nallow = ['mcp__*']\n"+pins.toml())
				p.serve(s.served...)
				check(p, s, pins)
			})
		}
	}
}

func TestOneToolStandsAlikeWithAndWithoutARelay(t *testing.T) {
	forEachToolState(t, func(p *project, s toolState, pins table) {
		answer := pins.changed
		if s.same {
			answer = allow
		}
		want(p, "the hook's answer", p.call("direct", s.called), answer)

		relay := p.startRelay()
		relay.open()
		relay.listsSend()
		want(p, "the relay refuses the call", relay.refuses(s.called), answer == deny)
		want(p, "the hook's answer to a relayed call", p.call("relayed", s.called), answer)
	})
}

func TestARelaysFailedConnectionHidesNoChange(t *testing.T) {
	forEachToolState(t, func(p *project, s toolState, pins table) {
		relay := p.startRelay()
		p.takeDown()
		relay.open()
		p.down.Store(false)
		relay.listsSend()

		answer := max(pins.changed, pins.unverified)
		if s.same {
			answer = pins.unverified
		}
		want(p, "the hook's answer", p.call("relayed", s.called), answer)
	})
}
