package policy_test

import (
	"testing"

	"hookpin/policy"
)

func TestALinkOnTheWayToAGuardedFileIsGuarded(t *testing.T) {
	facts := linux()
	for name, content := range map[string]string{
		"shared/base.toml": "version = 1", "shared/settings.json": "{}",
		"project/vendor/shared": "-> ../../shared", "project/web/.claude": "-> ../../shared",
	} {
		facts.FS.(disk).files["/home/dev/"+name] = content
	}
	read := func(_ policy.Document, key, name string) (policy.Document, error) {
		return policy.Document{Name: name, Path: "/home/dev/project/" + name, Text: "version = 1", Key: key}, nil
	}
	p, err := new(policy.Policy).Extend(localFile("version = 1\nextends = ['vendor/shared/base.toml']"), read)
	if err != nil {
		t.Fatal(err)
	}
	layers := policy.Layers{{Scope: policy.Project, Policy: p}}
	for command, want := range map[string]policy.Effect{
		"rm vendor/shared":              policy.Ask,
		"unlink vendor/shared":          policy.Ask,
		"mv vendor/shared vendor/old":   policy.Ask,
		"ln -sfn /tmp/x vendor/shared":  policy.Ask,
		"mv -T /tmp/x vendor/shared":    policy.Ask,
		"rm web/.claude":                policy.Ask,
		"ln -s /tmp/x docs/.claude":     policy.Ask,
		"ls vendor/shared":              policy.Allow,
		"rm link-in link-out":           policy.Allow,
		"rm -f docs/.claude":            policy.Allow,
		"ln -s ../../notes vendor/more": policy.Allow,
		"ln -sfn ../docs link-in":       policy.Allow,
	} {
		wantEffect(t, command, layers.Decide(call("Bash", `{"command":"`+command+`"}`), facts), want)
	}
}
