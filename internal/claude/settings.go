package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/machine"
)

// Settings are the settings files of one session.
type Settings struct {
	Files   []SettingsFile // those that the client loads, the lowest precedence first
	Ignored []SettingsFile // those that it drops whole; Invalid says why
}

// All returns every file that exists.
func (s Settings) All() []SettingsFile { return slices.Concat(s.Ignored, s.Files) }

// A SettingsFile is one settings file. A broken one holds no values.
type SettingsFile struct {
	Source string // User, Project, Local or Managed
	Path   string

	problems []Problem
	root     gjson.Result
}

// LoadSettings reads the files that a session started in h.Start reads.
func LoadSettings(m *machine.Machine) Settings {
	var s Settings
	s.add(User, filepath.Join(m.ClaudeDir, "settings.json"))
	s.add(Project, filepath.Join(m.Start, ".claude", "settings.json"))
	// In a subfolder the client reads the repository's local settings, but not its shared ones.
	if m.GitRoot != "" {
		s.add(Local, filepath.Join(m.GitRoot, ".claude", "settings.local.json"))
	}
	s.add(Local, filepath.Join(m.Start, ".claude", "settings.local.json"))
	s.add(Managed, filepath.Join(m.ManagedDir, "managed-settings.json"))
	dropIns := filepath.Join(m.ManagedDir, "managed-settings.d")
	entries, _ := os.ReadDir(dropIns) // usually missing
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			s.add(Managed, filepath.Join(dropIns, name))
		}
	}
	return s
}

func (s *Settings) add(source, path string) {
	if slices.ContainsFunc(s.All(), func(f SettingsFile) bool { return f.Path == path }) {
		return
	}
	switch file := readDocument(path).settings(source); {
	case !file.root.Exists() && file.problems == nil:
	case source != Managed && file.Invalid() != "":
		// It turns no server off either, whatever it says.
		s.Ignored = append(s.Ignored, file)
	default:
		s.Files = append(s.Files, file)
	}
}

// ParseSettings reads the content of one settings file.
func ParseSettings(source, path string, data []byte) SettingsFile {
	return parseDocument(path, data).settings(source)
}

func (d *document) settings(source string) SettingsFile {
	return SettingsFile{Source: source, Path: d.file, problems: d.problems, root: d.root}
}

// Get returns the file's value at path.
func (f SettingsFile) Get(path ...string) gjson.Result { return field(f.root, path...) }

// Get returns the value at path that wins, and the file that gives it.
func (s Settings) Get(path ...string) (gjson.Result, SettingsFile) {
	for _, file := range slices.Backward(s.Files) {
		if value := file.Get(path...); value.Exists() {
			return value, file
		}
	}
	return gjson.Result{}, SettingsFile{}
}

// Strings returns the list at path, which the client joins from every file.
func (s Settings) Strings(path ...string) (all []string) {
	for _, file := range s.Files {
		all = append(all, stringsOf(file.Get(path...))...)
	}
	return all
}

// Env returns the variables that the settings give to servers and hooks.
func (s Settings) Env(m *machine.Machine) (env machine.Env) {
	for _, file := range s.Files {
		fromProject := file.Source == Project || file.Source == Local
		if fromProject && m.RunDir != "" {
			continue // the client may have been told not to read them; if it did, the hook has inherited them
		}
		for name, value := range members(file.Get("env")) {
			if !fromProject || !fixedVariable(name.Str) {
				env = append(env, name.Str+"="+value.String())
			}
		}
	}
	return env
}

// fixedVariable reports whether the client keeps a project's settings from setting a variable.
func fixedVariable(name string) bool {
	switch name {
	case "HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR":
		return true
	}
	return false
}
