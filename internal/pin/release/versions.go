package release

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/runner"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// Installed returns the versions that npx has installed on this machine for a command and a cut-off.
func Installed(m *machine.Machine, before time.Time, c runner.Command) map[string]string {
	packages := map[string]string{}
	dir := filepath.Join(npmCache(m, before, c), "_npx")
	installations, _ := os.ReadDir(dir)
	for _, installation := range installations {
		// npm writes this copy of the lock file even if its settings say package-lock=false.
		lock, _ := files.Read(filepath.Join(dir, installation.Name(), "node_modules", ".package-lock.json"), maxOutput)
		for path, entry := range gjson.GetBytes(lock, "packages").ForEach {
			folders := strings.Split(path.Str, "node_modules/")
			addPackage(packages, folders[len(folders)-1], entry.Get("version").Str)
		}
	}
	return packages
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
	names := Named(c, all)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !slices.Contains(Named(c, all), name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if from[name] != to[name] {
			lines = append(lines, name+" "+cmp.Or(from[name], "none")+" -> "+cmp.Or(to[name], "none"))
		}
	}
	return lines
}
