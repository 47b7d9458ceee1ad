package glob

import "strings"

// A Path is a glob over segments between slashes. The segment "**" stands for
// any number of them, none included.
type Path []Pattern

// CompilePath parses a glob over segments. Empty segments are dropped.
func CompilePath(source string) (Path, error) {
	var path Path
	for segment := range strings.SplitSeq(source, "/") {
		switch segment {
		case "":
		case "**":
			path = append(path, Pattern{source: "**", star: -1})
		default:
			p, err := Compile(segment)
			if err != nil {
				return nil, err
			}
			path = append(path, p)
		}
	}
	return path, nil
}

func (p Path) String() string {
	segments := make([]string, len(p))
	for i := range p {
		segments[i] = p[i].source
	}
	return strings.Join(segments, "/")
}

// Floats reports whether p starts with "**".
func (p Path) Floats() bool { return len(p) > 0 && p[0].source == "**" }

// Match reports whether p matches path, which has no leading or trailing slash.
func (p Path) Match(path string) bool { return p.match(path, false) }

// Holds reports whether p matches path or a folder above it.
func (p Path) Holds(path string) bool { return p.match(path, true) }

// match only ever returns to the latest "**", so it takes at most one step for
// each pair of a pattern and a segment.
func (p Path) match(path string, orAbove bool) bool {
	var (
		floating    bool
		retry       Path
		retryBefore string
	)
	for {
		switch {
		case p.Floats():
			p = p[1:]
			floating, retry, retryBefore = true, p, path
			continue
		case len(p) == 0 && (orAbove || path == ""):
			return true
		case path == "":
			return false
		}
		if segment, rest, _ := strings.Cut(path, "/"); len(p) > 0 && p[0].Match(segment) {
			p, path = p[1:], rest
		} else if floating {
			_, retryBefore, _ = strings.Cut(retryBefore, "/")
			p, path = retry, retryBefore
		} else {
			return false
		}
	}
}

// Below returns what is left of p inside the folder path, if p can match anything there.
func (p Path) Below(path string) (Path, bool) {
	for path != "" && !p.Floats() {
		segment, rest, _ := strings.Cut(path, "/")
		if len(p) == 0 || !p[0].Match(segment) {
			return nil, false
		}
		p, path = p[1:], rest
	}
	return p, len(p) > 0
}
