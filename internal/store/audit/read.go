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
	return func(yield func(Entry, error) bool) {
		r := reader{dir: dir, yield: yield}
		r.catchUp()
	}
}

// Follow is Read that goes on with new entries, across rotations, until ctx
// ends. It calls idle whenever it is about to wait.
func Follow(ctx context.Context, dir string, idle func()) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		r := reader{dir: dir, yield: yield}
		for {
			r.catchUp()
			if r.stopped {
				return
			}
			idle()
			select {
			case <-ctx.Done():
				return
			case <-time.After(pollInterval):
			}
		}
	}
}

// A Tail reads the entries that are added to a log after it was made.
type Tail struct {
	dir       string
	bookmarks []bookmark
}

// NewTail returns a Tail that stands at the end of the log in dir.
func NewTail(dir string) *Tail {
	t := &Tail{dir: dir}
	t.skipToEnd()
	return t
}

func (t *Tail) skipToEnd() {
	opened, _ := openAll(t.dir) // Read meets the same error
	defer closeAll(opened)
	t.bookmarks = nil
	for _, f := range opened {
		if info, err := f.Stat(); err == nil {
			t.bookmarks = append(t.bookmarks, bookmark{file: info, offset: info.Size()})
		}
	}
}

// Read returns the entries since the last Read. If reading stops early, the rest are skipped, so none comes twice.
func (t *Tail) Read() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		r := reader{dir: t.dir, yield: yield, bookmarks: t.bookmarks}
		r.catchUp()
		t.bookmarks = r.bookmarks
		if r.stopped {
			t.skipToEnd()
		}
	}
}

// A reader remembers how far it has read each file, by identity and not by
// name, so that a rotation neither repeats nor skips a line.
type reader struct {
	dir       string
	yield     func(Entry, error) bool
	bookmarks []bookmark
	stopped   bool // by the caller, or by an error
}

// A bookmark says how much of a file has been read.
type bookmark struct {
	file   fs.FileInfo
	offset int64
}

// catchUp yields what has not been read yet.
func (r *reader) catchUp() {
	if err := r.readFiles(); err != nil {
		r.stopped = true
		r.yield(Entry{}, err)
	}
}

func (r *reader) readFiles() error {
	// All are opened before any is read, since a rotation may remove one while a slow caller reads another.
	opened, err := openAll(r.dir)
	defer closeAll(opened)
	if err != nil {
		return err
	}
	var bookmarks []bookmark
	for _, f := range opened {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		offset, err := r.readLines(f, r.offsetIn(info), info.Size())
		if err != nil || r.stopped {
			return err
		}
		bookmarks = append(bookmarks, bookmark{file: info, offset: offset})
	}
	r.bookmarks = bookmarks
	return nil
}

// offsetIn returns where to go on reading a file. One that has shrunk was emptied by hand, and is read from its start.
func (r *reader) offsetIn(file fs.FileInfo) int64 {
	for _, b := range r.bookmarks {
		if os.SameFile(b.file, file) && file.Size() >= b.offset {
			return b.offset
		}
	}
	return 0
}

// readLines yields the lines of f between offset and end, and returns the offset after the last one.
// It leaves an unfinished last line for later, since that may still be being written.
func (r *reader) readLines(f *os.File, offset, end int64) (int64, error) {
	if offset == end {
		return offset, nil
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(f, offset, end-offset), int(min(end-offset+1, maxLine)))
	for !r.stopped {
		line, length, err := nextLine(lines)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return offset, err
		}
		entry, err := parseLine(line)
		if err != nil && !errors.Is(err, ErrDamaged) {
			return offset, fmt.Errorf("%s: %w", f.Name(), err)
		}
		offset += int64(length)
		r.stopped = !r.yield(entry, err)
	}
	return offset, nil
}

// nextLine returns the next line and its length. One that is too long
// for the buffer is skipped: it comes back empty, which reads as damaged.
func nextLine(lines *bufio.Reader) (line []byte, length int, err error) {
	line, err = lines.ReadSlice('\n')
	length = len(line)
	for errors.Is(err, bufio.ErrBufferFull) {
		var more []byte
		more, err = lines.ReadSlice('\n')
		length += len(more)
		line = nil
	}
	return line, length, err
}

// openAll opens the log's files, oldest first, starting again if a rotation gets in between.
// The caller closes them, even after an error.
func openAll(dir string) ([]*os.File, error) {
	for {
		numbers, err := rotations(dir)
		if err != nil {
			return nil, err
		}
		var paths []string
		for _, n := range numbers {
			paths = append(paths, rotatedPath(dir, n))
		}
		opened, err := openExisting(append(paths, filepath.Join(dir, FileName)))
		numbersAfter, _ := rotations(dir)
		if err != nil || slices.Equal(numbers, numbersAfter) {
			return opened, err
		}
		closeAll(opened)
	}
}

func openExisting(paths []string) ([]*os.File, error) {
	var opened []*os.File
	for _, path := range paths {
		f, _, err := files.Open(path)
		if files.Missing(err) {
			continue
		}
		if err != nil {
			return opened, err
		}
		opened = append(opened, f)
	}
	return opened, nil
}

func closeAll(opened []*os.File) {
	for _, f := range opened {
		_ = f.Close()
	}
}
