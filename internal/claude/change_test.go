package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// isCause reports whether got holds want. An empty want means that there must be no cause.
func isCause(got, want string) bool {
	if want == "" {
		return got == ""
	}
	return strings.Contains(got, want)
}

func TestDisarms(t *testing.T) {
	hooks := func(command string, args ...string) string {
		data, _ := json.Marshal(Hooks(command, args))
		return `"hooks":` + string(data)
	}
	const (
		shared  = "project/.claude/settings.json"
		local   = "project/.claude/settings.local.json"
		user    = ".claude/settings.json"
		managed = "system/claude-code/managed-settings.json"
		plugin  = "plugin/hooks/hooks.json"
	)
	ours := hooks("hookpin", "hook")
	with := func(extra string) string { return "{" + ours + "," + extra + "}" }
	edited := func(old, replacement string) string { return "{" + strings.ReplaceAll(ours, old, replacement) + "}" }

	longerPath := "$HOME/tools" + string(filepath.ListSeparator) + "$HOME/bin"

	// The hook is registered in the file home, and then file gets new content.
	for _, tc := range []struct{ name, home, file, content, want string }{
		{"a new permission", shared, local, `{"permissions": {"allow": ["Bash(make:*)"]}}`, ""},
		{"a model and a variable", shared, shared, with(`"model": "opus", "env": {"DEBUG": "1"}`), ""},
		{"a PATH with the same hookpin", shared, local, `{"env": {"PATH": "` + longerPath + `"}}`, ""},
		{"a longer timeout", shared, shared, edited(`"timeout":60`, `"timeout":90`), ""},
		{"another hook", shared, local, "{" + hooks("lint") + "}", ""},
		{"a fault in another file", shared, local, `{"model": 5, "disableAllHooks": true}`, ""},
		{"hooks off below a managed hook", managed, shared, `{"disableAllHooks": true}`, ""},

		{"hooks off", shared, shared, with(`"disableAllHooks": true`), "disableAllHooks"},
		{"hooks off locally", user, local, `{"disableAllHooks": true}`, "disableAllHooks"},
		{"removed", shared, shared, `{}`, "gone|any more"},
		{"broken JSON", shared, shared, "{" + ours, "no longer JSON|any more"},
		{"a comment", shared, shared, "// x\n{" + ours + "}", "comments"},
		{"an invalid value", shared, shared, with(`"permissions": {"allow": "Bash"}`), "permissions.allow"},
		{"a later key", shared, shared, with(`"hooks": {}`), "gone|any more"},
		{"another command", shared, shared, edited(`"hookpin"`, `"true"`), "command is changed|any more"},
		{"a matcher", shared, shared, edited(`{"hooks":[`, `{"matcher":"Read","hooks":[`), "matcher"},
		{"a condition", shared, shared, edited(`"type"`, `"if":"Read","type"`), `"if"`},
		{"in the background", shared, shared, edited(`"type"`, `"async":true,"type"`), "async"},
		{"a background copy", user, shared, edited(`"type"`, `"async":true,"type"`), "async"},
		{"a copy that fails open", user, local, edited(`"block"`, `"continue"`), "takes its place|"},
		{"the plugin off", plugin, shared, `{"enabledPlugins": {"hookpin@m": false}}`, "enabledPlugins"},
		{"a shell prefix", shared, local, `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}`, "CLAUDE_CODE_SHELL_PREFIX"},
		{"a PATH without hookpin", shared, local, `{"env": {"PATH": "$HOME/tools"}}`, "PATH"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			content := map[string]string{
				tc.home:             "{" + ours + "}",
				"project/.claude/x": "",
				"bin/hookpin":       "",
				"bin/hookpin.exe":   "",
			}
			if tc.home == plugin {
				content[user] = `{"enabledPlugins": {"hookpin@m": true}}`
				content[installedPlugins] = `{"plugins": {"hookpin@m": [{"installPath": "$HOME/plugin"}]}}`
			}
			m := scratchMachine(t, "project", content)
			m.Env = append(m.Env, "PATH="+filepath.Join(m.Home, "bin"))
			before := LoadSettings(m).Baseline(m)
			after := strings.ReplaceAll(tc.content, "$HOME", filepath.ToSlash(m.Home))
			if err := os.Chmod(filepath.Join(m.Home, "bin/hookpin"), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(m.Home, tc.file), []byte(after), 0o644); err != nil {
				t.Fatal(err)
			}
			// After "|" stands what is said if the session's start was not seen.
			want, unseen, differs := strings.Cut(tc.want, "|")
			if !differs {
				unseen = want
			}
			source := map[string]string{shared: Project, local: Local}[tc.file]
			if got := LoadSettings(m).Disarms(m, before, source); !isCause(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
			if got := LoadSettings(m).Disarms(m, nil, source); !isCause(got, unseen) {
				t.Errorf("with no baseline: got %q, want %q", got, unseen)
			}
		})
	}
}

func TestDisarmsAHookThatAFlagRegisters(t *testing.T) {
	hooks, _ := json.Marshal(Hooks("hookpin", []string{"hook"}))
	const off, ordinary = `{"disableAllHooks": true}`, `{"model": "opus"}`
	for _, tc := range []struct {
		shared, edit string
		refused      bool
	}{
		{"{}", ordinary, false},
		{off, ordinary, false},
		{`{"disableAllHooks": true, "hooks": ` + string(hooks) + "}", ordinary, false},
		{`{"model": 5, "hooks": ` + string(hooks) + "}", ordinary, false},
		{"{}", off, true},
	} {
		m := scratchMachine(t, "project", map[string]string{"project/.claude/settings.json": tc.shared})
		before := LoadSettings(m).Baseline(m)
		if err := os.WriteFile(filepath.Join(m.ProjectDir, "settings.local.json"), []byte(tc.edit), 0o644); err != nil {
			t.Fatal(err)
		}
		if cause := LoadSettings(m).Disarms(m, before, Local); (cause != "") != tc.refused {
			t.Errorf("%s beside %.40s: got %q", tc.edit, tc.shared, cause)
		}
	}
}
