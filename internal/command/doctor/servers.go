package doctor

import (
	"os/exec"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/policy"
)

func (e *exam) checkServers(layers policy.Layers) {
	for _, problem := range e.config.Problems {
		problem.File = e.machine.Short(problem.File)
		e.addError(Warn, "configuration", "", problem)
	}
	for _, r := range standing.Inspect(e.machine, layers, e.config.Servers, nil) {
		s := r.Server
		if s.Problem != nil {
			continue
		}
		if s.Relayed {
			e.checkRelay(s)
		}
		e.checkPin(layers, r)
		if _, unset := s.Expand(e.machine); unset != nil {
			e.add(Warn, "configuration", "set it, or give a default as in ${NAME:-value}", "server %s uses %s, which is not set", s.Name, strings.Join(unset, ", "))
		}
	}
}

func (e *exam) checkRelay(s claude.Server) {
	if _, err := exec.LookPath(s.Via()[0]); err != nil {
		e.add(Warn, "relay", "install it, or run: "+show.ShellWords("hookpin", "wrap", s.Name), "server %s cannot start: there is no %s to relay it", s.Name, s.Via()[0])
	}
	if file := e.config.Settings.RefusesRelay(e.machine, s, s.Via()); file != "" {
		e.add(Warn, "relay", show.ShellWords("hookpin", "unwrap", s.Name), "server %s cannot start: %s refuses its wrapped command", s.Name, e.machine.Short(file))
	}
}

func (e *exam) checkPin(layers policy.Layers, r standing.Result) {
	s, pin := r.Server, r.Slot.Command("pin")
	decision := r.Decision()
	ifChanged := layers.DecideServer(standing.Identity(s), policy.PinFacts{Status: policy.PinChanged})
	switch {
	case decision.Denial != "":
		e.add(Warn, "servers", "remove it from Claude Code's configuration", "server %s is denied by the rule servers: %s", s.Name, decision.Denial)
	case r.Facts.Status == policy.PinBroken:
		e.addError(Warn, "pin", pin, r.Cause)
	case decision.Skipped:
		e.add(Warn, "pin", "tighten [pins], and run: "+pin, "server %s is not checked against a pin", s.Name)
	case r.Facts.Status == policy.PinUnpinned:
		e.add(Warn, "pin", pin, "server %s is not pinned", s.Name)
	case ifChanged.Pins == policy.Allow:
		e.add(Warn, "pin", "tighten [pins]", "server %s may change without being stopped", s.Name)
	case r.Facts.Status == policy.PinChanged:
		e.add(Warn, "pin", "restore its entry, or run: "+pin, "server %s is not launched as it was pinned", s.Name)
	case s.Relayed:
		e.add(OK, "pin", "", "server %s is pinned and relayed", s.Name)
	case s.Source == claude.Plugin || s.Source == claude.Managed:
		e.add(OK, "pin", "", "server %s is pinned; a %s server cannot be relayed", s.Name, s.Source)
	default:
		wrap := show.ShellWords("hookpin", "wrap", s.Name)
		if s.Launch.Transport != mcp.Stdio {
			wrap += `, and "hookpin login" if it needs one`
		}
		e.add(Warn, "relay", wrap, "server %s is pinned but not relayed, so a change in mid-session reaches the model", s.Name)
	}
}
