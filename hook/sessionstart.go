package hook

import (
	"fmt"
	"strings"

	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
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
			"\nhint: make " + e.machine.Short(e.machine.StateDir) + " writable")
	}
	var wrong []standing.Verdict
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

func (e *event) pinEffect(v standing.Verdict) policy.Effect {
	return e.layers.PinEffect(standing.Subject(e.machine, v.Server()), v.Status)
}

// mostNamed keeps a message within what Claude Code shows, and what a person reads.
const mostNamed = 8

// describe says what is wrong with each server, and the next step. None of it is a server's text.
func (e *event) describe(verdicts []standing.Verdict) string {
	var lines []string
	for i, v := range verdicts {
		if i == mostNamed {
			lines = append(lines, fmt.Sprintf(`"hookpin check" shows %s more.`, show.Count(len(verdicts)-i, "server")))
			break
		}
		slot := pin.SlotOf(e.machine, v.Name, v.Source)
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
		lines = append(lines, fmt.Sprintf("the MCP server %.100q %s.\nhint: %s", v.Name, show.Clip(problem, 400), show.Clip(hint, 400)))
	}
	return strings.Join(lines, "\n")
}
