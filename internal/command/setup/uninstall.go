package setup

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/store/machine"
)

// Uninstall takes hookpin's hooks, relays, launcher and binaries out of the
// project, or out of the user's own files. The policy and the pins stay.
func Uninstall(m *machine.Machine, user bool, o Options) error {
	m = atRoot(m)
	changed, err := carryOut(m, o, func(p *plan) {
		if user {
			p.unregister(filepath.Join(m.ClaudeDir, "settings.json"))
			servers, problems := claude.LoadPersonal(m)
			p.needReadable(problems, p.holdsRelay)
			p.unwrap(servers)
			p.removeCopy(m.ClaudeDir)
			return
		}
		p.fail(notAtHome(m))
		p.unregister(filepath.Join(m.ProjectDir, "settings.json"))
		p.unregister(filepath.Join(m.ProjectDir, "settings.local.json"))
		config := claude.Load(m)
		p.needReadable(config.Problems, func(file string) bool { return isProjectFile(m, file) && p.holdsRelay(file) })
		p.unwrap(slices.DeleteFunc(slices.Concat(config.Servers, config.Shadowed), func(s claude.Server) bool {
			return !inProject(m, s) && s.Source != claude.Local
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
func atRoot(m *machine.Machine) *machine.Machine {
	moved := *m
	moved.Start = m.Root
	return &moved
}
