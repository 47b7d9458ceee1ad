package hook

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// baselineFile holds a claude.Baseline, as JSON, from when the client started.
// It is the client's, since its settings outlast /clear and its session id does not.
const baselineFile = "baseline-v1.json"

// maxCause bounds what a refusal quotes of the settings, in characters.
const maxCause = 500

// configChange refuses settings under which the hook would stop deciding.
func (e *event) configChange(context.Context) (Reply, error) {
	source := strings.TrimSuffix(e.text("source"), "_settings")
	if !slices.Contains([]string{claude.User, claude.Project, claude.Local}, source) {
		return Reply{}, nil // managed settings cannot be refused, and skills are no settings
	}
	cause := claude.LoadSettings(e.machine).Disarms(e.machine, e.loadBaseline(), source)
	if cause == "" {
		return Reply{}, nil
	}
	e.log(audit.Entry{
		Decision: policy.Deny.String(),
		Rules:    []string{"settings"},
		Note:     "the change would switch the hook off",
	})
	reason := "this session keeps its earlier settings, because " + show.Line(show.Clip(cause, maxCause)) +
		"\nhint: undo the edit, or restart Claude Code if you meant it"
	return Reply{Decision: policy.Deny, Reason: "hookpin: " + reason, Notices: []string{reason}}, nil
}

// saveBaseline notes the registrations that configChange must defend. If that fails, Disarms goes by cruder signs.
func (e *event) saveBaseline() {
	data, err := json.Marshal(claude.LoadSettings(e.machine).Baseline(e.machine))
	if err == nil {
		_ = e.session.OfClient(e.machine).Write(baselineFile, data)
	}
}

// loadBaseline returns nil if there is none that can be read.
func (e *event) loadBaseline() *claude.Baseline {
	data, err := e.session.OfClient(e.machine).Read(baselineFile)
	if err != nil {
		return nil
	}
	var baseline *claude.Baseline
	if err := json.Unmarshal(data, &baseline); err != nil {
		return nil
	}
	return baseline
}
