package hook

import (
	"fmt"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/policy"
)

// relayedStatus reads a relay's record. What it withholds never gets as far as
// a call, but on "ask" it passes what differs on, and the hook must ask.
func relayedStatus(record *standing.Record, server, tool string) (policy.PinStatus, string) {
	switch record.Status {
	case "":
	case standing.Unpinned:
		return policy.PinUnpinned, ""
	case standing.Changed:
		return policy.PinChanged, record.Cause
	default:
		return policy.PinUnverified, record.Cause
	}
	for _, item := range record.Items {
		if item.Kind == pin.KindTool.String() && claude.ToolName(server, item.Name) == tool {
			return policy.PinChanged, standing.ToolDiffers
		}
	}
	return policy.PinOK, ""
}

func (e *event) tellOfRelays(k *standing.Keeper) {
	for _, name := range k.Relays() {
		if record, _ := k.Relay(policy.Server{Name: name}); record != nil { // a call reports one that cannot be read
			e.tellOfRelay(k, name, record)
		}
	}
}

// tellOfRelay tells the person, once, what a relay has withheld.
func (e *event) tellOfRelay(k *standing.Keeper, server string, record *standing.Record) {
	var facts []string
	items := map[string]standing.Item{}
	for _, item := range record.Items {
		if fact := item.Kind + item.Pinned + item.Served; item.Withheld {
			facts, items[fact] = append(facts, fact), item
		}
	}
	if record.Status != "" && record.Status != standing.Changed {
		// What is wrong with the whole server says more than a list of its parts.
		if withheld := len(facts) > 0 || record.Status != standing.Unpinned; withheld {
			facts = []string{string(record.Status)}
		}
	}
	if facts = k.Untold(server, facts); len(facts) == 0 {
		return
	}
	slot := pin.SlotOf(e.machine, server, record.Source)
	what := fmt.Sprintf("the relay withholds all of the MCP server %.100q: %s", server, show.Clip(record.Cause, 400))
	hint := fmt.Sprintf("in another terminal, %q shows more, and %q approves it", slot.Command("check"), slot.Command("pin"))
	switch record.Status {
	case "":
		what = fmt.Sprintf("the MCP server %.100q changed since it was pinned. The relay withholds %s", server, nameItems(facts, items))
		hint = fmt.Sprintf("in another terminal, %q shows the difference, and %q approves it", slot.Command("check"), slot.Command("pin"))
	case standing.Denied:
		hint = "the rule servers denies it; remove it from Claude Code's configuration"
	case standing.Unverified:
		what = fmt.Sprintf("the MCP server %.100q could not be verified, because %s", server, show.Clip(record.Cause, 400))
	case standing.Unpinned, standing.Changed:
	}
	e.notify(what + ".\nhint: " + hint)
}

// nameItems names the items that are in the pin. The name of a new one is itself unapproved text.
func nameItems(facts []string, items map[string]standing.Item) string {
	var names []string
	for _, fact := range facts {
		if item := items[fact]; item.Pinned != "" && len(names) < mostNamed {
			names = append(names, fmt.Sprintf("the %s %.100q", item.Kind, item.Name))
		}
	}
	switch rest := len(facts) - len(names); {
	case len(names) == 0:
		return show.Count(rest, "new definition")
	case rest > 0:
		return strings.Join(names, ", ") + " and " + show.Count(rest, "other definition")
	}
	return strings.Join(names, ", ")
}
