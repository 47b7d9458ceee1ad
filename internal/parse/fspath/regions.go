package fspath

import (
	"path"
	"slices"
)

// Every name here is one form of a Location.

// rootOf returns the folder of an anchor that holds name, the innermost if several do.
func (s *Space) rootOf(at anchor, name string) (root string, found bool) {
	for _, b := range s.bases(at) {
		for _, dir := range []string{b.resolved, b.written} {
			if _, inside := Inside(dir, name); inside && len(dir) > len(root) {
				root = dir
			}
		}
	}
	return root, root != ""
}

// InProject reports whether name is in the project or in one of its work trees.
func (s *Space) InProject(name string) bool {
	_, found := s.rootOf(atProject, name)
	return found
}

// InHome reports whether name is in the home folder.
func (s *Space) InHome(name string) bool {
	_, found := s.rootOf(atHome, name)
	return found
}

// IsScratch reports whether name is in a temp folder and belongs to nothing that lasts.
// In a CI job, for one, the project and the home folder may lie in the temp folder too.
func (s *Space) IsScratch(name string) bool {
	temp, inTemp := s.rootOf(atTemp, name)
	if !inTemp {
		return false
	}
	for _, lasting := range []anchor{atProject, atClaude, atHookpin} {
		if _, found := s.rootOf(lasting, name); found {
			return false
		}
	}
	if repository, found := s.RepositoryOf(s.bases(atProject)[0].resolved); found {
		if _, inside := Inside(repository, name); inside {
			return false // the project is a part of it
		}
	}
	home, _ := s.rootOf(atHome, name)
	return len(temp) > len(home) // on Windows the temp folder is in the home folder
}

// InMainCheckout returns the path that a file of a work tree has in the repository's main checkout,
// which is the one whose .git is a folder.
func (s *Space) InMainCheckout(name string) (string, bool) {
	root, found := s.rootOf(atProject, name)
	if !found {
		return "", false
	}
	rest, _ := Inside(root, name)
	for _, b := range s.bases(atProject) {
		if s.Kind(s.gitEntryOf(b.resolved)) == Folder {
			return path.Join(b.resolved, rest), true
		}
	}
	return "", false
}

// gitEntryOf returns the .git of the repository that holds a path, or of the root if none does.
func (s *Space) gitEntryOf(name string) string {
	for name != "/" && s.Kind(name+"/.git") == Missing {
		name = path.Dir(name)
	}
	return path.Join(name, ".git")
}

// RepositoryOf returns the top folder of the repository that holds name, if one does.
func (s *Space) RepositoryOf(name string) (string, bool) {
	entry := s.gitEntryOf(name)
	return path.Dir(entry), s.Kind(entry) != Missing
}

// AddWorktree makes the folder at abs count as the project from now on.
func (s *Space) AddWorktree(abs string) {
	s.anchors[atProject] = append(slices.Clip(s.bases(atProject)), s.newBase(abs))
}
