// Package replay decides the calls in Claude Code's transcripts by a policy,
// with the evaluator that the hook uses.
//
// It runs no call, starts no server and writes nothing. It sees today's files
// and environment, and leaves out pins, [servers] and output rules.
package replay

import (
	"cmp"
	"hash/maphash"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hookpin/internal/gather"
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

// A Result is what a policy would have done.
type Result struct {
	Version     int      `json:"version"`
	Sessions    int      `json:"sessions"`
	Interrupted int      `json:"interrupted_sessions"`
	Calls       int      `json:"calls"`
	Allow       int      `json:"allow"`
	Approve     int      `json:"approve"`
	Ask         int      `json:"ask"`
	Deny        int      `json:"deny"`
	Rules       []*Group `json:"rules"`
	Damaged     int      `json:"damaged_lines"`
}

// A Group is the calls that one rule decided in one way.
type Group struct {
	Rule     string `json:"rule"`
	Decision string `json:"decision"`
	Count    int    `json:"count"`
	Calls    []Call `json:"calls"`
}

// A Call is one that would have been interrupted.
type Call struct {
	Time    time.Time `json:"time,omitzero"`
	Session string    `json:"session"`
	Tool    string    `json:"tool"`
	Message string    `json:"message"`
	File    string    `json:"file"`
	Line    int       `json:"line"`
}

const (
	examples   = 3 // for each rule, unless all are wanted
	maxMessage = 400
)

type replayer struct {
	Options
	Result
	layers policy.Layers
	seed   maphash.Seed
	seen   map[uint64]*session // where each call was first met
}

// Run replays transcripts. A layer in audit mode counts as enforced.
func Run(m *machine.Machine, layers policy.Layers, options Options) (*Result, error) {
	sessions, err := findSessions(m, options.Transcripts)
	if err != nil {
		return nil, err
	}
	r := &replayer{options, Result{Version: 1, Rules: []*Group{}}, layers.Enforced(), maphash.MakeSeed(), map[uint64]*session{}}
	for _, s := range sessions {
		if err := r.replay(m, s); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(r.Rules, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Decision, a.Decision), b.Count-a.Count, cmp.Compare(a.Rule, b.Rule)) // deny, then ask
	})
	return &r.Result, nil
}

func inProject(m *machine.Machine, folder string) bool {
	rest, err := filepath.Rel(m.Root, folder)
	return err == nil && filepath.IsLocal(rest)
}

func (r *replayer) replay(m *machine.Machine, s *session) error {
	if resolved, err := filepath.EvalSymlinks(m.Root); !inProject(m, s.folder) && (err != nil || resolved != s.folder) {
		// In another checkout, "." is that checkout.
		moved := *m
		moved.Start, moved.Root, moved.GitRoot = s.folder, s.folder, ""
		m = &moved
	}
	history, before := sessions.NewMemory(), r.Result
	facts := gather.Facts(m)
	facts.History = history
	// A transcript does not say how a server was launched or what it served.
	facts.Pin = policy.PinFacts{Status: policy.PinOK, Basis: policy.ByRecord}
	damaged, err := s.each(func(u use) {
		key := maphash.String(r.seed, u.id+u.time.String())
		first := r.seen[key]
		if first == s && u.id != "" {
			return
		}
		facts.Now = u.time
		decision := r.layers.Decide(policy.Call{Tool: u.tool, Input: u.input, Cwd: cmp.Or(u.cwd, s.folder)}, facts)
		history.Record(decision)
		// A fork starts with a copy of its parent's calls.
		if r.seen[key] = s; (first == nil || u.id == "") && !u.time.Before(r.Since) {
			r.count(decision, Call{u.time, s.id(), u.tool, "", m.Short(u.file), u.line})
		}
	})
	r.Damaged += damaged
	r.Sessions += min(1, r.Calls-before.Calls)
	r.Interrupted += min(1, r.Ask+r.Deny-before.Ask-before.Deny)
	return err
}

func (r *replayer) count(decision policy.Decision, call Call) {
	r.Calls++
	switch decision.Effect {
	case policy.Allow:
		r.Allow++
		return
	case policy.Approve:
		r.Approve++
		return
	case policy.Ask:
		r.Ask++
	default:
		r.Deny++
	}
	var counted []string
	for _, v := range decision.Verdicts {
		if v.Effect != decision.Effect || slices.Contains(counted, v.Rule) {
			continue
		}
		counted = append(counted, v.Rule)
		g := r.group(v.Rule, v.Effect.String())
		g.Count++
		call.Message = show.Clip(strings.TrimPrefix(v.String(), v.Rule+": "), maxMessage)
		// Examples should differ: one command run fifty times shows no more than once.
		if r.All || len(g.Calls) < examples && !slices.ContainsFunc(g.Calls, func(c Call) bool { return c.Message == call.Message }) {
			call.Tool = strings.Clone(call.Tool) // It would keep its whole line in memory.
			g.Calls = append(g.Calls, call)
		}
	}
}

func (r *replayer) group(rule, decision string) *Group {
	i := slices.IndexFunc(r.Rules, func(g *Group) bool { return g.Rule == rule && g.Decision == decision })
	if i < 0 {
		i, r.Rules = len(r.Rules), append(r.Rules, &Group{Rule: rule, Decision: decision})
	}
	return r.Rules[i]
}
