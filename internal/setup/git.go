package setup

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/host"
)

// IgnoredHint says how to repair what Ignored finds.
const IgnoredHint = `"git check-ignore -v FILE" names the rule; narrow it, or commit the files with "git add -f"`

// Ignored returns the files that a clone needs and git would leave out. Without git it returns none.
func Ignored(ctx context.Context, h *host.Host) []string {
	if h.GitRoot == "" {
		return nil
	}
	paths := []string{".claude/settings.json", ".claude/" + host.PolicyName, claude.LauncherPath}
	for _, dir := range []string{filepath.Join(h.ProjectDir, host.PinsName), VendorDir(h)} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				paths = append(paths, h.Short(filepath.Join(dir, entry.Name())))
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "check-ignore", "-z", "--stdin")
	cmd.Dir, cmd.Stdin = h.Root, strings.NewReader(strings.Join(paths, "\x00"))
	output, err := cmd.Output()
	if err != nil {
		return nil // also when nothing is ignored
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}
