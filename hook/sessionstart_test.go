package hook

import (
	"fmt"
	"testing"
	"time"

	"hookpin/internal/pin/standing"
	"hookpin/policy"
)

func TestSessionStartWaitsForWhatARelayWithholds(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	wrapped := fmt.Sprintf(`{"command": "hookpin", "args": ["relay", "mail", "--http", %q], "url": %[1]q}`, r.url)
	r.write(".mcp.json", `{"mcpServers": {"mail": `+wrapped+`}}`)
	relay := r.startRelay()
	record := standing.RelayRecord{Source: "project", Facts: policy.PinFacts{Status: policy.PinOK}, Starting: true}
	_ = relay.Write(record)
	record.Starting = false
	record.Items = []standing.RelayItem{{Kind: "tool", Name: "send", Pinned: "h1:a", Served: "h1:b", Withheld: true}}
	time.AfterFunc(100*time.Millisecond, func() { _ = relay.Write(record) })
	r.start("startup", `withholds the tool "send"`)
	r.want(r.prompt("").Notice(), "")
}
