package claude

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// What stands for the marketplace in the id of a plugin that comes from none.
const (
	fromSkills   = "skills-dir"
	fromVariable = "inline"
)

// A plugin is one that the settings turn on or off, or that lies where the client looks unasked.
type plugin struct {
	id      string // NAME@MARKETPLACE
	root    string // empty if it is not installed
	enabled bool

	catalogue *document    // its marketplace's list of plugins, if it has one
	listing   gjson.Result // its entry there
}

// name returns the plugin's name without its marketplace.
func (p plugin) name() string {
	name, _, _ := strings.Cut(p.id, "@")
	return name
}

// plugins returns a session's plugins, and the problems of the list of installed ones.
func (s Settings) plugins(m *machine.Machine) (plugins []plugin, problems []Problem) {
	choices := map[string]bool{}
	for _, file := range s.Files {
		for id, on := range members(field(file.root, "enabledPlugins")) {
			choices[id.Str] = on.Type == gjson.True // a list of versions turns it off
		}
	}
	for _, p := range s.loosePlugins(m) {
		if on, chosen := choices[p.id]; chosen {
			p.enabled = on
		}
		plugins = append(plugins, p)
	}
	maps.DeleteFunc(choices, func(id string, _ bool) bool {
		return strings.HasSuffix(id, "@"+fromSkills) || strings.HasSuffix(id, "@"+fromVariable)
	})
	if len(choices) == 0 {
		return plugins, nil
	}

	installed := readDocument(filepath.Join(m.ClaudeDir, pluginsName, "installed_plugins.json"))
	known := readDocument(filepath.Join(m.ClaudeDir, pluginsName, "known_marketplaces.json"))
	marketplaces := map[string]marketplace{} // a catalogue can be large, so each is read once
	for _, id := range slices.Sorted(maps.Keys(choices)) {
		name, from, _ := strings.Cut(id, "@")
		if _, read := marketplaces[from]; !read {
			marketplaces[from] = s.readMarketplace(m, from, known)
		}
		market := marketplaces[from]
		p := plugin{id: id, enabled: choices[id], catalogue: market.catalogue, listing: market.find(name)}
		p.root = cmp.Or(market.folderOf(p.listing), installedRoot(m, field(installed.root, "plugins", id)))
		plugins = append(plugins, p)
	}
	return plugins, installed.problems
}

// installedRoot chooses among a plugin's installations: this project's, else the user's, else any.
func installedRoot(m *machine.Machine, installations gjson.Result) (root string) {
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

// A marketplace is a catalogue of plugins.
type marketplace struct {
	catalogue *document
	folder    string // set if it is in a local folder, and not fetched
}

// readMarketplace reads one that the client knows, or that the settings declare.
func (s Settings) readMarketplace(m *machine.Machine, name string, known *document) marketplace {
	source, _ := s.Get("extraKnownMarketplaces", name, "source")
	if !source.Exists() {
		source = field(known.root, name, "source")
	}
	path := field(source, "path").Str
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.Start, path)
	}
	switch field(source, "source").Str {
	case "directory":
		return marketplace{catalogue: readCatalogue(path), folder: path}
	case "file":
		return marketplace{catalogue: readDocument(path), folder: filepath.Dir(filepath.Dir(path))}
	}
	if fetched := field(known.root, name, "installLocation").Str; fetched != "" {
		return marketplace{catalogue: readCatalogue(fetched)}
	}
	return marketplace{catalogue: &document{}}
}

func readCatalogue(folder string) *document {
	return readDocument(filepath.Join(folder, pluginManifestsName, "marketplace.json"))
}

func (k marketplace) find(name string) gjson.Result {
	for _, listing := range field(k.catalogue.root, "plugins").ForEach {
		if field(listing, "name").Str == name {
			return listing
		}
	}
	return gjson.Result{}
}

// folderOf returns where a plugin of a local marketplace lies, or "".
// The client runs it from there, whether or not it is installed.
func (k marketplace) folderOf(listing gjson.Result) string {
	relative := field(listing, "source").Str
	if k.folder == "" || relative == "" {
		return ""
	}
	return filepath.Join(k.folder, relative)
}

// loosePlugins returns those in CLAUDE_CODE_PLUGIN_DIRS and among the user's and the project's skills.
func (s Settings) loosePlugins(m *machine.Machine) (plugins []plugin) {
	for _, folder := range s.pluginDirs(m) {
		roots := pluginsBelow(folder)
		if len(roots) == 0 || files.Exists(manifestPath(folder)) {
			roots = []string{folder} // It is a plugin itself, and needs no manifest.
		}
		for _, root := range roots {
			plugins = append(plugins, readLoosePlugin(root, fromVariable))
		}
	}
	for _, folder := range slices.Compact([]string{m.ClaudeDir, filepath.Join(m.Start, machine.ClaudeDirName)}) {
		// Of two with one name, the last counts.
		for _, root := range slices.Backward(pluginsBelow(filepath.Join(folder, skillsName))) {
			plugins = append(plugins, readLoosePlugin(root, fromSkills))
		}
	}
	return plugins
}

// pluginDirs returns the folders in CLAUDE_CODE_PLUGIN_DIRS. A project's settings cannot set it.
func (s Settings) pluginDirs(m *machine.Machine) []string {
	const variable = "CLAUDE_CODE_PLUGIN_DIRS"
	list := m.Env.Get(variable)
	for _, file := range s.From(User, Managed).Files {
		list = cmp.Or(file.Get("env", variable).Str, list)
	}
	isRelative := func(name string) bool { return !filepath.IsAbs(name) && !strings.HasPrefix(name, "~") }
	return locateFolders(m, slices.DeleteFunc(filepath.SplitList(list), isRelative))
}

// pluginsBelow returns the folders in folder that have a manifest.
func pluginsBelow(folder string) (roots []string) {
	entries, _ := os.ReadDir(folder) // usually missing
	for _, entry := range entries {
		if root := filepath.Join(folder, entry.Name()); files.Exists(manifestPath(root)) {
			roots = append(roots, root)
		}
	}
	return roots
}

func readLoosePlugin(root, from string) plugin {
	manifest := readDocument(manifestPath(root)).root
	name := cmp.Or(field(manifest, "name").Str, filepath.Base(root))
	return plugin{id: name + "@" + from, root: root, enabled: field(manifest, "defaultEnabled").Type != gjson.False}
}

func manifestPath(root string) string { return filepath.Join(root, pluginManifestsName, "plugin.json") }
