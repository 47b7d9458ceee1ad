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
	folders []folder     // longest first
	secrets *secret.Live // of the environment
	dotenv  *secret.Live // of the project's .env files; may be nil
	// fromRoot is set if the session starts in a subfolder. It holds the places of a session that starts at the root.
	fromRoot *Places
}

// A folder is one spelling of a path, and its placeholder.
type folder struct{ path, mark string }

// PlacesOf returns the places for a server that runs with the environment env.
func PlacesOf(m *machine.Machine, env []string) *Places {
	root := m.SetUpRoot()
	p := &Places{secrets: secret.NewLive(env), dotenv: readDotenvs(root, m.Start)}
	p.add(root, projectMark)
	p.add(m.Home, homeMark)
	if m.Start != root {
		// Servers name their working directory, and that is wherever Claude Code started.
		p.fromRoot = &Places{folders: slices.Clone(p.folders), secrets: p.secrets, dotenv: p.dotenv}
		p.add(m.Start, projectMark)
	}
	return p
}

// withoutDotenv returns the places of a colleague who has no .env files.
func (p *Places) withoutDotenv() *Places {
	if p == nil {
		return nil
	}
	return &Places{folders: p.folders, secrets: p.secrets}
}

func (p *Places) add(path, mark string) {
	resolved, _ := filepath.EvalSymlinks(path)
	slashed := filepath.ToSlash(path)
	inURL := strings.ReplaceAll(slashed, " ", "%20")
	for _, spelling := range []string{path, resolved, slashed, inURL} {
		isFileSystemRoot := filepath.Dir(spelling) == spelling
		if spelling == "" || isFileSystemRoot {
			continue
		}
		if f := (folder{spelling, mark}); !slices.Contains(p.folders, f) {
			p.folders = append(p.folders, f)
		}
	}
	slices.SortStableFunc(p.folders, func(a, b folder) int { return cmp.Compare(len(b.path), len(a.path)) })
}

// withPlaceholders returns s with placeholders for the paths and secrets. It masks only this machine's
// own secrets, since a server could hide any words in something that merely looks like a key.
func (p *Places) withPlaceholders(s string) string {
	if p == nil {
		return s
	}
	s = maskMatches(s, append(p.secrets.Find(s), dotenvValues(p.dotenv, s)...))
	for _, f := range p.folders {
		s = f.replace(s)
	}
	return s
}

// replace puts the folder's placeholder wherever s names the folder.
func (f folder) replace(s string) string {
	var out strings.Builder
	copied, searched := 0, 0 // offsets in s
	for {
		i := strings.Index(s[searched:], f.path)
		if i < 0 {
			return out.String() + s[copied:]
		}
		start := searched + i
		end := start + len(f.path)
		if !endsInPath(s[:start]) && !continuesName(s[end:]) {
			out.WriteString(s[copied:start] + f.mark)
			copied = end
		}
		searched = end
	}
}

// endsInPath reports whether a path that follows this text is only the tail of another path or
// of a URL, as /srv/app is in https://example.com/srv/app and in {home}/srv/app.
func endsInPath(before string) bool {
	if before == "" {
		return false
	}
	last := before[len(before)-1]
	return isNameByte(last) || last == '}'
}

// continuesName reports whether this text makes the path before it a longer name, as in
// /srv/app2 and /srv/app.old. The full stop at the end of a sentence does not.
func continuesName(after string) bool {
	after = strings.TrimPrefix(after, ".")
	return after != "" && isNameByte(after[0])
}

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

func isNameByte(c byte) bool { return strings.IndexByte(nameBytes, c) >= 0 }

func maskMatches(s string, matches []secret.Match) string {
	return secret.Replace(s, matches, func(secret.Match) string { return secretMark })
}
