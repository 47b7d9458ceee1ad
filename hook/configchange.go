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
// It is kept by the client's process and not by session, since /clear starts a new session under the same settings.
const baselineFile = "baseline-v1.json"

// maxCause bounds what a refusal quotes of the settings, in characters.
const maxCause = 500

// configChange refuses settings under which the hook would stop deciding.
func (e *event) configChange(ctx context.Context) (Reply, error) {
	source := strings.TrimSuffix(e.text("source"), "_settings")
	if !slices.Contains([]string{claude.User, claude.Project, claude.Local}, source) {
		return Reply{}, nil // managed settings cannot be refused, and skills are no settings
	}
	if e.machine.RunDir != "" {
		return Reply{}, nil // the settings of a run outrank the rest, and name the binary with no shell between
	}
	cause := e.askClient(ctx, claude.LoadSettings(e.machine)).Disarms(e.machine, e.loadBaseline(), source)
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

// askClient has the client that runs this hook say which of the settings load. If it cannot, they come back unchanged.
func (e *event) askClient(ctx context.Context, settings claude.Settings) claude.Settings {
	if e.options.Extend != nil {
		e.options.Extend(claude.AskTimeout)
	}
	asked, _ := settings.Ask(ctx, e.machine, settings.ProgramOfHook(e.machine))
	return asked
}

// saveBaseline notes the registrations that configChange must defend. If that fails, Disarms works without them.
func (e *event) saveBaseline(ctx context.Context) {
	settings := claude.LoadSettings(e.machine)
	if settings.MayHideServers() {
		settings = e.askClient(ctx, settings)
	}
	data, err := json.Marshal(settings.Baseline(e.machine))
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
