package ci

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

// preflightSettings proves that the client accepts the caller's settings, unless they are sure to be valid.
// One invalid value makes the client drop the whole file, and the agent would then run with no hooks.
//
// It starts the client without an agent, under those settings and one hook, and sees whether that hook ran.
func (j *job) preflightSettings() error {
	isUnfamiliar := func(f claude.SettingsFile) bool { return !f.Familiar() }
	if !slices.ContainsFunc(j.callerSettings.Files, isUnfamiliar) {
		return nil
	}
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
	const notStarted = "the agent was not started, because "
	if status != 0 {
		return fmt.Errorf(notStarted+"a trial of its settings with --init-only ended with status %d", status)
	}
	if !files.Exists(j.path(preflightProofName)) {
		err := errors.New(notStarted + "Claude Code drops its --settings, and hookpin's hooks with them")
		return show.Hint(err, `"claude --settings FILE doctor" names the invalid value`)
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
	return j.writeJSON(preflightName, settings)
}
