package claude

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/machine"
)

// A mentionedPlugin is one that the settings turn on or off.
type mentionedPlugin struct {
	id      string // NAME@MARKETPLACE
	root    string // empty if it is not installed
	enabled bool
}

// name returns the plugin's name without its marketplace.
func (p mentionedPlugin) name() string {
	name, _, _ := strings.Cut(p.id, "@")
	return name
}

func (s Settings) plugins(m *machine.Machine) (plugins []mentionedPlugin, problems []Problem) {
	enabled := map[string]bool{}
	for _, file := range s.Files {
		for id, on := range members(field(file.root, "enabledPlugins")) {
			enabled[id.Str] = on.Type == gjson.True || on.IsArray()
		}
	}
	if len(enabled) == 0 {
		return nil, nil
	}
	installed := readDocument(filepath.Join(m.ClaudeDir, "plugins", "installed_plugins.json"))
	known := readDocument(filepath.Join(m.ClaudeDir, "plugins", "known_marketplaces.json"))
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		root := pluginRoot(m, field(installed.root, "plugins", id))
		if root != "" {
			root = cmp.Or(sourceFolder(id, known), root)
		}
		plugins = append(plugins, mentionedPlugin{id, root, enabled[id]})
	}
	return plugins, installed.problems
}

// pluginRoot chooses among a plugin's installations: this project's, else the user's, else any.
func pluginRoot(m *machine.Machine, installations gjson.Result) (root string) {
	for _, installation := range installations.Array() {
		path, project := field(installation, "installPath").Str, field(installation, "projectPath").Str
		switch {
		case project != "" && (project == m.Start || project == m.GitRoot):
			return path
		case project == "" || root == "":
			root = path
		}
	}
	return root
}

// sourceFolder returns where a plugin from a marketplace in a local folder lies.
// The client runs it from there and not from its installed copy.
func sourceFolder(id string, known *document) string {
	name, market, _ := strings.Cut(id, "@")
	source := field(known.root, market, "source")
	if field(source, "source").Str != "directory" {
		return ""
	}
	folder := field(source, "path").Str
	catalogue := readDocument(filepath.Join(folder, ".claude-plugin", "marketplace.json"))
	for _, plugin := range field(catalogue.root, "plugins").Array() {
		if relative := field(plugin, "source").Str; relative != "" && field(plugin, "name").Str == name {
			return filepath.Join(folder, relative)
		}
	}
	return ""
}

func (l *loader) addPlugins() {
	plugins, problems := l.config.Settings.plugins(l.machine)
	l.config.Problems = append(l.config.Problems, problems...)
	for _, plugin := range plugins {
		if !plugin.enabled {
			continue
		}
		if plugin.root != "" {
			l.addPlugin(plugin)
		} else if _, file := l.config.Settings.Get("enabledPlugins", plugin.id); file.Source == Project {
			l.config.Problems = append(l.config.Problems, Problem{
				File: file.Path, Message: fmt.Sprintf("the plugin %q is not installed here, so its servers are not pinned", plugin.id),
				Hint: `whoever installs it pins them with "hookpin pin"`,
			})
		}
	}
}

// addPlugin adds the servers of a plugin's manifest, inline or in files that it names, and of its .mcp.json.
func (l *loader) addPlugin(plugin mentionedPlugin) {
	first := len(l.found)
	manifest := readDocument(filepath.Join(plugin.root, ".claude-plugin", "plugin.json"))
	standard := filepath.Join(plugin.root, ".mcp.json")
	for _, declared := range slices.Backward(field(manifest.root, "mcpServers").Array()) {
		if declared.IsObject() {
			l.found = append(l.found, manifest.readServers(declared, Plugin, "mcpServers")...)
		} else if file := filepath.Join(plugin.root, declared.Str); filepath.Ext(file) == ".json" && file != standard {
			l.addFile(readDocument(file), Plugin)
		}
	}
	l.config.Problems = append(l.config.Problems, manifest.problems...)
	l.addFile(readDocument(standard), Plugin)
	for i := first; i < len(l.found); i++ {
		s := &l.found[i]
		s.Name = "plugin:" + cmp.Or(field(manifest.root, "name").Str, plugin.name()) + ":" + s.Name
		s.pluginRoot = plugin.root
		s.pluginData = filepath.Join(l.machine.ClaudeDir, "plugins", "data", strings.NewReplacer("@", "-", ".", "-").Replace(plugin.id))
	}
}
