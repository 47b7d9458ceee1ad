package claude

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"hookpin/internal/parse/strictjson"
)

func TestInvalidSettings(t *testing.T) {
	const badOnFailure = `{"hooks": {"PreToolUse": [{"hooks": [
		{"type": "command", "command": "x", "onFailure": "stop"}]}]}}`
	for src, want := range map[string]string{
		fixture(t, "11"):                                "",
		fixture(t, "12"):                                "",
		"\ufeff{}":                                      "",
		`{"env": {"A": 1}, "newKey": 5}`:                "",
		`{"permissions": {"allow": [5]}}`:               "",
		`{"hooks": {"Stop": {}}}`:                       "",
		"{\n// note\n}":                                 "line 2: comments",
		`{"model": null}`:                               "model must be a string",
		`{"cleanupPeriodDays": 0}`:                      "above 0",
		`{"permissions": {"allow": "Bash"}}`:            "permissions.allow must be a list",
		`{"permissions": {"defaultMode": "x"}}`:         "one of: acceptEdits",
		`{"statusLine": {"command": "x"}}`:              "needs a type",
		`{"enabledPlugins": {"a@b": "x"}}`:              "enabledPlugins",
		`{"hooks": {"PreToolUse": [{"matcher": "x"}]}}`: `needs a list "hooks"`,
		badOnFailure:                                    "onFailure",
	} {
		if got := ParseSettings(Project, "", []byte(src)).Invalid(); !isCause(got, want) {
			t.Errorf("%s: got %q, want %q", src, got, want)
		}
	}
}

func TestWhichHandlersAreHookpins(t *testing.T) {
	for command, want := range map[string]bool{
		ProjectHandler().Command:                      true,
		"hookpin":                                     true,
		`"/opt/my tools/hookpin" hook --user`:         true,
		`"$CLAUDE_PROJECT_DIR"/.claude/hooks/hookpin`: true,
		"hookpin check":                               false,
		"cd ~/hookpin":                                false,
		"~/hookpin/lint hook":                         false,
	} {
		handler := `{"type": "command", "command": ` + strictjson.Quote(command) + `}`
		src := `{"hooks": {"PreToolUse": [{"hooks": [` + handler + `]}]}}`
		if got := ParseSettings(Project, "", []byte(src)).Registrations() != nil; got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}

func TestThePluginRegistersEveryEvent(t *testing.T) {
	data, err := os.ReadFile("../../plugin/hooks/hooks.json")
	if err != nil {
		t.Fatal(err)
	}
	file := ParseSettings(Plugin, "", data)
	var events []string
	for _, r := range file.Registrations() {
		if r.Narrow == "" && r.Weak == "" {
			events = append(events, r.Event)
		}
	}
	timeouts := strings.Count(string(data), fmt.Sprint(`"timeout": `, hookTimeout))
	if !slices.Equal(events, Events()) || timeouts != len(events) {
		t.Errorf("got %v", events)
	}
}

func TestFamiliar(t *testing.T) {
	for src, want := range map[string]bool{
		``: true,
		`{"model": "opus", "env": {"A": "1"}, "permissions": {"deny": ["Bash"], "defaultMode": "plan"}}`:    true,
		`{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "x"}]}]}}`:  true,
		`{"hooks": {"Stop": [], "PreToolUse": [{"hooks": []}, {"hooks": [{"type": "http", "url": "x"}]}]}}`: false,
		`{"spinnerVerbs": {}}`:           false,
		`{"env": {"A": null}}`:           false,
		`{"permissions": {"deny": [5]}}`: false,
		`{"permissions": {"future": 1}}`: false,
	} {
		if got := ParseSettings(Dynamic, "", []byte(src)).Familiar(); got != want {
			t.Errorf("%s: got %v", src, got)
		}
	}
}
