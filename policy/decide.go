package policy

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
)

// A Decision is the answer to a call.
type Decision struct {
	Effect    Effect
	AuditOnly Effect    // what layers in audit mode would have answered, if that is stricter
	Verdicts  []Verdict // strictest first; of the values that a rule passes, only the first
	Marks     []Mark    // for the session's history, if the call runs
	Consents  []Mark    // likewise, but only once it is sure that the person was asked and said yes

	Hosts      []string // the hosts that the call contacts
	ReadsFiles bool
	Sends      bool // it runs a network command, or a flow rule calls it outbound
}

// InputRule is the id under which a call is denied that cannot be judged:
// its input is not one JSON object, or a fact is missing.
const InputRule = "input"

// Decide answers a call. The strictest value decides a rule, and the strictest
// rule the call; order never matters.
func (ls Layers) Decide(call Call, facts Facts) Decision {
	if err := facts.Check(); err != nil {
		v := Verdict{Rule: InputRule, Effect: Deny, Subject: "the call", Problem: "cannot be judged: " + err.Error()}
		return Decision{Effect: Deny, Verdicts: []Verdict{v}}
	}
	rules := ls.activeRules()
	all := ruling{verdicts: make([]Verdict, 0, min(len(rules), maxVerdicts))}
	input, err := readInput(call.Input)
	if err != nil {
		all.add(Verdict{Rule: InputRule, Effect: Deny, Subject: "the input", Problem: "cannot be read: " + err.Error()})
	}
	q := newInquiry(call, input, facts, rules)

	// Size rules come first: input past a limit is refused before the other rules go through it.
	q.putTo(isSizeRule, &all)
	if len(input.Raw) > largeInput && enforcedEffect(all.verdicts) == Deny {
		return newInquiry(call, noInput(), facts, q.rules).conclude(all)
	}
	q.adoptNewWorktrees()
	q.putTo(isOtherRule, &all)
	all.add(judgeUnreadableScript(q, ls.onlyAudit())...)
	all.join(judgeAsShell(q, ls.onlyAudit()))
	all.add(approveScript(q)...)
	all.add(ls.judgeServer(call, facts.Pin)...)
	if broken := ls.Broken(); broken != nil {
		all.verdicts = limitToRepair(q, broken, all.verdicts)
	}
	return q.conclude(all)
}

const largeInput = 1 << 20

func isSizeRule(r activeRule) bool  { return r.Kind == "size" }
func isOtherRule(r activeRule) bool { return r.Kind != "size" }

func noInput() gjson.Result { return gjson.Parse("{}") }

// readInput parses a call's arguments. After an error it still returns what the rules can judge.
func readInput(text string) (gjson.Result, error) {
	input, err := strictjson.Parse(text)
	if err == nil {
		err = strictjson.CheckObject(input)
	}
	if err != nil && !errors.Is(err, strictjson.ErrDuplicate) {
		return noInput(), err
	}
	return input, err
}

// putTo adds to all the rulings of those wanted rules that cover the call's tool.
func (q *inquiry) putTo(wanted func(activeRule) bool, all *ruling) {
	for _, r := range q.rules {
		if wanted(r) && r.appliesTo(q) {
			all.join(r.judge(q))
		}
	}
}

// conclude turns the rulings of all rules into the decision.
func (q *inquiry) conclude(all ruling) Decision {
	d := Decision{
		Effect:     enforcedEffect(all.verdicts),
		Verdicts:   all.verdicts,
		Hosts:      append(q.hosts(), all.hosts...),
		ReadsFiles: q.footprint.ReadsFiles(),
		Sends:      all.outbound || q.footprint.RunsNetworkCommand(),
	}
	if d.Effect != Deny {
		d.Marks = all.marks
	}
	for i, v := range d.Verdicts {
		if v.Effect.Passes() {
			continue
		}
		d.Verdicts[i] = q.maskVerdict(v)
		if d.Effect == Ask && v.consent != "" && !v.Audit {
			d.Consents = append(d.Consents, q.mark(v.consent, q.call.Tool))
		}
		if v.Audit && v.Effect > d.Effect {
			d.AuditOnly = max(d.AuditOnly, v.Effect)
		}
	}
	slices.SortStableFunc(d.Verdicts, func(a, b Verdict) int { return cmp.Compare(b.Effect, a.Effect) })
	return d
}

// enforcedEffect returns the strictest effect among the verdicts of layers that do more than log.
func enforcedEffect(verdicts []Verdict) Effect {
	effect := Allow
	for _, v := range verdicts {
		if !v.Audit {
			effect = max(effect, v.Effect)
		}
	}
	return effect
}

// Rules returns the ids of the rules that asked or denied, or would have.
func (d Decision) Rules() []string {
	var ids []string
	for _, v := range d.Verdicts {
		if !v.Effect.Passes() && !slices.Contains(ids, v.Rule) {
			ids = append(ids, v.Rule)
		}
	}
	return ids
}
