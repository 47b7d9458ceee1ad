package policy_test

import (
	"path"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"hookpin/internal/parse/strictjson"
	"hookpin/policy"
)

type spelling struct {
	tool, value string
	want        policy.Effect
}

func checkSpellings(t *testing.T, facts policy.Facts, source string, tests []spelling) {
	t.Helper()
	layers := stack(t, source)
	for _, tt := range tests {
		key := map[string]string{"Bash": "command"}[tt.tool]
		if key == "" {
			key = "file_path"
		}
		wantEffect(
			t, tt.tool+" "+tt.value, layers.Decide(call(tt.tool, `{"`+key+`":`+strictjson.Quote(tt.value)+"}"), facts),
			tt.want,
		)
	}
}

func TestMacOS(t *testing.T) {
	facts := linux()
	facts.Places = policy.Places{
		OS: "darwin", Home: "/Users/Dev", Project: "/Users/Dev/Café", Start: "/Users/Dev/Café", Temp: []string{"/tmp"},
		Claude: "/Users/Dev/.claude", Hookpin: []string{"/Users/Dev/.config/hookpin"},
	}
	facts.FS = disk{
		map[string]string{
			"/tmp": "-> private/tmp", "/private/tmp/a": "", "/etc": "-> private/etc", "/private/etc/hosts": "",
			"/users/dev/café/out": "-> /Users/Dev", "/users/dev/.ssh/key": "", "/system/volumes/data/a": "",
		},
		func(name string) string { return path.Clean(strings.ToLower(norm.NFC.String(name))) },
	}
	checkSpellings(t, facts, "[path.x]\ndeny = [\"./Données\", \"*.PEM\", \"/etc/hosts\"]", []spelling{
		{"Write", "/users/dev/CAFÉ/a", policy.Allow},
		{"Write", "/Users/Dev/Cafe\u0301/a", policy.Allow},
		{"Write", "/private/tmp/a", policy.Allow},
		{"Write", "/TMP/a", policy.Allow},
		{"Write", "/private/etc/a", policy.Ask},
		{"Write", "OUT/a", policy.Ask},
		{"Write", ".Claude/Settings.JSON", policy.Ask},
		{"Read", "/Users/dev/.SSH/key", policy.Deny},
		{"Read", "/Users/dev/.ſsh/key", policy.Deny},
		{"Read", "/System/Volumes/Data/Users/Dev/.ssh/key", policy.Deny},
		{"Read", "/private/etc/hosts", policy.Deny},
		{"Read", "donne\u0301es/a", policy.Deny},
		{"Read", "a/b.pem", policy.Deny},
		{"Read", ".ENV", policy.Deny},
		{"Bash", "cat ~/.SSH/key", policy.Deny},
	})
}

// On a Mac /users is /Users, and /library is /Library.
func TestPathsOfAnAPIOnMacOS(t *testing.T) {
	facts := linux()
	facts.Places.OS = "darwin"
	facts.FS = macDisk{disk{
		map[string]string{"/users/pat/a": "", "/library/fonts/a": "", "/opt/a": ""},
		func(name string) string { return path.Clean(strings.ToLower(name)) },
	}}
	layers := stack(t, "tools.unlisted = 'allow'\npins.unpinned = 'allow'")
	for _, tt := range []spelling{
		{"mcp__api__get", "/users/42", policy.Allow},
		{"mcp__api__get", "/users", policy.Allow},
		{"mcp__api__post", "/library/books/7", policy.Allow},
		{"mcp__api__get", "/users/pat/b", policy.Deny},
		{"mcp__api__get", "/users/42/../pat/b", policy.Deny},
		{"mcp__api__get", "/Users/42", policy.Deny},
		{"mcp__api__get", "/opt/b", policy.Deny},
		{"mcp__disk__write_file", "/library/new", policy.Deny},
		{"mcp__filesystem__search", "/users", policy.Deny},
	} {
		decision := layers.Decide(call(tt.tool, `{"path":`+strictjson.Quote(tt.value)+"}"), facts)
		wantEffect(t, tt.tool+" "+tt.value, decision, tt.want)
	}
}

// A macDisk lists its top folders with their capitals.
type macDisk struct{ disk }

func (d macDisk) ReadDir(dir string, limit int) ([]string, bool) {
	if dir == "/" {
		return []string{"Library", "Users", "opt"}, true
	}
	return d.disk.ReadDir(dir, limit)
}

func TestWindows(t *testing.T) {
	facts := linux()
	facts.Places = policy.Places{
		OS: "windows", Home: `C:\Users\Dev`, Project: `C:\Users\Dev\App`, Start: `C:\Users\Dev\App`,
		Temp:   []string{"/tmp", `C:\Users\Dev\AppData\Local\Temp`},
		Claude: `C:\Users\Dev\.claude`, Hookpin: []string{`C:\Users\Dev\.config\hookpin`},
	}
	facts.FS = disk{
		map[string]string{"c:/users/dev/app/out": `-> C:\Users\Dev`, "c:/users/dev/.ssh/key": ""},
		func(name string) string { return path.Clean(strings.ToLower(strings.ReplaceAll(name, `\`, "/"))) },
	}
	checkSpellings(t, facts, "[path.writes]\nallow = ['D:\\Shared', '..\\lib', '\\\\files\\team']", []spelling{
		{"Write", `c:\users\dev\app\src\a.go`, policy.Allow},
		{"Write", `C:/Users/Dev/App/a`, policy.Allow},
		{"Write", `/c/Users/Dev/App/a`, policy.Allow},
		{"Write", `\Users\Dev\App\a`, policy.Allow},
		{"Write", `\\?\C:\Users\Dev\App\a`, policy.Allow},
		{"Write", `d:\shared\a`, policy.Allow},
		{"Write", `\\FILES\team\a`, policy.Allow},
		{"Write", `..\lib\a`, policy.Allow},
		{"Write", `NUL`, policy.Allow},
		{"Write", `C:\Users\Dev\AppData\Local\Temp\a`, policy.Allow},
		{"Write", `D:\Users\Dev\App\a`, policy.Ask},
		{"Write", `D:a`, policy.Ask},
		{"Write", `src\..\..\a`, policy.Ask},
		{"Write", `out\a`, policy.Ask},
		{"Write", `\\files\hr\a`, policy.Ask},
		{"Write", `.claude.\settings.json::$DATA`, policy.Ask},
		{"Read", `~\.ssh\key`, policy.Deny},
		{"Read", `.ENV. `, policy.Deny},
		{"Read", `\\localhost\c$\Users\Dev\.ssh\key`, policy.Deny},
		{"Read", `file:///C:/Users/Dev/.ssh/key`, policy.Deny},
		{"Bash", `cat /c/Users/Dev/.ssh/key`, policy.Deny},
		{"Bash", `cat 'C:\Users\Dev\.ssh\key'`, policy.Deny},
		{"Bash", `cd C:/Users/Dev && touch a`, policy.Ask},
		{"Bash", `echo a > C:/Users/Dev/App/a 2>/dev/null; touch /tmp/a`, policy.Allow},
	})
}

func TestLinkedFolders(t *testing.T) {
	facts := linux()
	facts.Places.Worktrees = []string{"/home/dev/feature"}
	files := facts.FS.(disk).files
	files["/home/dev/.gnupg"], files["/home/dev/dotfiles/gnupg/key"] = "-> dotfiles/gnupg", ""
	files["/home/dev/data"], files["/mnt/data/a"] = "-> /mnt/data", ""
	files["/home/dev/.claude/agent-memory"] = "-> /etc"
	files["/home/dev/project/loop"] = "-> loop"
	checkSpellings(t, facts, "[path.writes]\nallow = [\"~/data\", \"./link-out\"]", []spelling{
		{"Write", "/home/dev/feature/a", policy.Allow},
		{"Write", "/home/dev/feature/.claude/hookpin.toml", policy.Ask},
		{"Read", "/home/dev/dotfiles/gnupg/key", policy.Deny},
		{"Write", "~/data/a", policy.Allow},
		{"Write", "loop/a", policy.Allow},
		// The agent could have made these two links itself.
		{"Write", "link-out/a", policy.Ask},
		{"Write", "~/.claude/agent-memory/hosts", policy.Ask},
	})
}

func TestProjectInTheTempFolderIsNoScratch(t *testing.T) {
	facts := linux()
	facts.Places.Project, facts.Places.Start = "/tmp/mono/pkg", "/tmp/mono/pkg"
	files := facts.FS.(disk).files
	files["/tmp/mono/.git/HEAD"], files["/tmp/mono/pkg/a.go"], files["/tmp/clone/.git/HEAD"] = "", "", ""
	checkSpellings(t, facts, "", []spelling{
		{"Write", ".claude/settings.json", policy.Ask},
		{"Write", "../.git/hooks/pre-commit", policy.Ask},
		{"Bash", "rm -rf ../.git", policy.Ask},
		{"Bash", "rm -rf /tmp/clone", policy.Allow},
	})
}
