package hook

import (
	"fmt"
	"strings"

	"hookpin/internal/pin"
	"hookpin/internal/relayed"
	"hookpin/internal/text"
	"hookpin/internal/verdict"
	"hookpin/internal/verify"
	"hookpin/policy"
)

// sessionStart checks the pins and tells the person what is wrong. It cannot stop the client.
func (e *event) sessionStart() (Reply, error) {
	source := e.text("source")
	if source == "compact" {
		return Reply{}, nil // the same servers, and the same session
	}
	k := e.keeper()
	verdicts, err := k.Start(source)
	if err != nil {
		e.notify("the servers' verdicts cannot be kept, so they are checked again and again: " + err.Error() +
			"\nhint: make " + e.host.Short(e.host.StateDir) + " writable")
	}
	var wrong []verdict.Verdict
	for _, v := range verdicts {
		if v.Denial != "" || v.Status == policy.PinChanged || e.pinEffect(v) != policy.Allow {
			wrong = append(wrong, v)
		}
	}
	if len(wrong) > 0 {
		e.notify(e.describe(wrong))
	}
	e.tellOfRelays(k)
	return Reply{}, nil
}

func (e *event) pinEffect(v verdict.Verdict) policy.Effect {
	return e.layers.PinEffect(verify.Subject(e.host, v.Server()), v.Status)
}

// mostNamed keeps a message within what Claude Code shows, and what a person reads.
const mostNamed = 8

// describe says what is wrong with each server, and the next step. None of it is a server's text.
func (e *event) describe(verdicts []verdict.Verdict) string {
	var lines []string
	for i, v := range verdicts {
		if i == mostNamed {
			lines = append(lines, fmt.Sprintf(`"hookpin check" shows %s more.`, text.Count(len(verdicts)-i, "server")))
			break
		}
		slot := pin.SlotOf(e.host, v.Name, v.Source)
		problem, hint := "could not be verified, because "+v.Detail, fmt.Sprintf("%q shows more", slot.Command("check"))
		switch {
		case v.Denial != "":
			problem, hint = "is denied by the rule servers: "+v.Denial, "remove it, and restart Claude Code"
		case v.Status == policy.PinUnpinned:
			problem, hint = "is not pinned", "review it in another terminal: "+slot.Command("pin")
		case v.Status == policy.PinChanged:
			problem, hint = "changed since it was pinned: "+v.Detail, "read the difference, and approve it if you trust it, in another terminal: "+slot.Command("pin")
		}
		if v.Hint != "" && v.Denial == "" {
			hint = v.Hint
		}
		lines = append(lines, fmt.Sprintf("the MCP server %.100q %s.\nhint: %s", v.Name, text.Clip(problem, 400), text.Clip(hint, 400)))
	}
	return strings.Join(lines, "\n")
}

func (e *event) tellOfRelays(k *verdict.Keeper) {
	for _, name := range k.Relays() {
		if record, _ := k.Relay(policy.Server{Name: name}); record != nil { // a call reports one that cannot be read
			e.tellOfRelay(k, name, record)
		}
	}
}

// tellOfRelay tells the person, once, what a relay has withheld.
func (e *event) tellOfRelay(k *verdict.Keeper, server string, record *relayed.Record) {
	var facts []string
	items := map[string]relayed.Item{}
	for _, item := range record.Items {
		if fact := item.Kind + item.Pinned + item.Served; item.Withheld {
			facts, items[fact] = append(facts, fact), item
		}
	}
	if record.Status != "" && record.Status != relayed.Changed {
		// What is wrong with the whole server says more than a list of its parts.
		if withheld := len(facts) > 0 || record.Status != relayed.Unpinned; withheld {
			facts = []string{string(record.Status)}
		}
	}
	if facts = k.Untold(server, facts); len(facts) == 0 {
		return
	}
	slot := pin.SlotOf(e.host, server, record.Source)
	what := fmt.Sprintf("the relay withholds all of the MCP server %.100q: %s", server, text.Clip(record.Cause, 400))
	hint := fmt.Sprintf("in another terminal, %q shows more, and %q approves it", slot.Command("check"), slot.Command("pin"))
	switch record.Status {
	case "":
		what = fmt.Sprintf("the MCP server %.100q changed since it was pinned. The relay withholds %s", server, nameItems(facts, items))
		hint = fmt.Sprintf("in another terminal, %q shows the difference, and %q approves it", slot.Command("check"), slot.Command("pin"))
	case relayed.Denied:
		hint = "the rule servers denies it; remove it from Claude Code's configuration"
	case relayed.Unverified:
		what = fmt.Sprintf("the MCP server %.100q could not be verified, because %s", server, text.Clip(record.Cause, 400))
	case relayed.Unpinned, relayed.Changed:
	}
	e.notify(what + ".\nhint: " + hint)
}

// nameItems names the items that are in the pin. The name of a new one is itself unapproved text.
func nameItems(facts []string, items map[string]relayed.Item) string {
	var names []string
	for _, fact := range facts {
		if item := items[fact]; item.Pinned != "" && len(names) < mostNamed {
			names = append(names, fmt.Sprintf("the %s %.100q", item.Kind, item.Name))
		}
	}
	switch rest := len(facts) - len(names); {
	case len(names) == 0:
		return text.Count(rest, "new definition")
	case rest > 0:
		return strings.Join(names, ", ") + " and " + text.Count(rest, "other definition")
	}
	return strings.Join(names, ", ")
}
