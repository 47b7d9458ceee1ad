//go:build unix

package policyfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

func scratch(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := files.Write(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestOrganisationFileIsForAdministratorsOnly(t *testing.T) {
	top := scratch(t)
	m := &machine.Machine{Home: top, Root: top, OrgDir: top + "/org", ConfigDir: top + "/none", ProjectDir: top + "/none"}
	write(t, m.OrgDir+"/hookpin.toml", "version = 1\n")
	if _, err := Layers(m); (err == nil) != (os.Geteuid() == 0) {
		t.Errorf("a file of user %d: %v", os.Geteuid(), err)
	}
	for _, path := range []string{m.OrgDir + "/hookpin.toml", m.OrgDir, top} {
		_ = os.Chmod(path, 0o777)
		if layers, err := Layers(m); err == nil || layers.Broken() == nil || !strings.Contains(err.Error(), "others can write to") {
			t.Errorf("anyone can write %s: %v", path, err)
		}
		_ = os.Chmod(path, 0o755)
	}
}
