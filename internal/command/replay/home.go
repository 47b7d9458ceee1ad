package replay

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/gather"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// homeParents are where each system keeps people's home folders. On Windows a drive comes first.
var homeParents = []struct{ folder, os string }{
	{"/Users/", "darwin"}, {"/home/", "linux"}, {"/var/home/", "linux"}, {"/mnt/c/Users/", "linux"},
}

// sharedFolders lie among the home folders, and are nobody's.
var sharedFolders = []string{"", "Shared", "Public", "linuxbrew"}

// homeOf returns the home folder that a path lies in, going by its spelling, and the system that spells it so.
func homeOf(name string) (home, os string) {
	if isInside("/root", name) {
		return "/root", "linux"
	}
	drive := ""
	if fspath.HasDrive(name) {
		drive, name = name[:2], name[2:]
	}
	for _, parent := range homeParents {
		rest, ok := strings.CutPrefix(name, parent.folder)
		person, _, _ := strings.Cut(rest, "/")
		if !ok || slices.Contains(sharedFolders, person) {
			continue
		}
		if drive != "" {
			return drive + parent.folder + person, "windows"
		}
		return parent.folder + person, parent.os
	}
	return "", ""
}

// moveHome makes facts those of the person whose home folder holds name, if that is not this machine's user.
// It reports whether it is known now whose they are.
func moveHome(facts *policy.Facts, name string) bool {
	places := &facts.Places
	ours := slashed(places.Home)
	if isInside(ours, name) {
		return true
	}
	home, os := homeOf(name)
	if home == "" {
		return false
	}
	places.OS = os
	places.Home = home
	// Their variables are not known, so their folders are taken to be in the usual places.
	places.Claude = path.Join(home, machine.ClaudeDirName)
	places.Hookpin = append(places.Hookpin, home+"/.config/hookpin", home+"/.local/state/hookpin")
	places.Temp = gather.SystemTemp(os, home)
	if os == "darwin" { // the links that lead there are not on this disk
		places.Temp = append(places.Temp, "/private/tmp", "/private/var/tmp", "/private/var/folders")
	}

	var env []string
	for _, entry := range facts.Env {
		variable, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(variable, "XDG_") && !slices.Contains(folderVariables, variable) {
			env = append(env, strings.ReplaceAll(entry, ours+"/", home+"/"))
		}
	}
	facts.Env = slices.Concat(env, []string{"HOME=" + home, "USERPROFILE=" + home})
	return true
}

// folderVariables name folders of this machine, which another person's commands did not mean.
var folderVariables = []string{"CLAUDE_CONFIG_DIR", "TMPDIR", "TEMP", "TMP", "CLAUDE_CODE_TMPDIR"}
