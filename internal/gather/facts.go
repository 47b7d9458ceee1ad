// Package gather collects all that a decision needs to know: the machine's
// folders and files, the time, and how a call's server stands.
package gather

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// Facts describes this machine, now. It says nothing of a server or a session.
func Facts(m *machine.Machine) policy.Facts { return SessionFacts(m, nil) }

// SessionFacts is Facts with what a session, which may be nil, remembers: added folders and files of settings.
func SessionFacts(m *machine.Machine, session *sessions.Session) policy.Facts {
	ownFolders := []string{m.ConfigDir, m.StateDir, m.OrgDir}
	if m.RunDir != "" {
		ownFolders = append(ownFolders, m.RunDir)
	}
	return policy.Facts{
		Places: policy.Places{
			OS:        runtime.GOOS,
			Host:      m.Env.Get("COMPUTERNAME"),
			Home:      m.Home,
			Project:   m.Root,
			Start:     m.Start,
			Worktrees: m.OtherWorktreeRoots(),
			Temp:      tempFolders(m),
			Claude:    m.ClaudeDir,
			Hookpin:   ownFolders,
		},
		FS:           disk{},
		Env:          m.Env,
		Now:          time.Now(),
		AddedFolders: sync.OnceValue(func() []string { return addedFolders(m, session) }),
		SecretFiles:  sync.OnceValue(func() []string { return pathsToRead(loadSecretFiles(m, session)) }),
	}
}

// SystemTemp returns the temp folders that an operating system has, whatever the variables say.
func SystemTemp(goos, home string) []string {
	folders := []string{"/tmp", "/var/tmp"}
	switch goos {
	case "linux":
		folders = append(folders, "/dev/shm")
	case "darwin":
		folders = append(folders, "/var/folders")
	case "windows":
		folders = append(folders, filepath.Join(home, "AppData", "Local", "Temp"))
	}
	return folders
}

// tempFolders returns the folders of {tmp}, first the one that mktemp uses.
func tempFolders(m *machine.Machine) []string {
	folders := SystemTemp(runtime.GOOS, m.Home)
	if dir := m.Env.Get("TMPDIR"); canBeTemp(m, dir) {
		folders = append([]string{dir}, folders...)
	}
	others := []string{"CLAUDE_CODE_TMPDIR"}
	if runtime.GOOS == "windows" {
		others = append(others, "TEMP", "TMP")
	}
	for _, name := range others {
		if dir := m.Env.Get(name); !slices.Contains(folders, dir) && canBeTemp(m, dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}

// canBeTemp reports whether a variable's value counts as a temp folder.
// A project can set variables, so they must not open a folder of the person's, such as ~/.ssh or ~/Documents.
func canBeTemp(m *machine.Machine, dir string) bool {
	if !filepath.IsAbs(dir) || m.HoldsHome(dir) {
		return false
	}
	dir, _ = filepath.EvalSymlinks(dir) // it exists, or HoldsHome would have said yes
	home, _ := filepath.EvalSymlinks(m.Home)
	rest, inHome := files.Inside(home, dir)
	if !inHome {
		return true
	}
	rest = strings.ToLower(rest)
	return slices.ContainsFunc(tempWords, func(word string) bool { return strings.Contains(rest, word) })
}

var tempWords = []string{"tmp", "temp", "cache", "scratch"}
