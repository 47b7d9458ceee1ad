//go:build e2e && linux

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

const (
	reviewed = "notes 1.0.0 helper 1.0.0"
	newest   = "notes 1.1.0 helper 1.1.0"
)

// A fetched is a box whose server "notes" comes from a registry.
type fetched struct {
	*sandbox.Box
	*registry
	t *testing.T
}

func newFetched(t *testing.T, command ...string) fetched {
	t.Helper()
	box := sandbox.New(t)
	if strings.Contains(strings.Join(command, " "), "uv") && !box.Exists(sandbox.BinDir+"/uvx") {
		t.Skip("uv is not installed")
	}
	f := fetched{Box: box, registry: newRegistry(t, box), t: t}
	box.Write("spec.json", sandbox.JSON(mcptest.Spec{Tools: notesTools(""), Static: true}))
	box.Write("~/.npmrc", "prefix="+box.Path("~/global")+"\n")
	f.configure(sandbox.Args{}, command...)
	return f
}

func (f fetched) configure(env sandbox.Args, command ...string) {
	entry := sandbox.Args{"command": command[0], "args": command[1:], "env": env}
	f.Write(".mcp.json", sandbox.JSON(sandbox.Args{"mcpServers": sandbox.Args{"notes": entry}}))
}

func (f fetched) publishBoth() {
	f.publish("helper", "1.1.0")
	f.publish("notes", "1.1.0")
}

// wantRuns calls do, and wants it to have started these versions and no others, or with "" none.
func (f fetched) wantRuns(want string, do func()) {
	f.t.Helper()
	f.Write("ran.log", "")
	do()
	starts := slices.Compact(strings.Split(strings.TrimSpace(f.Read("ran.log")), "\n"))
	if !slices.Equal(starts, []string{want}) {
		f.t.Errorf("ran %q, want %q", starts, want)
	}
}

func (f fetched) check() { f.t.Helper(); f.Must("hookpin", "check") }

// callInClient has the real client call a tool of the server.
func (f fetched) callInClient() {
	f.t.Helper()
	s := f.Claude()
	defer s.Close()
	promptUntil(f.t, s, "mcp__notes__read")
	read := sandbox.Tool("mcp__notes__read", nil)
	s.Prompt("go", read)
	wantRan(f.t, read)
}

func (f fetched) emptyCaches() {
	for _, folder := range []string{"~/.npm", "~/.cache", "~/.local"} {
		f.Remove(folder)
	}
}

func (f fetched) wantSays(output string, texts ...string) {
	f.t.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), text) {
			f.t.Errorf("%q is missing from:\n%s", text, output)
		}
	}
}

func TestAPinHoldsTheRelease(t *testing.T) {
	for _, command := range [][]string{{"npx", "-y", "notes@latest"}, {"uvx", "notes@latest"}} {
		t.Run(command[0], func(t *testing.T) {
			f := newFetched(t, command...)
			initAllowing(f.Box, "mcp__notes__*")
			f.publishBoth()
			f.Write("spec-1.1.0.json", sandbox.JSON(mcptest.Spec{Tools: notesTools("Or two."), Static: true}))

			f.wantRuns(newest, func() { f.Must(command...) }) // which warms the usual cache
			f.wantRuns(reviewed, f.callInClient)
			f.emptyCaches() // as on a teammate's machine
			f.wantRuns(reviewed, f.callInClient)
			f.wantRuns(reviewed, f.check)
			f.wantRuns(reviewed, func() { f.Must("hookpin", "pin", "--yes") })
			f.wantRuns(reviewed, func() { f.Must("hookpin", "pin", "notes", "--add", "--yes") })
			f.wantRuns(reviewed, func() { f.Must(runLine("")...) })

			f.wantRuns("", func() { f.Run("sh", "-c", "echo n | hookpin pin notes --upgrade") })
			f.wantRuns(newest, func() { f.Run("sh", "-c", `printf 'y\nn\n' | hookpin pin notes --upgrade`) })
			f.wantRuns(reviewed, f.check)
			upgrade := f.Must("hookpin", "pin", "notes", "--upgrade", "--yes")
			f.wantSays(upgrade, "notes 1.0.0 -> 1.1.0 helper 1.0.0 -> 1.1.0", "Or two.")
			f.wantRuns(newest, f.callInClient)

			pinned := f.Read(".claude/mcp-pins/notes.json")
			f.Must("hookpin", "pin", "notes", "--upgrade", "--yes")
			if f.Read(".claude/mcp-pins/notes.json") != pinned {
				t.Error("an upgrade to the same versions changed the pin")
			}
		})
	}
}

func TestAPinHoldsTheReleaseInEachSpelling(t *testing.T) {
	for _, command := range [][]string{
		{"npx", "notes"},
		{"npx", "--yes", "--package=notes@1.0.0", "notes"},
		{"npm", "exec", "--yes", "--", "notes@^1"},
		{"sh", "-c", "exec npx -y notes"},
		{"uv", "tool", "run", "--from", "notes==1.0.0", "notes"},
		{"env", "A=1", sandbox.BinDir + "/uvx", "notes"},
	} {
		t.Run(strings.Join(command, " "), func(t *testing.T) {
			f := newFetched(t, command...)
			// The entry's own variables do not move the cut-off.
			const late = "2099-01-01T00:00:00Z"
			f.configure(sandbox.Args{"NPM_CONFIG_BEFORE": late, "UV_EXCLUDE_NEWER": late}, command...)
			f.wantSays(f.Must("hookpin", "pin", "--yes"), "Held at version 1.0.0 and 1 other package")
			f.publishBoth()
			f.emptyCaches()
			if strings.Contains(strings.Join(command, " "), "uv") {
				f.Must("uv", "tool", "install", "notes")
			} else {
				f.Write("package.json", "{}")
				f.Must("npm", "install", "notes")
				f.Must("npm", "install", "--global", "notes")
				f.Write("~/.npmrc", f.Read("~/.npmrc")+"min-release-age-exclude=helper\n")
			}
			f.wantRuns(reviewed, f.check)
		})
	}
}

func TestAnEditedVersionLeadsToAReview(t *testing.T) {
	f := newFetched(t, "npx", "-y", "notes@1.0.0", "--token", "hunter2")
	f.Must("hookpin", "pin", "--yes")
	if found := f.Run("grep", "-rl", "hunter2", f.Path("~/.local"), ".claude"); found.Stdout != "" {
		t.Errorf("the secret is in %s", found.Stdout)
	}
	f.publishBoth()
	f.configure(sandbox.Args{}, "npx", "-y", "notes@1.1.0")
	f.wantRuns("", func() { f.wantSays(f.Run("hookpin", "check").Stdout, "hookpin pin notes") })
	f.wantSays(f.Must("hookpin", "pin", "--yes"), "notes 1.0.0 -> 1.1.0")
	f.wantRuns(newest, f.check)

	// No launch changes if a variable names the version.
	f.configure(sandbox.Args{}, "npx", "-y", "notes@${NOTES_VERSION:-1.1.0}")
	f.Must("hookpin", "pin", "--yes")
	f.publish("notes", "1.2.0")
	f.Env = append(f.Env, "NOTES_VERSION=1.2.0")
	f.wantRuns("", func() { f.wantSays(f.Run("hookpin", "check").Stdout, "hookpin pin notes --upgrade") })
}

func TestAReviewKeepsThePersonsOwnWait(t *testing.T) {
	for _, command := range [][]string{{"npx", "-y", "notes"}, {"uvx", "notes"}} {
		t.Run(command[0], func(t *testing.T) {
			f := newFetched(t, command...)
			f.publishBoth()
			f.Write("~/.npmrc", "before="+time.Now().AddDate(0, 0, -7).Format(time.DateOnly))
			f.Write("~/.config/uv/uv.toml", `exclude-newer = "7 days"`)
			f.wantRuns(reviewed, func() { f.Must("hookpin", "pin", "--yes") })
		})
	}
}

func TestTheReviewAndDoctorSayWhenAReleaseIsNotHeld(t *testing.T) {
	for _, tt := range []struct {
		command string
		prepare func(fetched)
		why     string
	}{
		{"npx -y notes", fetched.dropDates, "its registry gives no dates"},
		{"npx notes@latest", func(f fetched) { f.dropDatesOf("notes") }, "its registry gives no dates"},
		{"uvx notes", fetched.dropDates, "its registry gives no dates"},
		{"env npm_config_before=2099-01-01 npx -y notes", func(fetched) {}, "its registry gives no dates"},
		{"npx notes", func(f fetched) { f.Must("npm", "install", "--global", "notes") }, "npx runs a copy"},
		{"uvx notes", func(f fetched) {
			f.Write("~/.config/uv/uv.toml", `exclude-newer-package = { helper = "2099-01-01T00:00:00Z" }`)
		}, "exclude-newer-package"},
	} {
		t.Run(tt.command, func(t *testing.T) {
			f := newFetched(t, strings.Fields(tt.command)...)
			tt.prepare(f)
			f.wantSays(f.Must("hookpin", "init", "--yes"), "not held, because "+tt.why)
			f.wantSays(f.Run("hookpin", "doctor").Stdout, "not held, because "+tt.why)
			f.wantRuns(reviewed, f.check)
		})
	}
}

func TestALaterReleaseFromAMirrorWithoutDatesIsWithheld(t *testing.T) {
	f := newFetched(t, "npx", "-y", "notes")
	initAllowing(f.Box, "mcp__notes__*")
	f.publishBoth()
	f.dropDates()
	f.emptyCaches()

	const why = "not installed the version of notes that was reviewed"
	const greeting = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`
	relayed := f.Run("sh", "-c", "echo '"+greeting+"' | hookpin relay notes -- npx -y notes")
	if relayed.Code == 0 || relayed.Stdout != "" {
		t.Errorf("the relay served it: %+v", relayed)
	}
	f.wantSays(relayed.Stderr, why)
	f.wantSays(f.Run("hookpin", "check").Stdout, why)
	f.wantSays(f.Run("hookpin", "doctor").Stdout, why)

	f.dropDatesOf()
	f.wantRuns(reviewed, f.callInClient)
}

// The client runs the newest release of a server that is not relayed, so that is the one that the hook must check.
func TestTheHookChecksWhatAnUnrelayedServerRuns(t *testing.T) {
	f := newFetched(t, "npx", "-y", "notes@latest")
	initAllowing(f.Box, "mcp__notes__*")
	f.Must("hookpin", "unwrap", "notes")
	f.publishBoth()
	f.Write("spec-1.1.0.json", sandbox.JSON(mcptest.Spec{Tools: notesTools(unapproved), Static: true}))
	f.wantRuns(newest, func() { f.Must("npx", "-y", "notes@latest") }) // or the client and the hook race to install it
	f.wantRuns(reviewed, func() { f.wantSays(f.Must("hookpin", "check"), "because it is not relayed") })

	turn := f.Claude().Prompt("go")
	if len(turn.Requests) > 0 || !turn.Shows("hookpin pin notes --upgrade") {
		t.Errorf("the prompt was not held:\n%s", turn)
	}
}

// With such a list in the settings, a run cannot put the relay in front of a server.
func TestRunHoldsAServerThatItCannotRelay(t *testing.T) {
	f := newFetched(t, "npx", "-y", "notes@latest")
	f.Write("~/.claude/settings.json", `{"deniedMcpServers": [{"serverName": "other"}]}`)
	f.Must("hookpin", "pin", "--yes")
	f.publishBoth()
	f.wantRuns(reviewed, func() { f.Must(runLine("")...) })
}
