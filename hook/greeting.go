package hook

import (
	"cmp"
	"fmt"

	"hookpin/internal/claude"
	"hookpin/internal/store/sessions"
)

const allIsWell = `the guard is on in this project. It speaks only when something is wrong; see "hookpin log".`

// greet tells the person what is not guarded. When all is well it says so once in a project, and then nothing.
func (e *event) greet() {
	m := e.machine
	if m.RunDir != "" {
		return // "hookpin run" has said how things stand
	}
	for _, layer := range e.servers.Layers {
		if layer.Policy != nil && layer.Policy.Audit {
			e.notify(fmt.Sprintf(`the %s policy has mode = "audit", so it only logs what it would stop`, layer.Scope))
		}
	}
	if e.copilot {
		return // it may not show the greeting, which is about Claude Code's settings
	}
	if len(e.notices) > 0 {
		return // after a warning the greeting could be untrue, so it waits for a start without one
	}
	greeting := allIsWell
	if e.servers.Config().Settings.UnguardedBelow(m) {
		greeting = "the guard is on, but " + claude.UnguardedBelowAdvice + "."
	}
	if sessions.FirstTime(m, cmp.Or(m.MainWorktree(), m.Root), greeting) {
		e.notify(greeting)
	}
}
