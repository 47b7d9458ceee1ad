package doctor

import (
	"slices"
	"strings"

	"hookpin/internal/claude"
)

// initFor returns the command that writes the registrations of a source anew.
func initFor(source string) string {
	switch source {
	case claude.User:
		return `run "hookpin init --user"`
	case claude.Managed:
		return `have an administrator compare it with "hookpin export managed"`
	case claude.Plugin:
		return "install hookpin where the plugin's README says"
	}
	return `run "hookpin init"`
}

// checkRegistrations returns the PreToolUse registrations that the client runs.
func (e *exam) checkRegistrations() (live []claude.Registration) {
	m := e.machine
	all := e.config.Settings.Registrations(m)
	var events []string
	status := Fail // of a flaw, unless another registration has none
	for _, r := range all {
		if r.Off == "" {
			events = append(events, r.Event)
		}
		if r.Event == "PreToolUse" && r.Off+r.Narrow+r.Weak == "" {
			status = Warn
		}
	}
	all = slices.DeleteFunc(all, func(r claude.Registration) bool { return r.Event != "PreToolUse" })
	for _, r := range all {
		file := m.Short(r.File)
		switch {
		case r.Off != "":
			e.add(status, "registration", "change that setting", "the hook in %s does not run: %s", file, r.Off)
			continue
		case r.Narrow != "":
			e.add(status, "registration", initFor(r.Source), "the hook in %s misses some calls: %s", file, r.Narrow)
		case r.Weak != "":
			e.add(status, "registration", "correct that entry, or remove it and "+initFor(r.Source), "a call can get past the hook in %s: %s", file, r.Weak)
		default:
			e.add(OK, "registration", "", "the hook is registered in %s", file)
		}
		if !slices.ContainsFunc(live, r.SameCommand) {
			live = append(live, r)
		}
	}
	missing := slices.DeleteFunc(claude.Events(), func(event string) bool { return slices.Contains(events, event) })
	switch {
	case len(all) == 0:
		e.reportUnregistered()
	case len(live) > 0 && len(missing) > 0:
		e.add(Warn, "events", initFor(live[0].Source), "the hook is not registered for %s", strings.Join(missing, ", "))
	}
	return live
}

func (e *exam) reportUnregistered() {
	atRoot := *e.machine
	atRoot.Start = atRoot.Root
	if claude.LoadSettings(&atRoot).Registrations(&atRoot) != nil && atRoot.Start != e.machine.Start {
		e.add(Fail, "subfolder", `start it in `+atRoot.Root+`, or run "hookpin init --user"`, "Claude Code loads no project hooks when it starts in this subfolder")
		return
	}
	e.add(Fail, "registration", initFor(claude.Project), "no settings file or plugin registers the hook for PreToolUse")
}

func (e *exam) checkSettings() {
	for _, file := range e.config.Settings.All() {
		// A file that registers the hook has been reported already.
		if cause := file.Invalid(); cause != "" && file.Registrations() == nil {
			e.add(Warn, "settings", "repair the file", "Claude Code ignores %s: %s", e.machine.Short(file.Path), cause)
		}
	}
	if name := claude.OffVariable(e.machine.Env); name != "" {
		e.add(Fail, "environment", "unset it", "%s is set, so Claude Code runs no hooks", name)
	}
}
