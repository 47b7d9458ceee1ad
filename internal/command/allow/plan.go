package allow

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/gather"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/tomledit"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// A stoppedCall is what is known of a call that was objected to, and the policies as they are now.
type stoppedCall struct {
	machine   *machine.Machine
	layers    policy.Layers
	facts     policy.Facts
	tool      string
	withAudit bool // only layers in audit mode objected, so their objections count
}

func newStoppedCall(m *machine.Machine, tool string, d policy.Decision) (*stoppedCall, error) {
	// The hook of the plugin, or of "init --user", lets a default stand in for a missing user policy.
	asHook := *m
	asHook.UserLayer = slices.ContainsFunc(d.Verdicts, func(v policy.Verdict) bool { return v.Scope == policy.User })
	layers, err := policyfile.Layers(&asHook)
	if err != nil {
		return nil, err
	}
	return &stoppedCall{
		machine:   &asHook,
		layers:    layers,
		facts:     gather.Facts(m),
		tool:      tool,
		withAudit: d.Effect.Passes(),
	}, nil
}

// A plan is the edits to one file that lift a call's objections, and the objections that they leave.
type plan struct {
	*stoppedCall
	target Target
	file   *file
	edited policy.Layers // as they would be with the edits

	edits     []edit
	obstacles []obstacle
}

// An obstacle is an objection that no edit of the plan's file lifts.
type obstacle struct {
	objection policy.Verdict
	remedy    error
}

// errProjectsRule is the remedy that does not keep the user policy from being edited.
// Otherwise nothing could lift a call that both that policy and the project's object to.
var errProjectsRule = errors.New(`this is the project's rule; run "hookpin allow" without --user`)

var errLocalRule = errors.New(`your local file has this; run "hookpin allow" without --project`)

func (c *stoppedCall) plan(target Target, objections []policy.Verdict) (*plan, error) {
	f, err := openFile(c.machine, target)
	if err != nil {
		return nil, err
	}
	p := &plan{stoppedCall: c, target: target, file: f, edited: c.layers}
	for _, v := range objections {
		p.lift(v)
	}
	return p, nil
}

// maxEditsPerValue allows for a value that is on deny and on ask, and not on allow, in two layers.
const maxEditsPerValue = 6

// lift edits the text until the rule of an objection passes its value, or else records an obstacle.
func (p *plan) lift(v policy.Verdict) {
	rule := RuleOf(v, p.layers.Rules())
	if _, err := permittedEdit(v, p.layers, p.facts); err != nil {
		if v.Rule == "pins" || v.Rule == "servers" {
			err = fmt.Errorf("%w of %s", err, p.serverPolicy(v))
		}
		p.addObstacle(v, err)
		return
	}
	probe, stands, err := p.findProbe(v, rule)
	if !stands && p.standsUnseen(v) {
		err = p.try(v, probe)
	}
	if err != nil {
		p.addObstacle(v, err)
	}
	if !stands {
		return
	}
	// A probe of a folder can reach paths that the call left out, as with grep --exclude.
	isElsewhereInFolder := func(other policy.Verdict) bool {
		return strings.HasSuffix(other.Subject, "the folder") && other.Match != v.Match
	}
	for range maxEditsPerValue {
		left := slices.DeleteFunc(p.objectionsTo(probe, v.Rule, p.edited), isElsewhereInFolder)
		// A layer's objections come before those of the layers below it, which its edit may lift too.
		slices.SortStableFunc(left, func(a, b policy.Verdict) int { return int(a.Scope) - int(b.Scope) })
		if len(left) == 0 {
			return
		}
		if err := p.try(left[0], probe); err != nil {
			p.addObstacle(left[0], err)
			return
		}
	}
	p.addObstacle(v, fmt.Errorf("it takes too many entries; edit [%s] by hand", v.Rule))
}

// standsUnseen reports whether an objection may stand although no probe draws it. Whether an operand is
// a <folder> or a <glob> depends on the call's folder and spelling, which were not kept.
func (p *plan) standsUnseen(v policy.Verdict) bool {
	e, err := permittedEdit(v, p.edited, p.facts)
	if err != nil || e.rule.Kind != "command" || e.rule.Disabled() || !strings.Contains(v.Entry, "<") {
		return false
	}
	entries := slices.Concat(e.rule.Allow, e.rule.Ask, e.rule.Deny)
	return slices.Contains(entries, v.Entry) && !slices.Contains(entries, e.entry)
}

// serverPolicy names the file that can change an objection to a server. A
// default of [pins] is for the project to change, unless it is about somebody's own server.
func (c *stoppedCall) serverPolicy(v policy.Verdict) string {
	scope := v.Scope
	server, configured := claude.Load(c.machine).Find(v.Value)
	isPersonal := configured && !server.Disabled && server.Source != claude.Project
	if scope == 0 && isPersonal {
		scope = policy.User
	}
	return c.machine.Short(policyfile.Path(c.machine, scope))
}

func (p *plan) addObstacle(v policy.Verdict, remedy error) {
	p.obstacles = append(p.obstacles, obstacle{v, remedy})
}

// findProbe returns a call that draws the objection again. The objection no longer stands if the rule passes its value.
func (c *stoppedCall) findProbe(v policy.Verdict, rule *policy.Rule) (probe policy.Call, stands bool, err error) {
	isOfRule := func(other policy.Verdict) bool { return other.Rule == v.Rule && other.Key != "required" }
	isSameValue := func(other policy.Verdict) bool { return valueOf(other, rule) == valueOf(v, rule) }
	passed := false
	for _, probe := range probesFor(c.tool, v, rule, c.facts.Places) {
		verdicts := c.layers.Decide(probe, c.facts).Verdicts
		if slices.ContainsFunc(c.objectionsOf(v.Rule, verdicts), isSameValue) {
			return probe, true, nil
		}
		// If the rule objects to the probe for something else, the probe may not hold the value at all.
		isPassed := slices.ContainsFunc(verdicts, isOfRule) && len(c.objectionsOf(v.Rule, verdicts)) == 0
		passed = passed || isPassed
	}
	if passed || rule.Disabled() {
		return policy.Call{}, false, nil
	}
	e, _ := editFor(v, rule, c.facts.Places) // lift has checked it
	return policy.Call{}, false, fmt.Errorf("an edit cannot be tried without the whole call; by hand, %s", e)
}

func (c *stoppedCall) objectionsTo(probe policy.Call, rule string, layers policy.Layers) []policy.Verdict {
	return c.objectionsOf(rule, layers.Decide(probe, c.facts).Verdicts)
}

// objectionsOf leaves out that a probe lacks the other arguments which the rule requires.
func (c *stoppedCall) objectionsOf(rule string, verdicts []policy.Verdict) []policy.Verdict {
	isOther := func(v policy.Verdict) bool { return v.Rule != rule || v.Key == "required" }
	return slices.DeleteFunc(objections(verdicts, c.withAudit), isOther)
}

// try makes the edit for one objection to a probe, and keeps it only if that objection is then gone.
func (p *plan) try(v policy.Verdict, probe policy.Call) error {
	e, err := permittedEdit(v, p.edited, p.facts)
	if err != nil {
		return err
	}
	if p.target == User && e.rule.Kind == "path" {
		e.entry = p.fromHome(e.entry)
	}
	if err := p.checkOwner(v, e); err != nil {
		return err
	}
	text, err := tomledit.Append(p.file.text, e.keys(), e.entry)
	if err != nil {
		return fmt.Errorf("%w; by hand, %s", err, e)
	}
	edited, err := policyfile.LayersIf(p.machine, p.file.path, text)
	if err != nil {
		problem, _ := show.SplitHint(err)
		return fmt.Errorf("the entry would break the policy (%s); edit [%s] by hand", problem, v.Rule)
	}
	if slices.ContainsFunc(p.objectionsTo(probe, v.Rule, edited), repeats(v)) {
		return p.whyInVain(v, e)
	}
	p.file.text = text
	p.edited = edited
	p.edits = append(p.edits, e)
	return nil
}

// repeats returns a test for the same objection. Its advice may differ, since that quotes the allow list.
func repeats(v policy.Verdict) func(policy.Verdict) bool {
	return func(other policy.Verdict) bool {
		sameLayer := other.Scope == v.Scope || v.Scope == 0 // a default moves to the first layer that there is
		return sameLayer && other.Key == v.Key && other.Entry == v.Entry && other.Match == v.Match
	}
}

// fromHome respells an entry for a place in this project. In the user policy, "./x" would name one in every project.
func (p *plan) fromHome(entry string) string {
	name, isException := strings.CutPrefix(entry, "!")
	if name != "." && !strings.HasPrefix(name, "./") {
		return entry
	}
	root := filepath.ToSlash(p.machine.Root)
	if rest, inHome := files.Inside(p.machine.Home, p.machine.Root); inHome {
		root = "~/" + filepath.ToSlash(rest)
	}
	name = glob.Escape(root) + name[1:]
	if isException {
		return "!" + name
	}
	return name
}

// checkOwner refuses to edit the rule of another layer, or to start a second rule with its name.
func (p *plan) checkOwner(v policy.Verdict, e edit) error {
	switch {
	case v.Scope == policy.Organisation:
		file := policyfile.Path(p.machine, policy.Organisation)
		return fmt.Errorf("this is your organisation's rule; ask its administrator to %s of %s", e, file)
	case v.Scope == policy.User && p.target != User:
		return errors.New(`your user policy objects, and no project can loosen that; run "hookpin allow --user"`)
	case e.rule.Builtin, p.target == Local:
		return nil // a layer starts from the built-in rules as the one above left them
	case p.target == User && v.Scope != policy.User:
		return errProjectsRule
	case p.target == Project && v.Scope == policy.Project && !p.isShared(v.Rule):
		return errLocalRule
	}
	return nil
}

// isShared reports whether the project's policy, or a file that it extends, has a table for the rule with this id.
func (p *plan) isShared(id string) bool {
	shared, _ := policyfile.SharedLayers(p.machine) // a broken one has no rules
	return slices.ContainsFunc(shared.Rules(), func(r policy.LayerRule) bool {
		return r.ID == id && r.Scope == policy.Project
	})
}

// whyInVain explains an edit that left its objection standing.
func (p *plan) whyInVain(v policy.Verdict, e edit) error {
	place := e.rule.Where(v.Key, v.Entry)
	switch {
	case v.Scope > p.target.scope():
		return errProjectsRule
	case p.target == Project && place.File == p.machine.Short(policyfile.LocalPath(p.machine)):
		return errLocalRule
	}
	return fmt.Errorf("to %s would not lift it; edit that rule by hand (%s)", e, place)
}

// isBlocked reports whether the call would be stopped even after the edits and the step that they lead to.
func (p *plan) isBlocked() bool {
	blocks := func(o obstacle) bool { return len(p.edits) == 0 || !errors.Is(o.remedy, errProjectsRule) }
	return slices.ContainsFunc(p.obstacles, blocks)
}
