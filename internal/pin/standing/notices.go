package standing

import (
	"fmt"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/policy"
)

// These keep a message within what Claude Code shows, and what a person reads.
const (
	mostNamed   = 8   // servers or definitions
	maxSentence = 400 // characters of a problem or a hint
)

// describe says what is wrong with each server, and the next step. None of it is a server's text.
func (t *Tracker) describe(checks []savedCheck) string {
	var lines []string
	for i, c := range checks {
		if i == mostNamed {
			lines = append(lines, fmt.Sprintf(`"hookpin check" shows %s more.`, show.Count(len(checks)-i, "server")))
			break
		}
		problem, hint := t.problemAndHint(c)
		lines = append(lines, fmt.Sprintf("the MCP server %.100q %s.\nhint: %s",
			c.Name, show.Clip(problem, maxSentence), show.Clip(hint, maxSentence)))
	}
	return strings.Join(lines, "\n")
}

func (t *Tracker) problemAndHint(c savedCheck) (problem, hint string) {
	if c.denied() {
		return "is denied by the rule servers: " + c.Facts.Denial, "remove it, and restart " + t.Machine.ClientName()
	}
	switch c.Facts.Status {
	case policy.PinUnpinned:
		problem = "is not pinned"
		hint = "review it in another terminal: " + t.command("pin", c.server())
	case policy.PinChanged:
		problem = "changed since it was pinned: " + c.Facts.Detail
		hint = "read the difference, and accept it if you trust it, in another terminal: " +
			t.command("pin", c.server())
	default:
		problem = "could not be verified, because " + c.Facts.Detail
		hint = fmt.Sprintf("%q shows more", t.command("check", c.server()))
	}
	if c.Hint != "" {
		hint = c.Hint
	}
	return problem, hint
}

// command returns the hookpin command of this name for one server. Only --mcp-config leads it to a file of Copilot's.
func (t *Tracker) command(name string, server policy.Server) string {
	command := pin.SlotOf(t.Machine, server.Name, server.Source).Command(name)
	if !t.Machine.Copilot || server.Source != claude.Dynamic {
		return command
	}
	if s, configured := t.entry(server); configured {
		command += " --mcp-config " + show.Line(show.ShellWords(s.File))
	}
	return command
}

// tellOfHint tells the person of a stopped server's own next step. The model is only told to ask for "hookpin pin".
func (t *Tracker) tellOfHint(c savedCheck) {
	if c.Hint != "" && t.decide(c).Pins != policy.Allow {
		t.Notify(t.describe([]savedCheck{c}))
	}
}

// TellOfRelays tells the person what the session's relays have withheld since they were last told.
func (t *Tracker) TellOfRelays() {
	start, _ := t.loadStart()
	for _, name := range start.Relayed {
		record, _ := t.relayRecord(policy.Server{Name: name}) // a call reports one that cannot be read
		if record != nil {
			t.tellOfRelay(name, record)
		}
	}
}

// tellOfRelay tells the person, once, what a relay has withheld.
func (t *Tracker) tellOfRelay(server string, record *RelayRecord) {
	news := relayNews(record)
	if len(news) == 0 {
		return
	}
	untold := t.addToList(toldPrefix+pin.FileName(server), news)
	if len(untold) == 0 {
		return
	}

	slot := pin.SlotOf(t.Machine, server, record.Source)
	cause := show.Clip(record.Facts.Detail, maxSentence)
	what := fmt.Sprintf("the relay withholds all of the MCP server %.100q: %s", server, cause)
	hint := fmt.Sprintf("in another terminal, %q shows more, and %q accepts it",
		slot.Command("check"), slot.Command("pin"))
	switch status := record.Facts.Status; {
	case record.Facts.Denial != "":
		hint = "the rule servers denies it; remove it from " + t.Machine.ClientName() + "'s configuration"
	case status == policy.PinOK:
		what = fmt.Sprintf("the MCP server %.100q changed since it was pinned. The relay withholds %s",
			server, nameItems(record.Items, untold))
		hint = fmt.Sprintf("in another terminal, %q shows the difference, and %q accepts it",
			slot.Command("check"), slot.Command("pin"))
	case status == policy.PinUnverified, status == policy.PinBroken:
		what = fmt.Sprintf("the MCP server %.100q could not be verified, because %s", server, cause)
	}
	t.Notify(what + ".\nhint: " + hint)
}

// relayNews returns a key for each thing in a record that the person should hear of once.
func relayNews(record *RelayRecord) []string {
	var withheld []string
	for _, item := range record.Items {
		if item.Withheld {
			withheld = append(withheld, item.key())
		}
	}
	status := record.Facts.Status
	switch {
	case status == policy.PinOK, status == policy.PinChanged:
		return withheld
	case status == policy.PinUnpinned && len(withheld) == 0:
		return nil // the policy lets it be served
	}
	// What is wrong with the whole server says more than a list of its parts.
	return []string{storedStatus(record.Facts)}
}

// nameItems names the items with these keys, but only counts the new ones, whose names are unaccepted text too.
func nameItems(items []RelayItem, keys []string) string {
	byKey := map[string]RelayItem{}
	for _, item := range items {
		byKey[item.key()] = item
	}
	var names []string
	for _, key := range keys {
		item := byKey[key]
		if item.Pinned != "" && len(names) < mostNamed {
			names = append(names, fmt.Sprintf("the %s %.100q", item.Kind, item.Name))
		}
	}
	unnamed := len(keys) - len(names)
	switch {
	case len(names) == 0:
		return show.Count(unnamed, "new definition")
	case unnamed > 0:
		return strings.Join(names, ", ") + " and " + show.Count(unnamed, "other definition")
	}
	return strings.Join(names, ", ")
}
