package ci

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// An origin is where files are read from. With --policy-ref, a path inside the repository
// is read from that commit. Every other path is read from the disk. Paths are absolute.
type origin struct {
	gitRoot string
	ref     string // as the person wrote it; empty without --policy-ref
	commit  string // the ref's hash
}

// disk returns the origin that reads every file from the disk.
func disk() origin { return origin{} }

func openOrigin(m *machine.Machine, ref string) (origin, error) {
	if ref == "" {
		return disk(), nil
	}
	if m.GitRoot == "" {
		return origin{}, show.Hint(errors.New("--policy-ref needs a git repository"), "run this in a checkout")
	}
	o := origin{gitRoot: m.GitRoot, ref: ref}
	commit, err := o.git("", "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		err = fmt.Errorf("--policy-ref %s: %w", ref, err)
		return origin{}, show.Hint(err, "fetch that branch first; a shallow checkout does not have it")
	}
	o.commit = strings.TrimSpace(commit)
	return o, nil
}

// git runs git in the repository, and returns its output.
func (o origin) git(stdin string, args ...string) (string, error) {
	options := []string{"--literal-pathspecs", "--no-replace-objects", "-C", o.gitRoot}
	cmd := exec.Command("git", append(options, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		err = errors.New(strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}

// gitPath returns git's name for path, and whether path is read from the commit.
func (o origin) gitPath(path string) (name string, fromCommit bool) {
	if o.ref == "" {
		return "", false
	}
	rest, inside := files.Inside(o.gitRoot, path)
	return filepath.ToSlash(rest), inside
}

// name returns path as a message should show it.
func (o origin) name(path string) string {
	if name, fromCommit := o.gitPath(path); fromCommit {
		return o.ref + ":" + name
	}
	return path
}

func (o origin) read(path string) ([]byte, error) {
	name, fromCommit := o.gitPath(path)
	if !fromCommit {
		return files.Read(path, claude.MaxFile)
	}
	out, err := o.git(o.commit+":"+name+"\n", "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	if err != nil {
		return nil, err
	}
	// git prints a line with the object's type, then the content, then a newline of its own.
	header, content, _ := strings.Cut(out, "\n")
	switch {
	case header == "blob":
		return []byte(strings.TrimSuffix(content, "\n")), nil
	case strings.HasSuffix(header, " missing"):
		return nil, fmt.Errorf("%s: %w", o.name(path), fs.ErrNotExist)
	}
	return nil, fmt.Errorf("%s is not a file, or is a link that leaves the repository", o.name(path))
}

// list returns the files under dir. A missing folder has none.
func (o origin) list(dir string) ([]string, error) {
	dirName, fromCommit := o.gitPath(dir)
	if !fromCommit {
		return listOnDisk(dir)
	}
	out, err := o.git("", "ls-tree", "-r", "-z", "--name-only", o.commit, "--", dirName+"/")
	var paths []string
	for name := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		paths = append(paths, filepath.Join(o.gitRoot, name))
	}
	return paths, err
}

func listOnDisk(dir string) ([]string, error) {
	var paths []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, filepath.Join(dir, name))
		}
		return err
	})
	if files.Missing(err) {
		return paths, nil
	}
	return paths, err
}

// tracked reports whether path, or the file that it links to, came with the checkout rather than from the job.
func (o origin) tracked(path string) bool {
	if o.inIndex(path) {
		return true
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	realRoot, _ := filepath.EvalSymlinks(o.gitRoot)
	rest, inside := files.Inside(realRoot, target)
	return inside && o.inIndex(filepath.Join(o.gitRoot, rest))
}

// inIndex reports whether the checkout's index has path. If git cannot
// tell, it reports true, so that the file is not trusted as the job's own.
func (o origin) inIndex(path string) bool {
	name, fromCommit := o.gitPath(path)
	if !fromCommit {
		return false
	}
	out, err := o.git("", "ls-files", "--recurse-submodules", "--", name)
	return err != nil || out != ""
}

// readFlag returns the content for a flag whose value is a file or JSON text, and a name for it in messages.
func (o origin) readFlag(flag, value, cwd string) (name string, data []byte, err error) {
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		return flag, []byte(value), nil
	}
	path := absolute(value, cwd)
	name = o.name(path)
	data, err = o.read(path)
	// A file that is in neither the commit nor the checkout's index was made by the job, which is trusted.
	madeByJob := files.Missing(err) && !o.tracked(path)
	if madeByJob {
		name = path
		data, err = disk().read(path)
	}
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", flag, err)
	}
	return name, data, nil
}

// altered reports whether path is a file that the checkout adds to the commit, or changes.
func (o origin) altered(path string) bool {
	if o.ref == "" {
		return false
	}
	info, err := os.Stat(path)
	isFile := err == nil && !info.IsDir()
	if !isFile || !o.tracked(path) {
		return false
	}
	// The contents are compared here, because the checkout's .gitattributes could hide a change from "git diff".
	onDisk, diskErr := disk().read(path)
	inCommit, commitErr := o.read(path)
	if diskErr != nil || commitErr != nil {
		return true
	}
	return withUnixNewlines(onDisk) != withUnixNewlines(inCommit)
}

func withUnixNewlines(data []byte) string { return strings.ReplaceAll(string(data), "\r\n", "\n") }

// foldersUpward returns dir and the folders above it, up to the top of the repository.
func (o origin) foldersUpward(dir string) []string {
	dirs := []string{dir}
	for dir != o.gitRoot && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

func absolute(path, cwd string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(cwd, path)
}
