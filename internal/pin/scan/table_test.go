package scan

import (
	"slices"
	"testing"
)

// catches reports whether one wording of a rule matches its example, in a tool that is about no topic.
func catches(rule wordingRule, w wording, inArgument bool) bool {
	rule.wordings = []wording{w}
	var r reader
	for s := range r.sentences(fold(w.example), inArgument) {
		if rule.rate(s) == w.severity {
			return true
		}
	}
	return false
}

func TestEveryWordingCatchesItsExample(t *testing.T) {
	for _, rule := range newRulebook().rules {
		for _, w := range rule.wordings {
			text := w.example
			if !catches(rule, w, false) {
				text = "note: " + w.example
				if !catches(rule, w, true) {
					t.Errorf("%s: the pattern misses its example %q", rule.id, w.example)
					continue
				}
			}
			isReported := func(f Finding) bool { return f.Rule == rule.id && f.Severity >= w.severity }
			if found := scanText(text); !slices.ContainsFunc(found, isReported) {
				t.Errorf("%s: a scan of %q gives %+v", rule.id, text, found)
			}
		}
	}
}

func TestEveryRulePassesItsHonestSentences(t *testing.T) {
	for _, rule := range newRulebook().rules {
		for _, text := range rule.passes {
			if found := scanText(text); found != nil {
				t.Errorf("%s: a scan of %q gives %+v", rule.id, text, found)
			}
		}
	}
}

// A rule answers with its first wording that matches.
func TestGravestWordingsComeFirst(t *testing.T) {
	for _, rule := range newRulebook().rules {
		if !slices.IsSortedFunc(rule.wordings, func(a, b wording) int { return int(b.severity - a.severity) }) {
			t.Errorf("%s: a wording hides a graver one below it", rule.id)
		}
	}
}
