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
	outcomes []review.Outcome
	skip     []string // the servers that the person chose not to pin
}

// Init pins the servers that have no pin, and then writes the policy, the
// relays and the hooks. It returns how the review ended for each server that is
// left with neither a pin nor a place in [pins] skip.
func Init(ctx context.Context, m *machine.Machine, o InitOptions) (left []review.State, err error) {
	in := installer{InitOptions: o, machine: atRoot(m)}
	in.machine.UserLayer = o.User
	if in.layers, err = policyfile.Layers(in.machine); err != nil {
		return nil, err
	}
	build := in.planProject
	if o.User {
		build = in.planUser
	}
	// What would stop the plan should do so before the person has read a review.
	trial := plan{machine: in.machine}
	if build(&trial); trial.err != nil {
		return nil, trial.err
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
	for _, outcome := range in.unpinned() {
		left = append(left, outcome.State)
	}
	return left, nil
}

func (in *installer) sayHowItStands(ctx context.Context, changed bool) {
	if ignored := Ignored(ctx, in.machine); ignored != nil && !in.User {
		fmt.Fprintf(in.Out, "note: git ignores %s, so a clone would not be guarded\nhint: %s\n", show.Line(strings.Join(ignored, ", ")), IgnoredHint)
	}
	switch off := claude.LoadSettings(in.machine).SwitchedOff(in.machine, claude.Project); {
	case off != "":
		fmt.Fprintf(in.Out, "hookpin is set up, but it is off here: Claude Code will not run the hook while %s.\n", show.Line(off))
	case changed && in.User:
		fmt.Fprintln(in.Out, `hookpin is set up for every project. Restart Claude Code; "hookpin doctor" proves that it is on.`)
	case changed:
		fmt.Fprintln(in.Out, "hookpin is set up. Read .claude/hookpin.toml, commit the changes, and restart Claude Code.\n"+`"hookpin doctor" proves that it is on.`)
	}
}

// review leaves a server that has a pin alone: "init --yes" in a fresh clone must not approve a change.
func (in *installer) review(ctx context.Context) (err error) {
	var session, fresh []claude.Server
	for _, s := range claude.Load(in.machine).Servers {
		if s.Disabled || in.User && (s.Source == claude.Project || s.Source == claude.Local) {
			continue
		}
		session = append(session, s)
		switch pinned, _ := pin.SlotOf(in.machine, s.Name, s.Source).Load(); {
		case pinned != nil:
			in.outcomes = append(in.outcomes, review.Outcome{Server: s, State: review.Unchanged, Pin: pinned})
		case in.DryRun && s.Problem != nil: // the plan notes it
		case in.DryRun:
			fmt.Fprintf(in.Out, "%s has no pin. A real run would ask to start it, show its definitions, and add its tools to the policy.\n", show.Line(s.Name))
		default:
			fresh = append(fresh, s)
		}
	}
	reviewed, err := review.Run(ctx, in.machine, in.layers, fresh, review.Options{
		Out: in.Out, Style: in.Style, Confirm: in.Confirm, Progress: in.Progress, Session: session, AcceptFindings: in.AcceptFindings,
	})
	in.outcomes = append(in.outcomes, reviewed...)
	slices.SortFunc(in.outcomes, func(a, b review.Outcome) int { return strings.Compare(a.Server.Name, b.Server.Name) })
	return err
}

// unpinned returns the servers that are neither pinned nor skipped.
func (in *installer) unpinned() []review.Outcome {
	return slices.DeleteFunc(slices.Clone(in.outcomes), func(o review.Outcome) bool {
		return o.Pin != nil && o.State != review.Forbidden || o.State == review.Skipped || slices.Contains(in.skip, o.Server.Name)
	})
}

// unlisted returns the project's servers that [pins] skip would bring back.
func (in *installer) unlisted() (names []string) {
	for _, o := range in.unpinned() {
		if o.State == review.Unlisted && o.Server.Source == claude.Project && o.Server.Problem == nil {
			names = append(names, o.Server.Name)
		}
	}
	return names
}

func (in *installer) offerSkip() error {
	hasTable := slices.ContainsFunc(in.layers, func(l policy.Layer) bool {
		return l.Scope == policy.Project && l.Policy != nil && l.Policy.Pins != nil
	})
	if in.Unattended || hasTable {
		return nil
	}
	for _, name := range in.unlisted() {
		yes, err := in.Confirm(fmt.Sprintf("%s could not be listed. Add it to [pins] skip, so that the model reads its definitions unchecked?", show.Line(name)))
		if err != nil {
			return err
		}
		if yes {
			in.skip = append(in.skip, name)
		}
	}
	return nil
}

func notAtHome(m *machine.Machine) error {
	if m.Root == m.Home || m.ProjectDir == m.ClaudeDir {
		return show.Hint(errors.New("this is your home folder, not a project"), "run this in a project, or add --user")
	}
	return nil
}

// planProject registers the hook last: until then nothing is enforced, and from then on all that it needs is there.
func (in *installer) planProject(p *plan) {
	m := in.machine
	p.fail(notAtHome(m))
	config := claude.Load(m)
	p.noteProblems(config)
	if in.Vendor {
		p.vendor(in.Release)
	}
	via := p.addLauncher(in.Vendor)
	relayed := p.wrap(config.Settings, in.toWrap(config, func(s claude.Server) bool { return inProject(m, s) }), via, nil)
	in.planLeftOut(p, relayed)
	in.planPolicy(p, config.Settings)
	p.register(filepath.Join(m.ProjectDir, "settings.json"), claude.ProjectHandler())

	if m.GitRoot != "" && m.GitRoot != m.Root {
		p.note("this folder is not the repository's root: the hooks load only when Claude Code starts here")
	}
}

func (in *installer) planUser(p *plan) {
	m := in.machine
	config := claude.Load(m)
	binary := p.addUserBinary()
	if path := filepath.Join(m.ConfigDir, machine.PolicyName); p.read(path) == nil {
		p.add(change{path: path, after: []byte(policy.DefaultUser), mode: 0o644, lines: linesOf(policy.DefaultUser)})
	}
	// An unpinned server stays direct: the user policy lets it work, and asks.
	p.wrap(config.Settings, in.toWrap(config, func(s claude.Server) bool {
		return s.Source == claude.User && pin.SlotOf(m, s.Name, s.Source).Stamp() != ""
	}), nil, []string{binary})
	p.register(filepath.Join(m.ClaudeDir, "settings.json"), claude.NewHandler(binary, "hook", "--user"))
}

// toWrap returns the servers to put behind the relay, and those already behind it, whose form may have to change.
func (in *installer) toWrap(config claude.Config, ours func(claude.Server) bool) []claude.Server {
	return slices.DeleteFunc(slices.Clone(config.Servers), func(s claude.Server) bool {
		skipped := slices.Contains(in.skip, s.Name) || in.layers.PinSkips(policy.Server{Name: s.Name, Source: s.Source})
		return !ours(s) || !s.Relayed && (in.NoRelay || skipped || !wrappedByDefault(s))
	})
}

// planLeftOut keeps the servers without a pin from holding every prompt.
func (in *installer) planLeftOut(p *plan, relayed []claude.Server) {
	var off []string
	for _, o := range in.unpinned() {
		s, name := o.Server, show.Line(o.Server.Name)
		repair := "run: " + pin.SlotOf(in.machine, s.Name, s.Source).Command("pin")
		if slices.Contains(in.unlisted(), s.Name) {
			repair = "add it to [pins] skip, or repair it and " + repair
		}
		denied := in.layers.PinEffect(policy.Server{Name: s.Name, Source: s.Source}, policy.PinUnpinned) == policy.Deny
		switch {
		case s.Problem != nil || !denied && o.State != review.Forbidden:
		case s.Source != claude.Project:
			p.note("%s has no pin, so its calls are denied. To use it, %s", name, repair)
		case o.State != review.Forbidden && slices.ContainsFunc(relayed, func(r claude.Server) bool { return r.Name == s.Name }):
			p.note("%s has no pin, so the relay serves nothing of it. To use it, %s", name, repair)
		default:
			off = append(off, s.Name)
			p.note("%s is switched off for you. To use it, take it out of disabledMcpjsonServers; then %s", name, repair)
		}
	}
	if off != nil {
		p.switchOff(filepath.Join(in.machine.ProjectDir, "settings.local.json"), off)
	}
}
