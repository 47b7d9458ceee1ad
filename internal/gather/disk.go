package gather

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"hookpin/internal/store/files"
	"hookpin/policy"
)

// maxRead bounds a file that is searched for secrets.
const maxRead = 16 << 20

// disk is the real file system, as a policy.FS.
type disk struct{}

func (disk) Lstat(path string) (policy.FileKind, string) {
	info, err := os.Lstat(path)
	if err != nil {
		return policy.Missing, ""
	}
	if long, isShort := longName(path); isShort {
		return policy.Alias, long
	}
	// A junction on Windows is an irregular file.
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		if target, err := os.Readlink(path); err == nil {
			return policy.Link, target
		}
	}
	if info.IsDir() {
		return policy.Folder, ""
	}
	return policy.File, ""
}

func (disk) ReadDir(path string, limit int) (names []string, ok bool) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	for len(names) <= limit {
		more, err := f.Readdirnames(limit + 1 - len(names))
		names = append(names, more...)
		if err != nil {
			return names, errors.Is(err, io.EOF)
		}
	}
	return names, false
}

func (disk) ReadFile(path string) string {
	content, _ := readText(path)
	return content
}

func readText(path string) (string, error) {
	// A password manager may serve .env as a named pipe, and ask the person whenever that is opened.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	data, err := files.Read(path, maxRead)
	if err != nil {
		return "", err
	}
	return files.Decode(data)
}
