// Package diff tells what a change does to the guard: to the policies, the pins, the servers' entries and the hook.
//
// The change may be a stranger's. So it runs nothing but git, reads only files of the repository, follows no
// link, and takes all that it reads for text. What it cannot read is reported, and never counts as unchanged.
package diff

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// A Report is what a change does.
type Report struct {
	base    base
	style   show.Style
	broken  []change // their directions mean nothing
	changes []change // with what loosens first
}

// A change is one thing for a reviewer to read.
type change struct {
	direction policy.Direction
	subject   string   // a rule, a server or a file
	summary   string   // in hookpin's own words
	place     string   // a file, perhaps with a line
	values    []string // from the files
	text      string   // a review of a pin, escaped and laid out
}

// Broken reports whether a file could not be read, on either side.
func (r *Report) Broken() bool { return len(r.broken) > 0 }

// Loosens reports whether anything loosens the guard, or may.
func (r *Report) Loosens() bool { return slices.ContainsFunc(r.changes, change.loosens) }

func (c change) loosens() bool { return c.direction <= policy.MayLoosen }

// A comparer compares the two sides, folder by folder. Its paths are git's: from the top, with slashes.
type comparer struct {
	*Report
	machine       *machine.Machine // whose project is the whole repository
	before, after *side
	spellings     map[string][]string // the files that are not the guard's own, by their folded names
}

// Compare compares the work tree with the commit at which it left ref. An empty ref stands for the base branch.
func Compare(m *machine.Machine, ref string, style show.Style) (*Report, error) {
	b, err := findBase(m, ref)
	if err != nil {
		return nil, err
	}
	c := comparer{Report: &Report{base: b, style: style}, machine: m.WithRoot(m.GitRoot)}
	c.before, err = commitSide(b.Revision)
	if err != nil {
		return nil, err
	}
	c.after, err = workTreeSide(b.Revision)
	if err != nil {
		return nil, err
	}
	// A session may start in any folder, so each that has one of the guard's files counts.
	folders := map[string][]string{}
	names := c.names()
	c.spellings = make(map[string][]string, len(names))
	for _, name := range names {
		folded := fold(name)
		if dir, rest, isGuards := splitGuardFile(name, folded); isGuards {
			folders[dir] = append(folders[dir], rest)
		} else {
			c.spellings[folded] = append(c.spellings[folded], name)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		c.comparePolicy(dir)
		c.compareSettings(dir)
		for _, rest := range folders[dir] {
			c.compareFile(dir, rest)
		}
		c.compareEntries(dir)
	}
	slices.SortStableFunc(c.changes, func(a, b change) int { return cmp.Compare(a.direction, b.direction) })
	return c.Report, nil
}

// names returns the files of both sides, in order.
func (c comparer) names() []string {
	names := slices.Collect(maps.Keys(c.before.entries))
	for name := range c.after.entries {
		if !c.before.lists(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// The guard's files, from the folder of a project.
const (
	policyFile        = machine.ClaudeDirName + "/" + machine.PolicyName
	pinsFolder        = machine.ClaudeDirName + "/" + machine.PinsName
	settingsFile      = machine.ClaudeDirName + "/" + claude.SettingsName
	localSettingsFile = machine.ClaudeDirName + "/" + claude.LocalSettingsName
	hooksFolder       = machine.ClaudeDirName + "/hooks"
)

// splitGuardFile splits the name of one of the guard's files, or of a link in the place of
// one of their folders, at the project's folder. It takes any letter case, as macOS and Windows do.
func splitGuardFile(name, foldedName string) (dir, rest string, ok bool) {
	if !spelling.Contains(foldedName, machine.ClaudeDirName, claude.ServersName) {
		return "", "", false // as for nearly every file
	}
	whole := []string{
		claude.ServersName, policyFile, settingsFile, localSettingsFile, machine.ClaudeDirName, pinsFolder, hooksFolder,
	}
	for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
		folded := fold(rest)
		isInFolder := path.Dir(folded) == pinsFolder || strings.HasPrefix(folded, claude.LauncherPath)
		if isInFolder || slices.Contains(whole, folded) {
			return path.Clean(strings.TrimSuffix(name, rest)), rest, true
		}
	}
	return "", "", false
}

// fold goes through upper case, so that the long s and its like end as the letters that they stand for.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// compareFile compares a file that no other step knows by its name.
func (c comparer) compareFile(dir, rest string) {
	name := path.Join(dir, rest)
	switch {
	case path.Dir(rest) == pinsFolder && path.Ext(rest) == ".json":
		c.comparePin(dir, name)
	case strings.HasPrefix(rest, claude.LauncherPath):
		c.compareBytes(name, "it runs as the hook, or chooses what does")
	case rest == pinsFolder, rest == hooksFolder:
		c.readBoth(name) // it is no folder, so this reports a link
	case rest != fold(rest):
		c.compareBytes(name, standsIn)
	}
}

const standsIn = "on macOS and Windows it stands for one of the guard's files"

// compareOtherSpellings compares, once, the files whose names differ only in case from one that a policy names.
func (c comparer) compareOtherSpellings(name string) {
	for _, other := range c.spellings[fold(name)] {
		if other != name {
			c.compareBytes(other, standsIn)
		}
	}
	delete(c.spellings, fold(name))
}

func (c comparer) add(found change) { c.changes = append(c.changes, found) }

// fail reports a file that cannot be used on one side.
func (c comparer) fail(s *side, name string, cause error) {
	problem, _ := show.SplitHint(cause)
	found := change{subject: name, summary: "cannot be read " + s.when, values: []string{problem}}
	if !s.reported[name] {
		c.broken = append(c.broken, found)
	}
	s.reported[name] = true
}

// read returns a file of one side, or nil if there is none. It reports any other error, and then ok is false.
func (c comparer) read(s *side, name string) (data []byte, ok bool) {
	data, err := s.read(name)
	if err != nil && !files.Missing(err) {
		c.fail(s, name, err)
		return nil, false
	}
	return data, true
}

func (c comparer) readBoth(name string) (before, after []byte, ok bool) {
	before, beforeOK := c.read(c.before, name)
	after, afterOK := c.read(c.after, name)
	return before, after, beforeOK && afterOK
}

// projectAt returns the machine of a session whose project is in dir.
func (c comparer) projectAt(dir string) *machine.Machine { return c.machine.WithRoot(c.absolute(dir)) }

func (c comparer) absolute(name string) string { return filepath.Join(c.machine.Root, name) }

// inFolder returns the name of a rule or server, with its project's folder unless that is the top.
func inFolder(name, dir string) string {
	if dir == "." {
		return name
	}
	return name + " in " + dir
}
