// Package files reads with a bound and writes whole or not at all.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrTooLarge is the cause when input is past its limit.
var ErrTooLarge = errors.New("too large")

// Missing reports whether err says that there is no such file.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Read returns the content of a regular file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	data, err := ReadAll(f, info.Size(), limit)
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	return data, err
}

// ReadAll reads r to its end, expecting size bytes, if that is not 0, and refusing more than limit.
func ReadAll(r io.Reader, size, limit int64) (data []byte, err error) {
	switch r = io.LimitReader(r, limit+1); {
	case size == 0:
		data, err = io.ReadAll(r)
	case size <= limit:
		buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = buf.ReadFrom(r)
		data = buf.Bytes()
	}
	if max(size, int64(len(data))) > limit {
		return nil, fmt.Errorf("%w: the limit is %g MiB", ErrTooLarge, float64(limit)/(1<<20))
	}
	return data, err
}

// Write replaces a file that people keep, creating its folder if needed. An
// existing file keeps its mode, a new one gets perm, and a symbolic link keeps
// pointing at the file. A crash leaves either the old content or the new.
func Write(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm()
	}
	return replace(path, data, perm, 0o755, (*os.File).Sync)
}

// WritePrivate replaces a file that only its owner may read, in folders that
// only its owner may enter. It does not wait for the disk.
func WritePrivate(path string, data []byte) error {
	return replace(path, data, 0o600, 0o700, func(*os.File) error { return nil })
}

// unfinished matches the name that a file has while it is written.
const unfinished = ".hookpin-*.tmp"

// RemoveUnfinished removes what killed writers left in a folder. A writer that is still at work there fails.
func RemoveUnfinished(folder string) {
	names, _ := fs.Glob(os.DirFS(folder), unfinished)
	for _, name := range names {
		_ = os.Remove(filepath.Join(folder, name))
	}
}

func replace(path string, data []byte, perm, folderPerm fs.FileMode, flush func(*os.File) error) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, folderPerm); err != nil {
		return err
	}
	f, err := os.CreateTemp(folder, unfinished)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Chmod(perm), flush(f), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// OpenPrivate opens or creates an owner-only file, and its folder if that is missing.
func OpenPrivate(path string, flag int) (*os.File, error) {
	f, err := os.OpenFile(path, flag|os.O_CREATE, 0o600)
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flag|os.O_CREATE, 0o600)
}

// Exists reports whether there is a file, folder or link at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
