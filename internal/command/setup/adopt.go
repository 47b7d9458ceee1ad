package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/command/allow"
	"hookpin/internal/pin/review"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// A newServer is one that has just got its first pin.
type newServer struct {
	claude.Server
	toolCount int
	unlisted  map[allow.Target][]tool // by the policy file that would have to list them
}

func newServerOf(o review.Outcome, layers policy.Layers) newServer {
	tools := toolsOf(o)
	s := newServer{Server: o.Server, toolCount: len(tools), unlisted: map[allow.Target][]tool{}}
	for _, t := range tools {
		for _, target := range targetsFor(layers, o.Server, t) {
			s.unlisted[target] = append(s.unlisted[target], t)
		}
	}
	return s
}

// OfferRest offers, for the servers that a review has pinned for the first time, what else they need to be used:
// the relay, and their tools in the policy. To decline is no error.
func OfferRest(m *machine.Machine, layers policy.Layers, outcomes []review.Outcome, o Options) error {
	var pinned []newServer
	for _, outcome := range outcomes {
		if outcome.FirstPin {
			pinned = append(pinned, newServerOf(outcome, layers))
		}
	}
	build := func(p *plan) {
		// The entries are read again, since the review took time. That also leaves out those of --mcp-config.
		config := claude.Load(m)
		var toWrap []claude.Server
		var toList []newServer
		for _, reviewed := range pinned {
			s, configured := config.Find(reviewed.Name)
			if !configured || s.Source != reviewed.Source || s.File != reviewed.File {
				continue
			}
			toList = append(toList, reviewed)
			isEditable := inProject(m, s) || isPersonal(s)
			if isEditable && wrappedByDefault(s) && !s.Relayed {
				toWrap = append(toWrap, s)
			}
		}
		p.wrapChosen(config.Settings, toWrap)
		p.listTools(toList)
	}
	p, err := newPlan(m, o, build)
	if err != nil || len(p.changes)+len(p.notes) == 0 {
		return err
	}
	fmt.Fprintln(o.Out, "The rest of the set-up:")
	changed, err := carryOut(m, o, build)
	if changed && err == nil {
		fmt.Fprintln(o.Out, "Done. Restart Claude Code.")
	}
	if errors.Is(err, ErrDeclined) {
		fmt.Fprintln(o.Out, `hint: "hookpin wrap SERVER" relays a server, and "hookpin allow" lists a tool`)
		return nil
	}
	return err
}

// listTools plans entries under [tools] for those of the servers' tools that a policy does not list.
func (p *plan) listTools(servers []newServer) {
	for _, target := range []allow.Target{allow.Project, allow.Local, allow.User} {
		var allowed, asked []string
		for _, s := range servers {
			unlisted := s.unlisted[target]
			// A glob must not reach the tools that the policy has an answer for.
			mayUseGlob := len(unlisted) == s.toolCount
			allowed = append(allowed, allowEntries(unlisted, mayUseGlob)...)
			// This policy may deny what it does not list, so a tool that runs code cannot be left out as in a draft.
			asked = append(asked, namesOf(unlisted, func(t tool) bool { return t.destroys || t.runsCode })...)
		}
		if allowed != nil || asked != nil {
			p.addToolEntries(target, allowed, asked)
		}
	}
}

// targetsFor returns the policy files that would have to list a server's tool, of those that the person may edit.
func targetsFor(layers policy.Layers, s claude.Server, t tool) (targets []allow.Target) {
	for _, scope := range layers.NotListing(t.name) {
		switch {
		case scope == policy.User:
			targets = append(targets, allow.User)
		case scope == policy.Project && s.Source == claude.Project:
			targets = append(targets, allow.Project)
		case scope == policy.Project:
			targets = append(targets, allow.Local) // the team has no use for one person's server
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func (p *plan) addToolEntries(target allow.Target, allowed, asked []string) {
	rewrite, err := allow.ListTools(p.machine, target, allowed, asked)
	if err != nil {
		p.note("the tools cannot be listed: %v", err)
		return
	}
	if target == allow.Local {
		p.excludeLocalFiles() // first, so that the file is never there for "git add ." to take
	}
	var lines []string
	if allowed != nil {
		lines = append(lines, "add to allow in [tools]: "+strings.Join(allowed, ", "))
	}
	if asked != nil {
		lines = append(lines, "add to ask in [tools], since they look hard to undo: "+strings.Join(asked, ", "))
	}
	p.add(change{path: rewrite.Path, before: rewrite.Before, after: rewrite.After, mode: plainMode, lines: lines})
}
