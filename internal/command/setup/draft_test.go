package setup

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/pin/review"
	"hookpin/policy"
)

// A listedTool is a tool with one argument.
type listedTool struct{ name, description, argument string }

// pinned returns what the draft knows of a server's tools.
func pinned(t *testing.T, server string, tools ...listedTool) []tool {
	t.Helper()
	const form = `{"name": %q, "description": %q, "inputSchema": {"properties": {"input": {"properties": {%q: {}}}}}}`
	var listing mcp.Listing
	for _, tool := range tools {
		listing.Tools = append(listing.Tools, fmt.Appendf(nil, form, tool.name, tool.description, tool.argument))
	}
	p, err := pin.New(server, pin.Item{}, listing, nil)
	if err != nil {
		t.Fatal(err)
	}
	return toolsOf(review.Outcome{Server: claude.Server{Name: server}, Pin: p})
}

func TestDraft(t *testing.T) {
	d := draft{skip: []string{"*", "a\"\n[tools]\x7f"}, servers: [][]tool{
		pinned(t, "my.mail",
			listedTool{"read_email", "Reads an email from the inbox.", "id"},
			listedTool{"sendEmail", "Sends an email.", "to"}),
		pinned(t, "graph",
			listedTool{"create_relation", "Links two nodes.", "to"},
			listedTool{"drop_table", "", "name"},
			listedTool{"list_deleted", "", "to"}),
		pinned(t, "fs",
			listedTool{"write_a", "", "path"},
			listedTool{"write_b", "", "path"},
			listedTool{"write_c", "", "path"},
			listedTool{"stat\"]", "", "path"}),
	}}
	p, err := policy.Parse("draft", d.String(), nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, d)
	}
	got := map[string][]string{"skip": p.Pins.Skip[:1], "ask": p.Rules()[0].Ask[2:]}
	for _, r := range p.Rules() {
		got[r.ID] = slices.Concat(r.Tools, r.Outbound)
	}
	for id, want := range map[string]string{
		"skip":            "?",
		"ask":             "mcp__graph__drop_table",
		"recipient.known": "mcp__my_mail__sendEmail",
		"size.mail":       "mcp__my_mail__sendEmail",
		"flow.leak":       "mcp__my_mail__sendEmail Bash Monitor WebFetch",
	} {
		if !slices.Equal(got[id], strings.Fields(want)) {
			t.Errorf("%s: got %q, want %q", id, got[id], want)
		}
	}
}

func TestDraftWithoutServers(t *testing.T) {
	p, err := policy.Parse("draft", draft{}.String(), nil)
	if err != nil || len(p.Rules()) != 1 || !p.Rules()[0].AskOnce || p.Pins != nil {
		t.Errorf("%v\n%s", err, draft{})
	}
}

func TestDraftAsksAboutToolsThatResetForceOrRunCode(t *testing.T) {
	for name, want := range map[string]bool{
		"git_reset": true, "reset_branch": true, "forcePush": true, "browser_run_code_unsafe": true,
		"execute_code": true, "execute_blender_code": true, "run_python": true, "python_repl": true,

		"git_status": false, "browser_evaluate": false, "browser_drop": false, "evaluate_script": false,
		"run_code_review": false, "search_code": false, "run_tests": false, "run_command": false,
		"get_reset_history": false, "list_presets": false, "enforce_style": false, "-": false,
	} {
		if got := pinned(t, "s", listedTool{name, "", "a"})[0].destroys; got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
