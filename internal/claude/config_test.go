package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

const installedPlugins = ".claude/plugins/installed_plugins.json"

// scratchMachine writes files under a new home folder, with a repository in "project",
// and returns the machine of a session started in the folder start. $HOME in a
// file stands for the home folder.
func scratchMachine(t *testing.T, start string, content map[string]string, env ...string) *machine.Machine {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	content["project/.git/HEAD"] = ""
	for name, src := range content {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		src = strings.ReplaceAll(src, "$HOME", filepath.ToSlash(home))
		if err := os.WriteFile(path, []byte(src), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	env = append(env, "HOME="+home, "USERPROFILE="+home)
	m, err := machine.Find(env, filepath.Join(home, start), filepath.Join(home, "system"))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// entries returns "mcpServers" with a server for each of names that runs command.
func entries(command string, names ...string) string {
	var all []string
	for _, name := range names {
		all = append(all, fmt.Sprintf(`%q: {"command": %q}`, name, command))
	}
	return `"mcpServers": {` + strings.Join(all, ",") + "}"
}

func summary(servers []Server) string {
	var all []string
	for _, s := range servers {
		all = append(all, s.Name+"="+s.Launch.Command+s.Launch.URL)
	}
	return strings.Join(all, " ")
}

func TestFormsOfConfiguration(t *testing.T) {
	for _, tc := range []struct {
		file, usable string
		problems     []string
	}{
		{"01", "bare:stdio ledger:stdio notes:stdio tides:stdio", nil},
		{"02", "feed:sse maps:http vault:http wiki:http", nil},
		{"03", "good:stdio one-string:stdio", []string{
			`:3: server no-type: it has a url but no type`, `did you mean "http"?`,
		}},
		{"04", "sketch:stdio", []string{"plugin's form"}},
		{"05", "", []string{`server board: "servers" is the form of VS Code`}},
		{"06", "manuals:http", []string{":2: comments and trailing commas"}},
		{"07", "cad:stdio sheets:stdio", nil},
		{"08", "app:stdio crm:stdio tickets:stdio", nil},
		{"09", "files:stdio metrics:http", nil},
		{"10", "docs.v2:stdio old-mail:stdio", nil},
	} {
		config := Parse(".mcp.json", []byte(fixture(t, tc.file)))
		var usable []string
		for _, s := range config.Servers {
			if s.Problem == nil && !s.Disabled {
				usable = append(usable, s.Name+":"+s.Launch.Transport)
			}
		}
		if got := strings.Join(usable, " "); got != tc.usable {
			t.Errorf("%s: servers %q, want %q", tc.file, got, tc.usable)
		}
		says := func(p Problem, want string) bool { return strings.Contains(p.Error(), want) }
		if !slices.EqualFunc(config.Problems, tc.problems, says) {
			t.Errorf("%s: problems %v, want %q", tc.file, config.Problems, tc.problems)
		}
	}
}

func fixture(t *testing.T, number string) string {
	t.Helper()
	names, _ := filepath.Glob("testdata/" + number + "-*")
	data, err := os.ReadFile(names[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestPrecedence(t *testing.T) {
	m := scratchMachine(t, "project/sub", map[string]string{
		".claude.json": `{` + entries("user", "a", "b", "c", "d", "e", "refused") +
			`, "projects": {"$HOME/other": {` + entries("other", "z") + `}, ` +
			`"$HOME/project": {` + entries("local", "a", "b") + `}}}`,
		".mcp.json":                           "{" + entries("above", "c", "d") + "}",
		"project/.mcp.json":                   "{" + entries("root", "a", "b", "c", "refused") + "}",
		"project/sub/.mcp.json":               `{"mcpServers": {`,
		"project/.claude/settings.local.json": `{"disabledMcpjsonServers": ["refused"]}`,
	})
	flag := Options{MCPConfig: []string{"{" + entries("flag", "a") + "}"}}
	config := LoadWith(m, flag)
	want := "a=flag b=local c=root d=above e=user refused=user"
	if runtime.GOOS == "windows" { // the client reads no local settings from above there
		want = strings.Replace(want, "refused=user", "refused=root", 1)
	}
	if got := summary(config.Servers); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if len(config.Problems) != 1 || !config.Problems[0].Broken {
		t.Errorf("problems: %v", config.Problems)
	}
	flag.Strict = true
	if got := summary(LoadWith(m, flag).Servers); got != "a=flag" {
		t.Errorf("strict: got %s", got)
	}
}

func TestManagedServersExcludeTheRest(t *testing.T) {
	config := Load(scratchMachine(t, "project", map[string]string{
		"project/.mcp.json":                   "{" + entries("project", "a") + "}",
		"system/claude-code/managed-mcp.json": "{" + entries("managed", "b") + "}",
	}))
	if summary(config.Servers) != "b=managed" || summary(config.Shadowed) != "a=project" {
		t.Errorf("servers %s, shadowed %s", summary(config.Servers), summary(config.Shadowed))
	}
}

func TestApproval(t *testing.T) {
	const (
		all    = `{"enableAllProjectMcpServers": true}`
		shared = "project/.claude/settings.json"
		local  = "project/.claude/settings.local.json"
	)
	for _, tc := range []struct {
		name, file, content, env   string
		approved, starts, disabled bool
	}{
		{name: "not asked yet", file: shared, content: "{}"},
		{name: "headless", file: shared, content: "{}", env: "CLAUDE_CODE_SESSION_ATTENDED=0", starts: true},
		{
			name: "headless in an older client", file: shared,
			content: "{}", env: "CLAUDE_CODE_ENTRYPOINT=sdk-cli", starts: true,
		},
		{name: "by the repository", file: shared, content: all, starts: true},
		{name: "by the person", file: local, content: all, approved: true, starts: true},
		{name: "by name", file: local, content: `{"enabledMcpjsonServers": ["a"]}`, approved: true, starts: true},
		{
			name: "refusal wins", file: local,
			content: `{"enabledMcpjsonServers": ["a"], "disabledMcpjsonServers": ["a"]}`, disabled: true,
		},
		{name: "refused in an invalid file", file: shared, content: `{"disabledMcpjsonServers": ["a"], "model": 5}`},
		{name: "enabled in an invalid file", file: local, content: `{"enabledMcpjsonServers": ["a"], "model": 5}`},
		{
			name: "switched off", file: ".claude.json",
			content: `{"projects": {"$HOME/project": {"disabledMcpServers": ["a"]}}}`, disabled: true,
		},
	} {
		content := map[string]string{"project/.mcp.json": "{" + entries("x", "a") + "}", tc.file: tc.content}
		m := scratchMachine(t, "project", content, tc.env)
		dropBadModels(m)
		s, _ := Load(m).Find("a")
		if s.Approved != tc.approved || s.Starts != tc.starts || s.Disabled != tc.disabled {
			t.Errorf("%s: approved %v, starts %v, disabled %v", tc.name, s.Approved, s.Starts, s.Disabled)
		}
	}
}

func TestTrustMakesSharedSettingsCount(t *testing.T) {
	config := Load(scratchMachine(t, "project", map[string]string{
		"project/.mcp.json":             "{" + entries("x", "a", "b") + "}",
		"project/.claude/settings.json": `{"enabledMcpjsonServers": ["a"]}`,
		".claude.json":                  `{"projects": {"$HOME/project": {"hasTrustDialogAccepted": true}}}`,
	}))
	if a, b := config.Servers[0], config.Servers[1]; !a.Approved || b.Approved {
		t.Errorf("approved: a %v, b %v", a.Approved, b.Approved)
	}
}

func TestPluginServers(t *testing.T) {
	m := scratchMachine(t, "project", map[string]string{
		".claude/settings.json":         `{"enabledPlugins": {"db@m": true, "off@m": true}}`,
		"project/.claude/settings.json": `{"enabledPlugins": {"off@m": false}}`,
		installedPlugins: `{"version": 2, "plugins": {
			"db@m": [{"installPath": "$HOME/db"}], "off@m": [{"installPath": "$HOME/db"}]}}`,
		"db/.claude-plugin/plugin.json": `{"name": "db", ` + entries("inline", "one") + `}`,
		"db/.mcp.json":                  `{"two": {"command": "${CLAUDE_PLUGIN_ROOT}/serve"}}`,
	})
	config := Load(m)
	const want = "plugin:db:one=inline plugin:db:two=${CLAUDE_PLUGIN_ROOT}/serve"
	if got := summary(config.Servers); got != want || config.Problems != nil {
		t.Fatalf("got %s and %v, want %s", got, config.Problems, want)
	}
	if launch, _ := config.Servers[1].Expand(m); launch.Command != filepath.ToSlash(m.Home)+"/db/serve" {
		t.Errorf("expanded to %s", launch.Command)
	}
}

func TestSettingsThatSpeakOfServers(t *testing.T) {
	config := Load(scratchMachine(t, "project", map[string]string{
		"project/.mcp.json":             fixture(t, "01"),
		"project/.claude/settings.json": fixture(t, "12"),
	}))
	if tides, _ := config.Find("tides"); !tides.Disabled || len(config.Servers) != 4 {
		t.Errorf("servers: %s", summary(config.Servers))
	}
	got := fmt.Sprint(config.Problems)
	if !strings.Contains(got, "its servers are not pinned") || !strings.Contains(got, "move them to .mcp.json") {
		t.Errorf("problems: %s", got)
	}
}

func TestExpansion(t *testing.T) {
	m := scratchMachine(t, "project", map[string]string{
		"project/.claude/settings.json": `{"env": {"FROM_SETTINGS": "s", "CLAUDE_CONFIG_DIR": "/x"}}`,
		"project/.mcp.json": `{"mcpServers": {
			"a": {"command": "x", "env": {"OWN": "o"}, "args": [
				"${SET}${FROM_SETTINGS}", "${UNSET}", "${UNSET:-d}", "${EMPTY:-d}", "$SET", "~", "${UNSET:-${SET}}",
				"${OWN}", "${CLAUDE_PROJECT_DIR}", "${CLAUDE_CONFIG_DIR}", "${ANTHROPIC_API_KEY}", "${SET"]},
			"b": {"type": "http", "url": "https://example.com/${SET}", "headers": {"K": "<${ANTHROPIC_API_KEY}>"}}}}`,
	}, "SET=v", "EMPTY=", "ANTHROPIC_API_KEY=k", "CLAUDE_PID=1")
	servers := Load(m).Servers
	launch, unset := servers[0].Expand(m)
	wantArgs := []string{
		"vs", "${UNSET}", "d", "", "$SET", "~", "${SET}",
		"${OWN}", "${CLAUDE_PROJECT_DIR}", "${CLAUDE_CONFIG_DIR}", "k", "${SET",
	}
	wantUnset := []string{"CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "OWN", "UNSET"}
	if !slices.Equal(launch.Args, wantArgs) || !slices.Equal(unset, wantUnset) {
		t.Errorf("args %q, unset %q", launch.Args, unset)
	}
	e, _ := servers[0].Endpoint(t.Context(), m)
	env := machine.Env(e.Env)
	if env.Get("OWN") != "o" || env.Get("CLAUDE_PROJECT_DIR") != m.Start || env.Get("CLAUDE_PID") != "" {
		t.Errorf("environment %q", env)
	}
	e, _ = servers[1].Endpoint(t.Context(), m)
	if e.URL != "https://example.com/v" || e.Header["K"] != "<>" {
		t.Errorf("remote: %+v", e)
	}
}

func TestHeadersHelper(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the helpers are written for sh")
	}
	for helper, want := range map[string]string{
		`printf '{"authorization": "%s"}' "$CLAUDE_CODE_MCP_SERVER_NAME$MY_TOKEN"`: "map[authorization:a]",
		`echo private`:    "did not print a JSON object",
		`echo '{"k": 1}'`: "not a string",
		`exit 3`:          "exit status 3",
	} {
		entry := `{"type": "http", "url": "https://example.com", "headers": {"Authorization": "old"}, ` +
			`"headersHelper": ` + strictjson.Quote(helper) + "}"
		content := map[string]string{"project/.mcp.json": `{"mcpServers": {"a": ` + entry + "}}"}
		m := scratchMachine(t, "project", content, "MY_TOKEN=private")
		e, err := Load(m).Servers[0].Endpoint(t.Context(), m)
		if got := fmt.Sprint(e.Header, err); !strings.Contains(got, want) || strings.Contains(got, "private") {
			t.Errorf("%s: got %s, want %s", helper, got, want)
		}
	}
}

func TestALinkedWorktreeHasTheLocalServersOfItsRepository(t *testing.T) {
	config := Load(scratchMachine(t, "tree", map[string]string{
		"tree/.git":    "gitdir: $HOME/project/.git/worktrees/tree\n",
		".claude.json": `{"projects": {"$HOME/project": {` + entries("local", "a") + `}}}`,
	}))
	if got := summary(config.Servers); got != "a=local" {
		t.Errorf("got %s", got)
	}
}

func TestTheLastOfTwoEqualKeysCounts(t *testing.T) {
	src := `{"mcpServers": {}, "mcpServers": {"a": {"command": "first", "command": "last", "Command": "other"}}}`
	if got := summary(Parse("", []byte(src)).Servers); got != "a=last" {
		t.Errorf("got %s", got)
	}
}

func TestAProblemGivesItsHint(t *testing.T) {
	problem, hint := show.SplitHint(Problem{File: "f", Message: "wrong", Hint: "repair it"})
	if problem != "f: wrong" || hint != "repair it" {
		t.Errorf("got %q and %q", problem, hint)
	}
}
