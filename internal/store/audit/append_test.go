package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hookpin/internal/store/machine"
)

func line(id string) []byte {
	return (&Entry{Time: time.Unix(1e9, 0), CallID: id}).AppendLine(nil)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readIDs(t *testing.T, dir string) (ids []string, damaged int) {
	t.Helper()
	for e, err := range Read(dir) {
		if errors.Is(err, ErrDamaged) {
			damaged++
			continue
		}
		must(t, err)
		ids = append(ids, e.CallID)
	}
	return ids, damaged
}

func TestLogIsOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := filepath.Join(t.TempDir(), "state", "hookpin")
	must(t, Append(dir, Entry{}))
	for _, path := range []string{dir, filepath.Join(dir, FileName)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, FileName), 0o700))
	if err := Append(dir, Entry{}); err == nil || !strings.Contains(err.Error(), FileName) {
		t.Errorf("got %v", err)
	}
}

func TestRunLogGetsDuplicatesToo(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir(), RunDir: t.TempDir()}
	failed := func(dir string, err error) { t.Error(dir, err) }
	Record(m, Entry{CallID: "new"}, false, failed)
	Record(m, Entry{CallID: "duplicate"}, true, failed)
	for dir, want := range map[string][]string{m.StateDir: {"new"}, m.RunDir: {"new", "duplicate"}} {
		if ids, _ := readIDs(t, dir); !slices.Equal(ids, want) {
			t.Errorf("got %v, want %v", ids, want)
		}
	}
}

func TestParallelWritersLoseNothingAcrossRotations(t *testing.T) {
	const writers, each = 64, 40
	dir := t.TempDir()
	limit := int64(writers * each * len(line("00-00")) / (keepRotated - 1))
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for i := range each {
				if err := appendLine(dir, line(fmt.Sprintf("%02d-%02d", w, i)), limit); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	ids, damaged := readIDs(t, dir)
	distinct := len(slices.Compact(slices.Sorted(slices.Values(ids))))
	if len(ids) != writers*each || distinct != len(ids) || damaged > 0 {
		t.Errorf("got %d lines, %d distinct and %d damaged, want %d", len(ids), distinct, damaged, writers*each)
	}
	if numbers, _ := rotations(dir); len(numbers) == 0 && runtime.GOOS != "windows" {
		t.Error("the log was never rotated")
	}
}

func TestOldestFilesAreDropped(t *testing.T) {
	dir := t.TempDir()
	var want []string
	for i := range keepRotated + 5 {
		want = append(want, fmt.Sprint(i))
		must(t, appendLine(dir, line(want[i]), 1))
	}
	if ids, _ := readIDs(t, dir); !slices.Equal(ids, want[4:]) {
		t.Errorf("got %v, want %v", ids, want[4:])
	}
}

func TestUnfinishedLineCostsOnlyItself(t *testing.T) {
	cut := line("cut")
	fragments := []string{"{", string(cut[:40]), string(cut[:len(cut)-1]), "\x00\x00", strings.Repeat("x", 2*maxLine)}
	for _, fragment := range fragments {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, FileName), append(line("before"), fragment...), 0o600))
		must(t, Append(dir, Entry{CallID: "after"}))
		if ids, damaged := readIDs(t, dir); !slices.Equal(ids, []string{"before", "after"}) || damaged != 1 {
			t.Errorf("after %.50q: got %v and %d damaged", fragment, ids, damaged)
		}
	}
}

func TestKilledWritersLeaveTheLogUsable(t *testing.T) {
	const limit, writers = 2000, 8
	if dir := os.Getenv("AUDIT_TEST_DIR"); dir != "" {
		for i := 0; ; i++ {
			must(t, appendLine(dir, line("child"), limit))
			if i == 50 {
				fmt.Println("running")
			}
		}
	}
	dir := t.TempDir()
	var wg sync.WaitGroup
	for range writers {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "AUDIT_TEST_DIR="+dir)
		out, err := child.StdoutPipe()
		must(t, errors.Join(err, child.Start()))
		wg.Go(func() {
			first := make([]byte, 200)
			if n, _ := out.Read(first); string(first[:n]) != "running\n" {
				t.Errorf("a writer printed %q", first[:n])
			}
			_ = child.Process.Kill()
			_ = child.Wait()
		})
	}
	wg.Wait()
	must(t, appendLine(dir, line("after"), 1))
	if ids, damaged := readIDs(t, dir); len(ids) < 50 || ids[len(ids)-1] != "after" || damaged > writers {
		t.Errorf("got %d damaged lines and %v", damaged, ids)
	}
}

func TestFollowAcrossRotations(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not-yet")
	add := func(path string, data []byte) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		must(t, err)
		_, err = f.Write(data)
		must(t, errors.Join(err, f.Close()))
	}
	ctx, cancel := context.WithCancel(t.Context())
	steps := []func(){
		func() { must(t, appendLine(dir, line("1"), rotateAt)) },
		func() { // Two rotations between two looks, and a line half written.
			must(t, appendLine(dir, line("2"), rotateAt))
			must(t, appendLine(dir, line("3"), 1))
			must(t, appendLine(dir, line("4"), 1))
			add(filepath.Join(dir, FileName), line("6")[:30])
		},
		func() { // A writer that had opened the log before a rotation.
			add(rotatedPath(dir, 2), line("5"))
			add(filepath.Join(dir, FileName), line("6")[30:])
		},
		cancel,
	}
	var got []string
	nextStep := func() {
		steps[0]()
		steps = steps[1:]
	}
	for e, err := range Follow(ctx, dir, nextStep) {
		must(t, err)
		got = append(got, e.CallID)
	}
	if strings.Join(got, "") != "123456" {
		t.Errorf("got %s", got)
	}
}
