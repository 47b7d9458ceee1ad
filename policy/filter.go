package policy

import (
	"fmt"
	"slices"

	"hookpin/internal/parse/strictjson"
)

// A Filtered is a tool's result after the output rules.
type Filtered struct {
	Result    string   // JSON, in the tool's own shape
	Rules     []string // the rules that changed it
	AuditOnly []string // the rules that would have
	Secrets   bool     // a rule masked a secret
}

// Filter applies the output rules to the result of a call, given as JSON.
func (ls Layers) Filter(call Call, result string, facts Facts) (Filtered, error) {
	if err := facts.Check(); err != nil {
		return Filtered{}, err
	}
	if err := strictjson.Check(result); err != nil {
		return Filtered{}, fmt.Errorf("the result cannot be read: %w", err)
	}
	input, _ := readInput(call.Input) // the call has run, whatever its input was
	q := newInquiry(call, input, facts, ls.activeRules())
	rules := slices.DeleteFunc(slices.Clone(q.rules), func(r activeRule) bool {
		return r.Kind != "output" || !r.appliesTo(q)
	})

	var f Filtered
	redact := func(o outputRule, text string) string {
		masked := o.redacted(q, text, fromAnywhere)
		// The call is analysed only if that can make a difference, which is rare.
		if masked != text && q.showsOnlyOrdinaryFiles() {
			masked = o.redacted(q, text, fromProject)
		}
		f.Secrets = f.Secrets || masked != text
		return masked
	}
	// Hidden characters could split a secret, and a cut could leave half of one.
	// So every rule strips before any masks, and masks before any cuts.
	result = rewriteTexts(result, func(text string) string {
		text = f.apply(rules, text, outputRule.stripped)
		return f.apply(rules, text, redact)
	})
	f.Result = f.apply(rules, result, func(o outputRule, whole string) string { return cutResult(whole, o.max) })
	return f, nil
}

// apply puts text through one step of every rule, and notes the rules that change it.
func (f *Filtered) apply(rules []activeRule, text string, step func(outputRule, string) string) string {
	for _, r := range rules {
		changed := step(r.check.(outputRule), text)
		switch {
		case changed == text:
		case r.audit:
			f.AuditOnly = appendOnce(f.AuditOnly, r.ID)
		default:
			f.Rules = appendOnce(f.Rules, r.ID)
			text = changed
		}
	}
	return text
}

func appendOnce(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}
