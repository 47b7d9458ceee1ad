//go:build unix

// Package agreement puts a server in each state to everything that judges one,
// through the real binary, and checks that all of them give the policy's one answer.
package agreement

import (
	"fmt"
	"strings"
	"testing"

	"hookpin/policy"
)

// A table is a project's [pins].
type table struct{ unpinned, changed, unverified policy.Effect }

const (
	allow = policy.Allow
	ask   = policy.Ask
	deny  = policy.Deny
)

var tables = []table{
	{unpinned: deny, changed: deny, unverified: deny},
	{unpinned: ask, changed: ask, unverified: ask},
	{unpinned: allow, changed: allow, unverified: allow},
	{unpinned: deny, changed: ask, unverified: allow},
	{unpinned: ask, changed: deny, unverified: allow},
	{unpinned: allow, changed: allow, unverified: deny},
}

func (t table) toml() string {
	return fmt.Sprintf("[pins]\nunpinned = %q\nchanged = %q\nunverified = %q\n", t.unpinned, t.changed, t.unverified)
}

// A state is something that happens to the server mail after it was pinned.
type state struct {
	name    string
	arrange func(*project)
	toml    string                    // follows the table's keys
	answer  func(table) policy.Effect // for a call to its tool send

	checkWord   string
	checkStatus int
	doctorSays  string

	pinApplies   bool // it has a sound pin, and the policy neither denies nor skips it
	needsListing bool // only a listing shows the state, so explain and doctor cannot see it
	unreachable  bool // the client gets nothing from it either

	doubtfulLaunch bool // it is denied, or has a pin that it is not known to match
}

const brokenFile = 2 // the exit status

func states() []state {
	always := func(e policy.Effect) func(table) policy.Effect { return func(table) policy.Effect { return e } }
	changed := func(t table) policy.Effect { return t.changed }
	nothing := func(*project) {}
	return []state{
		{
			name: "ok", arrange: nothing, answer: always(allow), pinApplies: true,
			checkWord: "ok", checkStatus: 0, doctorSays: "mail is pinned",
		},
		{
			name: "unpinned", arrange: (*project).removePin,
			answer:    func(t table) policy.Effect { return t.unpinned },
			checkWord: "unpinned", checkStatus: 1, doctorSays: "mail is not pinned",
		},
		{
			name: "tool changed", arrange: (*project).changeTool, answer: changed, pinApplies: true, needsListing: true,
			checkWord: "changed", checkStatus: 1, doctorSays: "mail is pinned",
		},
		{
			name: "launch changed", arrange: (*project).changeLaunch, answer: changed, pinApplies: true,
			checkWord: "changed", checkStatus: 1, doctorSays: "mail is not launched as it was pinned",
			doubtfulLaunch: true,
		},
		{
			name: "unlistable", arrange: (*project).takeDown, pinApplies: true, needsListing: true, unreachable: true,
			answer:    func(t table) policy.Effect { return t.unverified },
			checkWord: "unverified", checkStatus: 3, doctorSays: "mail is pinned",
		},
		{
			name: "broken pin", arrange: (*project).changeToolAndBreakPin,
			answer:    func(t table) policy.Effect { return max(t.changed, t.unverified) },
			checkWord: "unverified", checkStatus: brokenFile, doctorSays: "mail.json is broken",
			doubtfulLaunch: true,
		},
		{
			name: "denied", arrange: nothing, toml: "[servers]\ndeny = [{ name = 'mail' }]", answer: always(deny),
			checkWord: "denied", checkStatus: 1, doctorSays: "mail is denied by the rule servers",
			doubtfulLaunch: true,
		},
		{
			name: "apart", arrange: (*project).addServerWeb, toml: "[servers]\napart = [['mail'], ['web']]",
			answer:    always(deny),
			checkWord: "denied", checkStatus: 1, doctorSays: "mail is denied by the rule servers",
			doubtfulLaunch: true,
		},
		{
			name: "skipped", arrange: (*project).changeTool, toml: "skip = ['mail']", answer: always(allow),
			checkWord: "skipped", checkStatus: 0, doctorSays: "mail is not checked against a pin",
		},
	}
}

func TestEveryJudgeGivesTheSameAnswer(t *testing.T) {
	binary := buildHookpin(t)
	for _, s := range states() {
		for _, pins := range tables {
			t.Run(fmt.Sprintf("%s/%s-%s-%s", s.name, pins.unpinned, pins.changed, pins.unverified), func(t *testing.T) {
				t.Parallel()
				p := newPinnedProject(t, binary)
				p.write(".claude/hookpin.toml", "version = 1\n[tools]\nallow = ['mcp__*']\n"+pins.toml()+s.toml)
				s.arrange(p)
				compareJudges(p, s, pins)
			})
		}
	}
}

func compareJudges(p *project, s state, pins table) {
	answer := s.answer(pins)

	want(p, "the hook's answer to a call", p.call("direct", "send"), answer)
	want(p, "the hook holds the prompt", p.holdsPrompt(), answer == deny && !s.unreachable)

	explained := answer
	if s.needsListing {
		explained = allow
	}
	want(p, "explain's answer", p.explain(), explained)

	word, status := p.check()
	want(p, "check's word", word, s.checkWord)
	want(p, "check's exit status", status, s.checkStatus)

	// A job has nobody to ask, and stops at any broken file.
	started, status := p.run()
	want(p, "run starts the agent", started, answer == allow && s.checkStatus != brokenFile)
	if !started {
		want(p, "run's exit status", status, s.checkStatus)
	}

	doctorSays := s.doctorSays
	if s.pinApplies && pins.changed == allow {
		doctorSays = "mail may change without being stopped"
	}
	if report := p.doctor(); !strings.Contains(report, doctorSays) {
		p.Errorf("doctor does not say %q:\n%s", doctorSays, report)
	}

	// The relay comes last, since the hook and check go by it while it runs.
	before := p.requests.Load()
	relay := p.startRelay()
	relay.open()
	want(p, "the relay serves the tool", relay.listsSend(), answer != deny && !s.unreachable)
	want(p, "the relay contacts the server", p.requests.Load() > before, answer != deny || !s.doubtfulLaunch)
	want(p, "the relay passes a call that no hook judged", relay.runs("send"), answer == allow && !s.unreachable)
	requests := p.requests.Load()
	want(p, "the hook's answer to a relayed call", p.call("relayed", "send"), answer)
	want(p, "requests that the hook made for it", p.requests.Load()-requests, 0)
	want(p, "the relay passes the call after a yes", relay.runs("send"), answer != deny && !s.unreachable)
}

func want[T comparable](p *project, what string, got, want T) {
	p.Helper()
	if got != want {
		p.Errorf("%s: got %v, want %v", what, got, want)
	}
}
