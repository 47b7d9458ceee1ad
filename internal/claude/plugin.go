package claude

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/store/files"
)

func (l *loader) addPlugins() {
	plugins, problems := l.config.Settings.plugins(l.machine)
	l.addProblems(problems...)
	for _, p := range plugins {
		switch {
		case !p.enabled:
		case p.root == "":
			l.warnOfMissingPlugin(p.id)
		default:
			l.addPlugin(p)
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
// Without a manifest, the plugin's entry in its marketplace serves as one.
func (l *loader) addPlugin(p plugin) {
	first := len(l.found)
	manifest := readDocument(manifestPath(p.root))
	declaration := manifest.root
	if !manifest.exists() && p.listing.Exists() {
		manifest = p.catalogue
		declaration = p.listing
	}
	standard := filepath.Join(p.root, ServersName)
	for _, declared := range slices.Backward(field(declaration, "mcpServers").Array()) {
		if declared.IsObject() {
			l.found = append(l.found, manifest.readServers(declared, Plugin, "mcpServers")...)
			continue
		}
		if file := filepath.Join(p.root, declared.Str); filepath.Ext(file) == ".json" && file != standard {
			l.addFile(readDocument(file), Plugin)
		}
	}
	l.addProblems(manifest.problems...)
	l.addFile(readDocument(standard), Plugin)

	name := cmp.Or(field(declaration, "name").Str, p.name())
	dataName := strings.NewReplacer("@", "-", ".", "-").Replace(p.id)
	shipped := l.isShipped(p)
	for i := first; i < len(l.found); i++ {
		s := &l.found[i]
		s.Name = "plugin:" + name + ":" + s.Name
		s.Shipped = shipped
		s.needsApproval = shipped && strings.HasSuffix(p.id, "@"+fromSkills)
		s.pluginID = p.id
		s.pluginRoot = p.root
		s.pluginData = filepath.Join(l.machine.ClaudeDir, pluginsName, "data", dataName)
	}
}

// isShipped reports whether a plugin comes with the project, so that the person need never have chosen it.
func (l *loader) isShipped(p plugin) bool {
	m := l.machine
	_, inProject := files.Inside(cmp.Or(m.GitRoot, m.Start), p.root)
	_, isUsers := files.Inside(m.ClaudeDir, p.root) // the project may be the home folder
	return inProject && !isUsers && !strings.HasSuffix(p.id, "@"+fromVariable)
}
