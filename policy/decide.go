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

	Hosts      []string // the hosts that the call contacts
	ReadsFiles bool
	Sends      bool // it runs a network command, or a flow rule calls it outbound
}

// A Verdict is what one rule made of one value. It never shows a secret.
type Verdict struct {
	Rule   string `json:"rule"`
	Scope  Scope  `json:"layer"`
	Effect Effect `json:"effect"`
	Audit  bool   `json:"audit,omitempty"` // its layer only logs

	Subject string `json:"subject,omitempty"` // what the value is, such as "the recipient"
	Value   string `json:"value,omitempty"`
	Problem string `json:"problem,omitempty"`
	Reason  string `json:"reason,omitempty"`  // the rule's own
	Instead string `json:"instead,omitempty"` // what the agent may do

	Key   string `json:"key,omitempty"` // the list, or other key, that decided
	Entry string `json:"entry,omitempty"`
	Match string `json:"match,omitempty"` // an entry that would match just this value
}

// InputRule is the id under which a call is denied whose input is not one JSON object.
const InputRule = "input"

// Decide answers a call. The strictest value decides a rule, and the strictest
// rule the call; order never matters.
func (ls Layers) Decide(call Call, facts Facts) Decision {
	c := &subject{Call: call, facts: facts, rules: ls.Rules()}
	err := facts.checkJSON(call.Input)
	if err == nil {
		c.fields, err = strictjson.Fields(gjson.Parse(call.Input))
	}
	if err != nil {
		c.add(Verdict{Rule: InputRule, Effect: Deny, Subject: "the input", Problem: "cannot be read: " + err.Error()})
		if !errors.Is(err, strictjson.ErrDuplicate) {
			c.Input = "{}"
		}
	}
	c.ask(func(r *Rule) bool { return r.Kind == "size" })
	if len(c.Input) > largeInput && slices.ContainsFunc(c.verdicts, func(v Verdict) bool { return v.Effect == Deny && !v.Audit }) {
		c.Input, c.fields = "{}", nil
		return c.decision()
	}
	c.ask(func(r *Rule) bool { return r.Kind != "size" })
	c.judgeScript(ls.onlyAudit())
	c.approveScript()
	for _, v := range ls.judgeServer(call, facts.Pin) {
		c.add(v)
	}
	if broken := ls.Broken(); broken != nil {
		c.judgeRepair(broken)
	}
	return c.decision()
}

// An input past largeInput that a size rule denies is not worth going through.
const largeInput = 1 << 20

// ask puts the call to each of the wanted rules that covers its tool.
func (c *subject) ask(wanted func(*Rule) bool) {
	for _, r := range c.rules {
		if !wanted(r.Rule) || !r.applies(c.Tool) || r.Builtin && c.touchesNothingOf(r.Rule) {
			continue
		}
		r.checker().judge(inquiry{c, r, r.args})
		if r.Builtin && len(r.args) > 0 {
			// On a built-in rule, args add to the values that it takes by itself.
			r.checker().judge(inquiry{c, r, nil})
		}
	}
}

func (c *subject) decision() Decision {
	d := Decision{Effect: Allow, Verdicts: c.verdicts, Marks: c.marks, Hosts: c.hosts(), ReadsFiles: c.readsFiles(), Sends: c.sends || c.runsNetworkCommand()}
	for i := range d.Verdicts {
		v := &d.Verdicts[i]
		if !v.Effect.Passes() {
			c.maskVerdict(v)
		}
		if v.Audit {
			d.AuditOnly = max(d.AuditOnly, v.Effect)
		} else {
			d.Effect = max(d.Effect, v.Effect)
		}
	}
	if d.AuditOnly <= max(d.Effect, Approve) {
		d.AuditOnly = 0
	}
	if d.Effect == Deny {
		d.Marks = nil
	}
	slices.SortStableFunc(d.Verdicts, func(a, b Verdict) int { return cmp.Compare(b.Effect, a.Effect) })
	return d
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

// An inquiry is one rule looking at one call.
type inquiry struct {
	*subject
	rule LayerRule
	args []selector
}

// maxVerdicts bounds the objections that are kept of one effect; no message could show more.
const maxVerdicts = 500

// say records the rule's outcome for a value, and returns the verdict for the kind to add to.
func (q inquiry) say(o outcome, subject, value string) *Verdict {
	r := q.rule
	if o.effect == Approve && !r.Trusted {
		o.effect = Allow
	}
	v := Verdict{Rule: r.ID, Scope: r.Scope, Effect: o.effect, Audit: r.Audit, Subject: subject, Key: o.key, Entry: o.entry}
	if o.effect.Passes() {
		// A value that passes is not kept, since it is not searched for secrets.
		if n := len(q.verdicts); n > 0 && q.verdicts[n-1].Rule == v.Rule && q.verdicts[n-1].Scope == v.Scope && o.effect == Allow {
			return &q.discarded
		}
		return q.add(v)
	}
	v.Value, v.Match, v.Problem, v.Reason = value, value, o.problem, r.Reason
	if o.key == "unlisted" {
		v.Instead = allowedHint(r.Rule)
	}
	return q.add(v)
}

func (c *subject) add(v Verdict) *Verdict {
	if count := &c.counts[v.Effect]; !v.Audit || *count < maxVerdicts/2 {
		if *count++; *count <= maxVerdicts {
			c.verdicts = append(c.verdicts, v)
			return &c.verdicts[len(c.verdicts)-1]
		}
	}
	return &c.discarded
}
