package shell

import (
	"path"
	"slices"
	"strings"
)

// These words of a pattern stand for a kind of operand, which no glob can tell.
const (
	wordFolder = "<folder>"
	wordGlob   = "<glob>"
)

// fitsOperand reports whether a word of a pattern matches the operand x.
func (c comparison) fitsOperand(word string, x arg) bool {
	mayBeAnything := c.unknownFits && !x.known()
	switch word {
	case wordFolder:
		return mayBeAnything || c.command.isFolder(x)
	case wordGlob:
		return mayBeAnything || isGlob(x.value) || c.command.isListOfPaths(x)
	}
	isSynonym := !c.strict && x.isSubcommand && slices.Contains(x.names, word)
	return isSynonym || c.fitsValue(word, x.value)
}

// isGlob reports whether v was written with a star, for the shell or for the program to expand.
// Brackets do not count, since app/[id]/page.tsx is one file.
func isGlob(v value) bool {
	wasExpanded := v.known() && strings.Contains(v.spelling, "*")
	return wasExpanded || strings.Contains(v.text, "*")
}

// isListOfPaths reports whether x is unseen names of any number, which may take as much as a glob.
// In `git checkout $(git merge-base a b)`, it is a revision.
func (c *Command) isListOfPaths(x arg) bool {
	mayBeRevision := x.role == roleRef && !c.followsDashes(x)
	return x.isList && !mayBeRevision
}

func (c *Command) followsDashes(x arg) bool { return x.index > 0 && c.Args[x.index-1].Text == "--" }

// isFolder reports whether x is spelled as a folder, like . and src/, or is one on the disk.
func (c *Command) isFolder(x arg) bool {
	_, base := path.Split(x.text)
	isSpelledAsFolder := strings.HasSuffix(x.text, "/") || base == "." || base == ".."
	if isSpelledAsFolder {
		return true
	}
	name := x.text
	if isRelative(name) {
		name = inFolder(c.cwd, name)
	}
	canLook := c.env != nil && c.env.IsDir != nil && x.text != "" && !strings.Contains(name, hole)
	return canLook && c.env.IsDir(name) && !c.namesBranch(x)
}

// namesBranch reports whether git takes x for a branch, as in `git checkout docs` where
// a branch and a folder have that name. A linked work tree's branches are not found.
func (c *Command) namesBranch(x arg) bool {
	if x.role != roleRef || c.followsDashes(x) || c.env.ReadDir == nil {
		return false
	}
	for dir := c.cwd; dir != ""; dir = parent(dir) {
		if !c.env.IsDir(dir + "/.git") {
			continue
		}
		// A branch that git has packed has no file of its own, but keeps its log.
		return slices.ContainsFunc([]string{"/.git/refs/heads/", "/.git/logs/refs/heads/"}, func(branches string) bool {
			folder, name := path.Split(dir + branches + x.text)
			return slices.Contains(c.env.ReadDir(folder), name)
		})
	}
	return false
}
