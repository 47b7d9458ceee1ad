package mcp

import (
	"os"
	"os/exec"
	"testing"

	"hookpin/internal/mcp/mcptest"
)

func TestListEndsAChildThatLeftTheGroup(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip(err)
	}
	e, log := serve(t, Stdio, mcptest.Spec{})
	const script = `
		setsid sh -c 'echo child $$ >>log; exec sleep 100' &
		until [ -s log ]; do sleep 0.01; done
		exec "$@"`
	e.Command = append([]string{"sh", "-c", script, "sh"}, e.Command...)
	e.Env[1] += ":" + os.Getenv("PATH")
	if _, err := listInTime(t, e); err != nil {
		t.Fatal(err)
	}
	if left := mcptest.Survivors(log); len(left) > 0 {
		t.Errorf("processes %v are left", left)
	}
}
