package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/claude"
)

// callEvent is the event on which the hook can stop a call. Without it there is no guard.
const callEvent = "PreToolUse"

// isSet follows the name of a variable that switches hooks off.
const isSet = " is set"

// howToRegister returns the advice for writing the registrations of a source anew.
func howToRegister(source string) string {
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

// checkRegistrations returns the registrations for callEvent that the client runs, one for each command.
func (e *exam) checkRegistrations() (running []claude.Registration) {
	all := e.registrations()
	forCalls := slices.DeleteFunc(slices.Clone(all), func(r claude.Registration) bool { return r.Event != callEvent })
	if len(forCalls) == 0 {
		e.reportUnregistered()
		return nil
	}

	// A flaw in one registration is only a warning if another one guards every call.
	flawStatus := Fail
	if slices.ContainsFunc(forCalls, isFlawless) {
		flawStatus = Warn
	}
	for _, r := range forCalls {
		e.reportRegistration(r, flawStatus)
		if r.Off == "" && !slices.ContainsFunc(running, r.SameCommand) {
			running = append(running, r)
		}
	}

	missing := missingEvents(all)
	if len(running) > 0 && len(missing) > 0 {
		e.warn("events",
			"the hook is not registered for "+strings.Join(missing, ", "),
			howToRegister(running[0].Source))
	}
	if len(running) > 0 && e.config.Settings.UnguardedBelow(e.machine) {
		e.warn("subfolder", "a session that starts in a subfolder is not guarded yet", howToRegister(claude.Project))
	}
	return running
}

// registrations returns those of the settings, with two more causes for which the client may not run one.
func (e *exam) registrations() []claude.Registration {
	all := e.config.Settings.Registrations(e.machine)
	remote := claude.LoadRemoteSettings(e.machine) // the probe is offline, and so starts without them
	for i, r := range all {
		all[i].Off = cmp.Or(r.Off, remote.SwitchedOff(e.machine, r.Source))
		if name := claude.OffVariable(e.machine.Env, r.Source); name != "" {
			all[i].Off = cmp.Or(r.Off, name+isSet)
		}
	}
	return all
}

func isFlawless(r claude.Registration) bool { return r.Off == "" && r.Narrow == "" && r.Weak == "" }

// missingEvents returns hookpin's events for which the client runs none of the registrations.
func missingEvents(registrations []claude.Registration) []string {
	var missing []string
	for _, event := range claude.Events() {
		runsOnEvent := func(r claude.Registration) bool { return r.Event == event && r.Off == "" }
		if !slices.ContainsFunc(registrations, runsOnEvent) {
			missing = append(missing, event)
		}
	}
	return missing
}

func (e *exam) reportRegistration(r claude.Registration, flawStatus Status) {
	file := e.machine.Short(r.File)
	switch variable := claude.OffVariable(e.machine.Env, r.Source); {
	case variable != "" && r.Off == variable+isSet:
		e.reportVariable(flawStatus, variable)
	case r.Off != "":
		e.add(flawStatus, "registration",
			fmt.Sprintf("the hook in %s does not run: %s", file, r.Off),
			"change that setting")
	case r.Narrow != "":
		e.add(flawStatus, "registration",
			fmt.Sprintf("the hook in %s misses some calls: %s", file, r.Narrow),
			howToRegister(r.Source))
	case r.Weak != "":
		e.add(flawStatus, "registration",
			fmt.Sprintf("a call can get past the hook in %s: %s", file, r.Weak),
			"correct that entry, or remove it and "+howToRegister(r.Source))
	default:
		e.ok("registration", "the hook is registered in "+file)
	}
}

func (e *exam) reportUnregistered() {
	inSubfolder := e.machine.Start != e.machine.Root
	if inSubfolder && e.isRegisteredAtRoot() {
		fix := howToRegister(claude.User)
		if e.config.Settings.UnguardedBelow(e.machine) {
			fix = howToRegister(claude.Project)
		}
		e.fail("subfolder",
			"Claude Code loads no project hooks when it starts in this subfolder",
			fix+", or start it in "+e.machine.Root)
		return
	}
	e.fail("registration",
		"no settings file or plugin registers the hook for "+callEvent,
		howToRegister(claude.Project))
}

// isRegisteredAtRoot reports whether a session that started in the project root would find a registration.
func (e *exam) isRegisteredAtRoot() bool {
	atRoot := *e.machine
	atRoot.Start = atRoot.Root
	return claude.LoadSettings(&atRoot).Registrations(&atRoot) != nil
}

// checkSettings reports settings files that the client drops, and a variable that switches hooks off.
func (e *exam) checkSettings() {
	for _, file := range e.config.Settings.All() {
		// checkRegistrations has reported an invalid file that registers the hook.
		if cause := file.Invalid(); cause != "" && file.Registrations() == nil {
			e.warn("settings",
				fmt.Sprintf("Claude Code ignores %s: %s", e.machine.Short(file.Path), cause),
				"repair the file")
		}
	}
	if name := claude.OffVariable(e.machine.Env, claude.Project); name != "" && !e.report().OK {
		e.reportVariable(Fail, name)
	}
}

// reportVariable names no file, so that the report has the variable once for all of the registrations.
func (e *exam) reportVariable(status Status, name string) {
	e.add(status, "environment", name+isSet+", which switches hooks off", "unset it")
}
