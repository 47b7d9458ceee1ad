package release

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/runner"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// Installed returns the versions that npx has installed on this machine for a command and a cut-off.
func Installed(m *machine.Machine, before time.Time, c runner.Command) map[string]string {
	packages := map[string]string{}
	dir := installations(m, before, c)
	entries, _ := os.ReadDir(dir)
	for _, installation := range entries {
		// npm writes this copy of the lock file even if its settings say package-lock=false.
		lock, _ := files.Read(filepath.Join(dir, installation.Name(), "node_modules", ".package-lock.json"), maxOutput)
		for path, entry := range gjson.GetBytes(lock, "packages").ForEach {
			folders := strings.Split(path.Str, "node_modules/")
			addPackage(packages, folders[len(folders)-1], entry.Get("version").Str)
		}
	}
	return packages
}

// Verify returns an error if npx has installed a later version of a command's own package than was reviewed, as it
// does from a mirror without dates. An earlier one passes, since npm picks those for an older Node.js.
// Dependencies differ in the same way, and are not compared.
func (o CutOff) Verify(m *machine.Machine, c runner.Command) error {
	if !files.Exists(installations(m, o.before, c)) {
		return nil
	}
	return o.compare(c, Installed(m, o.before, c))
}

// compare is Verify for the versions that are installed.
func (o CutOff) compare(c runner.Command, installed map[string]string) error {
	if c.Manager != runner.NPM {
		return nil // in "uvx gateway npx server" the reviewed package is Python's, which npx never installs
	}
	for _, name := range Named(c, o.reviewed) {
		isGone := installed[name] == "" // another start has discarded it
		if isGone || slices.Compare(latest(installed[name]), latest(o.reviewed[name])) > 0 {
			err := fmt.Errorf("npx has not installed the version of %s that was reviewed", name)
			return show.Hint(err, `use a registry that gives dates, or review the newest with "hookpin pin --upgrade"`)
		}
	}
	return nil
}

// discardUnreviewed has npx install anew if the last installation got past the cut-off.
// It would otherwise replace the package, and keep the later dependencies.
func (o CutOff) discardUnreviewed(m *machine.Machine, c runner.Command) {
	installed := Installed(m, o.before, c)
	isAtWork := len(installed) == 0 // another start may still be installing
	if isAtWork || o.compare(c, installed) == nil {
		return
	}
	dir := installations(m, o.before, c)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
	}
}

// installations returns the folder in which npx installs for a command and a cut-off.
func installations(m *machine.Machine, before time.Time, c runner.Command) string {
	return filepath.Join(npmCache(m, before, c), "_npx")
}

// latest returns the numbers of the highest among a package's versions.
func latest(versions string) (highest []int) {
	for version := range strings.FieldsSeq(versions) {
		if numbers := runner.VersionNumbers(version); slices.Compare(numbers, highest) > 0 {
			highest = numbers
		}
	}
	return highest
}

// addPackage notes a version. npm may install several of one package. A package chooses
// its own name and version, so whatever could be a sentence for the reader is left out.
func addPackage(packages map[string]string, name, version string) {
	if !isPlain(name) || !isPlain(version) {
		return
	}
	versions := append(strings.Fields(packages[name]), version)
	slices.Sort(versions)
	packages[name] = strings.Join(slices.Compact(versions), " ")
}

func isPlain(word string) bool {
	const maxLength = 214 // of a name in npm
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789@/._-+!~"
	return word != "" && len(word) <= maxLength && strings.Trim(strings.ToLower(word), allowed) == ""
}

// pythonName returns the one spelling that all spellings of a Python package's name stand for.
func pythonName(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

// Named returns those of packages that the command itself names.
func Named(c runner.Command, packages map[string]string) (names []string) {
	for _, spec := range c.Specs {
		name := runner.PackageName(spec)
		if c.Manager == runner.UV {
			name = pythonName(name)
		}
		if packages[name] != "" {
			names = append(names, name)
		}
	}
	return names
}

// Changes returns a line such as "NAME 1.0.0 -> 1.1.0" for each package that differs, the command's own first.
func Changes(c runner.Command, from, to map[string]string) (lines []string) {
	all := map[string]string{}
	maps.Copy(all, from)
	maps.Copy(all, to)
	named := Named(c, all)
	for _, name := range named {
		delete(all, name)
	}
	for _, name := range append(named, slices.Sorted(maps.Keys(all))...) {
		if from[name] != to[name] {
			lines = append(lines, name+" "+cmp.Or(from[name], "none")+" -> "+cmp.Or(to[name], "none"))
		}
	}
	return lines
}
