package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/store/machine"
)

// isCause reports whether got holds want. An empty want means that there must be no cause.
func isCause(got, want string) bool {
	if want == "" {
		return got == ""
	}
	return strings.Contains(got, want)
}

// inUTF16 returns ASCII text as Windows PowerShell's ">" writes it.
func inUTF16(text string) string {
	return utf16LE + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

// dropBadModels leaves the notes that Ask would of each file with a number for its model.
func dropBadModels(m *machine.Machine) {
	for _, file := range LoadSettings(m).Files {
		if file.Get("model").Raw == "5" {
			file.answer = &answer{}
			file.dropped = "model: Expected string"
			file.remember(m)
		}
	}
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
		{"anything in another file", shared, local, `{"fallbackModel": "sonnet"}`, ""},
		{"a variable that a project cannot set", shared, local, `{"env": {"CLAUDE_CODE_SIMPLE": "1"}}`, ""},
		{"hooks off below a managed hook", managed, shared, `{"disableAllHooks": true}`, ""},

		{"hooks off", shared, shared, with(`"disableAllHooks": true`), "disableAllHooks"},
		{"hooks off locally", user, local, `{"disableAllHooks": true}`, "disableAllHooks"},
		{"removed", shared, shared, `{}`, "gone|any more"},
		{"broken JSON", shared, shared, "{" + ours, "no longer JSON|any more"},
		{"a comment", shared, shared, "// x\n{" + ours + "}", "comments"},
		{"an invalid value", shared, shared, with(`"permissions": {"allow": "Bash"}`), "permissions.allow"},
		{"a value that nobody vouches for", shared, shared, with(`"fallbackModel": "sonnet"`), "could not be asked"},
		{"one beside the plugin", plugin, user, `{"enabledPlugins": {"hookpin@m": true}, "x": 1}`, "not be asked"},
		{"hooks off in UTF-16", shared, local, inUTF16(`{"disableAllHooks": true}`), "disableAllHooks"},
		{"bare mode", shared, user, `{"env": {"CLAUDE_CODE_SIMPLE": "1"}}`, "CLAUDE_CODE_SIMPLE"},
		{"safe mode", shared, user, `{"env": {"CLAUDE_CODE_SAFE_MODE": true}}`, "CLAUDE_CODE_SAFE_MODE"},
		{"a list for the plugin", plugin, shared, `{"enabledPlugins": {"hookpin@m": ["1"]}}`, "enabledPlugins"},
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
				".claude/x":         "",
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
			dropBadModels(m)
			source := map[string]string{shared: Project, local: Local, user: User}[tc.file]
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
		dropBadModels(m)
		if cause := LoadSettings(m).Disarms(m, before, Local); (cause != "") != tc.refused {
			t.Errorf("%s beside %.40s: got %q", tc.edit, tc.shared, cause)
		}
	}
}

func TestWithNoClientWhatLoadedBeforeStillDoes(t *testing.T) {
	hooks, _ := json.Marshal(Hooks("hookpin", []string{"hook"}))
	start := `{"statusLine": {"type": "command", "command": "x"}, "hooks": ` + string(hooks)
	m := scratchMachine(t, "project", map[string]string{"project/.claude/settings.json": start + "}"})
	before := LoadSettings(m).Baseline(m)
	edited := strings.ReplaceAll(start, " ", "\n") + `, "permissions": {"allow": ["Bash(make:*)"]}}`
	if err := os.WriteFile(filepath.Join(m.ProjectDir, "settings.json"), []byte(edited), 0o644); err != nil {
		t.Fatal(err)
	}
	if cause := LoadSettings(m).Disarms(m, before, Project); cause != "" {
		t.Error(cause)
	}
}
