// Package replay decides the calls in Claude Code's transcripts by a policy,
// with the evaluator that the hook uses.
//
// It runs no call, starts no server and writes nothing. It sees today's files
// and environment, and leaves out pins, [servers] and output rules.
package replay

import (
	"cmp"
	"path/filepath"
	"time"

	"hookpin/internal/gather"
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
	options Options
	layers  policy.Layers
	result  Result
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
		options:    options,
		layers:     layers.Enforced(),
		result:     Result{Version: resultVersion, Rules: []*Group{}},
		lastSeenIn: map[string]*session{},
	}
	for _, s := range found {
		if err := r.replay(machineFor(m, s), s); err != nil {
			return nil, err
		}
	}
	r.result.sortGroups()
	return &r.result, nil
}

// machineFor returns m as a session saw it. For one that ran in another
// checkout, the policy's "." is that checkout and not this project.
func machineFor(m *machine.Machine, s *session) *machine.Machine {
	if s.startedInside(m.Root) {
		return m
	}
	if realRoot, err := filepath.EvalSymlinks(m.Root); err == nil && realRoot == s.folder {
		return m
	}
	elsewhere := *m
	elsewhere.Start = s.folder
	elsewhere.Root = s.folder
	elsewhere.GitRoot = ""
	return &elsewhere
}

// replay decides each call of one session, and adds them to the result.
func (r *replayer) replay(m *machine.Machine, s *session) error {
	history := sessions.NewMemory()
	facts := gather.Facts(m)
	facts.History = history
	// A transcript does not say how a server was launched or what it served.
	facts.Pin = policy.PinFacts{Status: policy.PinOK, Basis: policy.ByRecord}

	callsBefore := r.result.Calls
	interruptionsBefore := r.result.interruptions()
	damaged, err := s.eachUse(func(u toolUse) {
		seenIn := r.markSeen(u, s)
		if seenIn == s {
			return // The transcript repeats this line.
		}
		facts.Now = u.time
		decision := r.layers.Decide(policy.Call{Tool: u.tool, Input: u.input, Cwd: cmp.Or(u.cwd, s.folder)}, facts)
		history.Record(decision)

		// A fork starts with a copy of its parent's calls. They are part of its history, but count only once.
		copiedFromParent := seenIn != nil
		if copiedFromParent || u.time.Before(r.options.Since) {
			return
		}
		call := Call{Time: u.time, Session: s.id(), Tool: u.tool, File: m.Short(u.file), Line: u.line}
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

// markSeen notes that session s has a call, and returns the session
// in which it was last met, or nil. A call without an id is always new.
func (r *replayer) markSeen(u toolUse, s *session) *session {
	if u.id == "" {
		return nil
	}
	key := u.id + u.time.String()
	previous := r.lastSeenIn[key]
	r.lastSeenIn[key] = s
	return previous
}
