package claude

import (
	"strings"
	"testing"
)

func manifest(name, more string) string {
	return `{"name": "` + name + `", ` + entries(name, "db") + more + "}"
}

func TestWherePluginsAreFound(t *testing.T) {
	const (
		inSkills  = "project/.claude/skills/x/.claude-plugin/plugin.json"
		shared    = "project/.claude/settings.json"
		catalogue = `{"plugins": [{"name": "p", "source": "./p", "mcpServers": {"db": {"command": "listed"}}}]}`
		declared  = `{"enabledPlugins": {"p@m": true},
			"extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "./m"}}}}`
	)
	for _, tc := range []struct {
		name    string
		content map[string]string
		env     string
		want    string // "!" marks one that came with the project
	}{
		{"a project's skills", map[string]string{inSkills: manifest("p", "")}, "", "!plugin:p:db=p"},
		{
			"the user's skills",
			map[string]string{".claude/skills/x/.claude-plugin/plugin.json": manifest("p", "")}, "", "plugin:p:db=p",
		},
		{"no manifest", map[string]string{"project/.claude/skills/x/.mcp.json": manifest("p", "")}, "", ""},
		{
			"turned off",
			map[string]string{inSkills: manifest("p", ""), shared: `{"enabledPlugins": {"p@skills-dir": false}}`},
			"", "",
		},
		{"off by default", map[string]string{inSkills: manifest("p", `, "defaultEnabled": false`)}, "", ""},
		{
			"a folder of plugins in the variable",
			map[string]string{"many/x/.claude-plugin/plugin.json": manifest("p", "")},
			"CLAUDE_CODE_PLUGIN_DIRS=~/many", "plugin:p:db=p",
		},
		{
			"the variable in the user's settings",
			map[string]string{
				"p/.mcp.json":           manifest("x", ""),
				".claude/settings.json": `{"env": {"CLAUDE_CODE_PLUGIN_DIRS": "$HOME/p"}}`,
			},
			"", "plugin:p:db=x",
		},
		{
			"a marketplace in the project, with nothing installed",
			map[string]string{shared: declared, "project/m/.claude-plugin/marketplace.json": catalogue},
			"", "!plugin:p:db=listed",
		},
		{
			"a fetched marketplace's entry",
			map[string]string{
				".claude/settings.json":                   `{"enabledPlugins": {"p@m": true}}`,
				installedPlugins:                          `{"plugins": {"p@m": [{"installPath": "$HOME/p"}]}}`,
				".claude/plugins/known_marketplaces.json": `{"m": {"installLocation": "$HOME/m"}}`,
				"m/.claude-plugin/marketplace.json":       catalogue,
			},
			"", "plugin:p:db=listed",
		},
		{
			"a list of versions is off",
			map[string]string{
				shared: strings.Replace(declared, "true", `["1.0.0"]`, 1),
				"project/m/.claude-plugin/marketplace.json": catalogue,
			},
			"", "",
		},
	} {
		config := Load(scratchMachine(t, "project", tc.content, tc.env))
		got := summary(config.Servers)
		if len(config.Servers) > 0 && config.Servers[0].Shipped {
			got = "!" + got
		}
		if got != tc.want || config.Problems != nil {
			t.Errorf("%s: got %q and %v, want %q", tc.name, got, config.Problems, tc.want)
		}
	}
}

func TestAnIgnoredEntryGivesWayToTheNext(t *testing.T) {
	config := Load(scratchMachine(t, "project", map[string]string{
		".claude.json":      "{" + entries("user", "a") + "}",
		"project/.mcp.json": "// a comment\n{" + entries("project", "a", "b") + "}",
	}))
	if got := summary(config.Servers); got != "a=user b=project" || !config.Servers[1].Ignored {
		t.Errorf("got %s: %+v", got, config.Servers)
	}
}

func TestServersInManagedSettings(t *testing.T) {
	config := Load(scratchMachine(t, "project", map[string]string{
		"project/.mcp.json": "{" + entries("project", "a", "b") + "}",
		"system/claude-code/managed-settings.json": `{"managedMcpServers": {
			"a": {"type": "http", "url": "https://example.com"}, "b": {"command": "not remote"}}}`,
	}))
	if got := summary(config.Servers); got != "a=https://example.com b=project" {
		t.Errorf("got %s", got)
	}
}
