// Package files is how hookpin handles files: a read has a size limit, a write
// replaces the whole file or none of it, and a lock ends with its process.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge is the cause when input is past its limit.
var ErrTooLarge = errors.New("too large")

// Missing reports whether err says that there is no such file.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Open opens a regular file for reading, and returns its size.
func Open(path string) (f *os.File, size int64, err error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	f, err = openFile(path, os.O_RDONLY|syscall.O_NONBLOCK)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		_ = f.Close()
		return nil, 0, err
	}
	return f, info.Size(), nil
}

// Read returns the content of a regular file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	f, size, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := ReadAll(f, size, limit)
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	return data, err
}

// ReadAll reads r to its end, and refuses more than limit bytes. size is how many to expect, or 0 if that is not known.
func ReadAll(r io.Reader, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, tooLarge(limit)
	}
	data, err := readExpecting(io.LimitReader(r, limit+1), size)
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

// readExpecting allocates once if it knows the size: for 16 MiB, 1.5 ms and 17 MB against 3.8 ms and 36 MB.
func readExpecting(r io.Reader, size int64) ([]byte, error) {
	if size == 0 {
		return io.ReadAll(r)
	}
	buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := buf.ReadFrom(r)
	return buf.Bytes(), err
}

func tooLarge(limit int64) error {
	const mebibyte = 1 << 20
	return fmt.Errorf("%w: the limit is %g MiB", ErrTooLarge, float64(limit)/mebibyte)
}

// Exists reports whether there is a file, folder or link at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Decode returns a file's bytes as UTF-8, honouring and dropping a byte order mark.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return decoded, err
}

// Stamp changes when a file's size or time of change does. It is empty if there is no file.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d-%d", info.Size(), info.ModTime().UnixNano())
}
