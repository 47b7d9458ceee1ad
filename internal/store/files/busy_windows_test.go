package files

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// holdBriefly opens a file as a virus scanner might, and lets nobody else at it for a moment.
func holdBriefly(t *testing.T, path string) {
	t.Helper()
	const unshared = 0
	name := windows.StringToUTF16Ptr(path)
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, unshared, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(50*time.Millisecond, func() { _ = windows.CloseHandle(handle) })
}

func TestAFileInUseIsWaitedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	if err := WritePrivate(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	holdBriefly(t, path)
	if err := WritePrivate(path, []byte("new")); err != nil {
		t.Error(err)
	}
	holdBriefly(t, path)
	if data, err := Read(path, 10); string(data) != "new" {
		t.Errorf("got %q, %v", data, err)
	}
	holdBriefly(t, path)
	f, err := OpenPrivate(path, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()

	// The wait has an end, and leaves the file as it was.
	err = WritePrivate(path, []byte("newer"))
	entries, _ := os.ReadDir(filepath.Dir(path))
	if data, _ := Read(path, 10); err == nil || string(data) != "new" || len(entries) != 1 {
		t.Errorf("got %q, %v and %d files", data, err, len(entries))
	}
}
