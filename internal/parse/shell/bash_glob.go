package shell

import (
	"path"
	"strings"
)

// maxMatches is how many names one glob may give. More count as one unknown name.
const maxMatches = 10_000

// expandGlob returns the paths that a word with wildcards matches, or the word
// itself if there are none, as bash does.
func (a *analyzer) expandGlob(word value, glob string) []value {
	isTestCommand := word.text == "["
	if !word.known() || isTestCommand {
		return []value{word}
	}
	paths := []string{""}
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		followsWildcard := i > 0 && hasWildcard(segments[i-1])
		longer, ok := a.extendPaths(paths, globSegment{
			glob:      segment,
			isLast:    i == len(segments)-1,
			mustExist: followsWildcard || len(paths) > 1,
		})
		if !ok {
			paths = []string{unknownInCommonFolder(literals(paths)).text}
			break
		}
		paths = longer
	}
	if len(paths) == 0 {
		return []value{word}
	}
	matches := literals(paths)
	for i := range matches {
		matches[i].from = word.from
	}
	return matches
}

// globSegment is the part of a glob between two slashes.
type globSegment struct {
	glob      string
	isLast    bool
	mustExist bool // even if it is a plain name, as the x in */x
}

// extendPaths returns the paths in dirs that match segment, and false if there are too many.
func (a *analyzer) extendPaths(dirs []string, segment globSegment) (paths []string, ok bool) {
	for _, dir := range dirs {
		names, ok := a.matchingNames(dir, segment)
		if !ok || len(paths) > maxMatches {
			return nil, false
		}
		for _, name := range names {
			if segment.isLast {
				paths = append(paths, dir+name)
			} else if !hasWildcard(segment.glob) || a.isDir(a.absolute(dir+name)) {
				paths = append(paths, dir+name+"/")
			}
		}
	}
	return paths, true
}

// matchingNames returns the names in dir that match segment, and false if there are too many.
func (a *analyzer) matchingNames(dir string, segment globSegment) (names []string, ok bool) {
	glob := segment.glob
	isInEveryFolder := strings.Trim(glob, ".") == "" // . and .., which no listing has
	needsListing := segment.mustExist && !isInEveryFolder
	if !hasWildcard(glob) && !needsListing {
		return []string{strings.ReplaceAll(glob, `\`, "")}, true
	}

	all, ok := a.list(a.absolute(dir + "."))
	showsHidden := a.isSet(keyOption+"dotglob") || a.isSet("GLOBIGNORE") || startsWithDot(glob)
	ignoresCase := a.isSet(keyOption + "nocaseglob")
	a.spend(len(all) / folderNamesPerStep)
	for _, name := range all {
		if strings.HasPrefix(name, ".") && !showsHidden {
			continue
		}
		matches := a.matches(glob, name)
		if !matches && ignoresCase {
			matches = a.matches(strings.ToLower(glob), strings.ToLower(name))
		}
		if matches {
			names = append(names, name)
		}
	}
	return names, ok && len(names) <= maxMatches
}

// startsWithDot reports whether glob spells out a leading dot, as .e* and @(.env)
// do. Only such a glob matches hidden names.
func startsWithDot(glob string) bool {
	if strings.HasPrefix(glob, "?") { // a wildcard, unless it opens a group
		return strings.HasPrefix(glob, "?(.")
	}
	return strings.HasPrefix(strings.TrimLeft(glob, `\@+?(`), ".")
}

// unknownInCommonFolder returns one unknown name in the folder that all of paths are in.
func unknownInCommonFolder(paths []value) value {
	dir, _ := path.Split(paths[0].text)
	var from *origin
	for _, v := range paths {
		for !strings.HasPrefix(v.text, dir) {
			dir, _ = path.Split(strings.TrimSuffix(dir, "/"))
		}
		from = from.and(v.from)
	}
	return value{text: dir + hole, from: from}
}
