// Package ci carries out "hookpin run". It starts Claude Code for an unattended job, with hooks, policy,
// pins and servers that the checkout can neither switch off nor change midway.
//
// It copies them into an owner-only folder, which lasts as long as the run and
// is read only by the binary that wrote it:
//
//	project/, user/   each layer's policy and pins; see machine.Machine.Frozen
//	job/              the policy of --policy
//	root              the project root
//	added-folders     the folders of --add-dir and additionalDirectories
//	given-N.json      each MCP configuration from the command line or from --policy-ref
//	mcp.json          the checked servers, behind the relay, for hooks and relays
//	launch.json       the same for the client, with hookpin named by its path
//	settings.json     the caller's settings and the hooks
//	preflight.json    the caller's settings and a hook that writes preflight.ok
//	audit.jsonl       this run's lines of the audit log
//
// It is no sandbox: a program that the policy lets the agent run has the job's
// own rights, over that folder too.
package ci

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// The exit statuses of a run that do not come from the agent or the pin check.
const (
	statusFound       = 1
	statusBroken      = 2
	statusInterrupted = 130
)

// statusOfSignals plus a signal's number is the status of a process that the signal ended.
const statusOfSignals = 128

// Options are the flags of "hookpin run".
type Options struct {
	Policy     string    // a policy that holds above the checkout's, if not empty
	PolicyRef  string    // a git revision to trust instead of the checkout
	FailOnDeny bool      // fail the run if anything was denied
	Summary    string    // a file to append Markdown to; GitHub's if empty
	NamesOnly  bool      // see show.Style
	Log        io.Writer // for hookpin's own words; stdout is the agent's
}

// A job is one run.
type job struct {
	Options
	machine *machine.Machine
	signals chan os.Signal // those that arrived and have not been passed on to the agent

	agent *commandLine

	// These are set by prepare.
	origin         origin          // where the project's files are read from
	dir            string          // the run's folder
	program        string          // the hookpin binary that hooks and relays run
	callerSettings claude.Settings // from the agent's --settings flags
	settings       []byte          // those and the run's own, as JSON

	summary strings.Builder // Markdown, which finish writes out
}

// Run checks the servers, runs the agent's command line argv, and returns the job's exit status.
func Run(m *machine.Machine, argv []string, options Options) (status int, err error) {
	j := &job{Options: options, machine: m, signals: make(chan os.Signal, len(stopSignals()))}

	defer signal.Stop(j.signals)
	defer func() { j.finish(status, err) }()
	if err := j.readAgent(argv); err != nil {
		return 0, err
	}
	// Signals are caught before the run's folder is made, so that none can end the process and leave it behind.
	signal.Notify(j.signals, stopSignals()...)
	if err := j.prepare(); err != nil {
		return 0, err
	}
	servers, status, err := j.checkServers()
	if status != 0 || err != nil {
		return status, err
	}
	flags, err := j.configure(servers)
	if err != nil {
		return 0, err
	}
	if err := j.preflightSettings(); err != nil {
		return 0, err
	}
	if len(j.signals) > 0 {
		j.say("interrupted before the agent was started")
		return statusInterrupted, nil
	}
	agentStatus, err := j.runAgent(j.agent.withFlags(flags...))
	if err != nil {
		return 0, err
	}
	return j.judge(agentStatus)
}

// readAgent reads the agent's command line, and the options that the Agent SDK sends on stdin.
func (j *job) readAgent(argv []string) (err error) {
	j.agent, err = parseCommandLine(argv)
	if err != nil || !slices.Contains(j.agent.words, awaitFlag) {
		return err
	}
	return j.agent.readInitialization(os.Stdin)
}

// prepare writes the policies, pins and settings to the run's folder.
func (j *job) prepare() (err error) {
	if j.PolicyRef != "" && j.agent.asksForCheckoutSettings() {
		err := errors.New("--setting-sources would run the checkout's own hooks, which --policy-ref rules out")
		return show.Hint(err, "leave it out")
	}
	if err := checkHooksCanRun(j.machine); err != nil {
		return err
	}
	j.origin, err = openOrigin(j.machine, j.PolicyRef)
	if err != nil {
		return err
	}
	if err := j.freeze(); err != nil {
		return err
	}
	j.callerSettings, err = j.readCallerSettings()
	if err != nil {
		return err
	}
	if err := j.freezeAddedFolders(); err != nil {
		return err
	}
	return j.writeSettings()
}

// configure writes the servers, and returns the flags that put the agent under this run's files.
func (j *job) configure(servers []standing.Result) ([]string, error) {
	flags, err := j.writeServers(servers)
	if err != nil {
		return nil, err
	}
	if j.PolicyRef != "" && !j.agent.limitsSources {
		flags = append(flags, sourcesFlag, claude.User)
	}
	if j.agent.initialization.carriesSettings() {
		return flags, nil
	}
	return append(flags, settingsFlag, j.path(settingsName)), nil
}

// judge reports what the hooks and relays logged, and returns the job's exit status.
func (j *job) judge(agentStatus int) (int, error) {
	tally, err := j.readTally(agentStatus > statusOfSignals)
	if err != nil {
		return 0, err
	}
	fmt.Fprintln(j.Log, "hookpin:", show.JobLog(tally.text()))
	j.summary.WriteString("\n" + tally.markdown())
	status, why := tally.judge(agentStatus, j.FailOnDeny)
	if why != "" {
		j.say(why)
	}
	return status, nil
}

// finish removes the run's folder and writes the summary. A failure of either does not change the exit status.
func (j *job) finish(status int, cause error) {
	if err := errors.Join(j.removeFolder(), j.writeSummary(status, cause)); err != nil {
		fmt.Fprintln(j.Log, "hookpin: after the run:", show.Block(err.Error()))
	}
}
