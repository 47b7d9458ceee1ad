package shell

import (
	"strings"
)

// The limits of one glob.
const (
	maxWords    = 10_000 // further matches share one word
	maxMatches  = 100_000
	maxListings = 10_000 // of folders
)

// expandGlob returns the paths that a word with wildcards matches, or the word
// itself if there are none, as bash does. Hidden names match only a dot, unless withHidden.
func (a *analyzer) expandGlob(word value, glob string, withHidden bool) []value {
	if word.surplus != nil && !word.known() {
		return []value{a.globSurplus(word, glob)}
	}
	isTestCommand := word.text == "["
	if !word.known() || isTestCommand {
		return []value{word}
	}
	paths := []string{""}
	listedBefore := len(a.disk.listings)
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		followsWildcard := i > 0 && hasWildcard(segments[i-1])
		longer, ok := a.extendPaths(paths, listedBefore+maxListings, globSegment{
			glob:       segment,
			withHidden: withHidden,
			isLast:     i == len(segments)-1,
			mustExist:  followsWildcard || len(paths) > 1,
		})
		if !ok {
			match := unlistedMatch(segments)
			match.from = word.from
			return []value{match}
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
	if len(matches) > maxWords {
		matches = append(matches[:maxWords], anyOf(matches[maxWords:]))
	}
	return matches
}

// globSegment is the part of a glob between two slashes.
type globSegment struct {
	glob       string
	isLast     bool
	withHidden bool
	mustExist  bool // even if it is a plain name, as the x in */x
}

// extendPaths returns the paths in dirs that match segment, and false if there are too many.
func (a *analyzer) extendPaths(dirs []string, maxListed int, segment globSegment) (paths []string, ok bool) {
	for _, dir := range dirs {
		names, ok := a.matchingNames(dir, segment)
		if !ok || len(paths) > maxMatches || len(a.disk.listings) > maxListed {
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
	showsHidden := segment.withHidden || a.isSet(keyOption+"dotglob") || a.isSet("GLOBIGNORE") || startsWithDot(glob)
	ignoresCase := a.isSet(keyOption + "nocaseglob")
	if !ok {
		return nil, false
	}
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
	return names, true
}

// startsWithDot reports whether glob spells out a leading dot, as .e* and @(.env)
// do. Only such a glob matches hidden names.
func startsWithDot(glob string) bool {
	if strings.HasPrefix(glob, "?") { // a wildcard, unless it opens a group
		return strings.HasPrefix(glob, "?(.")
	}
	opening := strings.TrimLeft(glob, `\@+?`)
	hasDottedAlternative := strings.HasPrefix(opening, "(") && strings.Contains(opening, "|.")
	return hasDottedAlternative || strings.HasPrefix(strings.TrimLeft(glob, `\@+?(`), ".")
}

// unlistedMatch returns one path for the matches of a glob that goes through too many files. It has a
// hole for each part with a wildcard, so that */*/.env is still known by its name.
func unlistedMatch(segments []string) value {
	parts := make([]string, len(segments))
	wildcards := 0
	for i, segment := range segments {
		parts[i] = strings.ReplaceAll(segment, `\`, "")
		if hasWildcard(segment) {
			parts[i] = hole
			wildcards++
		}
	}
	// Emptying one huge folder is ordinary work, and is judged by that folder.
	unlisted := Read | Write
	if wildcards == 1 && parts[len(parts)-1] == hole {
		unlisted = Read
	}
	text := strings.Join(parts, "/")
	if parts[0] == hole {
		text = "./" + text
	}
	return value{text: text, surplus: &surplus{unlisted: unlisted}}
}
