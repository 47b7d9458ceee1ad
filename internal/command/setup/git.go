package setup

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/store/git"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
)

// IgnoredHint says how to repair what Ignored finds.
const IgnoredHint = `"git check-ignore -v FILE" names the rule; narrow it, or commit the files with "git add -f"`

// gitTimeout is short, since the answer only adds a warning, and git waits for ever on a named pipe among its files.
const gitTimeout = 2 * time.Second

// Ignored returns the files that a clone needs and git would leave out. Without git it returns none.
func Ignored(ctx context.Context, m *machine.Machine) []string {
	if m.GitRoot == "" {
		return nil
	}
	m = atRoot(m)
	paths := []string{
		path.Join(machine.ClaudeDirName, claude.SettingsName),
		path.Join(machine.ClaudeDirName, machine.PolicyName),
		claude.LauncherPath,
		claude.LauncherPath + powerShellExtension,
	}
	for _, dir := range []string{filepath.Join(m.ProjectDir, machine.PinsName), VendorDir(m)} {
		entries, _ := os.ReadDir(dir) // either folder may be missing
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				paths = append(paths, m.Short(filepath.Join(dir, entry.Name())))
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	// core.fsmonitor could name a program for git to run.
	cmd := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "check-ignore", "-z", "--stdin")
	cmd.Dir = m.Root
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
	output, err := cmd.Output()
	if err != nil {
		return nil // also when nothing is ignored
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}

// excludeLocalFiles plans that git ignore the person's own files in this clone, so that "git add -A" leaves them out.
func (p *plan) excludeLocalFiles() {
	settings := path.Join("**", machine.ClaudeDirName, claude.LocalSettingsName)
	edit, err := git.Exclude(p.machine.Root, policyfile.LocalPattern, settings)
	p.fail(err)
	if edit != nil {
		lines := []string{"have git ignore " + machine.LocalPolicyName + " and " + claude.LocalSettingsName}
		p.add(change{path: edit.Path, before: edit.Before, after: edit.After, mode: plainMode, lines: lines})
	}
}
