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

// An origin is where files are read from: the disk, and a commit instead for
// those of the repository if there is a ref. Paths are absolute.
type origin struct {
	gitRoot     string
	ref, commit string
}

func openOrigin(m *machine.Machine, ref string) (origin, error) {
	if ref == "" {
		return origin{}, nil
	}
	if m.GitRoot == "" {
		return origin{}, show.Hint(errors.New("--policy-ref needs a git repository"), "run this in a checkout")
	}
	o := origin{gitRoot: m.GitRoot, ref: ref}
	commit, err := o.git("", "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return o, show.Hint(fmt.Errorf("--policy-ref %s: %w", ref, err), "fetch that branch first; a shallow checkout does not have it")
	}
	o.commit = strings.TrimSpace(commit)
	return o, nil
}

func (o origin) git(stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", append([]string{"--literal-pathspecs", "--no-replace-objects", "-C", o.gitRoot}, args...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		err = errors.New(strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}

// inCommit returns git's name for path, if the commit answers for it.
func (o origin) inCommit(path string) (string, bool) {
	rel, err := filepath.Rel(o.gitRoot, path)
	return filepath.ToSlash(rel), o.ref != "" && err == nil && filepath.IsLocal(rel)
}

// name returns path as a message should show it.
func (o origin) name(path string) string {
	if rel, ok := o.inCommit(path); ok {
		return o.ref + ":" + rel
	}
	return path
}

func (o origin) read(path string) ([]byte, error) {
	rel, ok := o.inCommit(path)
	if !ok {
		return files.Read(path, claude.MaxFile)
	}
	out, err := o.git(o.commit+":"+rel+"\n", "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	header, content, _ := strings.Cut(out, "\n")
	switch {
	case err != nil:
		return nil, err
	case header == "blob":
		return []byte(strings.TrimSuffix(content, "\n")), nil
	case strings.HasSuffix(header, " missing"):
		return nil, fmt.Errorf("%s: %w", o.name(path), fs.ErrNotExist)
	}
	return nil, fmt.Errorf("%s is not a file, or is a link that leaves the repository", o.name(path))
}

// list returns the files under dir. A missing folder has none.
func (o origin) list(dir string) (paths []string, err error) {
	rel, ok := o.inCommit(dir)
	if !ok {
		err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				paths = append(paths, filepath.Join(dir, name))
			}
			return err
		})
		if files.Missing(err) {
			err = nil
		}
		return paths, err
	}
	out, err := o.git("", "ls-tree", "-r", "-z", "--name-only", o.commit, "--", rel+"/")
	for name := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		paths = append(paths, filepath.Join(o.gitRoot, name))
	}
	return paths, err
}

// tracked reports whether path came with the checkout, rather than from the job.
func (o origin) tracked(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		root, _ := filepath.EvalSymlinks(o.gitRoot)
		if rel, err := filepath.Rel(root, target); err == nil && o.listed(filepath.Join(o.gitRoot, rel)) {
			return true
		}
	}
	return o.listed(path)
}

func (o origin) listed(path string) bool {
	rel, ok := o.inCommit(path)
	if !ok {
		return false
	}
	out, err := o.git("", "ls-files", "--recurse-submodules", "--", rel)
	return err != nil || out != ""
}

// readFlag returns the content for a flag that takes a file or JSON text, and
// a name for it. A file that the job made is read from the disk.
func (o origin) readFlag(flag, value, cwd string) (name string, data []byte, err error) {
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		return flag, []byte(value), nil
	}
	path := absolute(value, cwd)
	if data, err = o.read(path); files.Missing(err) && !o.tracked(path) {
		o = origin{}
		data, err = o.read(path)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", flag, err)
	}
	return o.name(path), data, err
}

// altered reports whether path is a file that the checkout adds to the commit, or changes.
func (o origin) altered(path string) bool {
	if info, err := os.Stat(path); o.ref == "" || err != nil || info.IsDir() || !o.tracked(path) {
		return false
	}
	// Not "git diff", which the checkout's attributes could steer.
	ours, errOurs := origin{}.read(path)
	theirs, errTheirs := o.read(path)
	unix := func(data []byte) string { return strings.ReplaceAll(string(data), "\r\n", "\n") }
	return errOurs != nil || errTheirs != nil || unix(ours) != unix(theirs)
}

// upward returns dir and the folders above it, as far as the commit answers for them.
func (o origin) upward(dir string) (dirs []string) {
	for ; dir != o.gitRoot && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return append(dirs, dir)
}

func absolute(path, cwd string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(cwd, path)
}
