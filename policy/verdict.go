package policy

// A Verdict is what one rule made of one value. It never shows a secret.
type Verdict struct {
	Rule   string `json:"rule"`
	Scope  Scope  `json:"layer"`
	Effect Effect `json:"effect"`
	Audit  bool   `json:"audit,omitempty"` // its layer only logs

	Subject string `json:"subject,omitempty"` // what the value is, such as "the recipient"
	Value   string `json:"value,omitempty"`
	Problem string `json:"problem,omitempty"` // follows the value in a message
	Reason  string `json:"reason,omitempty"`  // the rule's own
	Instead string `json:"instead,omitempty"` // what the agent may do

	Key   string `json:"key,omitempty"` // the list, or other key, that decided
	Entry string `json:"entry,omitempty"`
	Match string `json:"match,omitempty"` // an entry that would match just this value

	// Covers is what else a yes lets pass for the rest of the session, under unlisted = "ask-once".
	Covers string `json:"covers,omitempty"`
	// View is a .env file that may not be read, without its secrets. It is never stored.
	View string `json:"-"`

	consent string // the history's key for that yes
}

// keyUnlisted is the Key of a verdict on a value that no list matches.
const keyUnlisted = "unlisted"

// about returns v as the verdict on one value.
func (v Verdict) about(subject, value string) Verdict {
	v.Subject = subject
	v.Value = value
	v.Match = value
	return v
}

// advising returns v with what the agent may do instead.
func (v Verdict) advising(instead string) Verdict {
	v.Instead = instead
	return v
}

// A ruling is what a rule returns: its verdicts on a call, and what the session must remember.
type ruling struct {
	verdicts []Verdict
	marks    []Mark
	outbound bool     // the call counts as one that sends
	hosts    []string // that it contacts, beyond those in its own footprint

	counts [Deny + 1]int // of the verdicts with each effect
}

func rulingOf(verdicts ...Verdict) (r ruling) {
	r.add(verdicts...)
	return r
}

// maxVerdicts bounds the verdicts that are kept of one effect; no message could show more.
const maxVerdicts = 500

// add keeps verdicts, except those that would tell nothing more.
func (r *ruling) add(verdicts ...Verdict) {
	for _, v := range verdicts {
		limit := maxVerdicts
		if v.Audit {
			limit /= 2 // so that a layer which only logs leaves room for those that decide
		}
		repeatsPass := v.Effect == Allow && r.lastWasFromRuleOf(v)
		if !repeatsPass && r.counts[v.Effect] < limit {
			r.counts[v.Effect]++
			r.verdicts = append(r.verdicts, v)
		}
	}
}

func (r *ruling) lastWasFromRuleOf(v Verdict) bool {
	if len(r.verdicts) == 0 {
		return false
	}
	last := r.verdicts[len(r.verdicts)-1]
	return last.Rule == v.Rule && last.Scope == v.Scope
}

// join adds all of another ruling.
func (r *ruling) join(other ruling) {
	r.add(other.verdicts...)
	r.marks = append(r.marks, other.marks...)
	r.hosts = append(r.hosts, other.hosts...)
	r.outbound = r.outbound || other.outbound
}
