package setup

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/store/machine"
)

// IgnoredHint says how to repair what Ignored finds.
const IgnoredHint = `"git check-ignore -v FILE" names the rule; narrow it, or commit the files with "git add -f"`

// Ignored returns the files that a clone needs and git would leave out. Without git it returns none.
func Ignored(ctx context.Context, m *machine.Machine) []string {
	if m.GitRoot == "" {
		return nil
	}
	paths := []string{".claude/settings.json", ".claude/" + machine.PolicyName, claude.LauncherPath}
	for _, dir := range []string{filepath.Join(m.ProjectDir, machine.PinsName), VendorDir(m)} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				paths = append(paths, m.Short(filepath.Join(dir, entry.Name())))
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "check-ignore", "-z", "--stdin")
	cmd.Dir, cmd.Stdin = m.Root, strings.NewReader(strings.Join(paths, "\x00"))
	output, err := cmd.Output()
	if err != nil {
		return nil // also when nothing is ignored
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}
