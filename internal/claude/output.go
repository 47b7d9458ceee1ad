package claude

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"hookpin/internal/store/files"
)

// maxOutput bounds the output of a command that is rewritten.
const maxOutput = 64 << 20

// An Output is the file in which the client collects what a shell command prints.
type Output struct {
	end  *os.File // the shell's own descriptor, which adds to the file
	file *os.File // the same file, for reading and for writing in place
}

// OpenOutput returns the Output that a shell's descriptor writes to. It knows the client's file only by its name,
// tasks/*.output, and refuses any other: after "exec >.env" the file is the person's, and must stay as it is.
func OpenOutput(descriptor *os.File) (*Output, error) {
	errOther := errors.New("it is not Claude Code's file of a command's output")
	info, err := descriptor.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, errOther
	}
	name, openAs := namesOf(descriptor)
	if filepath.Base(filepath.Dir(name)) != "tasks" || filepath.Ext(name) != ".output" {
		return nil, errOther
	}
	file, err := os.OpenFile(openAs, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(info, opened) {
		file.Close()
		return nil, errOther
	}
	return &Output{end: descriptor, file: file}, nil
}

// Close leaves the shell's descriptor open.
func (o *Output) Close() { o.file.Close() }

// Rewrite puts the output through filter. A job that the command left running may still add to the file, and the
// disk may be full. So Rewrite never shortens the file, and overwrites only what it has read: a shorter text is filled
// up with spaces, and for a longer one spaces are added first.
func (o *Output) Rewrite(filter func(string) (string, error)) error {
	const attempts = 4
	for range attempts {
		data, err := files.ReadAll(io.NewSectionReader(o.file, 0, maxOutput+1), 0, maxOutput)
		if err != nil {
			return err
		}
		text := strings.TrimRight(string(data), " ")
		filtered, err := filter(text)
		if err != nil || filtered == text {
			return err
		}
		room := len(data) - len(filtered)
		if room >= 0 {
			_, err = o.file.WriteAt([]byte(filtered+strings.Repeat(" ", room)), 0)
			return err
		}
		if _, err := o.end.WriteString(strings.Repeat(" ", -room)); err != nil {
			return err
		}
	}
	return errors.New("another process keeps adding to the output")
}
