package machine

import (
	"os"
	"path/filepath"
	"strings"

	"hookpin/internal/store/files"
)

// "hookpin run" copies the policies and pins to a folder under RunsDir, whose name is a random decimal number.
const (
	// RunVariable is the environment variable in which a run passes on the name of its folder.
	RunVariable = "HOOKPIN_RUN"
	// RunRootName is the file in a run's folder that holds the path of the project root.
	RunRootName = "root"
	// RunServersName is the file in a run's folder that holds the servers which the run has checked.
	RunServersName = "mcp.json"
)

// RunsDir returns the folder that holds the folder of each run.
func (m *Machine) RunsDir() string { return filepath.Join(m.StateDir, "runs") }

// Frozen returns a copy of m that reads the project's and the user's policy and pins from
// the copies that "hookpin run" made in dir. The root is frozen too, since
// adding or deleting a policy file would move it.
func (m *Machine) Frozen(dir string) *Machine {
	frozen := *m
	frozen.RunDir = dir
	frozen.ProjectDir = filepath.Join(dir, "project")
	frozen.ConfigDir = filepath.Join(dir, "user")
	if root, err := os.ReadFile(filepath.Join(dir, RunRootName)); err == nil {
		frozen.Root = string(root)
		frozen.noPolicy = frozen.Root != m.Start && !files.Exists(filepath.Join(frozen.ProjectDir, PolicyName))
	}
	return &frozen
}

// InRun returns m frozen under the run whose folder is given. If none is given, it takes the run that
// RunVariable names, so that a hook or relay that the project registered sees what the run's own see.
// Outside a run it returns m.
//
// A project's settings can set the variable. So it can only name a run in this user's
// state folder, and only one of this project: another project's run may have a looser policy.
func (m *Machine) InRun(given string) *Machine {
	if given != "" {
		return m.Frozen(given)
	}
	name := m.Env.Get(RunVariable)
	if !isDecimal(name) {
		return m
	}
	dir := filepath.Join(m.RunsDir(), name)
	if !files.Exists(filepath.Join(dir, RunRootName)) {
		return m
	}
	frozen := m.Frozen(dir)
	if _, sameProject := files.Inside(frozen.Root, m.Start); !sameProject {
		return m
	}
	return frozen
}

func isDecimal(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
