package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	privateFile   fs.FileMode = 0o600
	privateFolder fs.FileMode = 0o700
	publicFolder  fs.FileMode = 0o755
)

// unfinished matches the name that a file has while it is written.
const unfinished = ".hookpin-*.tmp"

// An Edit is a file's content before and after a change that has not been written yet.
type Edit struct {
	Path          string
	Before, After []byte // Before is nil if there is no file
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
	return replace(path, data, writeOptions{perm: perm, folderPerm: publicFolder, waitForDisk: true})
}

// WritePrivate replaces a file that only its owner may read, in folders that
// only its owner may enter. It does not wait for the disk.
func WritePrivate(path string, data []byte) error {
	return replace(path, data, writeOptions{perm: privateFile, folderPerm: privateFolder})
}

type writeOptions struct {
	perm        fs.FileMode
	folderPerm  fs.FileMode // for folders that must be made
	waitForDisk bool
}

// replace writes a new file beside path, and renames it to path.
func replace(path string, data []byte, options writeOptions) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, options.folderPerm); err != nil {
		return err
	}
	f, err := os.CreateTemp(folder, unfinished)
	if err != nil {
		return err
	}
	err = fill(f, data, options)
	err = errors.Join(err, f.Close())
	if err == nil {
		err = rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func fill(f *os.File, data []byte, options writeOptions) error {
	if _, err := f.Write(data); err != nil {
		return err
	}
	if err := f.Chmod(options.perm); err != nil {
		return err
	}
	if options.waitForDisk {
		return f.Sync()
	}
	return nil
}

// RemoveUnfinished removes what killed writers left in a folder. A writer that is still at work there fails.
func RemoveUnfinished(folder string) {
	names, _ := fs.Glob(os.DirFS(folder), unfinished)
	for _, name := range names {
		_ = os.Remove(filepath.Join(folder, name))
	}
}

// OpenPrivate opens or creates an owner-only file, and its folder if that is missing.
func OpenPrivate(path string, flag int) (*os.File, error) {
	f, err := openFile(path, flag|os.O_CREATE)
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if err := os.MkdirAll(filepath.Dir(path), privateFolder); err != nil {
		return nil, err
	}
	return openFile(path, flag|os.O_CREATE)
}

// MoveAside gets a file that is in use out of the way, and calls change. If that fails, the file is put back.
// It goes to the temp folder or, where that is on another disk, stays for RemoveUnfinished.
func MoveAside(path string, change func() error) error {
	name := strings.Replace(unfinished, "*", rand.Text(), 1)
	aside := filepath.Join(os.TempDir(), name)
	if os.Rename(path, aside) != nil {
		aside = filepath.Join(filepath.Dir(path), name)
		if err := os.Rename(path, aside); err != nil {
			return err
		}
	}
	if err := change(); err != nil {
		return errors.Join(err, os.Rename(aside, path))
	}
	_ = os.Remove(aside) // it may still be in use
	return nil
}
