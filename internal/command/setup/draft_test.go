package setup

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/pin/review"
	"hookpin/policy"
)

// pinned returns the tools of a server, each given as a name, a description and one argument.
func pinned(t *testing.T, server string, tools ...[3]string) []tool {
	t.Helper()
	var listing mcp.Listing
	for _, tool := range tools {
		listing.Tools = append(listing.Tools, json.RawMessage(fmt.Sprintf(
			`{"name": %q, "description": %q, "inputSchema": {"properties": {"input": {"properties": {%q: {}}}}}}`, tool[0], tool[1], tool[2])))
	}
	p, err := pin.New(server, pin.Item{}, listing, nil)
	if err != nil {
		t.Fatal(err)
	}
	return toolsOf(review.Outcome{Server: claude.Server{Name: server}, Pin: p})
}

func TestDraft(t *testing.T) {
	d := draft{skip: []string{"*", "a\"\n[tools]\x7f"}, servers: [][]tool{
		pinned(t, "my.mail", [3]string{"read_email", "Reads an email from the inbox.", "id"}, [3]string{"sendEmail", "Sends an email.", "to"}),
		pinned(t, "graph", [3]string{"create_relation", "Links two nodes.", "to"}, [3]string{"drop_table", "", "name"}, [3]string{"list_deleted", "", "to"}),
		pinned(t, "fs", [3]string{"write_a", "", "path"}, [3]string{"write_b", "", "path"}, [3]string{"write_c", "", "path"}, [3]string{"stat\"]", "", "path"}),
	}}
	p, err := policy.Parse("draft", d.String(), nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, d)
	}
	got := map[string][]string{"skip": p.Pins.Skip[:1], "ask": p.Tools.Ask[2:]}
	for _, r := range p.Rules {
		got[r.ID] = slices.Concat(r.Tools, r.Outbound)
	}
	for id, want := range map[string]string{
		"skip":            "?",
		"ask":             "mcp__graph__drop_table",
		"path.git":        "mcp__fs__write_*",
		"recipient.known": "mcp__my_mail__sendEmail",
		"size.mail":       "mcp__my_mail__sendEmail",
		"flow.leak":       "mcp__my_mail__sendEmail",
	} {
		if !slices.Equal(got[id], []string{want}) {
			t.Errorf("%s: got %q, want %q", id, got[id], want)
		}
	}
}

func TestDraftWithoutServers(t *testing.T) {
	p, err := policy.Parse("draft", draft{}.String(), nil)
	if err != nil || len(p.Rules) != 1 || p.Rules[0].ID != "command.destructive" || p.Pins != nil {
		t.Errorf("%v\n%s", err, draft{})
	}
}
