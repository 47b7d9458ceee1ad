package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// Uninstall takes hookpin's hooks, relays, launcher and binaries out of the
// project, or out of the user's own files. The policy and the pins stay.
func Uninstall(m *machine.Machine, user bool, o Options) error {
	build := (*plan).uninstallProject
	if user {
		build = (*plan).uninstallUser
	}
	changed, err := carryOut(atRoot(m), o, build)
	if changed && err == nil {
		fmt.Fprintln(o.Out, "hookpin is taken out; its policy and pins stay. Restart any Claude Code that is running.")
	}
	return err
}

func (p *plan) uninstallUser() {
	m := p.machine
	p.unregister(filepath.Join(m.ClaudeDir, claude.SettingsName))
	servers, problems := claude.LoadPersonal(m)
	p.needReadable(problems, p.holdsRelay)
	p.unwrap(servers)
	p.removeCopy(m.ClaudeDir)
}

func (p *plan) uninstallProject() {
	m := p.machine
	p.needProject()
	p.unregister(filepath.Join(m.ProjectDir, claude.SettingsName))
	p.unregister(filepath.Join(m.ProjectDir, claude.LocalSettingsName))
	if path := claude.SubfolderSettings(m); path != "" {
		p.unregister(path) // in a linked work tree, that is another file
	}
	config := claude.Load(m)
	p.needReadable(config.Problems, func(file string) bool { return isProjectFile(m, file) && p.holdsRelay(file) })
	p.unwrap(slices.DeleteFunc(slices.Concat(config.Servers, config.Shadowed), func(s claude.Server) bool {
		return !inProject(m, s) && s.Source != claude.Local
	}))
	p.removeLauncher()
}

// holdsRelay guesses whether a file that cannot be parsed has a wrapped server in it.
func (p *plan) holdsRelay(file string) bool { return p.mentions(file, `"relay"`) }

// mentions reports whether a file's text has a lower-case word in it, in any case.
func (p *plan) mentions(path, word string) bool {
	text, err := files.Decode(p.planned(path))
	p.fail(err)
	return strings.Contains(strings.ToLower(text), word)
}
