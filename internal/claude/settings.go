package claude

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/machine"
)

// Settings are the settings files of one session.
type Settings struct {
	Files   []SettingsFile // those that the client loads, as far as is known; the lowest precedence first
	Ignored []SettingsFile // those that it drops whole; Invalid says why

	read []SettingsFile // both, in the order of precedence
}

// All returns every file that exists.
func (s Settings) All() []SettingsFile { return slices.Concat(s.Ignored, s.Files) }

// A SettingsFile is one settings file. A broken one holds no values.
type SettingsFile struct {
	Source string // User, Project, Local or Managed
	Path   string

	src     string // empty if the client cannot read the file as text
	root    gjson.Result
	fault   string  // why it is not JSON that the client reads
	answer  *answer // nil until Ask has one
	dropped string  // why the client drops it, from that answer or an earlier one
}

// LoadSettings reads the files that a session started in m.Start reads. It knows which of them are not JSON,
// and which the client dropped when it was last asked. Ask finds out about the rest.
func LoadSettings(m *machine.Machine) Settings {
	var all []SettingsFile
	add := func(source, path string) {
		if slices.ContainsFunc(all, func(f SettingsFile) bool { return f.Path == path }) {
			return // it has been read as that of another source
		}
		if d := readDocument(path); d.exists() {
			file := d.settings(source)
			file.dropped = file.recall(m)
			all = append(all, file)
		}
	}
	add(User, filepath.Join(m.ClaudeDir, SettingsName))
	add(Project, filepath.Join(m.Start, machine.ClaudeDirName, SettingsName))
	// In a subfolder or a linked work tree the client reads the repository's local settings, but not its shared ones.
	if top := mainCheckout(m); top != "" && top != m.Home && runtime.GOOS != "windows" {
		add(Local, filepath.Join(top, machine.ClaudeDirName, LocalSettingsName))
	}
	add(Local, filepath.Join(m.Start, machine.ClaudeDirName, LocalSettingsName))
	add(Managed, filepath.Join(m.ManagedDir, managedSettingsName))
	dropIns := filepath.Join(m.ManagedDir, managedDropInsName)
	entries, _ := os.ReadDir(dropIns) // usually missing
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			add(Managed, filepath.Join(dropIns, name))
		}
	}
	return newSettings(all)
}

// LoadRemoteSettings reads the client's copy of the managed settings that come from a server.
func LoadRemoteSettings(m *machine.Machine) Settings {
	file := readDocument(filepath.Join(m.ClaudeDir, "remote-settings.json")).settings(Managed)
	return newSettings([]SettingsFile{file})
}

// mainCheckout returns the checkout that lists the project's work tree as one of its own, or else m.GitRoot.
func mainCheckout(m *machine.Machine) string {
	if main := m.MainWorktree(); main != "" {
		resolved, _ := filepath.EvalSymlinks(main)
		if slices.Contains(m.WithRoot(m.GitRoot).OtherWorktreeRoots(), resolved) {
			return main
		}
	}
	return m.GitRoot
}

func newSettings(all []SettingsFile) Settings {
	s := Settings{read: all}
	for _, file := range all {
		if file.Source != Managed && file.Invalid() != "" {
			// The client takes nothing from such a file, so it does not turn a server off either.
			s.Ignored = append(s.Ignored, file)
		} else {
			s.Files = append(s.Files, file)
		}
	}
	return s
}

// ParseSettings reads the content of one settings file.
func ParseSettings(source, path string, data []byte) SettingsFile {
	return parseDocument(path, data).settings(source)
}

func (d *document) settings(source string) SettingsFile {
	f := SettingsFile{Source: source, Path: d.file, src: d.src, root: d.root}
	problems := d.problems
	switch d.encoding {
	case utf16LE: // what ">" writes in Windows PowerShell. The client reads settings in it, though no servers.
		problems = problems[1:]
	case utf16BE:
		f.src = ""
		f.fault = "it is in big-endian UTF-16"
	}
	if len(problems) > 0 && f.fault == "" {
		f.fault = fmt.Sprintf("line %d: %s", max(problems[0].Line, 1), problems[0].Message)
	}
	return f
}

// Invalid returns why the client ignores the whole file, or "" if no reason is known.
func (f SettingsFile) Invalid() string {
	if f.answer != nil && f.answer.loads {
		return ""
	}
	return cmp.Or(f.fault, f.dropped)
}

// namesPlugin reports whether the file turns hookpin's plugin on or off.
func (f SettingsFile) namesPlugin() bool {
	return strings.Contains(f.Get("enabledPlugins").Raw, `"hookpin@`)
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
		fromProject := OfProject(file.Source)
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
