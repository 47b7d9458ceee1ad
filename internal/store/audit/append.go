package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// FileName is the log's name. A full one becomes audit.N.jsonl, with N counting up.
const FileName = "audit.jsonl"

// Append adds e to the log in dir, creating both if need be.
func Append(dir string, e Entry) error {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.concealOddNames()
	if err := appendLine(dir, e.AppendLine(nil), rotateAt); err != nil {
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
		f, _, err = openLog(dir)
		if err != nil {
			return err
		}
	}
	return errors.Join(writeLine(f, line), f.Close(), rotateErr)
}

func openLog(dir string) (*os.File, fs.FileInfo, error) {
	// O_NONBLOCK keeps this from waiting if the log has been replaced by a pipe or a device.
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

// writeLine appends line. If that lands on the end of a line that a killed writer left unfinished, the two make
// one damaged line, so it writes line again. It cannot look before it writes: a line that another
// process is still writing would look unfinished too.
func writeLine(f *os.File, line []byte) error {
	for {
		if _, err := f.Write(line); err != nil {
			return err
		}
		whole, err := beganOnNewLine(f, len(line))
		if whole || err != nil {
			return err
		}
	}
}

// beganOnNewLine reports whether the length bytes just written to f start the file or follow a line feed.
func beganOnNewLine(f *os.File, length int) (bool, error) {
	end, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return false, err
	}
	start := end - int64(length)
	if start <= 0 {
		return true, nil
	}
	var before [1]byte
	_, err = f.ReadAt(before[:], start-1)
	return before[0] == '\n', err
}
