package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/host"
	"hookpin/internal/load"
	"hookpin/internal/pin"
	"hookpin/internal/review"
	"hookpin/internal/text"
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
	host     *host.Host
	layers   policy.Layers
	outcomes []review.Outcome
	skip     []string // the servers that the person chose not to pin
}

// Init pins the servers that have no pin, and then writes the policy, the
// relays and the hooks. It returns how the review ended for each server that is
// left with neither a pin nor a place in [pins] skip.
func Init(ctx context.Context, h *host.Host, o InitOptions) (left []review.State, err error) {
	in := installer{InitOptions: o, host: atRoot(h)}
	in.host.UserLayer = o.User
	if in.layers, err = load.Layers(in.host); err != nil {
		return nil, err
	}
	build := in.planProject
	if o.User {
		build = in.planUser
	}
	// What would stop the plan should do so before the person has read a review.
	trial := plan{host: in.host}
	if build(&trial); trial.err != nil {
		return nil, trial.err
	}
	if err := in.review(ctx); err != nil {
		return nil, err
	}
	if err := in.offerSkip(); err != nil {
		return nil, err
	}
	changed, err := carryOut(in.host, o.Options, build)
	if err != nil || o.DryRun {
		return nil, err
	}
	if ignored := Ignored(ctx, in.host); ignored != nil && !o.User {
		fmt.Fprintf(o.Out, "note: git ignores %s, so a clone would not be guarded\nhint: %s\n", text.Line(strings.Join(ignored, ", ")), IgnoredHint)
	}
	switch {
	case changed && o.User:
		fmt.Fprintln(o.Out, `hookpin is set up for every project. Restart Claude Code; "hookpin doctor" proves that it is on.`)
	case changed:
		fmt.Fprintln(o.Out, "hookpin is set up. Read .claude/hookpin.toml, commit the changes, and restart Claude Code.\n"+`"hookpin doctor" proves that it is on.`)
	}
	for _, outcome := range in.unpinned() {
		left = append(left, outcome.State)
	}
	return left, nil
}

// review leaves a server that has a pin alone: "init --yes" in a fresh clone must not approve a change.
func (in *installer) review(ctx context.Context) (err error) {
	var session, fresh []claude.Server
	for _, s := range claude.Load(in.host).Servers {
		if s.Disabled || in.User && (s.Source == claude.Project || s.Source == claude.Local) {
			continue
		}
		session = append(session, s)
		switch pinned, _ := pin.SlotOf(in.host, s.Name, s.Source).Load(); {
		case pinned != nil:
			in.outcomes = append(in.outcomes, review.Outcome{Server: s, State: review.Unchanged, Pin: pinned})
		case in.DryRun && s.Problem != nil: // the plan notes it
		case in.DryRun:
			fmt.Fprintf(in.Out, "%s has no pin. A real run would ask to start it, show its definitions, and add its tools to the policy.\n", text.Line(s.Name))
		default:
			fresh = append(fresh, s)
		}
	}
	reviewed, err := review.Run(ctx, in.host, in.layers, fresh, review.Options{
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
		yes, err := in.Confirm(fmt.Sprintf("%s could not be listed. Add it to [pins] skip, so that the model reads its definitions unchecked?", text.Line(name)))
		if err != nil {
			return err
		}
		if yes {
			in.skip = append(in.skip, name)
		}
	}
	return nil
}

func notAtHome(h *host.Host) error {
	if h.Root == h.Home || h.ProjectDir == h.ClaudeDir {
		return text.Hint(errors.New("this is your home folder, not a project"), "run this in a project, or add --user")
	}
	return nil
}

// planProject registers the hook last: until then nothing is enforced, and from then on all that it needs is there.
func (in *installer) planProject(p *plan) {
	h := in.host
	p.fail(notAtHome(h))
	config := claude.Load(h)
	p.noteProblems(config)
	if in.Vendor {
		p.vendor(in.Release)
	}
	via := p.addLauncher(in.Vendor)
	relayed := p.wrap(config.Settings, in.toWrap(config, func(s claude.Server) bool { return inProject(h, s) }), via, nil)
	in.planLeftOut(p, relayed)
	in.planPolicy(p, config.Settings)
	p.register(filepath.Join(h.ProjectDir, "settings.json"), claude.ProjectHandler())

	if h.GitRoot != "" && h.GitRoot != h.Root {
		p.note("this folder is not the repository's root: the hooks load only when Claude Code starts here")
	}
	if cause := config.Settings.SwitchedOff(h, claude.Project); cause != "" {
		p.note("Claude Code will not run the hook while %s", cause)
	}
}

func (in *installer) planUser(p *plan) {
	h := in.host
	config := claude.Load(h)
	binary := p.addUserBinary()
	if path := filepath.Join(h.ConfigDir, host.PolicyName); p.read(path) == nil {
		p.add(change{path: path, after: []byte(policy.DefaultUser), mode: 0o644, lines: linesOf(policy.DefaultUser)})
	}
	// An unpinned server stays direct: the user policy lets it work, and asks.
	p.wrap(config.Settings, in.toWrap(config, func(s claude.Server) bool {
		return s.Source == claude.User && pin.SlotOf(h, s.Name, s.Source).Stamp() != ""
	}), nil, []string{binary})
	p.register(filepath.Join(h.ClaudeDir, "settings.json"), claude.NewHandler(binary, "hook", "--user"))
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
		s, name := o.Server, text.Line(o.Server.Name)
		repair := "run: " + pin.SlotOf(in.host, s.Name, s.Source).Command("pin")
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
		p.switchOff(filepath.Join(in.host.ProjectDir, "settings.local.json"), off)
	}
}

// planPolicy drafts a policy if there is none. One that people wrote only ever gains a [pins] table.
func (in *installer) planPolicy(p *plan, settings claude.Settings) {
	path := filepath.Join(in.host.ProjectDir, host.PolicyName)
	before := p.read(path)
	if before == nil {
		source := in.draft(p, settings).String()
		_, err := policy.Parse(host.PolicyName, source, func(string) (string, error) { return text.Decode(p.read(filepath.Join(in.host.Root, oldList))) })
		p.fail(err)
		p.add(change{path: path, after: []byte(source), mode: 0o644, lines: linesOf(source)})
		return
	}
	if in.skip != nil {
		table := "\n" + skipTable(in.skip, nil)
		after := slices.Concat(before, []byte(table))
		if strings.Contains(string(before), "\r\n") {
			after = slices.Concat(before, []byte(strings.ReplaceAll(table, "\n", "\r\n")))
		}
		if decoded, _ := text.Decode(before); !strings.HasSuffix(string(before), decoded) {
			p.fail(text.Hint(fmt.Errorf("%s is not in UTF-8", in.host.Short(path)), "save it as UTF-8, and run this again"))
		}
		p.add(change{path: path, before: before, after: after, lines: linesOf("add:" + table)})
	}
	for _, o := range in.outcomes {
		if o.State == review.Approved && !slices.ContainsFunc(toolsOf(o), func(t tool) bool { return in.layers.ToolEffect(t.name) != policy.Deny }) {
			p.note("the policy denies every tool of %s; to use it, add %q to allow under [tools]", text.Line(o.Server.Name), everyTool(o.Server.Name))
		}
	}
}

func linesOf(source string) []string { return strings.Split(strings.TrimSuffix(source, "\n"), "\n") }

func (in *installer) draft(p *plan, settings claude.Settings) draft {
	d := draft{skip: in.skip, unlisted: in.unlisted(), oldList: exists(filepath.Join(in.host.Root, oldList))}
	for _, o := range in.outcomes {
		if tools := toolsOf(o); tools != nil {
			d.servers = append(d.servers, tools)
		}
	}
	for _, file := range settings.Files {
		if file.Source != claude.Project {
			continue
		}
		for _, entry := range file.Get("permissions", "additionalDirectories").Array() {
			// Only a neighbour of the project is opened unasked.
			folder := filepath.ToSlash(filepath.Clean(entry.Str))
			if name, beside := strings.CutPrefix(folder, "../"); beside && !strings.ContainsAny(name, `*?[]{}\`) && !strings.HasPrefix(name, ".") {
				d.folders = append(d.folders, folder)
			} else if !filepath.IsLocal(folder) || strings.HasPrefix(folder, "~") {
				p.note("writes to the additional directory %s are denied until you add it to allow under [path.writes]", text.Line(entry.Str))
			}
		}
	}
	if d.oldList {
		p.note("the policy reads %s, so the hook that used to read it can go", oldList)
	}
	return d
}
