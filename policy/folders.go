package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/environ"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
)

// This file has the three ways in which a folder outside the project comes to be open for a session:
// a yes, the person's giving it to Claude Code, and its being a new work tree.

// settingsFolders hold files that can make another program run code, so none of those ways opens one.
// inSettings adds the folders on PATH.
var settingsFolders = sync.OnceValue(func() pathPattern {
	return mustParsePaths("~/{.*,Library,AppData,bin}", "{claude}", "{hookpin}")
})

// systemFolders are the operating system's. A home folder inside one, such as /var/home/pat, does not count.
var systemFolders = sync.OnceValue(func() pathPattern {
	return mustParsePaths(
		"/{bin,boot,dev,etc,lib,lib32,lib64,libexec,nix,opt,proc,root,run,sbin,snap,srv,sys,usr,var}",
		"/{Applications,Library,System,private}",
		"/{,mnt/}?/{Windows,Program Files*,ProgramData}",
		"/{home,Users,?/Users}/*/{.*,Library,AppData,bin}", // other people's settings
	)
})

// wideFolders are whole disks and homes, or hold several. One yes never covers them, only a folder inside.
var wideFolders = sync.OnceValue(func() pathPattern {
	return mustParsePaths("/{mnt,media,Volumes,home,Users}", "/{home,Users,?/Users}/*", "/{,mnt/}?")
})

func mustParsePaths(entries ...string) (all pathPattern) {
	for _, entry := range entries {
		p, err := parsePathPattern(entry)
		if err != nil {
			panic(err) // the entries are part of the program
		}
		all = append(all, p...)
	}
	return all
}

func (q *inquiry) inSettings(name string) bool {
	folders := settingsFolders()
	if holding(q.space, name)(&folders, toStop) {
		return true
	}
	return slices.ContainsFunc(q.searchPath(), func(dir string) bool {
		_, inside := fspath.Inside(dir, name)
		return inside
	})
}

// findSearchPath returns the folders on PATH, resolved.
func (q *inquiry) findSearchPath() (folders []string) {
	separator := ":"
	if q.space.OnWindows() {
		separator = ";"
	}
	searched, _ := environ.Lookup(q.facts.Env, "PATH")
	for dir := range strings.SplitSeq(searched, separator) {
		if areAbsolute(dir) {
			folders = append(folders, q.resolve(dir))
		}
	}
	return folders
}

func (q *inquiry) inSystem(name string) bool {
	folders := systemFolders()
	return !q.space.InHome(name) && holding(q.space, name)(&folders, toStop)
}

// resolve returns the form of a path that has its links resolved.
func (q *inquiry) resolve(name string) string {
	return q.space.Locate(q.space.Abs(name, "/")).Resolved[0]
}

// isAtOrAbove reports whether folder is place, or holds it.
func (q *inquiry) isAtOrAbove(folder, place string) bool {
	_, inside := fspath.Inside(folder, q.resolve(place))
	return inside
}

// mayOpen reports whether a yes can cover all of a folder.
func (q *inquiry) mayOpen(folder string) bool {
	places := q.facts.Places
	wide := wideFolders()
	holdsOwn := q.isAtOrAbove(folder, places.Home) || q.isAtOrAbove(folder, places.Project)
	isTooWide := holdsOwn || goingWith(q.space, folder)(&wide, toStop)
	return !isTooWide && !q.inSettings(folder) && !q.inSystem(folder)
}

// consentScope returns what a yes to a file covers: the repository that holds it, or else its
// folder. Where that cannot be opened, it is the file alone.
func (q *inquiry) consentScope(file footprint.File) (scope string, isFolder bool) {
	name := file.At.Resolved[0]
	scope = path.Dir(name)
	if file.Change == shell.MakesFolder || q.space.Kind(name) == fspath.Folder {
		scope = name
	}
	if repository, found := q.space.RepositoryOf(name); found {
		scope = repository
	}
	if q.isSetting(file) || !q.mayOpen(scope) {
		return name, false
	}
	return scope, true
}

// isSetting also looks at the path as it is written, since ~/.zshrc is often a link into a repository.
func (q *inquiry) isSetting(file footprint.File) bool {
	return q.inSettings(file.At.Written) || q.inSettings(file.At.Resolved[0])
}

// excuse returns the verdict on an unlisted path that the rule asks about, after what the person has already said.
func (r activeRule) excuse(q *inquiry, v Verdict, file footprint.File) Verdict {
	// With "link/.." in it, a path may lead to two places, and a yes would be for only one.
	if v.Key != keyUnlisted || v.Effect != Ask || len(file.At.Resolved) != 1 {
		return v
	}
	if isTrue(r.AddedFolders) && r.scope != Organisation && q.inAddedFolder(file) {
		return passedBy("added_folders", v)
	}
	if !r.AskOnce || file.Removed() {
		return v
	}
	doing := "reading"
	if file.Does(shell.Write) {
		doing = "creating and editing"
	}
	if r.hasPathConsent(q, doing, file) {
		return passedBy(keyConsent, v)
	}
	scope, isFolder := q.consentScope(file)
	v.consent = r.consentKey(doing + " " + scope)
	v.Covers = fmt.Sprintf(`%s only "%s"`, doing, q.space.Short(scope))
	if isFolder {
		v.Covers = fmt.Sprintf(`%s files in "%s"`, doing, q.space.Short(scope))
	}
	return v
}

// hasPathConsent reports whether the person has said yes to this file, or to a folder above it.
func (r activeRule) hasPathConsent(q *inquiry, doing string, file footprint.File) bool {
	name := file.At.Resolved[0]
	if r.hasConsent(q, doing+" "+name) {
		return true
	}
	if q.isSetting(file) {
		return false
	}
	for dir := path.Dir(name); q.mayOpen(dir); dir = path.Dir(dir) {
		if r.hasConsent(q, doing+" "+dir) {
			return true
		}
	}
	return false
}

// findAddedFolders returns those of the folders that the person gave to Claude Code which may be open, resolved.
func (q *inquiry) findAddedFolders() (folders []string) {
	if q.facts.AddedFolders == nil {
		return nil
	}
	for _, added := range q.facts.AddedFolders() {
		folder := q.resolve(added)
		if areAbsolute(added) && !q.isAtOrAbove(folder, q.facts.Places.Home) && !q.inSettings(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (q *inquiry) inAddedFolder(file footprint.File) bool {
	for _, folder := range q.addedFolders() {
		rest, inside := fspath.Inside(folder, file.At.Resolved[0])
		removesFolder := rest == "" && file.Removed()
		if inside && !removesFolder && !q.isSetting(file) {
			return true
		}
	}
	return false
}

// adoptNewWorktrees makes each work tree that the call adds to the project count as the project, as it
// will once it exists. That must come before any rule looks at a path.
func (q *inquiry) adoptNewWorktrees() {
	for _, tree := range q.footprint.NewWorktrees() {
		name := tree.At.Resolved[0]
		if q.space.InProject(q.resolve(tree.Repository)) && !q.isSetting(tree) && q.mayOpen(name) {
			q.space.AddWorktree(name)
		}
	}
}
