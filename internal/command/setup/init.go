package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/review"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// InitOptions are what "hookpin init" was asked for.
type InitOptions struct {
	Options
	Progress func(waiting []string)

	User    bool // set up the user's account, not the project
	Vendor  bool
	Release string // a folder with more binaries to vendor
	NoRelay bool
	// Unattended means that nobody reads the questions, so none that loosens the policy is put.
	Unattended     bool
	AcceptFindings bool
}

// An installer is one run of Init.
type installer struct {
	InitOptions
	machine  *machine.Machine
	layers   policy.Layers
	outcomes []review.Outcome // by server name
	skip     []string         // the servers that the person chose not to pin
}

// Init pins the servers that have no pin, and then writes the policy, the
// relays and the hooks. It returns how the review ended for each server that is
// left with neither a pin nor a place in [pins] skip.
func Init(ctx context.Context, m *machine.Machine, o InitOptions) (left []review.State, err error) {
	m = atRoot(m)
	settings := claude.LoadSettings(m)
	// With no client to ask, the set-up goes on. "hookpin doctor" then says that it is not proved.
	settings, _ = settings.Ask(ctx, m, settings.FindProgram(m))
	o.dropped = settings.Ignored

	in := installer{InitOptions: o, machine: m}
	in.machine.UserLayer = o.User
	in.layers, err = policyfile.Layers(in.machine)
	if err != nil {
		return nil, err
	}
	build := in.planProject
	if o.User {
		build = in.planUser
	}
	// Plan once without applying it, so that a failure shows before the person has read a review.
	if _, err := newPlan(in.machine, o.Options, build); err != nil {
		return nil, err
	}
	if err := in.review(ctx); err != nil {
		return nil, err
	}
	if err := in.offerSkip(); err != nil {
		return nil, err
	}
	changed, err := carryOut(in.machine, o.Options, build)
	if err != nil || o.DryRun {
		return nil, err
	}
	in.sayHowItStands(ctx, changed)
	in.sayWhatIsNotRelayed()
	for _, outcome := range in.unpinned() {
		left = append(left, outcome.State)
	}
	return left, nil
}

func (in *installer) sayHowItStands(ctx context.Context, changed bool) {
	if ignored := Ignored(ctx, in.machine); ignored != nil && !in.User {
		fmt.Fprintf(in.Out, "note: git ignores %s, so a clone would not be guarded\nhint: %s\n",
			show.Line(strings.Join(ignored, ", ")), IgnoredHint)
	}
	const proof = `"hookpin doctor" proves that it is on.`
	whyOff := claude.LoadSettings(in.machine).SwitchedOff(in.machine, claude.Project)
	switch {
	case whyOff != "":
		fmt.Fprintf(in.Out, "hookpin is set up, but it is off here: Claude Code will not run the hook while %s.\n",
			show.Line(whyOff))
	case changed && in.User:
		fmt.Fprintln(in.Out, "hookpin is set up for every project. Restart Claude Code;", proof)
	case changed:
		fmt.Fprintln(in.Out, "hookpin is set up. Read .claude/hookpin.toml, and commit the changes.")
		fmt.Fprintln(in.Out, "Then restart Claude Code.", proof)
	}
}

// sayWhatIsNotRelayed names the servers that Claude Code will reach directly, and what would change that.
func (in *installer) sayWhatIsNotRelayed() {
	var lines []string
	for _, s := range claude.Load(in.machine).Servers {
		if s.Relayed || s.Ignored || !standing.Usable(s) || in.leavesOut(s) {
			continue
		}
		remedy := show.ShellWords("hookpin", "wrap", s.Name)
		switch {
		case s.Source != claude.Project && !isPersonal(s):
			remedy = "a " + s.Source + " server cannot be relayed"
		case s.Launch.URL != "":
			remedy += `, then "hookpin login" if it needs one`
		}
		lines = append(lines, show.Line(fmt.Sprintf("  %s (%s): %s", s.Name, s.Source, remedy)))
	}
	if lines != nil {
		fmt.Fprintln(in.Out, in.Style.Paint(show.Yellow, "Not relayed, so a change in mid-session reaches the model:"))
		fmt.Fprintln(in.Out, strings.Join(lines, "\n"))
	}
}

// leavesOut reports whether a server is none of this run's business.
func (in *installer) leavesOut(s claude.Server) bool {
	return in.User && claude.OfProject(s.Source)
}

// review has the person review each server that has no pin. It leaves the
// others alone, since "init --yes" in a fresh clone must not approve a change.
func (in *installer) review(ctx context.Context) error {
	var session, toReview []claude.Server
	for _, s := range claude.Load(in.machine).Servers {
		isRejected := s.Ignored && s.Problem != nil // the plan has a note for it
		if s.Disabled || isRejected || in.leavesOut(s) {
			continue
		}
		session = append(session, s)
		pinned, _ := pin.SlotOf(in.machine, s.Name, s.Source).Load() // a broken pin is reviewed like a missing one
		switch {
		case pinned != nil:
			in.outcomes = append(in.outcomes, review.Outcome{Server: s, State: review.Unchanged, Pin: pinned})
		case !in.DryRun:
			toReview = append(toReview, s)
		case s.Problem == nil: // the plan has a note for one with a problem
			fmt.Fprintf(in.Out, "%s has no pin. A real run would ask to start it, show its definitions, "+
				"and add its tools to the policy.\n", show.Line(s.Name))
		}
	}
	reviewed, err := review.Run(ctx, in.machine, in.layers, toReview, review.Options{
		Out:            in.Out,
		Style:          in.Style,
		Pager:          in.Pager,
		Confirm:        in.Confirm,
		Attended:       !in.Unattended,
		Progress:       in.Progress,
		Session:        session,
		WillRelay:      in.willRelay,
		AcceptFindings: in.AcceptFindings,
	})
	in.outcomes = append(in.outcomes, reviewed...)
	slices.SortFunc(in.outcomes, func(a, b review.Outcome) int { return strings.Compare(a.Server.Name, b.Server.Name) })
	return err
}

// unpinned returns the servers that the client loads, and that are neither pinned nor skipped.
// One that the policy forbids counts as unpinned.
func (in *installer) unpinned() []review.Outcome {
	return slices.DeleteFunc(slices.Clone(in.outcomes), func(o review.Outcome) bool {
		pinned := o.Pin != nil && o.State != review.Forbidden
		skipped := o.State == review.Skipped || slices.Contains(in.skip, o.Server.Name)
		return pinned || skipped || o.Server.Ignored
	})
}

// unlisted returns the project's servers that could not be listed, and that [pins] skip would make usable.
func (in *installer) unlisted() (names []string) {
	for _, o := range in.unpinned() {
		if o.State == review.Unlisted && o.Server.Source == claude.Project && o.Server.Problem == nil {
			names = append(names, o.Server.Name)
		}
	}
	return names
}

// offerSkip asks whether to skip each server that could not be listed. It does not edit a [pins] table that is there.
func (in *installer) offerSkip() error {
	hasTable := slices.ContainsFunc(in.layers, func(l policy.Layer) bool {
		return l.Scope == policy.Project && l.Policy != nil && l.Policy.Pins != nil
	})
	if in.Unattended || hasTable {
		return nil
	}
	for _, name := range in.unlisted() {
		yes, err := in.Confirm(show.Line(name) +
			" could not be listed. Add it to [pins] skip, so that the model reads its definitions unchecked?")
		if err != nil {
			return err
		}
		if yes {
			in.skip = append(in.skip, name)
		}
	}
	return nil
}

// atRoot returns m for a session that starts at the project root, which is where the client reads the hooks.
func atRoot(m *machine.Machine) *machine.Machine {
	moved := m.WithRoot(m.SetUpRoot())
	moved.Start = moved.Root
	return moved
}

// needProject fails the plan in the home folder, whose .claude holds the user's own settings.
func (p *plan) needProject() {
	if m := p.machine; m.Root == m.Home || m.ProjectDir == m.ClaudeDir {
		err := errors.New("this is your home folder, not a project")
		p.fail(show.Hint(err, "run this in a project, or add --user"))
	}
}

// planProject registers the hook last, so that all that the hook needs is there once it starts to run.
func (in *installer) planProject(p *plan) {
	m := in.machine
	p.needProject()
	config := claude.Load(m)
	p.noteProblems(config)
	if in.Vendor {
		p.vendor(in.Release)
	}
	via := p.addLauncher()
	// In a teammate's clone, the entry of a pinned server is as the team wants it.
	keepPinned := p.isUpToDate() && !in.Vendor
	servers := slices.DeleteFunc(in.toWrap(config), func(s claude.Server) bool {
		wasPinned := func(o review.Outcome) bool { return o.Server.Name == s.Name && o.State == review.Unchanged }
		return keepPinned && s.Source == claude.Project && slices.ContainsFunc(in.outcomes, wasPinned)
	})
	relayed := p.wrap(config.Settings, servers, via, p.personalVia(servers))
	in.planLeftOut(p, relayed)
	in.planPolicy(p, config.Settings)
	p.registerProject()
}

func (in *installer) planUser(p *plan) {
	m := in.machine
	config := claude.Load(m)
	binary := p.addUserBinary()
	if path := filepath.Join(m.ConfigDir, machine.PolicyName); p.read(path) == nil {
		p.createPolicy(path, policy.DefaultUser)
	}
	// An unpinned server stays direct. The user policy asks about its calls, but the relay would serve none of it.
	servers := slices.DeleteFunc(in.toWrap(config), func(s claude.Server) bool {
		return pin.SlotOf(m, s.Name, s.Source).Stamp() == ""
	})
	p.wrap(config.Settings, servers, nil, []string{binary})
	handlerFor := func(event string) claude.Handler { return claude.UserHandler(binary, event) }
	p.register(filepath.Join(m.ClaudeDir, claude.SettingsName), handlerFor, binary)
}

// toWrap returns the servers to put behind the relay, and those already behind it, whose form may have to change.
func (in *installer) toWrap(config claude.Config) (servers []claude.Server) {
	for _, s := range config.Servers {
		if in.willRelay(s) {
			servers = append(servers, s)
		}
	}
	return servers
}

// willRelay reports whether the plan has a server behind the relay once that has its first pin.
func (in *installer) willRelay(s claude.Server) bool {
	inScope := inProject(in.machine, s) || s.Source == claude.Local
	if in.User {
		inScope = s.Source == claude.User
	}
	skipped := slices.Contains(in.skip, s.Name) || in.layers.PinSkips(standing.Identity(s))
	wanted := wrappedByDefault(s) && !in.NoRelay && !skipped
	endsUpRelayed := s.Relayed || wanted
	return inScope && endsUpRelayed
}

// planLeftOut keeps the servers without a pin from holding every prompt.
func (in *installer) planLeftOut(p *plan, relayed []claude.Server) {
	var servers, plugins []string // to switch off
	for _, o := range in.unpinned() {
		s := o.Server
		forbidden := o.State == review.Forbidden
		decision := in.layers.DecideServer(standing.Identity(s), policy.PinFacts{Status: policy.PinUnpinned})
		denied := forbidden || decision.Pins == policy.Deny
		if s.Problem != nil || !denied {
			continue
		}
		name := show.Line(s.Name)
		repair := "run: " + pin.SlotOf(in.machine, s.Name, s.Source).Command("pin")
		if slices.Contains(in.unlisted(), s.Name) {
			repair = "add it to [pins] skip, or repair it and " + repair
		}
		isRelayed := slices.ContainsFunc(relayed, func(r claude.Server) bool { return r.Name == s.Name })
		switch {
		case !s.Shipped:
			p.note("%s has no pin, so its calls are denied. To use it, %s", name, repair)
		case isRelayed && !forbidden:
			p.note("%s has no pin, so the relay serves nothing of it. To use it, %s", name, repair)
		case !s.NeedsApproval():
			plugins = append(plugins, s.PluginID())
			p.note("the plugin of %s is switched off for you. To use it, take it out of enabledPlugins in %s; then %s",
				name, claude.LocalSettingsName, repair)
		default:
			servers = append(servers, s.Name)
			p.note("%s is switched off for you. To use it, take it out of disabledMcpjsonServers; then %s",
				name, repair)
		}
	}
	if servers != nil || plugins != nil {
		p.switchOff(filepath.Join(in.machine.ProjectDir, claude.LocalSettingsName), servers, slices.Compact(plugins))
	}
}
