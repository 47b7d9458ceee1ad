package machine

import (
	"cmp"
	"os"
	"path/filepath"

	"hookpin/internal/store/files"
)

// findRoots returns the enclosing git work tree, if any, and the nearest folder with a project
// policy between start and the top of that work tree, if any. Outside a repository only start
// counts, so that a policy planted in a shared parent such as /tmp does not apply.
func findRoots(start string) (policyRoot, gitRoot string) {
	for dir := start; ; dir = filepath.Dir(dir) {
		if policyRoot == "" && files.Exists(filepath.Join(dir, ClaudeDirName, PolicyName)) {
			policyRoot = dir
		}
		if files.Exists(filepath.Join(dir, dotGit)) {
			return policyRoot, dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if policyRoot != start {
		return "", ""
	}
	return start, ""
}

// WithRoot returns a copy of m whose project, with its policy and pins, is at root.
func (m *Machine) WithRoot(root string) *Machine {
	moved := *m
	moved.Root = root
	moved.ProjectDir = filepath.Join(root, ClaudeDirName)
	moved.noPolicy = false
	return &moved
}

// WithoutPolicy returns a copy of m for a project that has no policy to mark its root. The project is then the
// repository, unless that holds the home folder, as one of dotfiles does. Its pins are where the session starts.
func (m *Machine) WithoutPolicy() *Machine {
	moved := m.WithRoot(m.Start)
	moved.noPolicy = true
	inSubfolder := cmp.Or(m.GitRoot, m.Start) != m.Start
	if inSubfolder && !m.HoldsHome(m.GitRoot) {
		moved.Root = m.GitRoot
	}
	return moved
}

// SetUpRoot returns the folder that holds the project's pins and hooks, or that "hookpin init" would give them to.
// Without a policy that is the start folder and not the root, since Claude Code loads hooks only from there.
func (m *Machine) SetUpRoot() string {
	if m.noPolicy {
		return m.Start
	}
	return m.Root
}

// HoldsHome reports whether dir may be the home folder or above it, under any name.
func (m *Machine) HoldsHome(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return true // it may be created later, as a link to anywhere
	}
	resolvedHome, _ := filepath.EvalSymlinks(m.Home)
	return isAtOrAbove(info, m.Home) || isAtOrAbove(info, resolvedHome)
}

// LeadsIntoProject reports whether path, or what it links to, lies in the project. The home folder is no project.
func (m *Machine) LeadsIntoProject(path string) bool {
	target, _ := filepath.EvalSymlinks(path) // what cannot be resolved is inside nothing
	for _, root := range []string{m.Root, m.GitRoot} {
		if root == "" || m.HoldsHome(root) {
			continue
		}
		resolvedRoot, _ := filepath.EvalSymlinks(root)
		_, asWritten := files.Inside(root, path)
		_, asResolved := files.Inside(resolvedRoot, target)
		if asWritten || asResolved {
			return true
		}
	}
	return false
}

// isAtOrAbove reports whether folder is path or one of its parents.
func isAtOrAbove(folder os.FileInfo, path string) bool {
	for path != "" {
		if info, err := os.Stat(path); err == nil && os.SameFile(folder, info) {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			break
		}
		path = parent
	}
	return false
}
