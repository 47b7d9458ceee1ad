package diff

import (
	"errors"
	"path"
	"path/filepath"

	"hookpin/internal/store/files"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// rootOf returns the nearest folder with a policy, from dir upward. It is empty if there is none.
func (s *side) rootOf(dir string) string {
	root, isKnown := s.roots[dir]
	if isKnown {
		return root
	}
	if _, err := s.read(path.Join(dir, policyFile)); !files.Missing(err) {
		root = dir
	} else if dir != "." {
		root = s.rootOf(path.Dir(dir))
	}
	s.roots[dir] = root
	return root
}

// readPolicy returns the policy of the project at root, with the files that it names. An empty root has none.
func (c comparer) readPolicy(s *side, root string) (p *policy.Policy, ok bool) {
	if root == "" {
		return nil, true
	}
	read := func(file string) ([]byte, error) {
		name, inside := c.base.PathIn(file)
		if !inside {
			return nil, errors.New("it names a file outside the repository, which is not read")
		}
		c.compareOtherSpellings(name)
		return s.read(name)
	}
	name := path.Join(root, policyFile)
	origin := policyfile.Origin{Read: read, ReadBase: read}
	p, err := policyfile.Read(c.projectAt(root), policy.Project, c.absolute(name), origin)
	if err != nil {
		c.fail(s, name, err)
	}
	return p, err == nil
}

// comparePolicy compares the policy of a session that starts in dir, if dir has one of its own on either side.
func (c comparer) comparePolicy(dir string) {
	wasRoot, isRoot := c.before.rootOf(dir), c.after.rootOf(dir)
	if wasRoot != dir && isRoot != dir {
		return
	}
	c.noteMovedRoot(dir, wasRoot, isRoot)
	// What replaces a broken policy is compared with none, so that it is still shown.
	before, _ := c.readPolicy(c.before, wasRoot)
	after, ok := c.readPolicy(c.after, isRoot)
	if !ok {
		return
	}
	for _, d := range policy.Compare(before, after) {
		root := isRoot
		if d.Place.Line == 0 {
			root = wasRoot
		}
		d.Place.File = filepath.ToSlash(c.machine.Short(c.projectAt(root).Long(d.Place.File)))
		c.add(change{
			direction: d.Direction, subject: inFolder(d.ID, dir), summary: d.Summary,
			place: d.Place.String(), values: d.Values,
		})
	}
}

func (c comparer) noteMovedRoot(dir, wasRoot, isRoot string) {
	moved := change{direction: policy.MayLoosen, subject: path.Join(dir, policyFile)}
	switch {
	case wasRoot == isRoot:
		return
	case isRoot == "":
		moved.direction = policy.Loosens
		moved.summary = "the policy is deleted, and none takes its place"
	case wasRoot == "":
		moved.direction = policy.Neutral
		moved.summary = "the policy is added"
	case isRoot == dir:
		moved.summary = "a nearer policy moves the root: sessions in its folder no longer get the policy and pins in"
		moved.values = []string{path.Dir(path.Join(wasRoot, policyFile))}
	default:
		moved.summary = "the policy is deleted, which moves the root: sessions in its folder get the policy and pins in"
		moved.values = []string{path.Dir(path.Join(isRoot, policyFile))}
	}
	c.add(moved)
}
