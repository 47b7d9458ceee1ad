package policy

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/secret"
)

// This file relates a result to the files that the rules on credentials protect.

// isCredential reports whether some rule protects the file at a path. It goes by the name alone.
func (q *inquiry) isCredential(name string) bool {
	return slices.ContainsFunc(q.rules, func(r activeRule) bool {
		p, isPathRule := r.check.(pathRule)
		if !isPathRule || !p.credentials || r.Disabled() {
			return false
		}
		_, objects := p.objection(holding(q.space, name))
		return objects
	})
}

// showsOnlyOrdinaryFiles reports whether all of the call's result comes from the project's own ordinary files.
func (q *inquiry) showsOnlyOrdinaryFiles() bool {
	files, known := q.footprint.ShowsOnlyFiles()
	for _, file := range files {
		if !file.Located() || slices.ContainsFunc(file.At.Resolved, q.isNotOrdinary) {
			return false
		}
	}
	return known
}

func (q *inquiry) isNotOrdinary(name string) bool {
	isGitsOwn := strings.Contains(name+"/", "/.git/")
	return !q.space.InProject(name) || isGitsOwn || secret.HoldsSettings(path.Base(name)) || q.isCredential(name)
}

// quotedCredentials finds the values in the lines that a search quotes from a credential, however short they are.
func (q *inquiry) quotedCredentials(text string) (matches []secret.Match) {
	if q.footprint.ShowsOneFile() {
		return nil // such a line is that file's own text
	}
	protected := map[string]bool{}
	offset := 0
	for line := range strings.Lines(text) {
		for _, quoted := range q.footprint.QuotedIn(line) {
			name := q.space.Fold(quoted.Path)
			if _, seen := protected[name]; !seen {
				protected[name] = q.isCredential(name) && q.space.Kind(name) != fspath.Folder
			}
			if !protected[name] {
				continue
			}
			content := strings.TrimRight(line[quoted.Start:], "\r\n")
			kept := harmlessStart(content)
			// The relay may have masked it already.
			if value := content[kept:]; value != "" && !slices.Contains(secret.Masks(value), value) {
				start, end := offset+quoted.Start+kept, offset+quoted.Start+len(content)
				matches = append(matches, secret.Match{Start: start, End: end, Name: "credential"})
			}
			break
		}
		offset += len(line)
	}
	return matches
}

// harmlessStart returns how much of a credential's line may be shown: all of a harmless setting, else its name.
func harmlessStart(line string) int {
	// ".env: No such file" is a program's message, and ".env:3" is a count.
	isMessage := strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "  ") && !strings.Contains(line, "=")
	isCount := strings.Trim(line, digits) == "" && len(line) < len("10000")
	if isMessage || isCount {
		return len(line)
	}
	shown, harmless := secret.ViewDotenv(line)
	if harmless {
		return len(line)
	}
	if len(shown) == 0 {
		return 0
	}
	name, _, _ := strings.Cut(shown[0], "=")
	if at := strings.Index(line, name+"="); at >= 0 {
		return at + len(name+"=")
	}
	return 0
}
