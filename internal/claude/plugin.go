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

// plugins returns those that the settings mention, and the problems of the list of installed ones.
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
	installed := readDocument(filepath.Join(m.ClaudeDir, pluginsName, "installed_plugins.json"))
	marketplaces := readDocument(filepath.Join(m.ClaudeDir, pluginsName, "known_marketplaces.json"))
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		root := pluginRoot(m, field(installed.root, "plugins", id))
		if root != "" {
			root = cmp.Or(sourceFolder(id, marketplaces), root)
		}
		plugins = append(plugins, mentionedPlugin{id: id, root: root, enabled: enabled[id]})
	}
	return plugins, installed.problems
}

// pluginRoot chooses among a plugin's installations: this project's, else the user's, else any.
func pluginRoot(m *machine.Machine, installations gjson.Result) (root string) {
	for _, installation := range installations.Array() {
		path := field(installation, "installPath").Str
		project := field(installation, "projectPath").Str
		switch {
		case project == "": // the user's
			root = path
		case project == m.Start || project == m.GitRoot:
			return path
		case root == "":
			root = path
		}
	}
	return root
}

// sourceFolder returns where a plugin from a marketplace in a local folder lies.
// The client runs it from there and not from its installed copy.
func sourceFolder(id string, marketplaces *document) string {
	name, market, _ := strings.Cut(id, "@")
	source := field(marketplaces.root, market, "source")
	if field(source, "source").Str != "directory" {
		return ""
	}
	folder := field(source, "path").Str
	catalogue := readDocument(filepath.Join(folder, pluginManifestsName, "marketplace.json"))
	for _, plugin := range field(catalogue.root, "plugins").Array() {
		if relative := field(plugin, "source").Str; relative != "" && field(plugin, "name").Str == name {
			return filepath.Join(folder, relative)
		}
	}
	return ""
}

func (l *loader) addPlugins() {
	plugins, problems := l.config.Settings.plugins(l.machine)
	l.addProblems(problems...)
	for _, plugin := range plugins {
		switch {
		case !plugin.enabled:
		case plugin.root == "":
			l.warnOfMissingPlugin(plugin.id)
		default:
			l.addPlugin(plugin)
		}
	}
}

// warnOfMissingPlugin speaks only of a plugin that the project enables, since a teammate may have it.
func (l *loader) warnOfMissingPlugin(id string) {
	if _, file := l.config.Settings.Get("enabledPlugins", id); file.Source == Project {
		l.addProblems(Problem{
			File:    file.Path,
			Message: fmt.Sprintf("the plugin %q is not installed here, so its servers are not pinned", id),
			Hint:    `whoever installs it pins them with "hookpin pin"`,
		})
	}
}

// addPlugin adds the servers of a plugin's manifest, inline or in files that it names, and of its .mcp.json.
func (l *loader) addPlugin(plugin mentionedPlugin) {
	first := len(l.found)
	manifest := readDocument(filepath.Join(plugin.root, pluginManifestsName, "plugin.json"))
	standard := filepath.Join(plugin.root, ServersName)
	for _, declared := range slices.Backward(field(manifest.root, "mcpServers").Array()) {
		if declared.IsObject() {
			l.found = append(l.found, manifest.readServers(declared, Plugin, "mcpServers")...)
			continue
		}
		if file := filepath.Join(plugin.root, declared.Str); filepath.Ext(file) == ".json" && file != standard {
			l.addFile(readDocument(file), Plugin)
		}
	}
	l.addProblems(manifest.problems...)
	l.addFile(readDocument(standard), Plugin)

	name := cmp.Or(field(manifest.root, "name").Str, plugin.name())
	dataName := strings.NewReplacer("@", "-", ".", "-").Replace(plugin.id)
	for i := first; i < len(l.found); i++ {
		s := &l.found[i]
		s.Name = "plugin:" + name + ":" + s.Name
		s.pluginRoot = plugin.root
		s.pluginData = filepath.Join(l.machine.ClaudeDir, pluginsName, "data", dataName)
	}
}
