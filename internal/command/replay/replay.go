// Package replay decides the calls in Claude Code's transcripts by a policy,
// with the evaluator that the hook uses.
//
// It runs no call, starts no server and writes nothing. It sees today's files
// and environment, apart from the home folder and the work trees, which it takes
// from the transcripts. It leaves out pins, [servers] and output rules.
package replay

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/gather"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// Options say what to replay.
type Options struct {
	Transcripts []string  // files and folders; none means the project's own
	Since       time.Time // earlier calls only build up their session's history
	All         bool      // keep every interrupted call, not just a few for each rule
}

type replayer struct {
	machine *machine.Machine
	options Options
	layers  policy.Layers
	result  Result
	tools   map[string]policy.ToolFacts // those looked up so far
	// lastSeenIn holds the latest session in which each call was met, by the call's id and time.
	lastSeenIn map[string]*session
}

// Run replays transcripts. A layer in audit mode counts as enforced.
func Run(m *machine.Machine, layers policy.Layers, options Options) (*Result, error) {
	found, err := findSessions(m, options.Transcripts)
	if err != nil {
		return nil, err
	}
	r := &replayer{
		machine:    m,
		options:    options,
		layers:     layers.Enforced(),
		result:     Result{Version: resultVersion, Rules: []*Group{}},
		tools:      map[string]policy.ToolFacts{},
		lastSeenIn: map[string]*session{},
	}
	trees := worktrees{}
	replayed := 0
	for _, s := range found {
		scene := newScene(m, s.folder, trees)
		if len(options.Transcripts) == 0 && !scene.isOwn {
			continue
		}
		replayed++
		if err := r.replay(s, scene); err != nil {
			return nil, err
		}
	}
	if replayed == 0 {
		places := strings.Join(placesToSearch(m, options.Transcripts), ", ")
		err := fmt.Errorf("found no transcripts of %s in %s", m.Root, places)
		return nil, show.Hint(err, "name transcripts or a folder of them")
	}
	r.result.sortGroups()
	return &r.result, nil
}

// replay decides each call of one session, and adds them to the result.
func (r *replayer) replay(s *session, scene *scene) error {
	history := sessions.NewMemory()
	scene.facts.History = history
	// A transcript does not say how a server was launched or what it served.
	scene.facts.Pin = policy.PinFacts{Status: policy.PinOK, Basis: policy.ByRecord}

	callsBefore := r.result.Calls
	interruptionsBefore := r.result.interruptions()
	wasReport := map[string]bool{} // by the id of each call so far
	damaged, err := s.eachEvent(func(e event) {
		if e.tool == "" {
			scene.noteFolders(e)
			return
		}
		firstWasReport, isKnown := wasReport[e.id]
		eitherIsReport := firstWasReport || e.isReport
		isSecondAccount := isKnown && e.id != "" && eitherIsReport
		seenIn := r.markSeen(e, s)
		if seenIn == s || isSecondAccount {
			return // The transcript repeats this line, or a subagent's call is in two files.
		}
		wasReport[e.id] = e.isReport
		scene.facts.Now = cmp.Or(e.time, scene.facts.Now)
		scene.facts.Tool = func() policy.ToolFacts { return r.toolFacts(e.tool) }
		decision := scene.decide(r.layers, policy.Call{Tool: e.tool, Input: e.input, Cwd: cmp.Or(e.cwd, s.folder)})
		history.Record(decision)

		// A fork starts with a copy of its parent's calls. They are part of its history, but count only once.
		copiedFromParent := seenIn != nil
		if copiedFromParent || e.time.Before(r.options.Since) {
			return
		}
		call := Call{Time: e.time, Session: s.id(), Tool: e.tool, File: r.machine.Short(e.file), Line: e.line}
		r.result.count(decision, call, r.options.All)
	})
	if err != nil {
		return err
	}

	r.result.Damaged += damaged
	if r.result.Calls > callsBefore {
		r.result.Sessions++
	}
	if r.result.interruptions() > interruptionsBefore {
		r.result.Interrupted++
	}
	return nil
}

// toolFacts describes an MCP tool by today's entry and pin of its server.
func (r *replayer) toolFacts(tool string) policy.ToolFacts {
	if strings.HasPrefix(tool, claude.ConnectorPrefix) {
		return policy.ToolFacts{Remote: true}
	}
	facts, isKnown := r.tools[tool]
	if !isKnown {
		servers := &standing.Tracker{Machine: r.machine, Layers: r.layers, AsPinned: true} // it starts no server
		cases := gather.Cases(context.Background(), servers, policy.Call{Tool: tool})
		if len(cases) == 1 {
			facts = cases[0].Facts.Tool()
		}
		r.tools[strings.Clone(tool)] = facts
	}
	return facts
}

// markSeen notes that session s has a call, and returns the session
// in which it was last met, or nil. A call without an id is always new.
func (r *replayer) markSeen(e event, s *session) *session {
	if e.id == "" {
		return nil
	}
	key := e.id + e.time.String()
	previous := r.lastSeenIn[key]
	r.lastSeenIn[key] = s
	return previous
}
