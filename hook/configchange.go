package hook

import (
	"encoding/json"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// baselineFile holds a claude.Baseline, as JSON, from when the client started.
const baselineFile = "baseline-v1.json"

// clientState is kept for the client's process where that is known: its settings outlast /clear, and its session id does not.
func (e *event) clientState() *sessions.Session {
	if pid := e.machine.Env.Get("CLAUDE_PID"); pid != "" {
		return sessions.Open(e.machine, pid+" "+e.machine.Start)
	}
	return e.session
}

// noteRegistrations saves what configChange must defend. Without that it falls back on cruder signs.
func (e *event) noteRegistrations() {
	// By then the files may hold an edit that the client was told to ignore.
	if source := e.text("source"); source == "clear" || source == "compact" {
		return
	}
	if data, err := json.Marshal(claude.LoadSettings(e.machine).Baseline(e.machine)); err == nil {
		_ = e.clientState().Write(baselineFile, data)
	}
}

// configChange refuses settings under which the hook would stop deciding.
func (e *event) configChange() (Reply, error) {
	source, _ := strings.CutSuffix(e.text("source"), "_settings")
	if source != claude.User && source != claude.Project && source != claude.Local {
		return Reply{}, nil // managed settings cannot be refused, and skills are no settings
	}
	var before *claude.Baseline
	if data, err := e.clientState().Read(baselineFile); err != nil || json.Unmarshal(data, &before) != nil {
		before = nil
	}
	cause := claude.LoadSettings(e.machine).Disarms(e.machine, before, source)
	if cause == "" {
		return Reply{}, nil
	}
	e.log(audit.Entry{Decision: policy.Deny.String(), Rules: []string{"settings"}, Note: "the change would switch the hook off"}, true)
	reason := "this session keeps its earlier settings, because " + show.Line(show.Clip(cause, 500)) +
		"\nhint: undo the edit, or restart Claude Code if you meant it"
	return Reply{Decision: policy.Deny, Reason: "hookpin: " + reason, Notices: []string{reason}}, nil
}
