package ci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

const (
	notStarted = "the agent was not started, because "
	dropped    = notStarted + "Claude Code drops its --settings, and hookpin's hooks with them"
)

// preflightSettings proves that the client accepts the caller's settings. One invalid
// value makes the client drop the whole file, and the agent would then run with no hooks.
func (j *job) preflightSettings() error {
	if len(j.callerSettings.Files) == 0 {
		return nil
	}
	merged := claude.ParseSettings(claude.Dynamic, settingsFlag, j.settings)
	merged, err := merged.Ask(context.Background(), j.machine, j.agentProgram())
	switch {
	case merged.Invalid() != "":
		return show.Hint(fmt.Errorf("%s: %s", dropped, merged.Invalid()), "repair that value")
	case err == nil, merged.Unusual() == "":
		return nil
	}
	return j.tryWholeCommand()
}

// agentProgram returns the client that the command names, or none if the command is a wrapper.
func (j *job) agentProgram() claude.Program {
	path, err := exec.LookPath(j.agent.words[0])
	if err != nil || !claude.IsProgramName(path) {
		return claude.Program{}
	}
	path, _ = filepath.Abs(path)
	return claude.Program{Path: path, Search: claude.LoadSettings(j.machine).FindProgram(j.machine).Search}
}

// tryWholeCommand is for a client that cannot be asked, as behind a wrapper. It starts
// the command without an agent, under the settings and one hook, and sees whether that hook ran.
func (j *job) tryWholeCommand() error {
	if err := j.writePreflightSettings(); err != nil {
		return err
	}
	argv := j.agent.startWithFlags("--init-only", sourcesFlag, "", settingsFlag, j.path(preflightName))
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stderr = j.Log
	status, err := j.runProcess(cmd)
	if err != nil {
		return err
	}
	if status != 0 {
		return fmt.Errorf(notStarted+"a trial of its settings with --init-only ended with status %d", status)
	}
	if !files.Exists(j.path(preflightProofName)) {
		return show.Hint(errors.New(dropped),
			`to learn why, copy them to .claude/settings.json in an empty folder, and run "claude doctor" there`)
	}
	return nil
}

// writePreflightSettings writes the run's settings, changed so that the only hook to fire is one that writes a file.
func (j *job) writePreflightSettings() error {
	settings, err := mergeSettings(j.callerSettings, j.program, j.dir)
	if err != nil {
		return err
	}
	// --init-only fires the hooks of three events, and the caller's must not run an extra time. Leaving
	// them out hides no fault, because an invalid hook of these events makes the client drop only that hook.
	hooks := settings["hooks"].(object)
	delete(hooks, "Setup")
	delete(hooks, "SessionEnd")
	proof := filepath.ToSlash(j.path(preflightProofName))
	writeProof := claude.NewHandler("echo > " + show.ShellWords(proof))
	hooks["SessionStart"] = []claude.Group{{Hooks: []claude.Handler{writeProof}}}
	data, err := json.Marshal(settings)
	return errors.Join(err, j.write(preflightName, data))
}
