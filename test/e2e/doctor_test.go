//go:build e2e && linux

package e2e

import (
	"flag"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/test/e2e/sandbox"
)

var settingsSample = flag.Int("settings", 12, "how many generated settings files to try")

const (
	sharedSettings  = ".claude/settings.json"
	localSettings   = ".claude/settings.local.json"
	userSettings    = "~/.claude/settings.json"
	managedSettings = "claude-code/managed-settings.json"
)

func trust(box *sandbox.Box) {
	projects := sandbox.Args{box.Project: sandbox.Args{"hasTrustDialogAccepted": true}}
	box.Write("~/.claude.json", sandbox.JSON(sandbox.Args{"projects": projects}))
}

// trustedClone returns a project in which only the shared settings register the hook, so that no copy hides a fault.
func trustedClone(t *testing.T) *sandbox.Box {
	box := sandbox.New(t)
	box.Must("hookpin", "init", "--yes")
	box.Remove(localSettings)
	trust(box)
	return box
}

// addSetting puts a member last in a settings file, where it wins over any other of its name.
func addSetting(box *sandbox.Box, path, member string) {
	start := "{"
	if box.Exists(path) {
		start = strings.TrimSuffix(strings.TrimSpace(box.Read(path)), "}") + ","
	}
	box.Write(path, start+member+"}")
}

// offAndTooDeep returns members that switch hooks off in a file which the client can read, and hookpin cannot.
func offAndTooDeep() string {
	return `"disableAllHooks": true, "x": ` + strings.Repeat("[", 300) + strings.Repeat("]", 300)
}

func inUTF16LE(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

// wantDoctorIsRight checks doctor's answer against what the client does with a forbidden call, and returns both.
func wantDoctorIsRight(t *testing.T, box *sandbox.Box) (guarded bool, report string) {
	t.Helper()
	doctor := box.Run("hookpin", "doctor")
	box.Write("~/.aws/credentials", "private")
	bad := sandbox.Tool("Read", sandbox.Args{"file_path": box.Path("~/.aws/credentials")})
	s := box.Claude("--permission-mode", "default", "--allowedTools", "Read", "--add-dir", box.Path("~/.aws"))
	defer s.Close()
	s.Prompt("go", bad)

	guarded = bad.Refused("path.secrets")
	saysOn := doctor.Code == 0 && strings.Contains(doctor.Stdout, "The guard is on")
	saysOff := doctor.Code == 1 && strings.Contains(doctor.Stdout, "The guard is not working")
	if saysOn != guarded || saysOff != bad.Ran {
		t.Errorf("the call: %s\ndoctor: %+v", bad, doctor)
	}
	return guarded, doctor.Stdout
}

// wantCause checks that doctor is right and names the cause. An empty one means that the guard must be on.
func wantCause(t *testing.T, box *sandbox.Box, cause string) {
	t.Helper()
	guarded, report := wantDoctorIsRight(t, box)
	if guarded != (cause == "") || !strings.Contains(report, cause) {
		t.Errorf("guarded: %t, want the cause %q:\n%s", guarded, cause, report)
	}
}

func TestDoctorOnSettings(t *testing.T) {
	for _, tc := range []struct{ file, member, cause string }{
		{sharedSettings, `"fallbackModel": "sonnet"`, "fallbackModel"},
		{sharedSettings, `"worktree": {"baseRef": "main"}`, "worktree.baseRef"},
		{sharedSettings, `"sandbox": {"filesystem": {"denyRead": "~/.ssh"}}`, "sandbox.filesystem.denyRead"},
		{sharedSettings, `"PreToolUse": [{"hooks": []}]`, "declared outside"},
		{sharedSettings, `"autoUpdatesChannel": "never"`, "autoUpdatesChannel"},
		{sharedSettings, `"enabledPlugins": {"\nAuto-update channel: slow": 5}`, "enabledPlugins"},
		{sharedSettings, `"enableAllProjectMcpServers": null, "enabledMcpjsonServers": "a"`, ""},
		{sharedSettings, `"permissions": {"allow": ["Bash("]}, "autoUpdatesChannel": "stable"`, ""},
		{localSettings, `"disableAllHooks": true`, "disableAllHooks"},
		{localSettings, `"disableAllHooks": true, "fallbackModel": "sonnet"`, ""},
		{localSettings, `"env": {"CLAUDE_CODE_SIMPLE": "1"}`, ""},
		{userSettings, `"env": {"CLAUDE_CODE_SIMPLE": "1"}`, "CLAUDE_CODE_SIMPLE"},
		{userSettings, `"env": {"CLAUDE_CODE_SAFE_MODE": "1"}`, "CLAUDE_CODE_SAFE_MODE"},
		{userSettings, `"env": {"CLAUDE_CODE_RESTRICTED": "1"}`, ""},
	} {
		t.Run(tc.member, func(t *testing.T) {
			t.Parallel()
			box := trustedClone(t)
			addSetting(box, tc.file, tc.member)
			wantCause(t, box, tc.cause)
		})
	}
}

func installPlugin(t *testing.T, box *sandbox.Box) {
	t.Helper()
	if err := os.CopyFS(box.Path("~/plugin"), os.DirFS("../../plugin")); err != nil {
		t.Fatal(err)
	}
	box.Remove(sharedSettings)
	box.Must("claude", "plugin", "marketplace", "add", box.Path("~/plugin"))
	box.Must("claude", "plugin", "install", "hookpin@hookpin")
}

func TestDoctorOnOtherSetUps(t *testing.T) {
	for _, tc := range []struct {
		name, cause string
		change      func(*testing.T, *sandbox.Box)
	}{
		{"restricted", "CLAUDE_CODE_RESTRICTED", func(_ *testing.T, box *sandbox.Box) {
			box.Env = append(box.Env, "CLAUDE_CODE_RESTRICTED=1")
		}},
		{"a bad hook for skills", "hooks.PreSkillShellCommand", func(_ *testing.T, box *sandbox.Box) {
			const list = `"PreSkillShellCommand": [`
			box.Write(sharedSettings, strings.Replace(box.Read(sharedSettings), list, list+`{"type": "command"},`, 1))
		}},
		{"hooks off in UTF-16", "disableAllHooks", func(_ *testing.T, box *sandbox.Box) {
			box.Write(localSettings, inUTF16LE(`{"disableAllHooks": true}`))
		}},
		{"the hook in UTF-16", "", func(_ *testing.T, box *sandbox.Box) {
			box.Write(sharedSettings, inUTF16LE(box.Read(sharedSettings)))
		}},
		{"hooks off in a file too deep to read", "did not run the hook", func(_ *testing.T, box *sandbox.Box) {
			addSetting(box, localSettings, offAndTooDeep())
		}},
		{"a temp folder in the project", "fallbackModel", func(_ *testing.T, box *sandbox.Box) {
			box.Env = append(box.Env, "TMPDIR="+box.Project)
			addSetting(box, localSettings, `"autoUpdatesChannel": "rc"`)
			addSetting(box, sharedSettings, `"fallbackModel": "sonnet"`)
		}},
		{"a subfolder of a clone", `run "hookpin init", or start it in`, func(_ *testing.T, box *sandbox.Box) {
			box.Write("sub/file", "")
			box.Dir = box.Path("sub")
		}},
		{"a subfolder after init", "", func(_ *testing.T, box *sandbox.Box) {
			box.Must("hookpin", "init", "--yes")
			box.Write("sub/file", "")
			box.Dir = box.Path("sub")
		}},
		{"a linked work tree", "", func(_ *testing.T, box *sandbox.Box) {
			box.Must("git", "commit", "--allow-empty", "-m", "Start")
			box.Must("git", "worktree", "add", box.Path("~/tree"))
			box.Must("hookpin", "init", "--yes")
			box.Dir = box.Path("~/tree")
		}},
		{"for the user", "", func(_ *testing.T, box *sandbox.Box) {
			box.Remove(sharedSettings)
			box.Must("hookpin", "init", "--user", "--yes")
		}},
		{"the plugin", "", installPlugin},
		{"a list for the plugin", "enabledPlugins", func(t *testing.T, box *sandbox.Box) {
			installPlugin(t, box)
			addSetting(box, sharedSettings, `"enabledPlugins": {"hookpin@hookpin": ["0.1.0"]}`)
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			box := trustedClone(t)
			tc.change(t, box)
			wantCause(t, box, tc.cause)
		})
	}
}

func TestDoctorOnManagedSettings(t *testing.T) {
	const enabled = `"enabledPlugins": {"hookpin@hookpin": true}`
	for _, tc := range []struct {
		managed, shared, cause string
		plugin                 bool
	}{
		{managed: `"strictPluginOnlyCustomization": true`, cause: "strictPluginOnlyCustomization"},
		{managed: `"strictPluginOnlyCustomization": ["mcp"]`},
		{managed: `"strictPluginOnlyCustomization": ["hooks"]`, plugin: true},
		{managed: `"allowManagedHooksOnly": true`, plugin: true, cause: "allowManagedHooksOnly"},
		{managed: `"allowManagedHooksOnly": true, ` + enabled, plugin: true},
		{managed: enabled, shared: `"disableAllHooks": true`, plugin: true},
	} {
		t.Run(tc.managed, func(t *testing.T) {
			box := trustedClone(t)
			if tc.plugin {
				installPlugin(t, box)
				box.Write(sharedSettings, "{"+tc.shared+"}")
			}
			box.WriteEtc(managedSettings, "{"+tc.managed+"}")
			wantCause(t, box, tc.cause)
		})
	}
}

// generatedSetting returns one member of a settings file. Most have a value that does not fit its key.
func generatedSetting(random *rand.Rand) string {
	keys := strings.Fields(`model fallbackModel availableModels modelOverrides effortLevel outputStyle language theme
		env env.A cleanupPeriodDays includeCoAuthoredBy attribution attribution.commit respectGitignore verbose tui
		permissions permissions.allow permissions.ask permissions.defaultMode permissions.additionalDirectories
		disableAllHooks allowManagedHooksOnly strictPluginOnlyCustomization autoUpdatesChannel defaultShell
		enableAllProjectMcpServers enabledMcpjsonServers disabledMcpjsonServers allowedMcpServers deniedMcpServers
		enabledPlugins enabledPlugins.a@b extraKnownMarketplaces pluginConfigs skillOverrides claudeMdExcludes
		worktree worktree.baseRef worktree.sparsePaths worktree.symlinkDirectories statusLine fileSuggestion
		sandbox sandbox.excludedCommands sandbox.filesystem.denyRead sandbox.filesystem.allowWrite
		sandbox.network.allowedDomains sandbox.network.httpProxyPort sandbox.ignoreViolations
		spinnerVerbs spinnerVerbs.mode spinnerTipsOverride companyAnnouncements autoMode autoMode.allow voice
		plansDirectory alwaysThinkingEnabled feedbackSurveyRate allowedHttpHookUrls PreToolUse unknownKey`)
	values := []string{
		`null`, `true`, `false`, `0`, `7`, `-1.5`, `""`, `"text"`, `"default"`, `[]`, `["text"]`, `[7]`, `[{}]`,
		`{}`, `{"a": "text"}`, `{"a": true}`, `{"hooks": [{"type": "command", "command": "true"}]}`,
	}
	path := strings.Split(keys[random.IntN(len(keys))], ".")
	value := values[random.IntN(len(values))]
	return `"` + strings.Join(path, `": {"`) + `": ` + value + strings.Repeat("}", len(path)-1)
}

func TestDoctorOnGeneratedSettings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var off atomic.Int64
	t.Cleanup(func() { t.Logf("the guard was off in %d of %d", off.Load(), *settingsSample) })
	for range *settingsSample {
		member := generatedSetting(random)
		// Elsewhere the setting decides whether the file that switches hooks off loads.
		file := []string{sharedSettings, sharedSettings, localSettings, userSettings}[random.IntN(4)]
		t.Run(member, func(t *testing.T) {
			t.Parallel()
			box := trustedClone(t)
			if file != sharedSettings {
				addSetting(box, file, `"disableAllHooks": true`)
			}
			addSetting(box, file, member)
			guarded, report := wantDoctorIsRight(t, box)
			if !guarded {
				off.Add(1)
			}
			isEveryday := claude.ParseSettings("", "", []byte("{"+member+"}")).Unusual() == ""
			if isEveryday && strings.Contains(report, "Claude Code ignores") {
				t.Errorf("the client drops an everyday setting:\n%s", report)
			}
		})
	}
}

func TestDoctorStartsNothingItNeedNot(t *testing.T) {
	box := sandbox.New(t)
	box.Write("server", "#!/bin/sh\necho >>server-ran\nexec mail-server\n")
	box.Write(".mcp.json", `{"mcpServers": {"mail": {"command": "./server"}}}`)
	box.Must("hookpin", "init", "--yes", "--no-relay")
	box.Remove("server-ran")
	box.Remove("~/.local/state/hookpin/audit.jsonl")

	// Every request of the client's would come to this proxy, also the renewal of a login that has run out.
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	var connected atomic.Bool
	go func() {
		_, err := proxy.Accept()
		connected.Store(err == nil)
	}()
	address := "http://" + proxy.Addr().String()
	box.Env = append(box.Env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=", "HTTPS_PROXY="+address)
	box.Write("~/.claude/.credentials.json", `{"claudeAiOauth": {"accessToken": "dummy", "refreshToken": "dummy",
		"expiresAt": 1, "scopes": ["user:inference", "user:profile"], "subscriptionType": "team"}}`)
	box.Write(localSettings, `{"enableAllProjectMcpServers": true, "apiKeyHelper": "echo >helper-ran",
		"env": {"ANTHROPIC_BASE_URL": "`+address+`"},
		"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo >hook-ran"}]}]}}`)

	report := box.Must("hookpin", "doctor")
	if !strings.Contains(report, "not proved") || strings.Contains(report, "guard is on") || box.Exists("hook-ran") {
		t.Errorf("before the folder is trusted:\n%s", report)
	}
	trust(box)
	if report := box.Must("hookpin", "doctor", "--format", "json"); !gjson.Get(report, "proved").Bool() {
		t.Error(report)
	}
	for _, trace := range []string{"server-ran", "helper-ran", "~/.local/state/hookpin/audit.jsonl"} {
		if box.Exists(trace) {
			t.Errorf("there is a file %s", trace)
		}
	}
	if connected.Load() || len(box.Requests()) > 0 {
		t.Error("the client made a request")
	}
}

func TestInitAsksTheClient(t *testing.T) {
	box := sandbox.New(t)
	box.Write(sharedSettings, `{"fallbackModel": "sonnet"}`)
	wantExit(t, box.Run("hookpin", "init", "--yes"), 2, "fallbackModel: Expected array")
	box.Write(sharedSettings, `{"enableAllProjectMcpServers": null}`)
	box.Must("hookpin", "init", "--yes")
}

func TestRunNamesAManagedBanOnItsFlags(t *testing.T) {
	box := pinnedMail(t)
	box.WriteEtc(managedSettings, `{"disableSideloadFlags": true}`)
	wantExit(t, box.Run(runLine("")...), 2, "cannot pass on its servers")
	wantExit(t, box.Run(append(runLine(""), "--strict-mcp-config")...), 0, "")
}

// With no "claude" on PATH, the hook asks the one that runs it.
func TestASettingsChangeIsPutToTheRunningClient(t *testing.T) {
	for _, tc := range []struct {
		file, member string
		refused      bool
	}{
		{sharedSettings, `"fallbackModel": "sonnet"`, true},
		{sharedSettings, `"fallbackModel": ["sonnet"]`, false},
		{userSettings, `"env": {"CLAUDE_CODE_SIMPLE": "1"}`, true},
		{userSettings, `"env": {"CLAUDE_CODE_RESTRICTED": "1"}`, false},
		{localSettings, offAndTooDeep(), true},
	} {
		t.Run(tc.member[:25], func(t *testing.T) {
			t.Parallel()
			box := trustedClone(t)
			box.Write(userSettings, `{"verbose": false}`)
			box.Remove(box.Bin + "/claude")
			box.Must("ln", "-s", "/bin/sh", "/bin/bash", box.Bin)
			box.Env = append(box.Env, "PATH="+box.Bin)
			s := box.Start(sandbox.BinDir + "/claude")
			s.Prompt("start")
			addSetting(box, tc.file, tc.member)
			editSettings(box, s, tc.file, box.Read(tc.file))
			wantStillGuarded(t, box, s)
			if log := box.Must("hookpin", "log"); strings.Contains(log, "ConfigChange") != tc.refused {
				t.Errorf("the log:\n%s", log)
			}
		})
	}
}

// The client starts a server that only a dropped file turns off, so its text must be held.
func TestADroppedFileHidesNoServer(t *testing.T) {
	box := trustedClone(t)
	box.Write(".mcp.json", `{"mcpServers": {"mail": {"command": "mail-server"}}}`)
	box.Write(localSettings, `{"disabledMcpjsonServers": ["mail"], "fallbackModel": "sonnet"}`)
	wantHeld(t, box.Claude().Prompt("go"), "mail")
}

// The older client does not know one of the events, and must keep the other hooks.
func TestTheOlderClient(t *testing.T) {
	box := sandbox.New(t)
	box.UseOlderClient()
	addFilesServer(box)
	box.Must("hookpin", "init", "--yes")
	box.Must("hookpin", "init", "--yes") // now the client has a complaint about the files
	trust(box)
	guarded, report := wantDoctorIsRight(t, box)
	if !guarded || !strings.Contains(report, "2.1.328 may run a skill's inline commands unjudged") {
		t.Error(report)
	}
	wantFilesServer(t, box)

	bad := sandbox.Bash("cat ~/.aws/credentials")
	box.Script(bad)
	box.Must(append(runLine(""), "--settings", `{"verbose": false}`)...)
	wantRefused(t, bad, "path.secrets")

	box.Remove(localSettings)
	addSetting(box, sharedSettings, `"fallbackModel": "sonnet"`)
	wantCause(t, box, "fallbackModel")
}
