package allow

import (
	"errors"
	"slices"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/policy"
)

// permittedEdit is editFor, but refuses a path that checkPath does.
func permittedEdit(v policy.Verdict, layers policy.Layers, facts policy.Facts) (edit, error) {
	e, err := editFor(v, RuleOf(v, layers.Rules()), facts.Places)
	if err == nil && e.rule.Kind == "path" {
		err = checkPath(absolute(v.Match, facts.Places), layers, facts)
	}
	return e, err
}

// checkPath refuses an entry for a path that a rule on credentials protects, or
// for a folder that holds one. An entry of any rule covers all that is under its path.
func checkPath(name string, layers policy.Layers, facts policy.Facts) error {
	if _, holdsHome := files.Inside(name, facts.Places.Home); holdsHome {
		return errors.New("an entry for this folder would open the whole home folder; have a narrower one named")
	}
	// The real disk shows where links lead. The other shows what a folder may hold tomorrow, as ~/.config may.
	// Notice, which the hook calls, has only the other.
	for _, disk := range slices.Compact([]policy.FS{facts.FS, onlyFolders{}}) {
		facts.FS = disk
		if holdsCredentials(name, layers, facts) {
			return errors.New(`an entry for this path would cover credentials, which "hookpin allow" never opens`)
		}
	}
	return nil
}

func holdsCredentials(name string, layers policy.Layers, facts policy.Facts) bool {
	rules := layers.Rules()
	protects := func(v policy.Verdict) bool {
		rule := RuleOf(v, rules)
		isAnywhere := strings.Contains(v.Match, "/**/") // ~/**/*.pem would otherwise rule out every path at home
		return !v.Effect.Passes() && !isAnywhere && rule != nil && isSet(rule.Credentials)
	}
	read := layers.Decide(callWith("Read", "file_path", name), facts)
	archive := layers.Decide(script("Bash", "tar cf - "+show.ShellWords(name)), facts)
	return slices.ContainsFunc(slices.Concat(read.Verdicts, archive.Verdicts), protects)
}

// onlyFolders is a disk on which every path is a folder that cannot be listed, so only its spelling counts.
type onlyFolders struct{}

func (onlyFolders) Lstat(string) (policy.FileKind, string) { return policy.Folder, "" }
func (onlyFolders) ReadDir(string, int) ([]string, bool)   { return nil, false }
func (onlyFolders) ReadFile(string) string                 { return "" }
