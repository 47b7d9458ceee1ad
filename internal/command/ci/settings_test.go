package ci

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
)

func TestMergeSettings(t *testing.T) {
	const (
		first  = `{"model": "a", "env": {"A": "1", "CLAUDE_CODE_SIMPLE": "1"}, "permissions": {"deny": ["Bash"]}}`
		second = `{"model": "b", "permissions": {"deny": ["Edit"]},
			"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "theirs"}]}]}}`
	)
	caller := claude.Settings{Files: []claude.SettingsFile{
		claude.ParseSettings("", "a", []byte(first)),
		claude.ParseSettings("", "empty", nil),
		claude.ParseSettings("", "b", []byte(second)),
	}}
	settings, err := mergeSettings(caller, "ours", "runs/1")
	if err != nil {
		t.Fatal(err)
	}
	merged, _ := json.Marshal(settings)
	paths := []string{
		"model", "env.A", "env.CLAUDE_CODE_SIMPLE", "permissions.deny",
		"hooks.PreToolUse.#.hooks.0.command", "disableAllHooks",
	}
	got := gjson.GetBytes(merged, "["+strings.Join(paths, ",")+"]|@ugly").Raw
	if want := `["b","1","0",["Bash","Edit"],["theirs","ours"],false]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
