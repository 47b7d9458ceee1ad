package export

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"hookpin/internal/parse/glob"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

type emptyDisk struct{}

func (emptyDisk) Lstat(string) (policy.FileKind, string) { return policy.Missing, "" }
func (emptyDisk) ReadDir(string, int) ([]string, bool)   { return nil, false }
func (emptyDisk) ReadFile(string) string                 { return "" }

func source(t interface{ Fatal(...any) }, toml string) Source {
	p, err := policy.Parse("test.toml", "version = 1\n"+toml, nil)
	if err != nil {
		t.Fatal(err)
	}
	return Source{
		Layers: policy.Layers{{Scope: policy.Project, Policy: p}},
		Facts: policy.Facts{
			FS:  emptyDisk{},
			Env: []string{},
			Now: time.Now(),
			Places: policy.Places{
				OS: "linux", Home: "/home/pat", Project: "/home/pat/shop", Start: "/home/pat/shop",
				Temp: []string{"/tmp"}, Claude: "/home/pat/.claude", Hookpin: []string{"/home/pat/.config/hookpin"},
			},
		},
		Pinned: []string{"mcp__m__get", "mcp__m__put"},
	}
}

func asJSON[T any](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}

const quiet = "path.secrets.enabled = false\ntools.unlisted = 'allow'\n"

func TestPermissions(t *testing.T) {
	for _, test := range []struct{ toml, deny, rest, note string }{
		{`tools.deny = ["WebSearch", "mcp__m__{p,c}*"]`, "WebSearch mcp__m__p* mcp__m__c*", "", ""},
		{`tools.deny = ["mcp__m__*", "!mcp__m__get"]`, "mcp__m__put", "", "no exceptions"},
		{`tools.deny = ["mcp__m__", "mcp__n__?"]`, "", "", "mcp__m__, mcp__n__?"},
		{`tools.deny = ["Read"]`, "", "", "also deny Write and Edit"},
		{`tools.deny = ["Bash"]`, "", "", "also deny Monitor"},
		{`tools.deny = ["Read", "Write", "Edit"]`, "Read Write Edit", "", ""},
		{"tools.deny = ['WebSearch']\nmode = 'audit'", "", "", "audit mode"},
		{
			`path.a.deny = ["./x", "*.pem", "**/k", "/srv"]`,
			"Read(/x) Edit(/x) Read(/**/*.pem) Edit(/**/*.pem) Read(//**/k) Edit(//**/k) Read(//srv) Edit(//srv)", "",
			"",
		},
		{`path.a = { access = "write", deny = ["./a", "./b", "!./b/c", "../d"] }`, "Edit(/a)", "", "./../d"},
		{`path.a = { access = "write", deny = ["./a", "!~/shop/a/b"] }`, "", "", "no exceptions"},
		{`path.a = { access = "read", deny = ["./a", "~/b"] }`, "Read(~/b)", "", "--block-writes"},
		{`path.a = { access = "read", deny = ["~/shop/a"] }`, "", "", "--block-writes"},
		{"path.a = { access = 'read', deny = ['~/b'] }\npath.writes.allow = ['~/b/c']", "", "", "--block-writes"},
		{`path.a = { tools = ["mcp__*"], deny = ["./a"] }`, "", "", "all file tools"},
		{
			`command.a.deny = ["git  push -f", "rm *.db", "npm publish", "!npm --dry-run"]`,
			"Bash(git push -f *) PowerShell(git push -f *)", "",
			"npm publish",
		},
		{
			`url.a.deny = ["*.Example.net", "example.org/x"]`, "WebFetch(domain:*.example.net)",
			`"deniedDomains":["*.example.net"]`, "example.org/x",
		},
		{
			`url.a.allow = ["example.com", "https://example.org/x/**"]`, "",
			`"allowedDomains":["example.com","example.org"]`, "whole domain",
		},
		{
			"url.a.allow = ['a.example.com', 'example.org']\nurl.b.allow = ['a.example.com']", "",
			`"allowedDomains":["a.example.com"]`, "",
		},
		{
			"output.a.max = '40KB'\noutput.b = { tools = ['mcp__m__*'], max = '1KB' }", "",
			`"MAX_MCP_OUTPUT_TOKENS":"10000"`, "every MCP tool",
		},
		{`output.a.max = "1MB"`, "", "", "would raise"},
	} {
		got, notes := ToPermissions(source(t, quiet+test.toml))
		deny, said := strings.Join(got.Permissions.Deny, " "), strings.Join(notes.Lines(), "\n")
		got.Permissions.Deny = nil
		rest := strings.TrimPrefix(asJSON(got), `{"permissions":{"deny":null}`)
		restIsRight := strings.Contains(rest, test.rest)
		if test.rest == "" {
			restIsRight = rest == "}"
		}
		if deny != test.deny || !restIsRight || !strings.Contains(said, test.note) {
			t.Errorf("%s\ngot %s and %s\n%s", test.toml, deny, rest, said)
		}
	}
}

func TestBuiltInSecrets(t *testing.T) {
	s := source(t, `path.secrets = { allow = ["~/.npmrc", "./.env.development"], deny = ["./config", "./master.key"] }`)
	for _, s.BlockWrites = range []bool{false, true} {
		got, _ := ToPermissions(s)
		for rule, want := range map[string]bool{
			"Read(~/.aws)": true, "Read(~/.ssh/id_ed25519)": true, "Read(/.env)": s.BlockWrites,
			"Read(/master.key)": s.BlockWrites,
			"Read(~/.ssh)":      false, "Read(~/.npmrc)": false, "Read(//**/.env.*)": false,
			"Read(/.env.development)": false, "Read(/config)": false,
		} {
			if slices.Contains(got.Permissions.Deny, rule) != want {
				t.Errorf("with BlockWrites %t, %s exported: %t", s.BlockWrites, rule, !want)
			}
		}
	}
}

func TestExceptionForEveryPath(t *testing.T) {
	s := source(t, `path.secrets = { allow = ["**"], deny = ["./master.key"] }`)
	s.BlockWrites = true
	if got, _ := ToPermissions(s); slices.Contains(got.Permissions.Deny, "Read(/master.key)") {
		t.Error("an entry was exported in spite of its exception")
	}
}

// The client is modelled as observed: a rule covers what is under its path, and a Read rule stops writes too.
func TestPathRulesDenyNoMoreThanThePolicy(t *testing.T) {
	join := func(parts ...string) *rapid.Generator[string] {
		return rapid.Map(
			rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3),
			func(names []string) string { return strings.Join(names, "/") },
		)
	}
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
			return rapid.SampledFrom(
				[]string{"", "./", "~/", "~/shop/", "**/", "!", "!./", "!~/", "!/home/pat/shop/"},
			).Draw(t, "anchor") +
				join("a", "b", "ab", "a*", "*b", "*", "**", "{a,b}").Draw(t, "glob")
		}), 1, 4).Draw(t, "entries")
		s := source(
			t,
			fmt.Sprintf(
				"%spath.a = { access = %q, deny = %s }", quiet,
				rapid.SampledFrom([]string{"read", "write", "any"}).Draw(t, "access"), asJSON(entries),
			),
		)
		got, _ := ToPermissions(s)
		for _, name := range rapid.SliceOfN(join("a", "b", "ab"), 10, 10).Draw(t, "files") {
			for _, rule := range got.Permissions.Deny {
				kind, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
				pattern = strings.NewReplacer(
					"(//", "", "(~/", "home/pat/", "(/", "home/pat/shop/",
				).Replace("(" + pattern)
				glob, _ := glob.CompilePath(pattern)
				for _, file := range []string{"home/pat/" + name, "home/pat/shop/" + name} {
					for _, tool := range map[string][]string{"Read": {"Read", "Write"}, "Edit": {"Write"}}[kind] {
						call := policy.Call{Tool: tool, Input: `{"file_path": "/` + file + `"}`, Cwd: "/"}
						d := s.Layers.Decide(call, s.Facts)
						// A write outside the project is a question, which the rule against reading may refuse.
						asksToWrite := kind == "Read" && tool == "Write" && slices.Contains(d.Rules(), "path.writes")
						if glob.Holds(file) && d.Effect != policy.Deny && !asksToWrite {
							t.Fatalf("%s stops %s of /%s", rule, tool, file)
						}
					}
				}
			}
		}
	})
}

func TestManagedLists(t *testing.T) {
	for _, test := range []struct{ toml, allowed, denied, note string }{
		{``, "null", "null", "no allowedMcpServers"},
		{`servers.allow = []`, "[]", "null", ""},
		{
			`servers.allow = [{ url = "https://*.example.com/*" }, { command = ["a", "b"] }]`,
			`[{"serverUrl":"https://*.example.com/*"},{"serverCommand":["a","b"]}]`, "null", "",
		},
		{
			`servers.allow = [{ url = "example.com" }]`,
			`[{"serverUrl":"*://example.com/*"},{"serverUrl":"*://example.com:*/*"}]`, "null", "",
		},
		{
			`servers.allow = [{ url = "https://a.test:1/m" }]`,
			`[{"serverUrl":"https://a.test:1/m"},{"serverUrl":"https://a.test:1/m/*"},` +
				`{"serverUrl":"https://a.test:1/m?*"}]`,
			"null", "",
		},
		{`servers.allow = [{ command = ["a"] }, { command = ["b", "v1.*"] }]`, "null", "null", "left out whole"},
		{
			`servers.deny = [{ name = "{a,b}" }, { name = "c*" }, { url = "a.test/*/m" }]`, "null",
			`[{"serverName":"a"},{"serverName":"b"}]`, "deny c*, deny a.test/*/m",
		},
		{`servers.apart = [["a"], ["b"]]`, "null", "null", "apart"},
		{"servers.allow = []\nmode = 'audit'", "null", "null", "audit mode"},
	} {
		got, notes := ToManaged(&machine.Machine{}, source(t, test.toml).Layers, nil, "/usr/bin/hookpin")
		said := strings.Join(notes.Lines(), "\n")
		listsAreRight := asJSON(got.Allowed) == test.allowed && asJSON(got.Denied) == test.denied
		if !listsAreRight || got.ManagedOnly != (got.Allowed != nil) || !strings.Contains(said, test.note) {
			t.Errorf("%s\ngot %s and %s\n%s", test.toml, asJSON(got.Allowed), asJSON(got.Denied), said)
		}
	}
}
