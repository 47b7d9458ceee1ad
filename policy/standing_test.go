package policy_test

import (
	"encoding/json"
	"strings"
	"testing"

	"hookpin/policy"
)

var mailServer = policy.Server{Name: "mail", Source: "project"}

// projectLayers returns a project's policy as the only layer.
func projectLayers(t *testing.T, source string) policy.Layers {
	t.Helper()
	p, err := policy.Parse("hookpin.toml", "version = 1\n"+source, nil)
	if err != nil {
		t.Fatal(err)
	}
	return policy.Layers{{Scope: policy.Project, Policy: p}}
}

func TestBrokenPinGetsTheStricterAnswer(t *testing.T) {
	for _, c := range []struct {
		keys string
		want policy.Effect
		key  string
	}{
		{"", policy.Deny, "unverified"},
		{"unverified = 'allow'", policy.Deny, "changed"},
		{"unverified = 'allow'\nchanged = 'ask'", policy.Ask, "changed"},
		{"unverified = 'ask'\nchanged = 'allow'", policy.Ask, "unverified"},
		{"unverified = 'allow'\nchanged = 'allow'", policy.Allow, "unverified"},
		{"skip = ['mail']", policy.Allow, "skip"},
	} {
		d := projectLayers(t, "[pins]\n"+c.keys).DecideServer(mailServer, policy.PinFacts{Status: policy.PinBroken})
		if d.Effect != c.want || d.Verdicts[0].Key != c.key {
			t.Errorf("%q: got %+v, want %s by %s", c.keys, d, c.want, c.key)
		}
	}
}

func TestZeroPinFactsVouchForNothing(t *testing.T) {
	for _, source := range []string{
		"",
		"[pins]\nchanged = 'allow'\nunverified = 'allow'",
		"[pins]\nunpinned = 'allow'\n[servers]\nallow = [{ url = 'https://*.example.com/*' }]",
	} {
		if d := projectLayers(t, source).DecideServer(mailServer, policy.PinFacts{}); d.Effect != policy.Deny {
			t.Errorf("%q: got %+v", source, d)
		}
	}
}

func TestBasisSaysWhatServersGoesBy(t *testing.T) {
	const (
		allowList = "[servers]\nallow = [{ url = 'https://*.example.com/*' }]"
		denyName  = "[servers]\ndeny = [{ name = 'mail' }]"
		apart     = allowList + "\napart = [['mail'], ['web']]"
	)
	for _, c := range []struct {
		source string
		facts  policy.PinFacts
		denial string
	}{
		{allowList, policy.PinFacts{Basis: policy.ByLaunch}, "it has a command or URL that is not on the allow list"},
		{allowList, policy.PinFacts{Basis: policy.ByName}, ""},
		{denyName, policy.PinFacts{Basis: policy.ByName}, "it is on the deny list"},
		{
			apart, policy.PinFacts{Basis: policy.ByName, Others: []string{"web"}},
			`it may not be in one session with "web"`,
		},
		{denyName, policy.PinFacts{Basis: policy.ByRecord}, ""},
		{"", policy.PinFacts{Basis: policy.ByRecord, Denial: "it was"}, "it was"},
		{"mode = 'audit'\n" + denyName, policy.PinFacts{}, ""},
	} {
		c.facts.Status = policy.PinOK
		want := policy.Allow
		if c.denial != "" {
			want = policy.Deny
		}
		d := projectLayers(t, c.source).DecideServer(mailServer, c.facts)
		if d.Denial != c.denial || d.Effect != want || d.Pins != policy.Allow {
			t.Errorf("%q with %+v: got %+v", c.source, c.facts, d)
		}
	}
}

func TestStoredPinFactsHoldNoLaunch(t *testing.T) {
	facts := policy.PinFacts{Launch: policy.Launch{Command: []string{"mail", "--token", "hunter2"}}}
	if data, err := json.Marshal(facts); err != nil || strings.Contains(string(data), "hunter2") {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestEnforcedLeavesTheLayersAsTheyAre(t *testing.T) {
	layers := projectLayers(t, "mode = 'audit'")
	unpinned := policy.PinFacts{Status: policy.PinUnpinned}
	if d := layers.Enforced().DecideServer(mailServer, unpinned); d.Effect != policy.Deny {
		t.Errorf("enforced: got %s", d.Effect)
	}
	if d := layers.DecideServer(mailServer, unpinned); d.Effect != policy.Allow {
		t.Errorf("afterwards: got %s", d.Effect)
	}
}

func TestAnEarlierDenialCountsOnEveryBasis(t *testing.T) {
	for _, basis := range []policy.Basis{policy.ByLaunch, policy.ByName, policy.ByRecord} {
		facts := policy.PinFacts{Status: policy.PinOK, Basis: basis, Denial: "it is on the deny list"}
		if d := projectLayers(t, "").DecideServer(mailServer, facts); d.Effect != policy.Deny {
			t.Errorf("basis %d: got %+v", basis, d)
		}
	}
}
