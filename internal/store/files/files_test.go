package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestReadStopsAtTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "f")
	if err := WritePrivate(path, []byte("12345")); err != nil {
		t.Fatal(err)
	}
	if data, err := Read(path, 5); string(data) != "12345" || err != nil {
		t.Errorf("at the limit: %q, %v", data, err)
	}
	if _, err := Read(path, 4); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	if _, err := ReadAll(strings.NewReader("12345"), 0, 4); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a stream past the limit: %v", err)
	}
	if _, err := Read(filepath.Join(path, "below"), 5); !Missing(err) {
		t.Errorf("below a file: %v", err)
	}
}

func TestWriteKeepsLinkAndMode(t *testing.T) {
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "link")
	err := errors.Join(
		Write(target, []byte("old"), 0o600),
		os.Symlink("target", link),
		Write(link, []byte("new"), 0o644),
	)
	if err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	entries, _ := os.ReadDir(folder)
	keptMode := info.Mode().Perm() == 0o600 || runtime.GOOS == "windows"
	if string(data) != "new" || !keptMode || len(entries) != 2 {
		t.Errorf("content %q, mode %v, %d files", data, info.Mode(), len(entries))
	}
}

func TestInsideComparesWholeSegments(t *testing.T) {
	top := t.TempDir()
	for path, want := range map[string]string{
		"shop":         ".",
		"shop/a/b":     "a/b",
		"shop/..a":     "..a",
		"shop-2/a":     "",
		"shop/../blog": "",
		".":            "",
	} {
		rest, ok := Inside(filepath.Join(top, "shop"), top+filepath.FromSlash("/"+path))
		if filepath.ToSlash(rest) != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v", path, rest, ok)
		}
	}
}

func TestSweepRemovesOnlyWhatIsOldAndUnused(t *testing.T) {
	dir := t.TempDir()
	cutoff := time.Now().Add(-time.Hour)
	old := cutoff.Add(-time.Minute)
	for name, changed := range map[string]time.Time{"old": old, "used": old, "young": time.Now()} {
		path := filepath.Join(dir, name)
		err := errors.Join(WritePrivate(filepath.Join(path, "f"), nil), os.Chtimes(path, changed, changed))
		if err != nil {
			t.Fatal(err)
		}
	}
	Sweep(dir, cutoff, func(path string) bool { return filepath.Base(path) == "used" })
	if left, _ := fs.Glob(os.DirFS(dir), "*"); !slices.Equal(left, []string{"used", "young"}) {
		t.Errorf("left %v", left)
	}
}

func TestDecode(t *testing.T) {
	for _, in := range []string{"é", "\xef\xbb\xbfé", "\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9"} {
		if got, err := Decode([]byte(in)); got != "é" || err != nil {
			t.Errorf("Decode(%q) = %q, %v", in, got, err)
		}
	}
}

func TestMoveAsidePutsTheFileBackIfTheChangeFails(t *testing.T) {
	path := filepath.Join(t.TempDir(), "program")
	wantAfter := func(change func() error, want string, fails bool) {
		t.Helper()
		err := MoveAside(path, change)
		if got, _ := os.ReadFile(path); string(got) != want || (err != nil) != fails {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	if err := Write(path, []byte("old"), 0o755); err != nil {
		t.Fatal(err)
	}
	wantAfter(func() error { return os.ErrPermission }, "old", true)
	wantAfter(func() error { return Write(path, []byte("new"), 0o755) }, "new", false)
}
