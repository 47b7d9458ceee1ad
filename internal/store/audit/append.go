package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// FileName is the log's name. A full one becomes audit.N.jsonl, with N counting up.
const FileName = "audit.jsonl"

const (
	rotateAt = 32 << 20
	keep     = 10 // rotated files
)

// Append adds e to the log in dir, creating both if need be.
func Append(dir string, e Entry) error {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.concealOddNames()
	if err := appendLine(dir, e.AppendLine(make([]byte, 0, 1024)), rotateAt); err != nil {
		return fmt.Errorf("the audit log: %w", err)
	}
	return nil
}

// Record adds e to the log in the state folder, and under "hookpin run" to the run's own log too.
// It calls failed for each of those folders whose log cannot be written.
//
// A duplicate is an event that another registration of the hook has already recorded.
// That one may have been outside the run, so the run's log still gets it.
func Record(m *machine.Machine, e Entry, duplicate bool, failed func(dir string, err error)) {
	var dirs []string
	if !duplicate {
		dirs = append(dirs, m.StateDir)
	}
	if m.RunDir != "" {
		dirs = append(dirs, m.RunDir)
	}
	for _, dir := range dirs {
		if err := Append(dir, e); err != nil {
			failed(dir, err)
		}
	}
}

// appendLine takes no lock: the system keeps appends whole and in order. A
// writer that opened the log just before a rotation adds to the rotated file.
func appendLine(dir string, line []byte, limit int64) error {
	f, info, err := openLog(dir)
	if err != nil {
		return err
	}
	var rotateErr error
	if info.Size() >= limit {
		// The line is written even if the log cannot be rotated.
		rotateErr = errors.Join(f.Close(), rotate(dir, limit))
		if f, _, err = openLog(dir); err != nil {
			return err
		}
	}
	return errors.Join(writeLine(f, line), f.Close(), rotateErr)
}

func openLog(dir string) (*os.File, fs.FileInfo, error) {
	// O_NONBLOCK means nothing to a file, but spares the four system calls with which os would set and clear it.
	f, err := files.OpenPrivate(filepath.Join(dir, FileName), os.O_RDWR|os.O_APPEND|syscall.O_NONBLOCK)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", f.Name())
	}
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, info, nil
}

// writeLine writes line, and once more if it landed on the end of a line that
// an earlier writer left unfinished. Looking before writing would mistake a
// line that is still being written for such a one.
func writeLine(f *os.File, line []byte) error {
	for {
		if _, err := f.Write(line); err != nil {
			return err
		}
		end, err := f.Seek(0, io.SeekCurrent)
		start := end - int64(len(line))
		if err != nil || start <= 0 {
			return err
		}
		var before [1]byte
		if _, err := f.ReadAt(before[:], start-1); err != nil || before[0] == '\n' {
			return err
		}
	}
}

// rotate is one rename, so a kill leaves it done or not done.
func rotate(dir string, limit int64) error {
	unlock, err := files.Lock(filepath.Join(dir, "audit.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	path := filepath.Join(dir, FileName)
	if info, err := os.Stat(path); err != nil || info.Size() < limit {
		return nil //nolint:nilerr // Another writer has rotated it.
	}
	numbers, err := rotations(dir)
	if err != nil {
		return err
	}
	next := 1
	if len(numbers) > 0 {
		next += numbers[len(numbers)-1]
	}
	if err := os.Rename(path, rotatedPath(dir, next)); err != nil {
		if runtime.GOOS == "windows" {
			return nil // It cannot be renamed while another process has it open; a later writer will.
		}
		return err
	}
	for _, n := range numbers[:max(0, len(numbers)+1-keep)] {
		err = errors.Join(err, os.Remove(rotatedPath(dir, n)))
	}
	return err
}

func rotatedPath(dir string, n int) string {
	return filepath.Join(dir, "audit."+strconv.Itoa(n)+".jsonl")
}

// rotations returns the numbers of the rotated files, oldest first.
func rotations(dir string) ([]int, error) {
	entries, err := os.ReadDir(dir)
	if files.Missing(err) {
		return nil, nil
	}
	var numbers []int
	for _, entry := range entries {
		n, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(entry.Name(), "audit."), ".jsonl"))
		if n > 0 && entry.Name() == rotatedPath("", n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}
