package standing

import (
	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/parse/weburl"
	"hookpin/internal/pin"
	"hookpin/policy"
)

// ToolFacts returns what tells whether a tool's paths are this machine's. The tool is named as the client spells it.
// What cannot be found out is left unset, and the paths then count as local.
func (t *Tracker) ToolFacts(server policy.Server, tool string) policy.ToolFacts {
	pinned, _ := pin.SlotOf(t.Machine, server.Name, server.Source).Load() // Facts reports a broken pin
	return policy.ToolFacts{Remote: t.isRemote(server, pinned), Required: requiredArguments(pinned, tool)}
}

// isRemote reports whether a server is on another machine. pinned may be nil.
func (t *Tracker) isRemote(server policy.Server, pinned *pin.Pin) bool {
	if server.Source == claude.Connector || server.Source == claude.InCopilot {
		return true
	}
	s, configured := t.entry(server)
	if !configured || s.Problem != nil || s.Launch.URL == "" {
		return false
	}
	// The client does not read an entry again, so one that was edited in mid-session says nothing of what runs.
	if pinned != nil && len(pin.ComparePart(pinned, []pin.Item{pin.Launch(t.Machine, s.Launch)})) > 0 {
		return false
	}
	address, err := weburl.Parse(Launch(t.Machine, s).URL)
	return err == nil && !weburl.Loopback(address.Host)
}

func requiredArguments(pinned *pin.Pin, tool string) (names []string) {
	if pinned == nil {
		return nil
	}
	for _, item := range pinned.Items {
		if item.Kind != pin.KindTool || claude.ToolName(pinned.Server, item.Name) != tool {
			continue
		}
		for _, name := range gjson.Get(item.JSON, "inputSchema.required").Array() {
			names = append(names, name.Str)
		}
		break // of two tools that the client spells alike, it offers one
	}
	return names
}
