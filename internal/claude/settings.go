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

// LoadSettings reads the files that a session started in m.Start reads.
func LoadSettings(m *machine.Machine) Settings {
	var s Settings
	s.add(User, filepath.Join(m.ClaudeDir, SettingsName))
	s.add(Project, filepath.Join(m.Start, machine.ClaudeDirName, SettingsName))
	// In a subfolder the client reads the repository's local settings, but not its shared ones.
	if m.GitRoot != "" {
		s.add(Local, filepath.Join(m.GitRoot, machine.ClaudeDirName, LocalSettingsName))
	}
	s.add(Local, filepath.Join(m.Start, machine.ClaudeDirName, LocalSettingsName))
	s.add(Managed, filepath.Join(m.ManagedDir, managedSettingsName))
	dropIns := filepath.Join(m.ManagedDir, managedDropInsName)
	entries, _ := os.ReadDir(dropIns) // usually missing
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			s.add(Managed, filepath.Join(dropIns, name))
		}
	}
	return s
}

// add reads a file, unless it has been read already as that of another source.
func (s *Settings) add(source, path string) {
	if slices.ContainsFunc(s.All(), func(f SettingsFile) bool { return f.Path == path }) {
		return
	}
	d := readDocument(path)
	if !d.exists() {
		return
	}
	file := d.settings(source)
	if source != Managed && file.Invalid() != "" {
		// The client takes nothing from such a file, so it does not turn a server off either.
		s.Ignored = append(s.Ignored, file)
		return
	}
	s.Files = append(s.Files, file)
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
			// "hookpin run" may have told the client to leave these files out. If the
			// client has read them, the hook has their variables in its own environment.
			continue
		}
		for name, value := range members(file.Get("env")) {
			if !fromProject || !slices.Contains(fixedVariables, name.Str) {
				env = append(env, name.Str+"="+value.String())
			}
		}
	}
	return env
}

// fixedVariables are those that the client does not let a project's settings set.
var fixedVariables = []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR"}
