package policy_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hookpin/policy"
)

// parseChain parses a project's policy. Any texts before a line "---" are the files that it extends.
func parseChain(text string) (*policy.Policy, error) {
	files := strings.Split(text, "\n---\n")
	p := new(policy.Policy)
	var err error
	for i := 0; i < len(files) && err == nil; i++ {
		if !strings.Contains(files[i], "version = 1") {
			files[i] = "version = 1\n" + files[i]
		}
		p, err = p.Extend(policy.Document{Name: fmt.Sprintf("%d.toml", i), Text: files[i]}, readByName)
	}
	return p, err
}

// readByName serves a list that holds its own name, and policies of which only "open.toml" says anything.
func readByName(_ policy.Document, key, name string) (policy.Document, error) {
	file := policy.Document{Name: name, Key: key, Text: "version = 1"}
	if key == policy.KeyAllowFile {
		file.Text = name
	}
	if name == "open.toml" {
		file.Text += "\n[path.secrets]\nenabled = false"
	}
	return file, nil
}

func compare(t *testing.T, before, after string) []policy.Difference {
	t.Helper()
	was, wasErr := parseChain(before)
	is, isErr := parseChain(after)
	if wasErr != nil || isErr != nil {
		t.Fatal(wasErr, isErr)
	}
	return policy.Compare(was, is)
}

const (
	loosens, mayLoosen, tightens, neutral = policy.Loosens, policy.MayLoosen, policy.Tightens, policy.Neutral

	valueTable = "[value.x]\ntools = ['T']\nargs = ['a']\ndeny = ['d']\n"
	flowTable  = "[flow.x]\noutbound = ['O']\n"
	testTable  = "[test.x]\ntool = 'Read'\nwant = 'deny'\n"
)

// keyChanges has a change of every key, with the gravest direction of making it and of taking it back.
var keyChanges = []struct {
	key, table, before, after string
	forth, back               policy.Direction
}{
	{"mode", "", "", "mode = 'audit'", loosens, tightens},
	{"mode", "", "mode = 'audit'\n[tools]\napprove = ['A']", "[tools]\napprove = ['A']", mayLoosen, loosens},
	{"trust_approvals", "", "", "trust_approvals = true", loosens, tightens},
	{"extends", "", "extends = ['a.toml']", "extends = ['open.toml']", loosens, tightens},

	{"allow_file", "[tools]\n", "", "allow_file = 'mcp__a__b'", loosens, tightens},
	{"allow", "[tools]\n", "allow = ['mcp__a__get_*']", "allow = ['mcp__a__*']", loosens, tightens},
	{"approve", "[tools]\n", "allow = ['mcp__a__b']", "approve = ['mcp__a__b']", loosens, tightens},
	{"ask", "[tools]\nallow = ['mcp__a__*']\n", "ask = ['mcp__a__b']", "", loosens, tightens},
	{"ask", "[tools]\n", "", "ask = ['mcp__a__b']", mayLoosen, loosens},
	{"ask", "[tools]\n", "ask = ['WebFetch']", "", loosens, tightens},
	{"deny", "[tools]\n", "deny = ['mcp__a__*']", "deny = ['mcp__a__b']", loosens, tightens},
	{"unlisted", "[tools]\n", "unlisted = 'ask'", "unlisted = 'ask-once'", loosens, tightens},
	{"unlisted_builtin", "[tools]\n", "unlisted_builtin = 'ask'", "", loosens, tightens},
	{"tools", "", "[tools]", "", mayLoosen, neutral},

	{"enabled", "[path.secrets]\n", "", "enabled = false", loosens, tightens},
	{"allow", "[path.secrets]\n", "", "allow = ['./.env']", loosens, tightens},
	{"deny", "[path.secrets]\n", "", "deny = ['!./.env']", loosens, tightens},
	{"tools", "[path.git-hooks]\n", "", "tools = ['Read']", loosens, tightens},
	{"tools", "[path.secrets]\n", "", "tools = ['!Bash']", loosens, tightens},
	{"access", "[path.guard]\n", "", "access = 'remove'", loosens, tightens},
	{"access", "[path.guard]\n", "", "access = 'read'", loosens, loosens},
	{"keep", "[path.writes]\n", "keep = ['./data']", "", loosens, tightens},
	{"effect", "[path.writes]\n", "", "effect = 'ask'", loosens, tightens},
	{"unknown", "[path.writes]\n", "unknown = 'ask'", "", loosens, tightens},
	{"added_folders", "[path.writes]\n", "added_folders = false", "", loosens, tightens},
	{"credentials", "[path.secrets]\n", "", "credentials = false", loosens, mayLoosen},
	{"guards_policy", "[path.guard]\n", "", "guards_policy = false", loosens, mayLoosen},
	{"reason", "[path.guard]\n", "", "reason = 'Go on.'", neutral, neutral},
	{"instead", "[path.guard]\n", "", "instead = 'Go on.'", neutral, neutral},
	{"args", "[path.x]\ndeny = ['a']\n", "", "args = ['p']", loosens, loosens},
	{"allow", "[path.x]\ndeny = ['a']\n", "allow = ['b']", "", loosens, tightens},
	{"path", "", "[path.x]\ndeny = ['a']", "", loosens, tightens},
	{"path", "", "[path.x]\ndeny = ['a', '!b']", "[path.y]\ndeny = ['!b', 'a']", neutral, neutral},
	{"deny", "[path.x]\n", "deny = ['!a']\n---\n[path.x]\ndeny = ['*']", "deny = ['!a', '*']", mayLoosen, mayLoosen},
	{"url", "", "", "[url.x]\nallow = ['example.com']", mayLoosen, loosens},
	{"command", "", "", "[command.x]\napprove = ['ls']", loosens, loosens},
	{"recipient", "", "[recipient.x]\ntools = ['T']\nallow = []", "", loosens, tightens},

	{"value", "", valueTable, "", loosens, tightens},
	{"required", valueTable, "required = true", "", loosens, tightens},
	{"min", valueTable, "min = 0", "min = -1", loosens, tightens},
	{"max", valueTable, "max = 5", "", loosens, tightens},
	{"size", "[size.outbound]\n", "max = '900KB'", "max = '1MB'", loosens, tightens},
	{"rate", "[rate.x]\n", "max = '5/session'", "max = '5/h'", loosens, tightens},
	{"rate", "[rate.x]\n", "max = '10/h'", "max = '1/s'", loosens, loosens},
	{"output", "[output.x]\nstrip = ['markup']\n", "max = 100", "", loosens, tightens},
	{"strip", "[output.strip]\n", "", "strip = ['!hidden']", loosens, tightens},
	{"redact", "[output.secrets]\n", "", "redact = ['!live']", loosens, tightens},
	{"secret", "[secret.x]\n", "", "allow = ['TOKEN']", loosens, tightens},
	{"patterns", "[secret.x]\n", "patterns = ['a']", "", loosens, tightens},
	{"network_only", "[secret.x]\n", "", "network_only = true", loosens, mayLoosen},
	{"flow", flowTable + "private = ['P']\n", "effect = 'deny'", "", loosens, tightens},
	{"round_trips", flowTable + "private = ['P']\n", "", "round_trips = true", loosens, tightens},
	{"private", flowTable + "untrusted = ['U']\n", "", "private = ['P']", loosens, loosens},
	{"untrusted", flowTable + "private = ['P']\n", "", "untrusted = ['U']", loosens, loosens},
	{"private_paths", flowTable, "private_paths = ['a', 'b']", "private_paths = ['a']", loosens, tightens},
	{"outbound", "[flow.x]\nprivate = ['P']\n", "outbound = ['!A']", "outbound = ['B']", loosens, loosens},

	{"pins", "", "[pins]", "", mayLoosen, neutral},
	{"unpinned", "[pins]\n", "", "unpinned = 'ask'", loosens, tightens},
	{"changed", "[pins]\n", "changed = 'ask'", "changed = 'allow'", loosens, tightens},
	{"unverified", "[pins]\n", "", "unverified = 'allow'", loosens, tightens},
	{"skip", "[pins]\n", "skip = ['*', '!a']", "skip = ['*']", loosens, tightens},
	{"timeout", "[pins]\nunverified = 'allow'\n", "", "timeout = 1", mayLoosen, neutral},
	{"servers", "[servers]\n", "allow = []", "", loosens, tightens},
	{"allow", "[servers]\n", "allow = []", "allow = [{ command = ['a'] }]", loosens, tightens},
	{"deny", "[servers]\n", "deny = [{ name = 'a' }]", "deny = [{ url = 'a' }]", loosens, loosens},
	{"apart", "[servers]\n", "apart = [['*'], ['b'], ['*']]", "apart = [['*'], ['b']]", mayLoosen, tightens},

	{"test", "", testTable, "", loosens, neutral},
	{"tool", "[test.x]\nwant = 'ask'\n", "tool = 'A'", "tool = 'B'", mayLoosen, mayLoosen},
	{"want", "[test.x]\ntool = 'A'\n", "want = 'ask'", "want = 'pass'", mayLoosen, mayLoosen},
	{"input", testTable, "", "input = { a = 1 }", mayLoosen, mayLoosen},
	{"cwd", testTable, "", "cwd = 'a'", mayLoosen, mayLoosen},
	{"rule", testTable, "", "rule = 'a'", mayLoosen, mayLoosen},
	{"after", testTable, "", "after = [{ tool = 'A' }]", mayLoosen, mayLoosen},
}

func TestCompareKnowsWhichWayEachKeyGoes(t *testing.T) {
	for _, c := range keyChanges {
		before, after := c.table+c.before, c.table+c.after
		forth := compare(t, before, after)
		if len(forth) == 0 || forth[0].Direction != c.forth {
			t.Errorf("%q to %q: want direction %d first, got %v", before, after, c.forth, forth)
		}
		back := append(compare(t, after, before), policy.Difference{Direction: neutral})
		if back[0].Direction != c.back {
			t.Errorf("%q to %q: want direction %d first, got %v", after, before, c.back, back)
		}
	}
}

// A key that Compare overlooks would let a change pass for none. So would one that a renamed rule may differ in.
func TestCompareCoversEveryKey(t *testing.T) {
	keysOf := func(header string) []string {
		_, err := parseChain(header + "\nzzzzzzzzzz = 1")
		_, listed, _ := strings.Cut(fmt.Sprint(err), "the keys here are ")
		return strings.FieldsFunc(listed, func(r rune) bool { return r == ',' || r == ' ' })
	}
	uncovered := map[string]bool{}
	for _, top := range keysOf("") {
		for _, key := range slices.Concat([]string{top}, keysOf("["+top+"]"), keysOf("["+top+".x]")) {
			uncovered[key] = true
		}
	}
	if !uncovered["private_paths"] || !uncovered["apart"] {
		t.Fatalf("the parser's keys were not found: %v", uncovered)
	}
	delete(uncovered, "version") // it has one value
	for _, c := range keyChanges {
		delete(uncovered, c.key)
		renamed := strings.ReplaceAll(c.table+c.after, ".x]", ".y]")
		if found := compare(t, c.table+c.before, renamed); c.forth <= mayLoosen && found[0].Direction > mayLoosen {
			t.Errorf("another name hides a change of %s", c.key)
		}
	}
	if len(uncovered) > 0 {
		t.Errorf("compare these keys, and add them to keyChanges: %q", slices.Sorted(maps.Keys(uncovered)))
	}
}

func TestCompareIgnoresSpelling(t *testing.T) {
	const rule = "[command.x]\nask = ['a', 'b']\n"
	for _, pair := range [][2]string{
		{rule + testTable, testTable + "# why\n[command.x]\nask = ['b', 'a', 'b']"},
		{rule, rule + "---\n"},
		{rule, "[command.x]\nask = ['a']\n---\n[command.x]\nask = ['b']"},
		{rule, rule + "enabled = true\ntools = ['*']\nunlisted = 'deny'\nrequired = false"},
		{"", "mode = 'enforce'\nextends = ['a.toml']\n[size.outbound]\nmax = '1024 kib'"},
		{"[tools]\nallow = ['mcp__a__b']", "[tools]\nallow_file = 'mcp__a__b'"},
		{"[rate.x]\nmax = '1/h'", "[rate.x]\nmax = '1 / hour'"},
		{testTable, strings.Replace(testTable, ".x", ".y", 1)},
	} {
		if found := compare(t, pair[0], pair[1]); len(found) > 0 {
			t.Errorf("%q to %q: %v", pair[0], pair[1], found)
		}
	}
}

// drawEdit returns a policy of one or two files, and the same after one small edit.
func drawEdit(t *rapid.T) (before, after string) {
	drafts := []draft{drawPolicy(t), drawPolicy(t)}[:rapid.IntRange(1, 2).Draw(t, "files")]
	text := func() string {
		var sources []string
		for _, d := range drafts {
			sources = append(sources, d.source())
		}
		return strings.Join(sources, "\n---\n")
	}
	before = text()
	d := &drafts[rapid.IntRange(0, len(drafts)-1).Draw(t, "file")]
	if len(d.tables) == 0 {
		*d = drawPolicy(t)
		return before, text()
	}
	i := rapid.IntRange(0, len(d.tables)-1).Draw(t, "table")
	dt := &d.tables[i]
	key := rapid.SampledFrom(dt.table.lists).Draw(t, "list")
	switch rapid.SampledFrom([]string{"entry", "entry", "list", "extra", "table", "order"}).Draw(t, "edit") {
	case "entry":
		sign := rapid.SampledFrom([]string{"", "", "!"}).Draw(t, "sign")
		dt.lists[key] = append(dt.lists[key], sign+rapid.SampledFrom(dt.entries).Draw(t, "entry"))
	case "list":
		delete(dt.lists, key)
	case "extra":
		dt.extra = rapid.SampledFrom(dt.extras).Draw(t, "extra")
	case "table":
		d.tables = slices.Delete(d.tables, i, i+1)
	case "order":
		slices.Reverse(drafts)
	}
	return before, text()
}

func TestAMilderAnswerIsReportedAsLoosening(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawEdit(t)
		was, wasErr := parseChain(before)
		is, isErr := parseChain(after)
		if wasErr != nil || isErr != nil {
			t.Skip("the edit breaks the policy")
		}
		for _, pair := range [][2]*policy.Policy{{was, is}, {is, was}} {
			if found := policy.Compare(pair[0], pair[1]); len(found) == 0 || found[0].Direction > mayLoosen {
				from := policy.Layers{{Scope: policy.Project, Policy: pair[0]}}
				wantNoLooser(t, from, policy.Layers{{Scope: policy.Project, Policy: pair[1]}}, before, after)
			}
		}
	})
}
