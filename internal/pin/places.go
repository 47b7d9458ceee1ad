package pin

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/parse/secret"
	"hookpin/internal/store/machine"
)

// The placeholders that a pin holds for what differs between machines.
const (
	projectMark = "{project}"
	homeMark    = "{home}"
	secretMark  = "{secret}"
)

// Places are the paths and secrets of one machine. A nil *Places replaces nothing.
type Places struct {
	folders []folder // longest first
	secrets *secret.Live
	// fromRoot is set if the server starts in a subfolder. It leaves that subfolder spelled out.
	fromRoot *Places
}

type folder struct{ path, mark string }

// PlacesOf returns the places for a server that runs with the environment env.
func PlacesOf(m *machine.Machine, env []string) *Places {
	p := &Places{secrets: secret.NewLive(env)}
	p.add(m.Root, projectMark)
	p.add(m.Home, homeMark)
	if m.Start != m.Root {
		// Servers name their working directory, and that is wherever Claude Code started.
		p.fromRoot = &Places{folders: slices.Clone(p.folders), secrets: p.secrets}
		p.add(m.Start, projectMark)
	}
	return p
}

func (p *Places) add(path, mark string) {
	resolved, _ := filepath.EvalSymlinks(path)
	for _, spelling := range []string{path, resolved, filepath.ToSlash(path), strings.ReplaceAll(filepath.ToSlash(path), " ", "%20")} {
		if f := (folder{spelling, mark}); spelling != "" && filepath.Dir(spelling) != spelling && !slices.Contains(p.folders, f) {
			p.folders = append(p.folders, f)
		}
	}
	slices.SortStableFunc(p.folders, func(a, b folder) int { return cmp.Compare(len(b.path), len(a.path)) })
}

// abstract puts placeholders in s. Of secrets it takes only this machine's own:
// a server could hide any words in something that merely looks like a key.
func (p *Places) abstract(s string) string {
	if p == nil {
		return s
	}
	s = maskMatches(s, p.secrets.Find(s))
	for _, f := range p.folders {
		s = f.replace(s)
	}
	return s
}

// replace leaves alone a longer name, such as /srv/app2 for /srv/app, and the
// same segments inside another path or a URL.
func (f folder) replace(s string) string {
	var out strings.Builder
	done := 0
	for at := 0; ; {
		i := strings.Index(s[at:], f.path)
		if i < 0 {
			break
		}
		start, end := at+i, at+i+len(f.path)
		at = end
		rest := strings.TrimPrefix(s[end:], ".") // the full stop of a sentence
		if start > 0 && (nameByte(s[start-1]) || s[start-1] == '}') || rest != "" && nameByte(rest[0]) {
			continue
		}
		out.WriteString(s[done:start] + f.mark)
		done = end
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}

func nameByte(c byte) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func maskMatches(s string, matches []secret.Match) string {
	if len(matches) == 0 {
		return s
	}
	slices.SortFunc(matches, func(a, b secret.Match) int { return cmp.Compare(a.Start, b.Start) })
	var out strings.Builder
	done := 0
	for _, m := range matches {
		if m.Start >= done {
			out.WriteString(s[done:m.Start] + secretMark)
		}
		done = max(done, m.End)
	}
	return out.String() + s[done:]
}
