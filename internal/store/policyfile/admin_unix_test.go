//go:build unix

package policyfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

func isRoot() bool { return os.Geteuid() == 0 }

func TestOrganisationFileIsForAdministratorsOnly(t *testing.T) {
	m := scratchMachine(t)
	file := Path(m, policy.Organisation)
	write(t, file, "version = 1\n")
	if _, err := Layers(m); (err == nil) != isRoot() {
		t.Errorf("a file of user %d: %v", os.Geteuid(), err)
	}
	for _, mode := range []fs.FileMode{0o777, 0o775, 0o757} {
		for _, path := range []string{file, m.OrgDir, filepath.Dir(m.OrgDir)} {
			_ = os.Chmod(path, mode)
			layers, err := Layers(m)
			if layers.Broken() == nil || !strings.Contains(message(err), "others can write to") {
				t.Errorf("%s has mode %v: %v", path, mode, err)
			}
			_ = os.Chmod(path, 0o755)
		}
	}
}

func TestWhatAnOrganisationExtendsIsForAdministratorsOnly(t *testing.T) {
	if !isRoot() {
		t.Skip("only root can make the first file")
	}
	m := scratchMachine(t)
	base := filepath.Join(m.OrgDir, "base.toml")
	write(t, Path(m, policy.Organisation), extendsBase)
	write(t, base, strictPolicy)
	if layers, err := Layers(m); !isStrict(layers) {
		t.Errorf("%+v, %v", layers, err)
	}
	_ = os.Chmod(base, 0o666)
	if _, err := Layers(m); !strings.Contains(message(err), "others can write to "+base) {
		t.Errorf("got %v", err)
	}
}

// An ordinary user cannot make a file of root's, so this puts the owners and modes directly.
func TestWhichModesLeaveAFileToRoot(t *testing.T) {
	const someUser, someGroup = 1000, 1000
	tests := []struct {
		name         string
		uid          uint32
		mode         fs.FileMode
		othersMayAdd bool
		want         bool
	}{
		{name: "root's", mode: 0o644, want: true},
		{name: "another user's", uid: someUser, mode: 0o444},
		{name: "group-writable", mode: 0o664},
		{name: "world-writable", mode: 0o646},
		{name: "its own folder, sticky", mode: 0o777 | fs.ModeSticky},
		{name: "a folder above, sticky", mode: 0o777 | fs.ModeSticky, othersMayAdd: true, want: true},
		{name: "a folder above, group-writable", mode: 0o775, othersMayAdd: true},
		{name: "another user's folder above, sticky", uid: someUser, mode: 0o755 | fs.ModeSticky, othersMayAdd: true},
	}
	for _, tt := range tests {
		if got := rootOnly(&syscall.Stat_t{Uid: tt.uid, Gid: someGroup}, tt.mode, tt.othersMayAdd); got != tt.want {
			t.Errorf("%s: got %v", tt.name, got)
		}
	}
}

func TestOrganisationFileDecidesWhateverTheCopyHolds(t *testing.T) {
	m := scratchMachine(t)
	session := sessions.Open(m, "s")
	write(t, Path(m, policy.Organisation), strictPolicy)
	for name, planted := range plantedCopies(m) {
		plant(t, session, policy.Organisation, planted)
		layers, err := forSession(m, session)
		// An ordinary user's file is refused, and the copy must not replace it then either.
		fileDecides := layers.Broken() != nil
		if isRoot() {
			fileDecides = isStrict(layers)
		}
		if !fileDecides {
			t.Errorf("%s: %+v, %v", name, layers, err)
		}
	}
}
