//go:build e2e && linux

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/test/e2e/sandbox"
)

const powerShellHome = "powershell-home"

// offerPowerShell shows PowerShell's own folder in the sandbox, if pwsh is installed.
func offerPowerShell(stage string) error {
	if _, err := exec.LookPath("pwsh"); err != nil {
		return nil //nolint:nilerr // the tests that need it skip
	}
	home, err := exec.Command("pwsh", "-NoProfile", "-Command", "$PSHOME").Output()
	if err != nil {
		return errors.New("pwsh: " + err.Error())
	}
	return os.Symlink(strings.TrimSpace(string(home)), filepath.Join(stage, powerShellHome))
}

// needPowerShell puts pwsh on the box's PATH, or skips the test.
func needPowerShell(t *testing.T, box *sandbox.Box) {
	t.Helper()
	program := filepath.Join(sandbox.BinDir, powerShellHome, "pwsh")
	if !box.Exists(program) {
		t.Skip("pwsh is not installed")
	}
	box.Must("ln", "-s", program, box.Bin)
	box.Env = append(box.Env, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1")
}
