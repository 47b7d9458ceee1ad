package scan

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"hookpin/internal/claude"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"` // of the character after the last
}

// A locator gives each finding a line of a file in the repository, since code scanning can show no other.
type locator struct {
	machine *machine.Machine
	top     string           // the repository's root, with links resolved
	widths  map[string][]int // of the lines of each file that has been read
}

func newLocator(m *machine.Machine) *locator {
	return &locator{machine: m, top: resolved(cmp.Or(m.GitRoot, m.Root)), widths: map[string][]int{}}
}

func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path) // empty if there is no such file
	return cmp.Or(target, path)
}

// locate returns the whole line of a finding. One that lies in no file of the repository
// is put at the start of the project's policy, and elsewhere then says where it is.
func (l *locator) locate(f Finding) (location sarifLocation, elsewhere string) {
	path, line := f.File, max(f.Line, 1)
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.top, path)
	}
	name, inside := files.Inside(l.top, resolved(path))
	if !inside || f.File == "" || !files.Exists(path) {
		f.File = l.machine.Short(f.File)
		elsewhere = f.position()
		name, line = l.anchor(), 1
	}
	uri := url.URL{Path: filepath.ToSlash(name)}
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region = sarifRegion{line, 1, line, 1 + l.width(name, line)}
	return location, elsewhere
}

// anchor returns the name of the project's policy, or without one that of its .mcp.json.
func (l *locator) anchor() string {
	path := filepath.Join(l.machine.ProjectDir, machine.PolicyName)
	if !files.Exists(path) {
		path = filepath.Join(l.machine.Root, claude.ServersName)
	}
	dir, _ := files.Inside(l.top, resolved(filepath.Dir(path)))
	return filepath.Join(dir, filepath.Base(path))
}

// width returns the length of a line in UTF-16 code units, or 0 if it cannot be read.
func (l *locator) width(name string, line int) int {
	widths, isRead := l.widths[name]
	if !isRead {
		data, _ := files.Read(filepath.Join(l.top, name), MaxFile)
		text, _ := files.Decode(data)
		for content := range strings.Lines(text) {
			widths = append(widths, len(utf16.Encode([]rune(strings.TrimRight(content, "\r\n")))))
		}
		l.widths[name] = widths
	}
	if line > len(widths) {
		return 0
	}
	return widths[line-1]
}
