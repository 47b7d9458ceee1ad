package explain

import (
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/pin"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// A scratch is a project with pins for the servers db and web, each with the tool t. Only db is configured.
type scratch struct {
	*testing.T
	machine *machine.Machine
}

func newScratch(t *testing.T, source string) scratch {
	t.Helper()
	home := t.TempDir()
	m, err := machine.Find(machine.Env{"HOME=" + home, "USERPROFILE=" + home}, filepath.Join(home, "shop"), home)
	if err != nil {
		t.Fatal(err)
	}
	s := scratch{t, m}
	s.write(".claude/hookpin.toml", "version = 1\n[tools]\nallow = ['mcp__*']\n"+source)
	s.write(".mcp.json", `{"mcpServers": {"db": {"command": "db"}}}`)
	for _, name := range []string{"db", "web"} {
		var listing mcp.Listing
		listing.Tools = append(listing.Tools, mcptest.Tool("t", "A tool."))
		launch := pin.Launch(m, claude.Launch{Transport: mcp.Stdio, Command: name})
		pinned, err := pin.New(name, launch, listing, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := pin.SlotOf(m, name, claude.Project).Save(pinned); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (s scratch) write(name, content string) {
	s.Helper()
	if err := files.Write(filepath.Join(s.machine.Root, name), []byte(content), 0o644); err != nil {
		s.Fatal(err)
	}
}

func (s scratch) project() *Project {
	s.Helper()
	layers, err := policyfile.Layers(s.machine)
	if err != nil {
		s.Fatal(err)
	}
	return NewProject(s.machine, layers)
}

// want decides a call to the last of tools, after calls to the others.
func (s scratch) want(effect policy.Effect, mentions string, tools ...string) {
	s.Helper()
	var calls []policy.Call
	for _, tool := range tools {
		calls = append(calls, policy.Call{Tool: tool, Input: "{}"})
	}
	d := s.project().Decide(calls...)
	if d.Effect != effect || !strings.Contains(d.Message(), mentions) {
		s.Errorf("%s: got %s, want %s and %q\n%s", tools, d.Effect, effect, mentions, d.Message())
	}
	if files.Exists(s.machine.StateDir) {
		s.Error("the state folder was written")
	}
}

func TestLeftoverPinIsNotInTheSessionUntilItIsCalled(t *testing.T) {
	s := newScratch(t, "[servers]\napart = [['db'], ['web']]")
	s.want(policy.Allow, "", "mcp__db__t")
	s.want(policy.Deny, `one session with "db"`, "mcp__web__t")
	s.want(policy.Deny, `one session with "web"`, "mcp__web__t", "mcp__db__t")
}

func TestChangedLaunchIsSeenWithoutStartingIt(t *testing.T) {
	s := newScratch(t, "")
	s.want(policy.Allow, "", "mcp__db__t")
	s.write(".mcp.json", `{"mcpServers": {"db": {"command": "db", "args": ["--other"]}}}`)
	s.want(policy.Deny, "launch changed", "mcp__db__t")
}

func TestBrokenPinStopsOnlyItsOwnServer(t *testing.T) {
	s := newScratch(t, "[pins]\nunverified = 'allow'\n[test.db]\ntool = 'mcp__db__t'\nwant = 'pass'")
	s.write(".claude/mcp-pins/web.json", "{")
	s.want(policy.Allow, "", "Skill")
	s.want(policy.Allow, "", "mcp__db__t")
	s.want(policy.Deny, "web.json is broken", "mcp__web__t")
	if report, err := s.project().Test(); err != nil || len(report.Tests) != 1 || report.Failed != 0 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestAllowListSparesAServerThatIsNotConfiguredHere(t *testing.T) {
	s := newScratch(t, "[servers]\nallow = [{ command = ['other'] }]")
	s.want(policy.Deny, "not on the allow list", "mcp__db__t")
	s.want(policy.Allow, "", "mcp__web__t")
	s.want(policy.Deny, "its pin has no such tool", "mcp__web__other")
}
