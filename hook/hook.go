// Package hook speaks Claude Code's hook protocol, and GitHub Copilot CLI's form of it. For each event it gathers
// facts, has the policy package decide, records the outcome and replies.
//
// It fails closed: whatever goes wrong is an error, and the reply that comes
// with an error blocks. A result that cannot be checked is replaced instead,
// with no error, since blocking would still show it to the model. A log that
// cannot be written is reported in the reply, and blocks nothing.
//
// It reads policies and pins, writes to the state folder, and may start an MCP
// server to compare it with its pin. It prints nothing, installs no signal
// handler and never exits. Several goroutines may use it at once.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// Options say where and how the hook runs.
type Options struct {
	// Env is the environment, as from os.Environ. It is required: unless it
	// names the home folder, every call is an error and is denied.
	Env []string
	// User is set if the hook guards all of a user's projects. A missing user policy is then the default one.
	User bool
	// RunDir is the folder in which "hookpin run" froze the policy and the pins, if it started the agent.
	RunDir string
	// System, if set, is a folder whose subfolders hookpin and claude-code stand in
	// for the machine-wide ones. It keeps a test from reading the organisation's policy.
	System string
	// Program, if set, returns the path of the hookpin binary, as os.Executable does.
	// At session start the hook then has Claude Code's shell run it on the output of a failed command.
	Program func() (string, error)
	// Extend, if set, is told before the hook waits for a server, and for how long at most.
	Extend func(wait time.Duration)
}

// Handle answers one hook input, a JSON object. After an error the reply blocks, and names the error.
// Neither the reply nor the error refers to data, so the caller may use that memory again.
//
// If the input has no cwd, the process's working directory stands in for it.
func Handle(data []byte, options Options) (Reply, error) {
	return HandleContext(context.Background(), data, options)
}

// HandleContext is Handle with a way to end the wait for MCP servers. When ctx
// is done, those that the hook has started are stopped, and count as unverified.
func HandleContext(ctx context.Context, data []byte, options Options) (reply Reply, err error) {
	e := &event{options: options}
	defer func() {
		if cause := recover(); cause != nil {
			err = show.Hint(fmt.Errorf("an internal error: %v", cause), show.OwnFault)
		}
		if err != nil && reply.Decision != policy.Deny {
			reply, err = e.fail(data, err)
		}
		reply.copilot = e.copilot
	}()

	e.input, err = parseInput(data)
	if err != nil {
		e.input = skimInput(data)
		return Reply{}, BadInput(err)
	}
	handler := e.handler()
	if handler == nil {
		return Reply{}, nil // an event that hookpin has nothing to say about
	}
	if err := e.readCalls(); err != nil {
		reply, _ = e.fail(data, err)
		return reply, nil // the fault is the call's, so this is a denial like any other
	}
	if err := e.load(); err != nil {
		return Reply{}, err
	}
	e.findCopilotServer(ctx)
	reply, err = handler(ctx)
	e.noteCopilotQuestion(reply.Decision)
	reply.Event = e.name
	reply.Notices = append(reply.Notices, e.notices...)
	return reply, err
}

// An event is one hook input, with all that answering it needs.
type event struct {
	input
	options  Options
	machine  *machine.Machine
	session  *sessions.Session
	policies *policyfile.Policies
	servers  *standing.Tracker // under the current policies
	earlier  *standing.Tracker // under policies.Earlier; nil if there are none
	notices  []string
}

// The events that the hook answers, besides those of a call that has run.
const (
	preToolUse     = "PreToolUse"
	skillCommand   = "PreSkillShellCommand" // a Bash call that no PostToolUse follows
	sessionStart   = "SessionStart"
	promptSubmit   = "UserPromptSubmit"
	configChange   = "ConfigChange"
	directoryAdded = "DirectoryAdded"
	geminiCall     = "BeforeTool"
)

// isCall reports whether an event asks if a call may run.
func isCall(event string) bool { return event == preToolUse || event == skillCommand }

// isResult reports whether an event tells of a call that has run.
func isResult(event string) bool { return event == audit.EventResult || event == audit.EventFailure }

func (e *event) handler() func(context.Context) (Reply, error) {
	switch e.name {
	case preToolUse, skillCommand:
		return e.preToolUse
	case audit.EventResult, audit.EventFailure:
		return e.postToolUse
	case sessionStart:
		return e.sessionStart
	case promptSubmit:
		return e.promptSubmit
	case configChange:
		return e.configChange
	case directoryAdded:
		return e.directoryAdded
	case geminiCall:
		return refuseGemini
	}
	return nil
}

// refuseGemini answers the copy of the registration that "gemini hooks migrate" makes. Silence would look like a guard.
func refuseGemini(context.Context) (Reply, error) {
	return Reply{}, show.Hint(errors.New("hookpin cannot judge the tools of Gemini CLI"),
		`take hookpin out of the hooks in .gemini/settings.json; "hookpin relay" can still guard its MCP servers`)
}

// load finds the project and the session, and reads the policies.
func (e *event) load() error {
	if err := e.findMachine(); err != nil {
		return err
	}
	if e.copilot {
		if err := e.joinCopilotSession(); err != nil {
			return err
		}
	}
	e.session = sessions.Open(e.machine, e.sessionID)
	e.setPolicies(policyfile.ForSession(e.machine, e.session, e.occasion()))
	e.tellOfPolicies()
	return nil
}

func (e *event) setPolicies(policies *policyfile.Policies) {
	e.policies = policies
	// A session keeps its project root, even if the policy that marked the root is deleted.
	e.machine = e.policies.Current.Machine
	e.servers = e.newTracker(e.policies.Current)
	if e.policies.Earlier != nil {
		e.earlier = e.newTracker(*e.policies.Earlier)
	}
}

func (e *event) newTracker(under policyfile.Version) *standing.Tracker {
	return &standing.Tracker{
		Machine: under.Machine,
		Layers:  under.Layers,
		Session: e.session,
		Bypass:  e.text("permission_mode") == "bypassPermissions",
		Waiting: e.options.Extend,
		Log:     e.log,
		Notify:  e.notify,

		KeepDenials: e.policies.Earlier != nil,
	}
}

func (e *event) findMachine() error {
	if e.cwd == "" {
		e.cwd, _ = os.Getwd() // machine.Find says so if it needed one
	}
	m, err := machine.Find(e.options.Env, e.cwd, e.options.System)
	if err != nil {
		return err
	}
	m.UserLayer = e.options.User
	if e.copilot {
		m = m.InCopilot(e.cwd)
	}
	e.machine = m.InRun(e.options.RunDir)
	return nil
}

// fail logs an error, and returns the answer to it.
func (e *event) fail(data []byte, cause error) (Reply, error) {
	reply := Abandon(data, cause)
	e.logFailure()
	reply.Notices = append(reply.Notices, e.notices...)
	if reply.Result != "" {
		return reply, nil
	}
	return reply, cause
}

// logFailure logs that the event could not be finished, if the state folder can be found.
func (e *event) logFailure() {
	defer func() { _ = recover() }() // the fault that is being logged may strike again, and the reply must get out
	if e.machine == nil {
		if err := e.findMachine(); err != nil {
			return
		}
	}
	entry := audit.Entry{Decision: policy.Deny.String(), Rules: []string{policy.InputRule}, Note: "the hook failed"}
	if e.name == audit.EventResult {
		entry.Note = "the hook failed, so the result was withheld"
	}
	e.log(entry)
}

// notify adds to what the person, and not the model, is told.
func (e *event) notify(notice string) {
	if notice != "" && !slices.Contains(e.notices, notice) {
		e.notices = append(e.notices, notice)
	}
}

// log writes one audit line about the event.
func (e *event) log(entry audit.Entry) { e.logOnce(entry, true) }

// logOnce is log for an event that several registrations of the hook may see. See audit.Record.
func (e *event) logOnce(entry audit.Entry, first bool) {
	entry.Session = e.sessionID
	entry.Agent = e.agentID
	entry.Project = e.machine.Root
	entry.CallID = e.text("tool_use_id") // the client's own, which Copilot does not give
	entry.Event = cmp.Or(entry.Event, e.name)
	if entry.Event == skillCommand { // so that whatever counts calls counts this one
		entry.Event = audit.EventCall
		entry.Note = cmp.Or(entry.Note, audit.NoteSkill)
	}
	entry.Tool = cmp.Or(entry.Tool, e.call.Tool)
	entry.Server = cmp.Or(entry.Server, e.call.Server.Name)
	audit.Record(e.machine, entry, !first, func(dir string, err error) {
		hint := "calls are still checked, but not recorded; make " + e.machine.Short(dir) + " writable"
		e.notify(show.Hint(err, hint).Error())
	})
}
