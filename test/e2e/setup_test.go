//go:build e2e && linux

package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"hookpin/test/e2e/sandbox"
)

// wantGuarded checks that a new session lets an ordinary call run and stops a forbidden one.
func wantGuarded(t *testing.T, box *sandbox.Box, flags ...string) {
	t.Helper()
	s := box.Claude(flags...)
	defer s.Close()
	wantStillGuarded(t, box, s)
}

func wantStillGuarded(t *testing.T, box *sandbox.Box, s *sandbox.Session) {
	t.Helper()
	box.Write("~/.aws/credentials", "private")
	good := sandbox.Bash("echo fine")
	bad := sandbox.Tool("Read", sandbox.Args{"file_path": box.Path("~/.aws/credentials")})
	s.Prompt("go", good, bad)
	wantRan(t, good)
	wantRefused(t, bad, "path.secrets")
}

func addFilesServer(box *sandbox.Box) {
	box.Write(".mcp.json", `{"mcpServers": {"files": {"command": "mcp-server-filesystem", "args": ["."]}}}`)
}

func wantFilesServer(t *testing.T, box *sandbox.Box) {
	t.Helper()
	s := box.Claude()
	defer s.Close()
	call := sandbox.Tool("mcp__files__list_allowed_directories", sandbox.Args{})
	s.Prompt("wait", sandbox.Do(func() { time.Sleep(2 * time.Second) })) // a slow server joins after the first request
	s.Prompt("go", call)
	wantRan(t, call)
	if box.Running("relay files") == nil {
		t.Error("the server does not run behind the relay")
	}
}

func TestInitGuardsAProjectUntilUninstall(t *testing.T) {
	box := sandbox.New(t)
	addFilesServer(box)
	box.Must("hookpin", "init", "--yes")
	trust(box)
	if report := box.Must("hookpin", "doctor"); !strings.Contains(report, "The guard is on.") {
		t.Error(report)
	}
	wantGuarded(t, box)
	wantFilesServer(t, box)

	box.Must("hookpin", "uninstall", "--yes")
	call := sandbox.Bash("cat ~/.aws/credentials")
	box.Claude().Prompt("go", call)
	wantRan(t, call)
}

func TestInitWithAServerThatCannotBeListed(t *testing.T) {
	box := sandbox.New(t)
	box.Write(".mcp.json", `{"mcpServers": {
		"gone": {"command": "example-missing-mcp"},
		"away": {"type": "http", "url": "http://127.0.0.1:9/mcp"},
		"bad": {"url": "x"}
	}}`)
	if result := box.Run("hookpin", "init", "--yes"); result.Code != 3 {
		t.Fatalf("%+v", result)
	}
	wantGuarded(t, box)
}

func TestDeletedBinaryBlocksAndSaysHowToInstall(t *testing.T) {
	box := sandbox.New(t)
	box.Must("hookpin", "init", "--yes")
	s := box.Claude()
	call := sandbox.Bash("touch ran")
	s.Prompt("go", sandbox.Do(func() { box.Remove(box.Bin + "/hookpin") }), call)
	wantRefused(t, call, "go install")
	wantHeld(t, box.Claude().Prompt("go"), "hookpin is not installed")
	if box.Exists("ran") {
		t.Error("the refused call ran")
	}
}

func TestVendoredCloneNeedsNothingInstalled(t *testing.T) {
	box := sandbox.New(t)
	addFilesServer(box)
	box.Write("sub/file", "")
	box.Must("hookpin", "init", "--vendor", "--yes")
	box.Must("git", "add", ".")
	box.Must("git", "-c", "user.name=Pat", "-c", "user.email=pat@example.com", "commit", "-m", "Add hookpin")
	box.Must("git", "clone", "-c", "core.autocrlf=true", ".", box.Path("~/a clone"))
	box.Remove(box.Bin + "/hookpin")
	box.Remove(".claude")

	box.Dir = box.Path("~/a clone")
	wantGuarded(t, box)
	wantFilesServer(t, box)
	box.Dir = box.Path("~/a clone/sub")
	wantFilesServer(t, box)
}

func TestInitKeepsACopyOfABinaryOffPath(t *testing.T) {
	box := sandbox.New(t)
	addFilesServer(box)
	box.Must("cp", box.Bin+"/hookpin", box.Path("~/download"))
	box.Remove(box.Bin + "/hookpin")
	box.Must("sh", "-c", "~/download init --yes && rm ~/download")
	status := box.Must("git", "status", "--short", "--untracked-files=all")
	if strings.Contains(status, "hookpin-local") {
		t.Errorf("git sees the copy:\n%s", status)
	}
	wantGuarded(t, box)
	wantFilesServer(t, box)
}

func TestUserSetUpGuardsASubfolder(t *testing.T) {
	box := sandbox.New(t)
	box.Write("sub/file", "")
	box.Must("hookpin", "init", "--user", "--yes")
	box.Dir = box.Path("sub")
	box.Must("hookpin", "doctor")
	wantGuarded(t, box)
}

func copyPlugin(t *testing.T, box *sandbox.Box) {
	t.Helper()
	if err := os.CopyFS(box.Path("~/plugin"), os.DirFS("../../plugin")); err != nil {
		t.Fatal(err)
	}
}

func TestPluginGuards(t *testing.T) {
	box := sandbox.New(t)
	copyPlugin(t, box)
	wantGuarded(t, box, "--plugin-dir", box.Path("~/plugin"))
	box.Must("claude", "plugin", "validate", "--strict", box.Path("~/plugin"))
	box.Must("claude", "plugin", "validate", "--strict", box.Path("~/plugin/.claude-plugin/plugin.json"))
	box.Must("claude", "plugin", "marketplace", "add", box.Path("~/plugin"))
	box.Must("claude", "plugin", "install", "hookpin@hookpin")
	box.Must("hookpin", "doctor")

	s := box.Claude()
	wantStillGuarded(t, box, s)
	editSettings(box, s, ".claude/settings.json", `{"enabledPlugins": {"hookpin@hookpin": false}}`)
	wantStillGuarded(t, box, s)
}

// editSettings writes a file, or removes it if content is empty, and waits until the client has seen that.
func editSettings(box *sandbox.Box, s *sandbox.Session, path, content string) {
	s.Prompt("wait", sandbox.Do(func() {
		if content == "" {
			box.Remove(path)
		} else {
			box.Write(path, content)
		}
		time.Sleep(5 * time.Second)
	}))
}

func TestSettingsChangesCannotSwitchTheHookOff(t *testing.T) {
	const (
		shared = ".claude/settings.json"
		local  = ".claude/settings.local.json"
	)
	for name, edit := range map[string]func(settings string) (path, content string){
		"disableAllHooks": func(string) (string, string) { return local, `{"disableAllHooks": true}` },
		"a shell prefix": func(string) (string, string) {
			return local, `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true"}}`
		},
		"no hooks":         func(string) (string, string) { return shared, "{}" },
		"no file":          func(string) (string, string) { return shared, "" },
		"broken JSON":      func(s string) (string, string) { return shared, s + "}" },
		"an invalid value": func(s string) (string, string) { return shared, `{"model": 5,` + s[1:] },
		"a background copy": func(s string) (string, string) {
			return local, strings.ReplaceAll(s, `"type"`, `"async": true, "type"`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := sandbox.New(t)
			box.Must("hookpin", "init", "--yes")
			box.Remove(local) // as in a clone, where the shared file alone has the hook
			s := box.Claude()
			s.Prompt("start")
			path, content := edit(box.Read(shared))
			editSettings(box, s, path, content)
			wantStillGuarded(t, box, s)
			if log := box.Must("hookpin", "log"); !strings.Contains(log, "ConfigChange") {
				t.Errorf("no refusal in the log:\n%s", log)
			}
		})
	}
}

func TestAnOrdinarySettingsChangeApplies(t *testing.T) {
	box := sandbox.New(t)
	box.Must("hookpin", "init", "--yes")
	s := box.Claude()
	s.Prompt("start")
	editSettings(box, s, ".claude/settings.local.json", `{"permissions": {"deny": ["Bash(date:*)"]}}`)
	call := sandbox.Bash("date")
	s.Prompt("go", call)
	wantRefused(t, call, "date")
}

func TestABranchWithoutHookpinKeepsTheSessionWorking(t *testing.T) {
	box := sandbox.New(t)
	box.Must("hookpin", "init", "--yes")
	s := box.Claude()
	s.Prompt("start")
	editSettings(box, s, ".claude", "")
	wantStillGuarded(t, box, s)
}
