package policy_test

import (
	"fmt"
	"testing"

	"hookpin/policy"
)

// endingProcess is a disk on which process 1 is listed, and has ended by the time that its file is looked at.
type endingProcess struct{ disk }

func (d endingProcess) Lstat(name string) (policy.FileKind, string) {
	if name == "/proc/1/environ" {
		return policy.Missing, ""
	}
	return d.disk.Lstat(name)
}

func TestAProcessThatEndsDuringASearchDeniesNothing(t *testing.T) {
	facts := linux()
	files := facts.FS.(disk)
	for i := range 600 { // too many to look through
		files.files[fmt.Sprint("/proc/sys/", i)] = ""
	}
	facts.FS = endingProcess{files}
	for filter, want := range map[string]policy.Effect{"Lib*.dll": policy.Allow, "environ": policy.Deny} {
		search := call("Bash", `{"command":"grep -r --include='`+filter+`' x /proc"}`)
		wantEffect(t, filter, policy.Layers{}.Decide(search, facts), want)
	}
}
