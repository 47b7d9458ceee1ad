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
	atClaude
	atHookpin
	anchorCount
)

// A Pattern names files, and all that is under them.
type Pattern struct {
	anchor anchor
	up     int    // how many ".." follow the anchor
	plain  string // the segments up to the first with a wildcard
	rest   glob.Path
}

// Compile parses an entry of a path rule into a pattern for each alternative of its braces.
func Compile(entry string) ([]Pattern, error) {
	at, rest, err := splitAnchor(strings.ReplaceAll(entry, `\`, "/"))
	if err != nil {
		return nil, err
	}
	alternatives := []string{rest}
	if strings.IndexByte(rest, '{') >= 0 {
		if alternatives, err = glob.Alternatives(rest); err != nil {
			return nil, err
		}
	}
	patterns := make([]Pattern, len(alternatives))
	for i, alternative := range alternatives {
		if patterns[i], err = compile(at, alternative); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}

func splitAnchor(entry string) (anchor, string, error) {
	first, rest, _ := strings.Cut(entry, "/")
	switch {
	case first == "" && strings.HasPrefix(rest, "/"):
		return atRoot, "unc" + rest, nil
	case first == "":
		return atRoot, rest, nil
	case first == "**":
		return atRoot, entry, nil
	case len(first) == 2 && hasDrive(first):
		return atRoot, strings.ToLower(first[:1]) + "/" + rest, nil
	case first == "~":
		return atHome, rest, nil
	case first == "{tmp}":
		return atTemp, rest, nil
	case first == "{claude}":
		return atClaude, rest, nil
	case first == "{hookpin}":
		return atHookpin, rest, nil
	case first == ".":
		return atProject, rest, nil
	case first[0] == '$' || first[0] == '%' || first[0] == '~' && rest != "":
		return 0, "", errors.New("variables and ~user are not expanded; start with ./, ~/, / or {tmp}")
	case first == ".." || rest != "":
		return atProject, entry, nil
	}
	return atProject, "**/" + first, nil
}

func compile(at anchor, source string) (p Pattern, err error) {
	p.anchor = at
	for source = path.Clean(strings.TrimLeft(source, "/")); source == ".." || strings.HasPrefix(source, "../"); p.up++ {
		_, source, _ = strings.Cut(source, "/")
	}
	if source == "." {
		return p, nil
	}
	source = strings.TrimSuffix(source, "/**") // a folder covers what is under it anyway
	prefix, _ := glob.Ends(source)
	if p.plain = prefix; len(prefix) < len(source) {
		cut := max(strings.LastIndexByte(prefix, '/'), 0)
		p.plain = prefix[:cut]
		p.rest, err = glob.CompilePath(source[cut:])
	}
	return p, err
}

func (p *Pattern) String() string {
	start := [anchorCount]string{"", ".", "~", "{tmp}", "{claude}", "{hookpin}"}[p.anchor]
	rest := strings.Repeat("../", p.up) + path.Join(p.plain, p.rest.String())
	if p.anchor == atRoot && p.Floats() || p.anchor == atProject && p.up > 0 {
		return rest
	}
	return strings.TrimSuffix(start+"/"+rest, "/")
}

// Floats reports whether p names files at any depth rather than in a certain folder.
func (p *Pattern) Floats() bool {
	return p.anchor <= atProject && p.up == 0 && p.plain == "" && p.rest.Floats()
}

// Covers reports whether p surely holds all that q holds, wherever the project is.
func (p *Pattern) Covers(q *Pattern) bool {
	inner := path.Join("/", q.plain, q.rest.String())
	if anywhere := p.anchor == atRoot && p.Floats(); !anywhere && (p.anchor != q.anchor || p.up != q.up) {
		return false
	}
	rest, ok := Inside("/"+p.plain, inner)
	return ok && p.rest.Holds(rest) && (p.rest.Floats() || !strings.Contains(rest, "**") || len(p.rest) == 0)
}

// A base is a folder that an anchor stands for.
type base struct {
	written, resolved string // folded
	node              *node  // nil if the folder is missing
}

func (s *Space) bases(at anchor) []base {
	if s.anchors[at] != nil {
		return s.anchors[at]
	}
	var folders []string
	switch at {
	case atProject:
		folders = append([]string{s.places.Project}, s.places.Worktrees...)
	case atHome:
		folders = []string{s.places.Home}
	case atTemp:
		folders = s.places.Temp
	case atClaude:
		folders = []string{s.places.Claude}
	case atHookpin:
		folders = s.places.Hookpin
	default:
		folders = []string{"/"}
	}
	for _, folder := range folders {
		if folder == "" {
			// A place that was left out names nothing, rather than the root.
			folder = "/\x00"
		}
		s.anchors[at] = append(s.anchors[at], s.newBase(s.Abs(folder, "/")))
	}
	return s.anchors[at]
}

func (s *Space) newBase(abs string) base {
	last, missing, _ := s.walk(s.root, abs)
	b := base{written: s.Fold(path.Clean(abs)), resolved: s.Fold(path.Join("/", last.path, missing))}
	if missing == "" {
		b.node = last
	}
	return b
}

func (b base) parent() base {
	b.written, b.resolved = path.Dir(b.written), path.Dir(b.resolved)
	if b.node != nil && b.node.parent != nil {
		b.node = b.node.parent
	}
	return b
}

// folded returns p in the spelling under which the system compares names.
func (s *Space) folded(p *Pattern) Pattern {
	f := *p
	f.plain = s.Fold(p.plain)
	if slices.ContainsFunc(p.rest, func(w glob.Pattern) bool { return s.Fold(w.String()) != w.String() }) {
		if rest, err := glob.CompilePath(s.Fold(p.rest.String())); err == nil {
			f.rest = rest
		}
	}
	return f
}

// starts calls visit with each spelling of the folder where p's plain part ends,
// as a folder and a path below it, until visit returns true.
func (s *Space) starts(p *Pattern, followLinks bool, visit func(dir, plain string) bool) bool {
	for _, b := range s.bases(p.anchor) {
		for range p.up {
			b = b.parent()
		}
		if visit(b.resolved, p.plain) || b.written != b.resolved && visit(b.written, p.plain) {
			return true
		}
		if followLinks && b.node != nil {
			if last, missing, linked := s.walk(b.node, p.plain); linked && visit(s.Fold(path.Join("/", last.path, missing)), "") {
				return true
			}
		}
	}
	return false
}

// Match reports whether p holds name, which is one form of a Location.
//
// A pattern that names a symbolic link also holds the link's target, unless it
// permits something and the agent could have made that link.
func (s *Space) Match(p *Pattern, name string, permits bool) bool {
	f := s.folded(p)
	agentWrites := p.anchor == atProject && p.up == 0 || p.anchor == atTemp || p.anchor == atClaude
	return s.starts(&f, !permits || !agentWrites, func(dir, plain string) bool {
		rest, ok := Inside(dir, name)
		if ok && plain != "" {
			rest, ok = Inside(plain, rest)
		}
		return ok && f.rest.Holds(rest)
	})
}

// Below returns where p starts inside the folder dir, which is one form of a
// Location, and the wildcards that follow there.
func (s *Space) Below(p *Pattern, dir string) (start string, rest glob.Path, ok bool) {
	f := s.folded(p)
	s.starts(&f, true, func(from, plain string) bool {
		from = path.Join(from, plain)
		if _, ok = Inside(dir, from); ok {
			start, rest = from, f.rest
		} else if between, inside := Inside(from, dir); inside {
			start = dir
			rest, ok = f.rest.Below(between)
		}
		return ok
	})
	return start, rest, ok
}
