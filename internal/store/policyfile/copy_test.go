package policyfile

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

const (
	strictPolicy = "version = 1\n[tools]\ndeny = [\"Skill\"]\n"
	loosePolicy  = "version = 1\nmode = \"audit\"\n"
)

// isStrict reports whether the only layer is strictPolicy.
func isStrict(layers policy.Layers) bool {
	if len(layers) != 1 || layers[0].Policy == nil {
		return false
	}
	return !layers[0].Policy.Audit && layers.ToolEffect("Skill") == policy.Deny
}

func scratchMachine(t *testing.T) *machine.Machine {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m, err := machine.Find(machine.Env{"HOME=" + top, "USERPROFILE=" + top}, filepath.Join(top, "project"), top)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := files.Write(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func remove(t *testing.T, path string) {
	t.Helper()
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
}

func never() bool { return false }

func forSession(m *machine.Machine, session *sessions.Session) (policy.Layers, error) {
	layers := ForSession(m, session, Occasion{Accepts: never}).Current.Layers
	return layers, Faults(layers)
}

func message(err error) string { return fmt.Sprint(err) }

func plant(t *testing.T, session *sessions.Session, scope policy.Scope, content string) {
	t.Helper()
	if err := session.Write("policy-"+scope.String(), []byte(content)); err != nil {
		t.Fatal(err)
	}
}

// storedCopy spells the format out, with a sound checksum. more is added to its members.
func storedCopy(m *machine.Machine, text, more string) string {
	body := fmt.Sprintf(`{"start":%q,"root":%q,"text":%q,"included":null%s}`, m.Start, m.Root, text, more)
	return fmt.Sprintf("%x\n%s", sha256.Sum256([]byte(body)), body)
}

// plantedCopies are what someone who can write the state folder could try.
func plantedCopies(m *machine.Machine) map[string]string {
	return map[string]string{
		"a looser text":                 storedCopy(m, loosePolicy, ""),
		"the same text, and loose JSON": storedCopy(m, strictPolicy, `,"policy":{"version":1}`),
		"a broken text":                 storedCopy(m, "version = ", ""),
		"rubbish":                       "rubbish",
		"nothing":                       "",
	}
}

func TestFileDecidesWhateverTheCopyHolds(t *testing.T) {
	for _, scope := range []policy.Scope{policy.User, policy.Project} {
		m := scratchMachine(t)
		session := sessions.Open(m, "s")
		write(t, Path(m, scope), strictPolicy)
		for name, planted := range plantedCopies(m) {
			plant(t, session, scope, planted)
			if layers, err := forSession(m, session); !isStrict(layers) {
				t.Errorf("%s, %s: %+v, %v", scope, name, layers, err)
			}
		}
	}
}

func TestAcceptedPolicyIsCopied(t *testing.T) {
	m := scratchMachine(t)
	session := sessions.Open(m, "s")
	for _, text := range []string{strictPolicy, loosePolicy} {
		write(t, Path(m, policy.Project), text)
		ForSession(m, session, Occasion{Accepts: never})
		if stored, _ := session.Read("policy-project"); string(stored) != storedCopy(m, strictPolicy, "") {
			t.Errorf("after %q the copy is %q", text, stored)
		}
	}
}

func TestCopyNeverSpeaksForTheOrganisation(t *testing.T) {
	m := scratchMachine(t)
	session := sessions.Open(m, "s")
	for name, planted := range plantedCopies(m) {
		plant(t, session, policy.Organisation, planted)
		layers, err := forSession(m, session)
		if layers.Broken() == nil || !strings.Contains(message(err), "cannot stand in") {
			t.Errorf("%s: %+v, %v", name, layers, err)
		}
	}
	if layers, err := forSession(m, sessions.Open(m, "new")); len(layers) != 0 || err != nil {
		t.Errorf("a new session: %+v, %v", layers, err)
	}
}

func TestVanishedPolicyIsRestoredFromItsTextAlone(t *testing.T) {
	m := scratchMachine(t)
	session := sessions.Open(m, "s")
	plant(t, session, policy.Project, storedCopy(m, strictPolicy, `,"policy":{"version":1}`))
	if layers, err := forSession(m, session); !isStrict(layers) {
		t.Errorf("%+v, %v", layers, err)
	}
}

func TestVanishedPolicyWithADamagedCopyIsBroken(t *testing.T) {
	m := scratchMachine(t)
	session := sessions.Open(m, "s")
	whole := storedCopy(m, strictPolicy, "")
	for _, damaged := range []string{"", whole[:len(whole)-1], strings.Replace(whole, "Skill", "Skilm", 1)} {
		plant(t, session, policy.Project, damaged)
		layers, err := forSession(m, session)
		if layers.Broken() == nil || !strings.Contains(message(err), "the session's copy cannot be read") {
			t.Errorf("%q: %+v, %v", damaged, layers, err)
		}
	}
}

func TestVanishedPolicyKeepsItsRootAndAllowFile(t *testing.T) {
	before := scratchMachine(t)
	before.Start = filepath.Join(before.Root, "sub")
	session := sessions.Open(before, "s")
	list := filepath.Join(before.Root, "tools.txt")
	write(t, list, "mcp__mail__send\n")
	write(t, Path(before, policy.Project), strictPolicy+"allow_file = \"tools.txt\"\n")
	if _, err := forSession(before, session); err != nil {
		t.Fatal(err)
	}
	remove(t, list)
	remove(t, Path(before, policy.Project))

	after := before.WithRoot(before.Start)
	got := ForSession(after, session, Occasion{Accepts: never}).Current
	if !isStrict(got.Layers) || got.Machine.Root != before.Root || got.Machine.ProjectDir != before.ProjectDir {
		t.Errorf("%+v, %+v", got.Machine, got.Layers)
	}
	if after.Root != after.Start {
		t.Errorf("the machine's root was changed to %s", after.Root)
	}

	after.Start = filepath.Join(after.Home, "another")
	if layers, err := forSession(after, session); len(layers) != 0 || err != nil {
		t.Errorf("resumed in another project: %+v, %v", layers, err)
	}
}
