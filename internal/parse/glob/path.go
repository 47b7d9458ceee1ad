package glob

import "strings"

// anySegments is the segment that stands for any number of segments, none included.
const anySegments = "**"

// A Path is a glob over the segments between slashes, of which "**" stands for any number, none included.
//
// The library is not told of the slashes: with separators set, it takes 0.3 s to match "*-*-*-*.log*" against a
// name of 255 dashes.
type Path []Pattern

// CompilePath parses a glob over segments. Empty segments are dropped.
func CompilePath(source string) (Path, error) {
	path := make(Path, 0, strings.Count(source, "/")+1)
	for segment := range strings.SplitSeq(source, "/") {
		switch segment {
		case "":
		case anySegments:
			path = append(path, Exactly(anySegments))
		default:
			pattern, err := Compile(segment)
			if err != nil {
				return nil, err
			}
			path = append(path, pattern)
		}
	}
	return path, nil
}

// String returns the segments as they were written, with slashes between them.
func (p Path) String() string {
	segments := make([]string, len(p))
	for i := range p {
		segments[i] = p[i].source
	}
	return strings.Join(segments, "/")
}

// Floats reports whether p starts with "**".
func (p Path) Floats() bool { return len(p) > 0 && p[0].source == anySegments }

// Match reports whether p matches path, which has no leading or trailing slash.
func (p Path) Match(path string) bool { return p.match(path, false) }

// Holds reports whether p matches path or a folder above it.
func (p Path) Holds(path string) bool { return p.match(path, true) }

// match compares segment by segment. After a mismatch, the latest "**" takes one more segment and the comparison
// starts again behind it. Earlier ones are never retried, so each pattern meets each segment at most once.
func (p Path) match(path string, orAbove bool) bool {
	var (
		canRetry     bool
		retryPattern Path   // what follows the latest "**"
		retryPath    string // what that "**" has not taken
	)
	for {
		if p.Floats() {
			p = p[1:]
			canRetry = true
			retryPattern, retryPath = p, path
			continue
		}
		if path == "" {
			return len(p) == 0
		}
		if len(p) == 0 && orAbove {
			return true
		}
		segment, rest, _ := strings.Cut(path, "/")
		switch {
		case len(p) > 0 && p[0].Match(segment):
			p, path = p[1:], rest
		case canRetry:
			_, retryPath, _ = strings.Cut(retryPath, "/")
			p, path = retryPattern, retryPath
		default:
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
