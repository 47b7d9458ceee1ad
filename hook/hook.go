// Package hook speaks Claude Code's hook protocol. For each event it gathers
// facts, has the policy package decide, records the outcome and replies.
//
// It fails closed: whatever goes wrong is an error, which the caller must turn
// into a block. A log that cannot be written is the exception; it is reported
// in the reply and blocks nothing.
package hook

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"hookpin/internal/gather"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// Options say where and how the hook runs.
type Options struct {
	Env    []string // the environment, as from os.Environ
	User   bool     // it guards all of a user's projects, so a missing user policy is the default one
	RunDir string   // the frozen files of "hookpin run"
	System string   // stands in for the machine-wide folders, in tests

	// Extend, if set, is told before the hook waits for a server, and for how long at most.
	Extend func(wait time.Duration)
}

// An event is one hook input, with all that answering it needs.
type event struct {
	input
	options Options
	machine *machine.Machine
	session *sessions.Session
	layers  policy.Layers
	broken  error // why one of the layers is broken
	notices []string
}

// Handle answers one hook input. After an error the reply blocks.
func Handle(data []byte, options Options) (reply Reply, err error) {
	e := &event{options: options}
	defer func() {
		if cause := recover(); cause != nil {
			err = show.Hint(fmt.Errorf("an internal error: %v", cause), `this is a fault in hookpin; upgrade it, or report it with the output of "hookpin version"`)
		}
		if err != nil {
			reply = e.failed(reply, err)
		}
	}()
	if e.input, err = parseInput(data); err != nil {
		return withholdResult(data, err)
	}
	handler := e.handler()
	if handler == nil {
		return Reply{}, nil // an event that hookpin has nothing to say about
	}
	if err := e.gather(); err != nil {
		return Reply{}, err
	}
	reply, err = handler()
	reply.Event, reply.Notices = e.name, append(reply.Notices, e.notices...)
	return reply, err
}

func (e *event) handler() func() (Reply, error) {
	switch e.name {
	case preToolUse:
		return e.preToolUse
	case "PostToolUse", "PostToolUseFailure":
		return e.postToolUse
	case "SessionStart":
		return e.startSession
	case "UserPromptSubmit":
		return e.promptSubmit
	case "ConfigChange":
		return e.configChange
	}
	return nil
}

const preToolUse = "PreToolUse"

// locate finds the project and the state folder.
func (e *event) locate() (err error) {
	if e.cwd == "" {
		e.cwd, _ = os.Getwd() // host.Find says so if it needed one
	}
	if e.machine, err = machine.Find(e.options.Env, e.cwd, e.options.System); err != nil {
		return err
	}
	e.machine.UserLayer = e.options.User
	e.machine = e.machine.InRun(e.options.RunDir)
	return nil
}

func (e *event) gather() error {
	if err := e.locate(); err != nil {
		return err
	}
	e.session = sessions.Open(e.machine, e.sessionID)
	e.layers, e.broken = policyfile.SessionLayers(e.machine, e.session)
	return nil
}

func (e *event) facts() policy.Facts {
	facts := gather.Facts(e.machine)
	facts.ValidJSON = true // parseInput has checked all of the input
	return facts
}

// startSession does what every session needs, then checks the pins.
func (e *event) startSession() (Reply, error) {
	e.session.Sweep(time.Now())
	if e.broken != nil {
		e.notify("the policy is broken, so tool calls are denied until it is repaired.\n" + e.broken.Error())
	}
	e.log(audit.Entry{}, true)
	e.noteRegistrations()
	return e.sessionStart()
}

// failed returns the reply that blocks after an error, and logs it if it can.
func (e *event) failed(reply Reply, cause error) Reply {
	if reply.Decision != policy.Deny {
		reply = Failure(cause)
		reply.Event = cmp.Or(e.name, reply.Event)
		if e.machine != nil || e.locate() == nil {
			e.log(audit.Entry{Decision: policy.Deny.String(), Rules: []string{policy.InputRule}, Note: "the hook failed"}, true)
		}
	}
	return reply
}

// notify adds to what the person, and not the model, is told.
func (e *event) notify(notice string) {
	if !slices.Contains(e.notices, notice) {
		e.notices = append(e.notices, notice)
	}
}

// mayWait announces a wait for servers, and returns its limit.
func (e *event) mayWait() time.Duration {
	wait := e.layers.PinTimeout()
	if e.options.Extend != nil {
		e.options.Extend(wait)
	}
	return wait
}

// log writes one audit line about the event. If another registration of the
// hook was first, only a run's own log still needs it.
func (e *event) log(entry audit.Entry, first bool) {
	entry.Session, entry.Agent, entry.Project, entry.CallID = e.sessionID, e.agentID, e.machine.Root, e.useID
	entry.Event, entry.Tool = cmp.Or(entry.Event, e.name), cmp.Or(entry.Tool, e.call.Tool)
	entry.Server = cmp.Or(entry.Server, e.call.Server.Name)
	var dirs []string
	if first {
		dirs = append(dirs, e.machine.StateDir)
	}
	if e.machine.RunDir != "" {
		dirs = append(dirs, e.machine.RunDir)
	}
	for _, dir := range dirs {
		if err := audit.Append(dir, entry); err != nil {
			e.notify(err.Error() + "\nhint: calls are still checked, but not recorded; make " + e.machine.Short(dir) + " writable")
		}
	}
}
