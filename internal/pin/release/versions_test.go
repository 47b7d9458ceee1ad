package release

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hookpin/internal/parse/runner"
	"hookpin/internal/pin"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

func TestOnlyALaterVersionFromNpxIsRefusedAndDiscarded(t *testing.T) {
	const installed = `{"packages": {"node_modules/notes": {"version": "1.2.0"}}}`
	for _, tt := range []struct {
		line, name, reviewed string
		refused              bool
	}{
		{"npx -y notes", "notes", "1.2.0", false},
		{"npx -y notes", "notes", "1.10.0", false},
		{"npx -y notes", "notes", "1.1.0", true},
		{"npx -y mail", "mail", "1.2.0", true},
		{"uvx gateway npx -y notes", "gateway", "0.3", false},
	} {
		m := &machine.Machine{StateDir: t.TempDir()}
		line := strings.Fields(tt.line)
		c := runner.Find(line)
		cutOff := Of(pin.Release{Before: time.Now(), Packages: map[string]string{tt.name: tt.reviewed}})
		lock := filepath.Join(installations(m, cutOff.before, c), "a1", "node_modules", ".package-lock.json")
		if err := files.WritePrivate(lock, []byte(installed)); err != nil {
			t.Fatal(err)
		}
		err := cutOff.Verify(m, c)
		cutOff.Variables(m, line, nil)
		if discarded := !files.Exists(lock); (err != nil) != tt.refused || discarded != tt.refused {
			t.Errorf("%s, reviewed at %s: %v, and discarded is %t", tt.line, tt.reviewed, err, discarded)
		}
	}
}
