package claude

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"hookpin/internal/parse/strictjson"
)

func TestSettingsThatAreNotJSON(t *testing.T) {
	for src, want := range map[string]string{
		fixture(t, "11"):       "",
		fixture(t, "12"):       "",
		"\ufeff{}":             "",
		utf16LE + "{\x00}\x00": "",
		utf16BE + "\x00{\x00}": "UTF-16",
		utf16LE + "{\x00":      "line 1: it is not valid JSON",
		"{\n// note\n}":        "line 2: comments",
		"[]":                   "not a JSON object",
		"{\n\u00a0\"a\": 1}":   `line 2: it is not valid JSON: unexpected '\u00a0'`,
		"{“a”: 1}":             "line 1: it is not valid JSON: unexpected '“'",
		"{\n\"a\": tr":         "line 2: it is not valid JSON, or is cut short",
	} {
		if got := ParseSettings(Project, "", []byte(src)).Invalid(); !isCause(got, want) {
			t.Errorf("%q: got %q, want %q", src, got, want)
		}
	}
}

func TestTheMarkCoversNoFault(t *testing.T) {
	const mark = `"autoUpdatesChannel":"rc"`
	for src, want := range map[string]string{
		"{ }\n":                           "{ " + mark + "}\n",
		`{"a":{}}`:                        `{"a":{},` + mark + "}",
		`{"a":1,}`:                        `{"a":1,,` + mark + "}",
		`{"autoUpdatesChannel":"stable"}`: `{"autoUpdatesChannel":"stable",` + mark + "}",
		`{"autoUpdatesChannel":"x"}`:      `{"autoUpdatesChannel":"x"}`,
		`[`:                               `[`,
	} {
		if got := ParseSettings(Project, "", []byte(src)).marked(); got != want {
			t.Errorf("%s: got %s", src, got)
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

func TestUnusual(t *testing.T) {
	const group = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "x"}]}`
	for src, want := range map[string]string{
		``: "",
		`{"model": "opus", "env": {"A": "1"}, "permissions": {"deny": ["Bash"], "defaultMode": "plan"}}`: "",

		`{"hooks": {"Stop": [], "PreToolUse": [` + group + `]}}`: "",
		`{"hooks": {"PreToolUse": ` + group + `}}`:               "hooks.PreToolUse",
		`{"hooks": {"Bogus": [` + group + `]}}`:                  "hooks.Bogus[]",

		`{"hooks": {"PreToolUse": [{"hooks": [{"type": "http", "url": "x"}]}]}}`:     "hooks.PreToolUse[]",
		`{"hooks": {"PreSkillShellCommand": [{"type": "command", "command": "x"}]}}`: "hooks.PreSkillShellCommand[]",

		`{"spinnerVerbs": {}}`:           "spinnerVerbs",
		`{"env": {"A": null}}`:           "env",
		`{"permissions": {"deny": [5]}}`: "permissions.deny",
		`{"permissions": {"future": 1}}`: "permissions.future",
	} {
		if got := ParseSettings(Dynamic, "", []byte(src)).Unusual(); got != want {
			t.Errorf("%s: got %q", src, got)
		}
	}
}
