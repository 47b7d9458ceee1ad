package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"hookpin/internal/store/files"
)

// A Revision is one commit of a repository, read by running git. Its methods take absolute paths in the work tree.
type Revision struct {
	Root   string // of the work tree
	Ref    string // as the person wrote it
	Commit string // its hash
}

// OpenRevision returns the commit that ref names in the repository at root.
func OpenRevision(root, ref string) (Revision, error) {
	r := Revision{Root: root, Ref: ref}
	commit, err := r.Git("", "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	r.Commit = strings.TrimSpace(commit)
	return r, err
}

// Git runs git in the repository, and returns its output.
func (r Revision) Git(stdin string, args ...string) (string, error) {
	options := []string{"--literal-pathspecs", "--no-replace-objects", "-C", r.Root}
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

// PathIn returns git's name for path, and whether it lies in the repository. Nothing lies in the zero Revision.
func (r Revision) PathIn(path string) (name string, inside bool) {
	if r.Commit == "" {
		return "", false
	}
	rest, inside := files.Inside(r.Root, path)
	return filepath.ToSlash(rest), inside
}

// Name returns path as a message should show it.
func (r Revision) Name(path string) string {
	if name, inside := r.PathIn(path); inside {
		return r.Ref + ":" + name
	}
	return path
}

// Read returns a file as the commit has it. It follows a link that stays in the repository.
func (r Revision) Read(path string) ([]byte, error) {
	name, inside := r.PathIn(path)
	if !inside {
		return nil, fmt.Errorf("%s is outside the repository", path)
	}
	out, err := r.Git(r.Commit+":"+name+"\n", "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	if err != nil {
		return nil, err
	}
	// git prints a line with the object's type, then the content, then a newline of its own.
	header, content, _ := strings.Cut(out, "\n")
	switch {
	case header == "blob":
		return []byte(strings.TrimSuffix(content, "\n")), nil
	case strings.HasSuffix(header, " missing"):
		return nil, fmt.Errorf("%s: %w", r.Name(path), fs.ErrNotExist)
	}
	return nil, fmt.Errorf("%s is not a file, or is a link that leaves the repository", r.Name(path))
}

// ReadNoLinks is Read for a path of which no part may be a link.
func (r Revision) ReadNoLinks(path string) ([]byte, error) {
	const linkMode, submoduleMode = "120000 ", "160000 "
	for part := path; part != r.Root; part = filepath.Dir(part) {
		name, inside := r.PathIn(part)
		if !inside {
			break // Read says so
		}
		entry, err := r.Git("", "ls-tree", r.Commit, "--", name)
		switch {
		case err != nil:
			return nil, err
		case strings.HasPrefix(entry, linkMode):
			return nil, fmt.Errorf("%s is a link, which is not followed", r.Name(part))
		case strings.HasPrefix(entry, submoduleMode):
			return nil, fmt.Errorf("%s is a submodule, whose files the commit does not hold", r.Name(part))
		}
	}
	return r.Read(path)
}

// List returns the commit's files under dir. A missing folder has none.
func (r Revision) List(dir string) ([]string, error) {
	dirName, _ := r.PathIn(dir)
	out, err := r.Git("", "ls-tree", "-r", "-z", "--name-only", r.Commit, "--", dirName+"/")
	var paths []string
	for name := range strings.FieldsFuncSeq(out, func(c rune) bool { return c == 0 }) {
		paths = append(paths, filepath.Join(r.Root, name))
	}
	return paths, err
}
