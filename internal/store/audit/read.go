package audit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hookpin/internal/store/files"
)

// ErrDamaged is the cause for a line that is not an entry, such as one that a
// full disk cut short. Reading goes on after it; any other error ends it.
var ErrDamaged = errors.New("a damaged line")

const (
	maxLine      = 256 << 10 // above what AppendLine can write
	pollInterval = 200 * time.Millisecond
)

// Read returns the entries of the log in dir, rotated files included, in the
// order written. A missing log is empty.
func Read(dir string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) { (&reader{dir: dir, yield: yield}).catchUp() }
}

// Follow is Read that goes on with new entries, across rotations, until ctx
// ends. It calls idle whenever it is about to wait.
func Follow(ctx context.Context, dir string, idle func()) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for r := (&reader{dir: dir, yield: yield}); r.catchUp(); {
			idle()
			select {
			case <-ctx.Done():
				return
			case <-time.After(pollInterval):
			}
		}
	}
}

// A reader remembers how far it has read each file, by identity and not by
// name, so that a rotation neither repeats nor skips a line.
type reader struct {
	dir     string
	yield   func(Entry, error) bool
	places  []*place
	stopped bool
}

type place struct {
	file   fs.FileInfo
	offset int64
}

// catchUp yields what has not been read yet, and reports whether to go on.
func (r *reader) catchUp() bool {
	// All are opened before any is read, as a slow reader may see many rotations.
	opened, err := openAll(r.dir)
	var places []*place
	for _, f := range opened {
		if err == nil && !r.stopped {
			var p *place
			if p, err = r.place(f); err == nil {
				places = append(places, p)
				err = r.readFrom(f, p)
			}
		}
		_ = f.Close()
	}
	r.places = places
	if err != nil {
		r.yield(Entry{}, err)
	}
	return err == nil && !r.stopped
}

// openAll opens the log's files, oldest first, starting again if a rotation gets in between.
func openAll(dir string) ([]*os.File, error) {
	for {
		numbers, err := rotations(dir)
		var opened []*os.File
		open := func(path string) {
			if f, openErr := os.Open(path); openErr == nil {
				opened = append(opened, f)
			} else if !files.Missing(openErr) {
				err = openErr
			}
		}
		for _, n := range numbers {
			open(rotatedPath(dir, n))
		}
		open(filepath.Join(dir, FileName))
		if after, _ := rotations(dir); err != nil || slices.Equal(numbers, after) {
			return opened, err
		}
		for _, f := range opened {
			_ = f.Close()
		}
	}
}

func (r *reader) place(f *os.File) (*place, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	for _, p := range r.places {
		// A file that has shrunk was emptied by hand.
		if os.SameFile(p.file, info) && info.Size() >= p.offset {
			return &place{info, p.offset}, nil
		}
	}
	return &place{file: info}, nil
}

// readFrom leaves an unfinished last line for later: it may still be being written.
func (r *reader) readFrom(f *os.File, p *place) error {
	if p.offset == p.file.Size() {
		return nil
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(f, p.offset, p.file.Size()-p.offset), maxLine)
	for length := 0; !r.stopped; {
		line, err := lines.ReadSlice('\n')
		length += len(line)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		e, err := parseLine(string(line))
		if length > len(line) {
			e, err = Entry{}, ErrDamaged
		}
		if err != nil && !errors.Is(err, ErrDamaged) {
			return fmt.Errorf("%s: %w", f.Name(), err)
		}
		p.offset, length = p.offset+int64(length), 0
		r.stopped = !r.yield(e, err)
	}
	return nil
}
