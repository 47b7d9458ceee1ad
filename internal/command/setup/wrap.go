package setup

import (
	"fmt"
	"path/filepath"
	"slices"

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
		for _, s := range p.wrapChosen(config.Settings, servers) {
			if slot := pin.SlotOf(m, s.Name, s.Source); slot.Stamp() == "" {
				p.note("%s has no pin, so the relay will serve nothing of it until you run: %s",
					show.Line(s.Name), slot.Command("pin"))
			}
		}
	})
	if changed && err == nil {
		fmt.Fprintln(o.Out, "Done. Claude Code uses the relay from its next start.")
	}
	return err
}

// wrapChosen is wrap, together with whatever the entries need to find hookpin.
func (p *plan) wrapChosen(settings claude.Settings, servers []claude.Server) []claude.Server {
	var projectVia []string
	if slices.ContainsFunc(servers, func(s claude.Server) bool { return s.Source == claude.Project }) {
		projectVia = claude.ViaPath()
		if p.hasOwnBinary() {
			projectVia = p.addLauncher()
		}
	}
	return p.wrap(settings, servers, projectVia, p.personalVia(servers))
}

// personalVia returns the words with which a personal entry runs hookpin, or nil if none of servers has one.
func (p *plan) personalVia(servers []claude.Server) []string {
	if !slices.ContainsFunc(servers, isPersonal) {
		return nil
	}
	return []string{p.addUserBinary()}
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
	_, inside := files.Inside(m.SetUpRoot(), file)
	return inside && filepath.Base(file) == claude.ServersName
}

// wrappedByDefault leaves out remote servers: behind the relay they lose Claude Code's own login.
func wrappedByDefault(s claude.Server) bool {
	return s.Launch.Transport == mcp.Stdio && s.Problem == nil && !s.Disabled
}

// choose returns the servers that a command line means.
func (p *plan) choose(config claude.Config, names []string, user bool) []claude.Server {
	all := slices.Concat(config.Servers, config.Shadowed)
	if user {
		all = slices.DeleteFunc(all, func(s claude.Server) bool { return !isPersonal(s) })
	}
	p.noteProblems(config)
	switch {
	case len(names) > 0:
		return p.chooseByName(config, all, names)
	case user:
		p.needReadable(config.Problems, func(file string) bool { return file == p.machine.ClaudeJSON })
		return all
	}
	p.needReadable(config.Problems, func(file string) bool { return isProjectFile(p.machine, file) })
	return slices.DeleteFunc(all, func(s claude.Server) bool { return !inProject(p.machine, s) })
}

// chooseByName returns the first of the candidates for each name.
func (p *plan) chooseByName(config claude.Config, candidates []claude.Server, names []string) (chosen []claude.Server) {
	var known []string
	for _, s := range candidates {
		known = append(known, s.Name)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		i := slices.Index(known, name)
		if i < 0 {
			// The server may be in a broken file, which is then the failure to report.
			p.needReadable(config.Problems, func(string) bool { return true })
			p.fail(noSuchServer(name, known))
			continue
		}
		s := candidates[i]
		if s.Source != claude.Project && !isPersonal(s) {
			err := fmt.Errorf("%q is a %s server, whose entry is not yours to edit", name, s.Source)
			p.fail(show.Hint(err, "pin it: the hook then checks it at each start"))
			continue
		}
		chosen = append(chosen, s)
	}
	return chosen
}

func noSuchServer(name string, known []string) error {
	hint := `"hookpin doctor" lists the servers`
	if nearest, ok := spelling.Nearest(name, known); ok {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	return show.Hint(fmt.Errorf("there is no server %q", name), hint)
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
// The two lists of words run hookpin from the project's file and from a personal one.
func (p *plan) wrap(settings claude.Settings, servers []claude.Server, projectVia, userVia []string) []claude.Server {
	done, failures := p.rewrite(servers, func(s claude.Server) (entry, line string, err error) {
		via := userVia
		if inProject(p.machine, s) {
			via = p.viaFor(settings, s, projectVia)
		} else if s.Source == claude.Project {
			via = claude.ViaPath() // its file is above the project, and also serves folders that have no launcher
		}
		entry, err = wrappedEntry(p.machine, settings, s, via)
		return entry, describeWrapped(s, via), err
	})
	for _, failure := range failures {
		p.note("%v", failure)
	}
	if projectVia != nil {
		p.standInForSh()
	}
	return done
}

// wrappedEntry returns the server's entry behind the relay, unless the client's own lists stand in the way.
func wrappedEntry(m *machine.Machine, settings claude.Settings, s claude.Server, via []string) (string, error) {
	if slices.Equal(s.Via(), via) {
		return s.Entry(), nil
	}
	if file := settings.RefusesRelay(m, s, via); file != "" {
		return "", fmt.Errorf("allowedMcpServers or deniedMcpServers in %s would refuse the wrapped command",
			m.Short(file))
	}
	if file := settings.Denies(m, s); file != "" {
		return "", fmt.Errorf("deniedMcpServers in %s forbids it, and the relay would hide that", m.Short(file))
	}
	return s.Wrap(via)
}

// describeWrapped returns the line that shows a wrapped entry, without its secrets or the launcher's script.
func describeWrapped(s claude.Server, via []string) string {
	program := claude.LauncherPath
	if len(via) == 1 {
		program = via[0]
	}
	flag := "--"
	if s.Launch.Transport != mcp.Stdio {
		flag += s.Launch.Transport
	}
	return fmt.Sprintf("%s: run %s %s", s.Name, show.ShellWords(program, "relay", s.Name, flag), pin.Masked(s.Launch))
}

func (p *plan) unwrap(servers []claude.Server) {
	servers = slices.DeleteFunc(servers, func(s claude.Server) bool { return !s.Relayed })
	_, failures := p.rewrite(servers, func(s claude.Server) (entry, line string, err error) {
		entry, err = s.Unwrap()
		return entry, fmt.Sprintf("%s: back to %s", s.Name, pin.Masked(s.Launch)), err
	})
	if failures != nil {
		p.fail(show.Hint(failures[0], "repair the file, and run this again"))
	}
}

// An entryEditor returns a server's new entry, and a line that shows it to the person.
type entryEditor func(claude.Server) (entry, line string, err error)

// rewrite plans a new entry for each server. It returns those for which that worked, and why it did not for the rest.
func (p *plan) rewrite(servers []claude.Server, edit entryEditor) (done []claude.Server, failures []error) {
	var paths []string // in the order of the servers
	byFile := map[string][]claude.Server{}
	for _, s := range servers {
		if byFile[s.File] == nil {
			paths = append(paths, s.File)
		}
		byFile[s.File] = append(byFile[s.File], s)
	}
	for _, path := range paths {
		doneInFile, failuresInFile := p.rewriteFile(path, byFile[path], edit)
		done = append(done, doneInFile...)
		failures = append(failures, failuresInFile...)
	}
	return done, failures
}

// rewriteFile is rewrite for the servers of one file.
func (p *plan) rewriteFile(path string, servers []claude.Server, edit entryEditor) ([]claude.Server, []error) {
	c := change{path: path, before: p.read(path), mode: privateMode}
	var done []claude.Server
	var failures []error
	var edits []claude.Edit
	for _, s := range servers {
		entry, line, err := edit(s)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s is left as it is: %w", show.Line(s.Name), err))
			continue
		}
		done = append(done, s)
		edits = append(edits, claude.Edit{Server: s, Entry: entry})
		if entry != s.Entry() {
			c.lines = append(c.lines, line)
		}
	}
	after, err := claude.Rewrite(string(c.before), edits)
	if err != nil {
		return nil, append(failures, fmt.Errorf("%s is left as it is: %w", p.machine.Short(path), err))
	}
	c.after = []byte(after)
	p.add(c)
	return done, failures
}
