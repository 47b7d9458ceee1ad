package policy

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/secret"
)

// This file relates a result to the files that the rules on credentials protect.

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
	known := map[string]bool{}
	isProtected := func(name string) bool {
		if _, seen := known[name]; !seen {
			known[name] = q.isCredential(q.space.Fold(name))
		}
		return known[name]
	}
	end := 0
	for line := range strings.Lines(text) {
		start := end
		end += len(line)
		quoted, ok := q.footprint.QuotedIn(line, isProtected)
		if !ok {
			continue
		}
		content := strings.TrimRight(line[quoted.Start:], "\r\n")
		value := content[harmlessStart(content):]
		isMasked := slices.Contains(secret.Masks(value), value) // by the relay
		if value != "" && !isMasked {
			valueEnd := start + quoted.Start + len(content)
			matches = append(matches, secret.Match{Start: valueEnd - len(value), End: valueEnd, Name: "credential"})
		}
	}
	return matches
}

// harmlessStart returns how much of a credential's line may be shown: all of a harmless setting, else its name.
func harmlessStart(line string) int {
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
