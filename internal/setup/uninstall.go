package setup

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/host"
)

// Uninstall takes hookpin's hooks, relays, launcher and binaries out of the
// project, or out of the user's own files. The policy and the pins stay.
func Uninstall(h *host.Host, user bool, o Options) error {
	h = atRoot(h)
	changed, err := carryOut(h, o, func(p *plan) {
		if user {
			p.unregister(filepath.Join(h.ClaudeDir, "settings.json"))
			servers, problems := claude.LoadPersonal(h)
			p.needReadable(problems, p.holdsRelay)
			p.unwrap(servers)
			p.removeCopy(h.ClaudeDir)
			return
		}
		p.fail(notAtHome(h))
		p.unregister(filepath.Join(h.ProjectDir, "settings.json"))
		p.unregister(filepath.Join(h.ProjectDir, "settings.local.json"))
		config := claude.Load(h)
		p.needReadable(config.Problems, func(file string) bool { return isProjectFile(h, file) && p.holdsRelay(file) })
		p.unwrap(slices.DeleteFunc(slices.Concat(config.Servers, config.Shadowed), func(s claude.Server) bool {
			return !inProject(h, s) && s.Source != claude.Local
		}))
		p.removeLauncher()
	})
	if changed && err == nil {
		fmt.Fprintln(o.Out, "hookpin is taken out; its policy and pins stay. Restart any Claude Code that is running.")
	}
	return err
}

// holdsRelay goes by the look of a file that cannot be parsed.
func (p *plan) holdsRelay(file string) bool { return bytes.Contains(p.read(file), []byte(`"relay"`)) }

// atRoot returns h for a session that starts at the project root, which is where the client reads the hooks.
func atRoot(h *host.Host) *host.Host {
	moved := *h
	moved.Start = h.Root
	return &moved
}
