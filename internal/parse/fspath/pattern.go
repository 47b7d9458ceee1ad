package fspath

import (
	"errors"
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
)

// An anchor is the kind of folder that a pattern starts from.
type anchor uint8

const (
	atRoot anchor = iota
	atProject
	atHome
	atTemp
	atScratch
	atClaude
	atHookpin
	anchorCount
)

// anchorNames holds how a pattern spells each anchor, before its first slash.
var anchorNames = [anchorCount]string{
	atRoot:    "",
	atProject: ".",
	atHome:    "~",
	atTemp:    "{tmp}",
	atScratch: "{scratch}",
	atClaude:  "{claude}",
	atHookpin: "{hookpin}",
}

// A Pattern names files, and all that is under them.
type Pattern struct {
	anchor anchor
	up     int       // how many ".." follow the anchor
	plain  string    // the segments up to the first with a wildcard
	rest   glob.Path // the segments from there on
}

// Compile parses an entry of a path rule into a pattern for each alternative of its braces.
func Compile(entry string) ([]Pattern, error) {
	at, rest, err := splitAnchor(strings.ReplaceAll(entry, `\`, "/"))
	if err != nil {
		return nil, err
	}
	alternatives, err := glob.Alternatives(rest)
	if err != nil {
		return nil, err
	}
	patterns := make([]Pattern, len(alternatives))
	for i, alternative := range alternatives {
		patterns[i], err = compileAlternative(at, alternative)
		if err != nil {
			return nil, err
		}
	}
	return patterns, nil
}

// splitAnchor returns the folder that an entry starts from, and the entry as seen from there.
func splitAnchor(entry string) (anchor, string, error) {
	if share, isNetworkPath := strings.CutPrefix(entry, "//"); isNetworkPath {
		return atRoot, networkFolder + "/" + share, nil
	}
	first, rest, _ := strings.Cut(entry, "/")
	if named := slices.Index(anchorNames[:], first); named >= 0 {
		return anchor(named), rest, nil
	}
	isVariable := first[0] == '$' || first[0] == '%'
	isUsersHome := first[0] == '~' && rest != "" // alone, "~x" is a file name
	switch {
	case first == "**":
		return atRoot, entry, nil
	case len(first) == len("C:") && HasDrive(first):
		return atRoot, strings.ToLower(first[:1]) + "/" + rest, nil
	case isVariable || isUsersHome:
		return 0, "", errors.New("variables and ~user are not expanded; start with ./, ~/, / or {tmp}")
	case first == ".." || rest != "":
		return atProject, entry, nil
	}
	// A name without a folder stands for that name anywhere in the project.
	return atProject, "**/" + first, nil
}

func compileAlternative(at anchor, source string) (Pattern, error) {
	p := Pattern{anchor: at}
	source = path.Clean(strings.TrimLeft(source, "/"))
	for source == ".." || strings.HasPrefix(source, "../") {
		_, source, _ = strings.Cut(source, "/")
		p.up++
	}
	if source == "." {
		return p, nil
	}
	source = strings.TrimSuffix(source, "/**") // a folder covers what is under it anyway
	prefix, _ := glob.Ends(source)
	if prefix == source {
		p.plain = source
		return p, nil
	}
	plainEnd := max(strings.LastIndexByte(prefix, '/'), 0)
	p.plain = source[:plainEnd]
	var err error
	p.rest, err = glob.CompilePath(source[plainEnd:])
	return p, err
}

// String returns p as a policy would spell it.
func (p *Pattern) String() string {
	rest := strings.Repeat("../", p.up) + path.Join(p.plain, p.rest.String())
	leavesProject := p.anchor == atProject && p.up > 0
	if p.floatsEverywhere() || leavesProject {
		return rest
	}
	return strings.TrimSuffix(anchorNames[p.anchor]+"/"+rest, "/")
}

// Floats reports whether p names files at any depth rather than in a certain folder.
func (p *Pattern) Floats() bool {
	fromRootOrProject := p.anchor == atRoot || p.anchor == atProject
	return fromRootOrProject && p.up == 0 && p.plain == "" && p.rest.Floats()
}

// floatsEverywhere reports whether p names files in any folder of the machine, as "**/*.pem" does.
func (p *Pattern) floatsEverywhere() bool { return p.anchor == atRoot && p.Floats() }

// Under returns what is left of a floating pattern inside dir, if dir ends as the pattern starts:
// "hooks" for "**/.git/hooks" and "/src/app/.git".
func (p *Pattern) Under(dir string) (glob.Path, bool) {
	if !p.Floats() {
		return nil, false
	}
	for end := strings.TrimPrefix(dir, "/"); end != ""; _, end, _ = strings.Cut(end, "/") {
		if rest, ok := p.rest[1:].Below(end); ok {
			return rest, true
		}
	}
	return nil, false
}

// Covers reports whether p surely holds all that q holds, wherever the project is.
func (p *Pattern) Covers(q *Pattern) bool {
	sameStart := p.anchor == q.anchor && p.up == q.up
	if !sameStart && !p.floatsEverywhere() {
		return false
	}
	// q is matched as if it were the name of a file.
	rest, inside := Inside("/"+p.plain, path.Join("/", q.plain, q.rest.String()))
	if !inside || !p.rest.Holds(rest) {
		return false
	}
	// A "*" in p matches the text "**" in q, but not the many folders that it stands for.
	takesAnyDepth := len(p.rest) == 0 || p.rest.Floats()
	return takesAnyDepth || !strings.Contains(rest, "**")
}
