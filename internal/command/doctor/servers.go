package doctor

import (
	"fmt"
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
		e.addError(Warn, "configuration", problem, "")
	}
	for _, r := range standing.Inspect(e.machine, layers, e.config.Servers, nil) {
		if r.Server.Problem != nil || r.Server.Ignored {
			continue // It is among the problems above.
		}
		if r.Server.Relayed {
			e.checkRelayCanStart(r.Server)
		}
		e.checkPin(layers, r)
		e.checkRelease(r)
		e.checkVariables(r.Server)
	}
}

func (e *exam) checkRelayCanStart(s claude.Server) {
	program := s.RelayProgram(e.machine)
	if _, err := exec.LookPath(program); err != nil {
		e.warn("relay",
			fmt.Sprintf("server %s cannot start: there is no %s to relay it", s.Name, program),
			"install it, or run: "+show.ShellWords("hookpin", "wrap", s.Name))
	}
	if file := e.config.Settings.RefusesRelay(e.machine, s, s.Via()); file != "" {
		e.warn("relay",
			fmt.Sprintf("server %s cannot start: %s refuses its wrapped command", s.Name, e.machine.Short(file)),
			show.ShellWords("hookpin", "unwrap", s.Name))
	}
}

// checkPin puts into words how a server stands and what the policy decides of it. It reports the first weakness only.
func (e *exam) checkPin(layers policy.Layers, r standing.Result) {
	server := "server " + r.Server.Name
	pinCommand := r.Slot.Command("pin")
	decision := r.Decision()
	decisionIfChanged := layers.DecideServer(standing.Identity(r.Server), policy.PinFacts{Status: policy.PinChanged})
	switch {
	case decision.Denial != "":
		e.warn("servers",
			server+" is denied by the rule servers: "+decision.Denial,
			"remove it from Claude Code's configuration")
	case r.Facts.Status == policy.PinBroken:
		e.addError(Warn, "pin", r.Cause, pinCommand)
	case decision.Skipped:
		e.warn("pin", server+" is not checked against a pin", "tighten [pins], and run: "+pinCommand)
	case r.Facts.Status == policy.PinUnpinned:
		e.warn("pin", server+" is not pinned", pinCommand)
	case decisionIfChanged.Pins == policy.Allow:
		e.warn("pin", server+" may change without being stopped", "tighten [pins]")
	case r.Facts.Status == policy.PinChanged:
		// No server is started here, so only the launch can have been found to differ.
		e.warn("pin", server+" is not launched as it was pinned", "restore its entry, or run: "+pinCommand)
	default:
		e.reportPinned(r.Server)
	}
}

// reportPinned reports a server whose pin is in order, with a warning if it could be relayed and is not.
func (e *exam) reportPinned(s claude.Server) {
	switch {
	case s.Relayed:
		e.ok("pin", fmt.Sprintf("server %s is pinned and relayed", s.Name))
	case s.Source == claude.Plugin || s.Source == claude.Managed:
		e.ok("pin", fmt.Sprintf("server %s is pinned; a %s server cannot be relayed", s.Name, s.Source))
	default:
		fix := show.ShellWords("hookpin", "wrap", s.Name)
		if s.Launch.Transport != mcp.Stdio {
			fix += `, and "hookpin login" if it needs one`
		}
		e.warn("relay",
			fmt.Sprintf("server %s is pinned but not relayed, so a change in mid-session reaches the model", s.Name),
			fix)
	}
}

func (e *exam) checkVariables(s claude.Server) {
	if _, unset := s.Expand(e.machine); unset != nil {
		e.warn("configuration",
			fmt.Sprintf("server %s uses %s, which is not set", s.Name, strings.Join(unset, ", ")),
			"set it, or give a default as in ${NAME:-value}")
	}
}
