package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// touch reports that the script touches the path v. Every field of how but the
// path is passed on to the report.
func (a *analyzer) touch(v value, how File) {
	if v.text == "" || isStream(v.text) {
		return
	}
	if v.surplus != nil && !v.known() {
		a.touchSurplus(v, how)
	}
	if v.text == hole && len(v.found) > 0 {
		a.touchFound(v.found, how)
		return
	}

	name := a.absolute(v.text)
	dir, base := path.Split(v.text)
	if strings.Trim(base, ".") == "" {
		how.Entry = false // link/ and link/. name the folder behind the link
	}
	if how.Entry && len(a.disk.links) > 0 && !strings.HasPrefix(v.text, hole) {
		// rm removes a link and not its target, so only the folder is resolved.
		name = inFolder(a.absolute(cmp.Or(dir, ".")), base)
	}
	if how.Access&Write != 0 {
		a.forgetContent(path.Clean(name))
	}
	if how.Change == Replaces && a.holds(keyAbsent+path.Clean(name)) {
		how.Change = Edits
	}

	if strings.Contains(name, hole) {
		if !how.Named {
			a.reportFile(File{Path: v.word().Text, Unknown: true, Access: how.Access, Change: how.Change})
		}
		if how.Access&Read != 0 {
			a.guessCredentials(name)
		}
		if strings.HasPrefix(name, hole) {
			return // not even its top folder is known
		}
	}
	how.Path = starForHoles(name)
	a.reportFile(how)
}

// forgetContent makes unknown what the script wrote to a file earlier. The file
// may still hold some of that, so its origin stays.
func (a *analyzer) forgetContent(name string) {
	if old, ok := a.disk.contents[name]; ok {
		a.disk.contents[name] = unknownFrom(old.asOrigin())
	}
}

// guessCredentials reports the credentials that a partly known name may be.
func (a *analyzer) guessCredentials(name string) {
	guess := func(name string) {
		a.reportFile(File{Path: starForHoles(name), Access: Read, Named: true})
	}
	if rest, ok := strings.CutPrefix(name, hole); ok {
		// In $dir/.ssh/id, the unknown folder may be the home folder.
		if strings.HasPrefix(rest, "/.") {
			guess(a.env.Home + rest)
		}
		// $dir/.env is a credential in any folder, so one under the working folder will do.
		dir := a.cwd()
		if !isAbsolute(dir) {
			dir = a.env.Cwd
		}
		name = dir + "/" + name
		guess(name)
	}
	// In .env$suffix, the unknown part may be empty.
	if base := path.Base(name); base != hole && strings.Contains(base, hole) {
		guess(path.Dir(name) + "/" + strings.ReplaceAll(base, hole, ""))
	}
}

// touchFound reports touching the files that a search turned up.
func (a *analyzer) touchFound(found []File, how File) {
	for _, f := range found {
		if countsOnlyIfRead := f.Access == Read; countsOnlyIfRead {
			if how.Access&Read != 0 {
				f.Named = how.Named
				a.touch(literal(f.Path), f)
			}
			continue
		}
		if !f.Tree {
			a.touchInFolder(f, how)
			continue
		}
		f.Access = how.Access
		f.Change = how.Change
		f.Named = how.Named
		if f.Include == nil {
			f.Include = how.Include
		}
		a.touch(literal(f.Path), f)
	}
}

// someFiles returns what a filter leaves of the files that a search turned up.
func someFiles(found []File) []File {
	found = slices.Clone(found)
	for i := range found {
		found[i].Partly = true
	}
	return found
}

// touchInFolder reports touching files of unknown names in a folder, as those that ls prints.
func (a *analyzer) touchInFolder(folder, how File) {
	partly := folder.Partly || how.Partly
	anyName := File{Access: how.Access, Change: how.Change, Named: how.Named, Partly: partly}
	a.touch(literal(folder.Path+"/"+hole), anyName)
	if how.Change != Removes || partly {
		return
	}
	// `ls | xargs rm -r` is rm -r *.
	for _, match := range a.expandGlob(literal(folder.Path+"/*"), quoteGlob(folder.Path)+"/*", false) {
		a.touch(match, how)
	}
}
