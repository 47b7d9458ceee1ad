package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// Wrap puts the relay before the named servers. With no names it takes the
// stdio servers of the project's .mcp.json, or the personal ones if user is set.
func Wrap(m *machine.Machine, names []string, user bool, o Options) error {
	changed, err := carryOut(m, o, func(p *plan) {
		config := claude.Load(m)
		servers := p.choose(config, names, user)
		if len(names) == 0 {
			servers = slices.DeleteFunc(servers, func(s claude.Server) bool { return !wrappedByDefault(s) })
		}
		var projectVia, userVia []string
		if slices.ContainsFunc(servers, func(s claude.Server) bool { return s.Source == claude.Project }) {
			projectVia = claude.ViaPath()
			if files.Exists(VendorDir(m)) || files.Exists(copyIn(m.ProjectDir)) || onPath() == "" {
				projectVia = p.addLauncher(false)
			}
		}
		if slices.ContainsFunc(servers, isPersonal) {
			userVia = []string{p.addUserBinary()}
		}
		for _, s := range p.wrap(config.Settings, servers, projectVia, userVia) {
			if slot := pin.SlotOf(m, s.Name, s.Source); slot.Stamp() == "" {
				p.note("%s has no pin, so the relay will serve nothing of it until you run: %s", show.Line(s.Name), slot.Command("pin"))
			}
		}
	})
	if changed && err == nil {
		fmt.Fprintln(o.Out, "Done. Claude Code uses the relay from its next start.")
	}
	return err
}

// Unwrap takes the relay off the named servers, or off all of the project's or all personal ones.
func Unwrap(m *machine.Machine, names []string, user bool, o Options) error {
	changed, err := carryOut(m, o, func(p *plan) { p.unwrap(p.choose(claude.Load(m), names, user)) })
	if changed && err == nil {
		fmt.Fprintln(o.Out, "Done. Claude Code connects directly from its next start.")
	}
	return err
}

func isPersonal(s claude.Server) bool { return s.Source == claude.User || s.Source == claude.Local }

// inProject reports whether s is in the project's own .mcp.json, and not in one that other projects share.
func inProject(m *machine.Machine, s claude.Server) bool {
	return s.Source == claude.Project && isProjectFile(m, s.File)
}

func isProjectFile(m *machine.Machine, file string) bool {
	return filepath.Base(file) == ".mcp.json" && strings.HasPrefix(filepath.Dir(file), m.Root)
}

// wrappedByDefault leaves out remote servers: behind the relay they lose Claude Code's own login.
func wrappedByDefault(s claude.Server) bool {
	return s.Launch.Transport == mcp.Stdio && s.Problem == nil && !s.Disabled
}

// choose returns the servers that a command line means.
func (p *plan) choose(config claude.Config, names []string, user bool) (chosen []claude.Server) {
	all := slices.Concat(config.Servers, config.Shadowed)
	if user {
		all = slices.DeleteFunc(all, func(s claude.Server) bool { return !isPersonal(s) })
	}
	p.noteProblems(config)
	if len(names) == 0 {
		p.needReadable(config.Problems, func(file string) bool {
			return file == p.machine.ClaudeJSON && user || isProjectFile(p.machine, file) && !user
		})
		return slices.DeleteFunc(all, func(s claude.Server) bool { return !user && !inProject(p.machine, s) })
	}
	var known []string
	for _, s := range all {
		known = append(known, s.Name)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		i := slices.Index(known, name)
		switch {
		case i < 0:
			p.needReadable(config.Problems, func(string) bool { return true })
			hint := `"hookpin doctor" lists the servers`
			if nearest, ok := spelling.Nearest(name, known); ok {
				hint = fmt.Sprintf("did you mean %q?", nearest)
			}
			p.fail(show.Hint(fmt.Errorf("there is no server %q", name), hint))
		case all[i].Source != claude.Project && !isPersonal(all[i]):
			p.fail(show.Hint(fmt.Errorf("%q is a %s server, whose entry is not yours to edit", name, all[i].Source), "pin it: the hook then checks it at each start"))
		default:
			chosen = append(chosen, all[i])
		}
	}
	return chosen
}

// needReadable fails the plan if a file that matters is too broken to show its servers.
func (p *plan) needReadable(problems []claude.Problem, matters func(file string) bool) {
	for _, problem := range problems {
		if problem.Broken && problem.Server == "" && matters(problem.File) {
			problem.File = p.machine.Short(problem.File)
			p.fail(problem)
		}
	}
}

func (p *plan) noteProblems(config claude.Config) {
	for _, problem := range config.Problems {
		problem.File = p.machine.Short(problem.File)
		p.note("%v", problem)
	}
}

// wrap plans the relay for servers, and returns those that are behind it afterwards.
func (p *plan) wrap(settings claude.Settings, servers []claude.Server, projectVia, userVia []string) []claude.Server {
	done, left := p.rewrite(servers, func(s claude.Server) (entry, line string, err error) {
		via := userVia
		if inProject(p.machine, s) {
			via = projectVia
		} else if s.Source == claude.Project {
			via = claude.ViaPath() // it also serves folders that have no launcher
		}
		// The launcher finds a binary on PATH too, and a teammate may need it.
		if s.Relayed && (slices.Equal(s.Via(), via) || slices.Equal(s.Via(), claude.ViaLauncher())) {
			return s.Entry(), "", nil
		}
		if file := settings.RefusesRelay(p.machine, s, via); file != "" {
			return "", "", fmt.Errorf("allowedMcpServers or deniedMcpServers in %s would refuse the wrapped command", p.machine.Short(file))
		}
		if file := settings.Denies(p.machine, s); file != "" {
			return "", "", fmt.Errorf("deniedMcpServers in %s forbids it, and the relay would hide that", p.machine.Short(file))
		}
		entry, err = s.Wrap(via)
		program, flag := via[len(via)-1], "--"
		if len(via) > 1 {
			program = claude.LauncherPath
		}
		if s.Launch.Transport != mcp.Stdio {
			flag += s.Launch.Transport
		}
		return entry, fmt.Sprintf("%s: run %s %s", s.Name, show.ShellWords(program, "relay", s.Name, flag), pin.Masked(s.Launch)), err
	})
	for _, why := range left {
		p.note("%v", why)
	}
	return done
}

func (p *plan) unwrap(servers []claude.Server) {
	servers = slices.DeleteFunc(servers, func(s claude.Server) bool { return !s.Relayed })
	_, left := p.rewrite(servers, func(s claude.Server) (entry, line string, err error) {
		entry, err = s.Unwrap()
		return entry, fmt.Sprintf("%s: back to %s", s.Name, pin.Masked(s.Launch)), err
	})
	if left != nil {
		p.fail(show.Hint(left[0], "repair the file, and run this again"))
	}
}

// rewrite plans the entry that edit gives each server, and returns the servers for which that worked and why it did not for the rest.
func (p *plan) rewrite(servers []claude.Server, edit func(claude.Server) (entry, line string, err error)) (done []claude.Server, left []error) {
	for len(servers) > 0 {
		c := change{path: servers[0].File, before: p.read(servers[0].File), mode: 0o600}
		var edits []claude.Edit
		var elsewhere []claude.Server
		for _, s := range servers {
			if s.File != c.path {
				elsewhere = append(elsewhere, s)
				continue
			}
			entry, line, err := edit(s)
			if err != nil {
				left = append(left, fmt.Errorf("%s is left as it is: %w", show.Line(s.Name), err))
				continue
			}
			if edits = append(edits, claude.Edit{Server: s, Entry: entry}); entry != s.Entry() {
				c.lines = append(c.lines, line)
			}
		}
		servers = elsewhere
		after, err := claude.Rewrite(string(c.before), edits)
		if err != nil {
			left = append(left, fmt.Errorf("%s is left as it is: %w", p.machine.Short(c.path), err))
			continue
		}
		c.after = []byte(after)
		p.add(c)
		for _, e := range edits {
			done = append(done, e.Server)
		}
	}
	return done, left
}
