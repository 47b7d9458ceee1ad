package replay

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/gather"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// A scene is the machine as one session saw it, as far as its transcript and today's disk tell.
type scene struct {
	facts policy.Facts
	disk  *pastDisk
	trees worktrees // shared with the other sessions

	top     string // of the session's checkout
	main    string // the checkout that this one is a work tree of, or else top
	inTree  string // the way from the top of a checkout to the project's root
	standIn string // the checkout whose files stand in for those of one that is gone, if there is one

	isOwn        bool // the session worked on this project, here or in one of its work trees
	knowsHome    bool
	addedFolders []string // by /add-dir, so far
}

// newScene returns the scene at the start of a session that was started in folder.
func newScene(m *machine.Machine, folder string, trees worktrees) *scene {
	ownTop, ownMain := checkoutsOf(m)
	s := &scene{disk: newPastDisk(gather.Facts(m).FS), trees: trees, isOwn: startedInside(m, folder)}
	if !isInside(ownTop, slashed(m.Home)) {
		s.standIn = ownTop
	}

	tree, main := trees.holding(folder)
	inGoneTree := tree != "" && s.disk.isGone(tree+"/.git")
	isGone := s.disk.isGone(folder) && !s.isOwn
	seen := m
	if !inGoneTree && !isGone {
		seen = startedIn(m, folder)
	}
	s.facts = gather.Facts(seen)
	s.top, s.main = checkoutsOf(seen)
	s.inTree, _ = fspath.Inside(s.top, slashed(seen.Root))
	switch {
	case inGoneTree:
		s.moveTo(folder, tree, main)
	case isGone:
		top, main := guessCheckout(folder, path.Base(ownMain))
		s.moveTo(folder, top, main)
	}
	s.knowsHome = s.isOwn || moveHome(&s.facts, folder)
	isGuess := isGone && !inGoneTree // shop-docs may as well have been a repository of its own
	if !isGuess && s.main == ownMain && s.top != ownTop {
		s.isOwn = true
	}

	fromSettings := s.facts.AddedFolders
	s.facts.AddedFolders = func() []string { return slices.Concat(fromSettings(), s.addedFolders) }
	s.facts.FS = s.disk
	s.facts.Places.Start = folder
	s.facts.Env = append(slices.Clip(s.facts.Env), "CLAUDE_PROJECT_DIR="+folder)
	for tree, main := range trees {
		if main == s.main {
			s.addCheckout(tree)
		}
	}
	s.addCheckout(s.top)
	s.addCheckout(s.main)
	return s
}

// startedInside reports whether a session's folder is in m's project.
func startedInside(m *machine.Machine, folder string) bool {
	_, inside := files.Inside(m.Root, folder)
	realRoot, _ := filepath.EvalSymlinks(m.Root)
	return inside || slashed(realRoot) == folder
}

// checkoutsOf returns the top of the checkout that holds m's project, and its main checkout.
func checkoutsOf(m *machine.Machine) (top, main string) {
	top = slashed(cmp.Or(m.GitRoot, m.Root))
	return top, cmp.Or(slashed(m.MainWorktree()), top)
}

// startedIn returns m with the project that the hook finds for a folder that is on this machine.
func startedIn(m *machine.Machine, folder string) *machine.Machine {
	found, err := machine.Find(append(slices.Clip(m.Env), "CLAUDE_PROJECT_DIR="+folder), folder, "")
	if err != nil {
		return m
	}
	if startedInside(m, folder) && found.GitRoot == m.GitRoot {
		return m
	}
	found.OrgDir, found.ManagedDir = m.OrgDir, m.ManagedDir
	return found
}

// moveTo makes the project that of a checkout which is gone.
func (s *scene) moveTo(folder, top, main string) {
	s.top, s.main = top, main
	if !isInside(path.Join(top, s.inTree), folder) {
		s.inTree = ""
	}
	s.facts.Places.Project = path.Join(top, s.inTree)
	s.facts.Places.Worktrees = nil
}

// addCheckout notes one of the repository's checkouts, and puts it back on the disk if it is gone.
func (s *scene) addCheckout(top string) {
	places := &s.facts.Places
	if root := path.Join(top, s.inTree); top != s.top && !slices.Contains(places.Worktrees, root) {
		places.Worktrees = append(places.Worktrees, root)
	}
	s.disk.addFolder(top)
	if top != s.main && s.disk.isGone(top+"/.git") {
		s.disk.gitFiles[key(top+"/.git")] = true
	}
	if s.standIn != "" && s.disk.isGone(top) && !isInside(top, slashed(places.Home)) {
		s.disk.standIns[top] = s.standIn
	}
}

// addWorktree notes that git made a work tree, if it ran in one of this repository's checkouts.
func (s *scene) addWorktree(tree, ranIn string) {
	_, main := s.trees.holding(ranIn)
	isOurs := main == s.main || isInside(s.top, ranIn) || isInside(s.main, ranIn)
	if isOurs && !isInside(tree, slashed(s.facts.Places.Home)) {
		s.trees[tree] = s.main
		s.addCheckout(tree)
	}
}

// noteFolders takes in an event that is no call.
func (s *scene) noteFolders(e event) {
	if e.addedFolder != "" {
		s.addedFolders = append(s.addedFolders, e.addedFolder)
		s.disk.addFolder(e.addedFolder)
	}
	if e.worktree == "" || e.cwd == "" {
		return
	}
	if e.worktree == s.top && s.main == s.top { // the session was started in that work tree
		s.main = e.cwd
		s.addCheckout(s.main)
		s.addCheckout(s.top)
	}
	s.addWorktree(e.worktree, e.cwd)
}

// decide answers a call, and learns from it what else was on the disk.
func (s *scene) decide(layers policy.Layers, call policy.Call) policy.Decision {
	s.disk.addFolder(call.Cwd)
	s.notePath(call.Cwd + "/")
	space := fspath.New(spaceDisk{s.disk}, fspath.Places(s.facts.Places))
	spell := func(name string) string { return slashed(space.Native(path.Clean(name))) }
	var newTrees []footprint.File
	for _, file := range s.filesOf(call, space) {
		switch {
		case !file.Located() || file.Named:
		case file.Change == shell.AddsWorktree:
			newTrees = append(newTrees, file)
			s.disk.notYet[key(spell(file.Path))] = true
		case newTrees == nil: // later paths are likely in the new tree, which is not there yet
			s.notePath(spell(file.Path))
		}
	}

	decision := layers.Decide(call, s.facts)
	clear(s.disk.notYet)
	for _, file := range newTrees {
		s.addWorktree(spell(file.Path), spell(file.Repository))
	}
	return decision
}

func (s *scene) filesOf(call policy.Call, space *fspath.Space) []footprint.File {
	input, err := strictjson.Parse(call.Input)
	if err != nil || !input.IsObject() {
		return nil // the policy denies it
	}
	on := footprint.Machine{
		Space: space,
		Env:   s.facts.Env,
		Start: s.facts.Places.Start,
		Temp:  s.facts.Places.Temp[0],
		Tool:  func() footprint.ToolFacts { return footprint.ToolFacts(s.facts.Tool()) },
	}
	return footprint.Of(footprint.Call{Tool: call.Tool, Input: input, Cwd: call.Cwd}, on).Files()
}

// personalFolders lie beside the projects in a home folder, and are no repositories.
var personalFolders = []string{"AppData", "Desktop", "Documents", "Downloads", "Library", "bin"}

// notePath learns from a path that the session used.
func (s *scene) notePath(name string) {
	// A session in /workspace shows its home folder only by where it keeps plans and notes.
	if !s.knowsHome && spelling.Contains(name, "/.claude/plans/", "/.claude/projects/") {
		s.knowsHome = moveHome(&s.facts, name)
	}
	if tree, main := s.trees.holding(name); main == s.main && s.disk.isGone(tree+"/.git") {
		s.addCheckout(tree)
		return
	}

	// One yes covers a whole repository. A folder beside the project that is gone most likely was one.
	parent := path.Dir(s.main)
	rest, _ := fspath.Inside(parent, name)
	neighbour, _, isFolder := strings.Cut(rest, "/")
	isPersonal := strings.HasPrefix(neighbour, ".") || slices.Contains(personalFolders, neighbour)
	neighbour = path.Join(parent, neighbour)
	if parent != "/" && isFolder && !isPersonal && s.disk.isGone(neighbour) {
		s.disk.addFolder(neighbour + "/.git")
	}
}
