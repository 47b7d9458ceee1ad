package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/store/git"
	"hookpin/internal/store/machine"
)

// AddedFolders returns the additionalDirectories of the person's own settings. The project's
// shared settings, and any file that git tracks or may track, could be somebody else's.
func (s Settings) AddedFolders(m *machine.Machine) (folders []string) {
	for _, file := range s.Files {
		names := stringsOf(file.Get("permissions", "additionalDirectories"))
		isPersonal := file.Source == User || file.Source == Local
		if !isPersonal || len(names) == 0 {
			continue
		}
		if tracked, err := git.Tracks(file.Path); err == nil && !tracked {
			folders = append(folders, locateFolders(m, names)...)
		}
	}
	return folders
}

// FoldersOnCommandLine returns the values of --add-dir in a command line of Claude Code's.
func FoldersOnCommandLine(m *machine.Machine, words []string) []string {
	const addDir = "--add-dir"
	var names []string
	for i := 0; i < len(words); i++ {
		flag, value, hasEquals := strings.Cut(words[i], "=")
		switch {
		case words[i] == "--":
			return locateFolders(m, names) // the rest is the prompt
		case TakesFreeText(words[i]):
			i++
		case flag == addDir && hasEquals:
			names = append(names, value)
		case flag == addDir:
			// It takes every word up to the next flag.
			for i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
				i++
				names = append(names, words[i])
			}
		}
	}
	return locateFolders(m, names)
}

// TakesFreeText reports whether the value of a flag of Claude Code's is any text, which could look like a flag.
func TakesFreeText(flag string) bool {
	return slices.Contains([]string{"--system-prompt", "--append-system-prompt", "--name", "-n"}, flag)
}

// locateFolders makes names absolute as the client does. A relative one starts where the client did, in any file.
func locateFolders(m *machine.Machine, names []string) (folders []string) {
	for _, name := range names {
		name = strings.TrimSpace(name)
		switch {
		case name == "":
		case name == "~" || strings.HasPrefix(name, "~/"):
			folders = append(folders, filepath.Join(m.Home, name[len("~"):]))
		case filepath.IsAbs(name):
			folders = append(folders, filepath.Clean(name))
		default:
			folders = append(folders, filepath.Join(m.Start, name))
		}
	}
	return folders
}
