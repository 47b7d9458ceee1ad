package policyfile

import (
	"path/filepath"
	"testing"

	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

const extendsBase = "version = 1\nextends = ['base.toml']\n"

func TestVanishedPolicyKeepsWhatItExtends(t *testing.T) {
	m := scratchMachine(t)
	session := sessions.Open(m, "s")
	base := filepath.Join(m.ProjectDir, "base.toml")
	write(t, base, strictPolicy)
	write(t, Path(m, policy.Project), extendsBase)
	if _, err := forSession(m, session); err != nil {
		t.Fatal(err)
	}
	remove(t, base)
	remove(t, Path(m, policy.Project))
	if layers, err := forSession(m, session); !isStrict(layers) {
		t.Errorf("%+v, %v", layers, err)
	}
}

func TestStampFollowsWhatAPolicyExtends(t *testing.T) {
	m := scratchMachine(t)
	write(t, Path(m, policy.User), extendsBase)
	broken, _ := Layers(m)
	before := Stamp(m, broken)
	write(t, filepath.Join(m.ConfigDir, "base.toml"), strictPolicy)
	if Stamp(m, broken) == before {
		t.Error("the stamp is the same after the missing file was written")
	}
}
