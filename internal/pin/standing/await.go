package standing

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/show"
)

// The client starts its relays beside the SessionStart hook, and holds the first prompt until that has answered.
// So the hook waits for them only while they are at work, and briefly. What comes later is told at the next prompt.
const (
	waitForRecord  = 500 * time.Millisecond // a relay writes one before it starts its server
	waitUnattended = 2 * time.Second        // as long as the client itself waits for a server
	waitAttended   = 5 * time.Second        // the person has yet to type a prompt
	lookEvery      = 10 * time.Millisecond
)

// awaitRelays waits until each relay knows what it withholds, and tells the person of those that cannot start.
func (t *Tracker) awaitRelays(ctx context.Context, since time.Time) {
	if !t.Machine.Client().Announced {
		return // no record can be found
	}
	limit := waitUnattended
	if t.isAttended() {
		limit = waitAttended
	}
	lastStarting := since // the client starts only a few servers at a time, so one may wait for the others
	isSettled := func(s claude.Server) bool {
		if !s.Relayed || s.Disabled || s.Ignored {
			return true
		}
		record, _ := t.relayRecord(Identity(s))
		if record == nil {
			return t.tellIfRelayIsMissing(s) || time.Since(lastStarting) > waitForRecord
		}
		if record.Starting {
			lastStarting = time.Now()
		}
		return !record.Starting
	}
	waiting := slices.DeleteFunc(slices.Clone(t.Config().Servers), isSettled)
	for len(waiting) > 0 && time.Since(since) < limit && ctx.Err() == nil {
		time.Sleep(lookEvery)
		waiting = slices.DeleteFunc(waiting, isSettled)
	}
}

// tellIfRelayIsMissing reports whether the client cannot find the program of a relayed entry, and tells the person.
func (t *Tracker) tellIfRelayIsMissing(s claude.Server) bool {
	program := s.RelayProgram(t.Machine)
	_, hasPath := t.Machine.Env.Lookup("PATH") // without one, the client searches folders of its own choice
	if _, err := exec.LookPath(program); err == nil || !hasPath {
		return false
	}
	hint := "put hookpin on Claude Code's PATH"
	switch {
	case slices.Equal(s.Via(), claude.ViaLauncher()):
		hint = `run "hookpin init"`
	case slices.Equal(s.Via(), claude.ViaFirstLauncher()):
		hint = `run "hookpin init --vendor"`
	case filepath.IsAbs(program):
		hint = "run " + show.ShellWords("hookpin", "wrap", show.Clip(s.Name, maxSentence))
	}
	t.Notify(fmt.Sprintf("the MCP server %.100q cannot start, because Claude Code does not find %.200q to relay it."+
		"\nhint: %s, and restart Claude Code", s.Name, program, hint))
	return true
}

// isAttended reports whether the client has anyone to ask. An older one does not say.
func (t *Tracker) isAttended() bool { return t.Machine.Env.Get("CLAUDE_CODE_SESSION_ATTENDED") == "1" }
