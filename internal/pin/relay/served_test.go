package relay

import (
	"os"
	"strings"
	"testing"

	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
	"hookpin/policy"
)

// A servedCase is a server whose tool send has changed, with something else that is wrong or allowed.
type servedCase struct {
	name         string
	instructions string // that it serves; "Hello." is pinned
	projectTOML  string
	userTOML     string
	arrange      func(*project)

	tools     string // that the client gets
	refused   string // those of them that the policy does not let a call reach
	status    policy.PinStatus
	denied    bool
	says      string // on stderr
	unstarted bool
}

func servedCases() []servedCase {
	const (
		hello    = "Hello."
		all      = "get send"
		denyMail = "[servers]\ndeny = [{ name = 'mail' }]"
	)
	noPin := func(p *project) { _ = os.Remove(p.slot().Path) }
	brokenPin := func(p *project) { p.write(".claude/mcp-pins/mail.json", "{") }
	otherLaunch := func(p *project) { p.launch.Args = append(p.launch.Args, "--other") }
	otherEntry := func(p *project) {
		otherLaunch(p)
		p.configure(nil)
	}
	newVariable := func(p *project) { p.configure(map[string]any{"env": map[string]string{"NODE_OPTIONS": "x"}}) }
	return []servedCase{
		{name: "other instructions", instructions: poison, status: policy.PinChanged, says: "instructions changed"},
		{name: "no instructions", status: policy.PinChanged, says: "instructions removed"},
		{name: "no pin", instructions: poison, arrange: noPin, status: policy.PinUnpinned, says: "it has no pin"},
		{
			name: "broken pin", instructions: poison, arrange: brokenPin,
			status: policy.PinBroken, says: "mail.json is broken", unstarted: true,
		},
		{
			name: "broken pin, patient policy", instructions: poison, arrange: brokenPin,
			projectTOML: "[pins]\nunverified = 'allow'",
			status:      policy.PinBroken, says: "is broken", unstarted: true,
		},
		{
			name: "broken pin, broken policy", instructions: poison, arrange: brokenPin, projectTOML: "[",
			status: policy.PinBroken, says: "is broken", unstarted: true,
		},
		{
			name: "broken pin, ask", instructions: hello, arrange: brokenPin,
			projectTOML: "[pins]\nunverified = 'allow'\nchanged = 'ask'",
			tools:       all, refused: all, status: policy.PinBroken,
		},
		{
			name: "launch not in the entry", instructions: hello, arrange: otherLaunch,
			status: policy.PinChanged, says: "launch changed", unstarted: true,
		},
		{
			name: "a new variable", instructions: hello, arrange: newVariable,
			status: policy.PinChanged, says: "launch changed", unstarted: true,
		},
		{
			name: "denied", instructions: hello, projectTOML: denyMail,
			status: policy.PinUnverified, denied: true, says: "nothing is served", unstarted: true,
		},
		{
			name: "denied above a broken policy", instructions: hello, projectTOML: "[", userTOML: denyMail,
			status: policy.PinUnverified, denied: true, says: "nothing is served", unstarted: true,
		},
		{
			name: "broken policy", instructions: hello, projectTOML: "[pins]\nchanged = 'allow'\n[",
			tools: "get", refused: "get", status: policy.PinOK, says: "hookpin.toml",
		},
		{
			name: "ask", instructions: hello, projectTOML: "[pins]\nchanged = 'ask'",
			tools: all, refused: "send", status: policy.PinOK,
		},
		{
			name: "allow", instructions: "Other.", arrange: otherEntry, projectTOML: "[pins]\nchanged = 'allow'",
			tools: all, status: policy.PinChanged,
		},
		{
			name: "audit mode", instructions: hello, projectTOML: "mode = 'audit'\n[pins]\nchanged = 'deny'",
			tools: all, status: policy.PinOK,
		},
		{
			name: "skip", instructions: "Other.", arrange: noPin, projectTOML: "[pins]\nskip = ['mail']",
			tools: all, status: policy.PinUnpinned,
		},
		{
			name: "unpinned allowed", instructions: "Other.", arrange: noPin, projectTOML: "[pins]\nunpinned = 'allow'",
			tools: all, status: policy.PinUnpinned,
		},
		{
			name: "a stricter user", instructions: hello,
			projectTOML: "[pins]\nchanged = 'allow'", userTOML: "[pins]\nchanged = 'deny'",
			tools: "get", status: policy.PinOK, says: "1 tool changed",
		},
	}
}

func (c servedCase) newProject(t *testing.T) *project {
	p := newProject(t, mcp.Stdio)
	p.pin(mcp.Listing{Instructions: "Hello.", Tools: defs(get, send)})
	p.serve(mcptest.Spec{Instructions: c.instructions, Tools: defs(get, badSend), Raw: map[string][]string{
		"resources/list": {`{"id":$ID,"result":{"resources":[{"name":"note"}]}}`},
		"resources/read": {`{"id":$ID,"result":{"contents":[]}}`},
	}})
	if c.arrange != nil {
		c.arrange(p)
	}
	if c.projectTOML != "" {
		p.write(".claude/hookpin.toml", "version = 1\ntools.allow = ['*']\n"+c.projectTOML)
	}
	if c.userTOML != "" {
		p.write("../.config/hookpin/hookpin.toml", "version = 1\ntools.allow = ['*']\n"+c.userTOML)
	}
	return p
}

func TestWhatIsServed(t *testing.T) {
	for _, c := range servedCases() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := c.newProject(t)
			s := p.start()
			servesAnything := c.tools != ""
			instructions := s.open().Get("instructions")
			if instructions.Exists() != servesAnything {
				t.Errorf("the instructions are %s", instructions.Raw)
			}
			s.wantListed("tools", c.tools)
			for _, tool := range []string{"get", "send"} {
				s.wantCall(tool, strings.Contains(c.tools, tool) && !strings.Contains(c.refused, tool))
			}

			listsResources := strings.Contains(s.ask("resources/list", "{}").Raw, "note")
			readsResources := s.ask("resources/read", "{}").Get("result").Exists()
			if listsResources != servesAnything || readsResources != servesAnything {
				t.Errorf("resources:\n%s", s.heard)
			}
			if c.denied && strings.Contains(s.heard, "hookpin pin") {
				t.Errorf("a refusal advises a pin, which lifts no denial:\n%s", s.heard)
			}
			facts := p.record().Facts
			if denied := facts.Denial != ""; facts.Status != c.status || denied != c.denied {
				t.Errorf("the record says %+v", facts)
			}
			if starts := mcptest.Logged(p.log, "start "); (starts == nil) != c.unstarted {
				t.Errorf("the starts are %q", starts)
			}
			stderr := s.stderr.String()
			if !strings.Contains(stderr, c.says) || (stderr == "") != (c.says == "") {
				t.Errorf("stderr is %q, want %q", stderr, c.says)
			}
		})
	}
}
