package footprint

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
)

// changes relates a call's files to each other. They are indexed, since a glob can stand for thousands.
type changes struct {
	copyOf  map[string]string // by the path that is read, where its content goes
	sources map[string][]File // by the path that is written, what is copied to it

	// These are by resolved path. An unknown path could be any, so it is entered as "/", which is above all.
	written, removed, destroyed map[string]bool
	filled                      map[string]bool // it, or something under it, gets new content
}

func (f *Footprint) findChanges() *changes {
	c := &changes{
		copyOf:    map[string]string{},
		sources:   map[string][]File{},
		written:   map[string]bool{},
		removed:   map[string]bool{},
		destroyed: map[string]bool{},
		filled:    map[string]bool{},
	}
	for _, file := range f.Files() {
		if file.CopyTo != "" {
			target := path.Clean(file.CopyTo)
			c.copyOf[file.Path] = target
			c.sources[target] = append(c.sources[target], file)
		}
		if !file.Does(shell.Write) {
			continue
		}
		name := "/"
		if file.Located() {
			name = file.At.Resolved[0]
		}
		if file.LosesContent() {
			c.destroyed[name] = true
		}
		if file.Removed() {
			c.removed[name] = true
			continue
		}
		c.written[name] = true
		for dir := name; !c.filled[dir]; dir = path.Dir(dir) {
			c.filled[dir] = true
		}
	}
	return c
}

// atOrAbove reports whether set has a path, or a folder above it.
func atOrAbove(set map[string]bool, name string) bool {
	for !set[name] && name != "/" {
		name = path.Dir(name)
	}
	return set[name]
}

// MayWrite reports whether the call may put other content in a file, so that what is on the disk says nothing.
func (f *Footprint) MayWrite(at fspath.Location) bool {
	return atOrAbove(f.changes().written, at.Resolved[0])
}

// MayDestroy reports whether the call may remove or replace a file.
func (f *Footprint) MayDestroy(at fspath.Location) bool {
	return atOrAbove(f.changes().destroyed, at.Resolved[0])
}

// MovedTo returns where the content of a removed file lives on after the call, if it is copied on this machine.
func (f *Footprint) MovedTo(file File) (fspath.Location, bool) {
	if !file.Removed() {
		return fspath.Location{}, false
	}
	target, copied := f.changes().copyOf[file.Path]
	if !copied {
		return fspath.Location{}, false
	}
	at := f.machine.Space.Locate(f.machine.Space.Abs(target, "/"))
	return at, !atOrAbove(f.changes().removed, at.Resolved[0])
}

// originOf returns the one file or folder that the call copies to file, unless the call also writes there.
func (f *Footprint) originOf(file File) string {
	c := f.changes()
	sources := c.sources[path.Clean(file.Path)]
	if len(sources) != 1 || !sources[0].Located() || file.Change != shell.Replaces {
		return ""
	}
	origin := sources[0].At.Resolved[0]
	if f.machine.Space.Kind(origin) == fspath.Missing || c.filled[origin] || f.MayWrite(sources[0].At) {
		return ""
	}
	return origin
}

// NewWorktrees returns the work trees that the call adds where nothing exists yet.
func (f *Footprint) NewWorktrees() (added []File) {
	if !f.IsShell() {
		return nil
	}
	for _, file := range f.Files() {
		isAdded := file.Change == shell.AddsWorktree && len(file.At.Resolved) == 1
		if isAdded && len(added) < maxNewWorktrees && f.willBeWorktree(file) {
			added = append(added, file)
		}
	}
	return added
}

// maxNewWorktrees bounds the folders that every pattern is tried in. Further ones are paths like any other.
const maxNewWorktrees = 32

// willBeWorktree reports whether a path can only become the work tree. If git fails, the rest of the call
// could make a file or a link there, as in "git worktree add ~/CLAUDE.md x; echo y > ~/CLAUDE.md".
func (f *Footprint) willBeWorktree(tree File) bool {
	name := tree.At.Resolved[0]
	hasExtension := strings.ContainsFunc(path.Ext(name), unicode.IsLetter)
	if hasExtension || f.machine.Space.Kind(name) != fspath.Missing {
		return false
	}
	return !slices.ContainsFunc(f.Files(), func(file File) bool {
		makesOther := file.Entry || file.Change == shell.Replaces || len(file.Texts) > 0
		return makesOther && !file.Removed() && slices.Contains(file.At.Resolved, name)
	})
}
