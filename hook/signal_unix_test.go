//go:build unix

package hook

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// The test runs itself again as an importer, which gets SIGTERM while the hook waits for a server.
func TestImporterKeepsItsSignals(t *testing.T) {
	if os.Getenv("BE_IMPORTER") != "" {
		r := newPinRig(t)
		r.pin()
		r.onRequest(func() {
			_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
			time.Sleep(time.Second)
		})
		r.call("send", "")
		return
	}
	importer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	importer.Env = []string{"BE_IMPORTER=1", "TMPDIR=" + t.TempDir()}
	out, err := importer.CombinedOutput()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("the signal did not end the importer: %v\n%s", err, out)
	}
}
