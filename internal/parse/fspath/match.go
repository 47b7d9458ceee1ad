package fspath

import (
	"path"
	"slices"

	"hookpin/internal/parse/glob"
)

// Match reports whether p holds name, which is one form of a Location.
//
// A pattern that names a symbolic link also holds the link's target, unless it
// permits something and the agent could have made that link.
func (s *Space) Match(p *Pattern, name string, permits bool) bool {
	if p.anchor == atScratch && !s.IsScratch(name) {
		return false
	}
	folded := s.foldPattern(p)
	followLinks := !permits || !p.startsWhereAgentWrites()
	return s.anyStart(&folded, followLinks, func(dir, plain string) bool {
		rest, inside := Inside(dir, name)
		if inside && plain != "" {
			rest, inside = Inside(plain, rest)
		}
		return inside && folded.rest.Holds(rest)
	})
}

func (p *Pattern) startsWhereAgentWrites() bool {
	inProject := p.anchor == atProject && p.up == 0
	return inProject || p.anchor == atTemp || p.anchor == atScratch || p.anchor == atClaude
}

// GoesWith reports whether what p names would go with the folder dir, because it is dir or has its place
// under dir. Unlike for Match, what lies under the named place does not count.
func (s *Space) GoesWith(p *Pattern, dir string) bool {
	if p.anchor == atProject && p.up > 0 {
		// The folder that holds a work tree is not above the project.
		above := s.bases(atProject)[0]
		for range p.up {
			above = above.parent()
		}
		_, inside := Inside(dir, path.Join(above.resolved, s.Fold(p.plain)))
		return inside
	}
	folded := s.foldPattern(p)
	const followLinks = true
	return s.anyStart(&folded, followLinks, func(anchorDir, plain string) bool {
		start := path.Join(anchorDir, plain)
		if len(folded.rest) == 0 {
			_, inside := Inside(dir, start)
			return inside
		}
		rest, inside := Inside(start, dir)
		return inside && folded.rest.Match(rest)
	})
}

// Below returns where p starts inside the folder dir, which is one form of a
// Location, and the wildcards that follow there.
func (s *Space) Below(p *Pattern, dir string) (start string, rest glob.Path, ok bool) {
	folded := s.foldPattern(p)
	const followLinks = true
	ok = s.anyStart(&folded, followLinks, func(anchorDir, plain string) (found bool) {
		from := path.Join(anchorDir, plain)
		if _, startsInside := Inside(dir, from); startsInside {
			start, rest = from, folded.rest
			return true
		}
		if between, startsAbove := Inside(from, dir); startsAbove {
			start = dir
			rest, found = folded.rest.Below(between)
		}
		return found
	})
	return start, rest, ok
}

// foldPattern returns p in the spelling under which the system compares names.
func (s *Space) foldPattern(p *Pattern) Pattern {
	folded := *p
	folded.plain = s.Fold(p.plain)
	changesWhenFolded := func(segment glob.Pattern) bool { return s.Fold(segment.String()) != segment.String() }
	if slices.ContainsFunc(p.rest, changesWhenFolded) {
		// Folding can spoil a range, such as [Z-a]. Then the pattern stays as it was written.
		if rest, err := glob.CompilePath(s.Fold(p.rest.String())); err == nil {
			folded.rest = rest
		}
	}
	return folded
}

// anyStart reports whether test holds for any spelling of the folder where p's plain part ends.
// test gets each spelling in two parts: a folder, and a path below it that may be empty.
func (s *Space) anyStart(p *Pattern, followLinks bool, test func(dir, plain string) bool) bool {
	for _, b := range s.bases(p.anchor) {
		for range p.up {
			b = b.parent()
		}
		if test(b.resolved, p.plain) {
			return true
		}
		if b.written != b.resolved && test(b.written, p.plain) {
			return true
		}
		if followLinks && b.node != nil {
			end := s.walk(b.node, p.plain)
			if end.crossedLink && test(s.Fold(end.path()), "") {
				return true
			}
		}
	}
	return false
}

// A base is a folder that an anchor stands for.
type base struct {
	written, resolved string // folded
	node              *node  // nil if the folder is missing
}

// bases returns the folders that an anchor stands for, and looks them up only once.
func (s *Space) bases(at anchor) []base {
	if s.anchors[at] != nil {
		return s.anchors[at]
	}
	for _, folder := range s.places.folders(at) {
		if folder == "" {
			// A place that was left out must not stand for the root. No file has a NUL in its name.
			folder = "/\x00"
		}
		s.anchors[at] = append(s.anchors[at], s.newBase(s.Abs(folder, "/")))
	}
	return s.anchors[at]
}

func (p *Places) folders(at anchor) []string {
	switch at {
	case atProject:
		return append([]string{p.Project}, p.Worktrees...)
	case atHome:
		return []string{p.Home}
	case atTemp, atScratch:
		return p.Temp
	case atClaude:
		return []string{p.Claude}
	case atHookpin:
		return p.Hookpin
	default:
		return []string{"/"}
	}
}

func (s *Space) newBase(abs string) base {
	end := s.walk(s.root, abs)
	b := base{written: s.Fold(path.Clean(abs)), resolved: s.Fold(end.path())}
	if end.exists() {
		b.node = end.last
	}
	return b
}

func (b base) parent() base {
	b.written = path.Dir(b.written)
	b.resolved = path.Dir(b.resolved)
	if b.node != nil {
		b.node = b.node.up()
	}
	return b
}
