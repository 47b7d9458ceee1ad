package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/store/files"
)

// maxOutput bounds what git prints: a list of files, or one file.
const maxOutput = 512 << 20

// A Revision is one commit of a repository, read by running git. Its methods take absolute paths in the work tree.
type Revision struct {
	Root   string // of the work tree
	Ref    string // as the person wrote it
	Commit string // its hash
}

// OpenRevision returns the commit that ref names in the repository at root.
func OpenRevision(root, ref string) (Revision, error) {
	r := Revision{Root: root, Ref: ref}
	commit, err := r.Git("rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	r.Commit = strings.TrimSpace(commit)
	return r, err
}

// Git runs git in the repository, and returns its output.
func (r Revision) Git(args ...string) (string, error) {
	out, err := r.run(args, "", func(out *bufio.Reader) ([]byte, error) { return files.ReadAll(out, 0, maxOutput) })
	return string(out), err
}

// run runs git, and returns what read makes of its output.
func (r Revision) run(args []string, stdin string, read func(*bufio.Reader) ([]byte, error)) ([]byte, error) {
	options := []string{"--literal-pathspecs", "--no-replace-objects", "-C", r.Root}
	cmd := exec.Command("git", append(options, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	data, readErr := read(bufio.NewReader(stdout))
	_ = stdout.Close() // this ends a git that has more to print
	err = cmd.Wait()
	if err != nil && stderr.Len() > 0 {
		return nil, errors.New(strings.TrimSpace(stderr.String()))
	}
	return data, cmp.Or(readErr, err)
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
	return r.ReadObject(r.Commit+":"+name, r.Name(path), maxOutput)
}

// ReadObject returns a file of at most limit bytes, given its hash or "COMMIT:NAME". name is for messages.
func (r Revision) ReadObject(object, name string, limit int64) ([]byte, error) {
	args := []string{"cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks"}
	// git prints a line in that format, then the content, then a newline of its own.
	return r.run(args, object+"\n", func(out *bufio.Reader) ([]byte, error) {
		header, _ := out.ReadString('\n') // if there is none, git says why
		if strings.HasSuffix(header, " missing\n") {
			return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		}
		var size int64
		if _, err := fmt.Sscanf(header, "blob %d\n", &size); err != nil {
			return nil, fmt.Errorf("%s is not a file, or is a link that leaves the repository", name)
		}
		data, err := files.ReadAll(io.LimitReader(out, size), size, limit)
		if err != nil {
			return nil, fmt.Errorf("%s is %w", name, err)
		}
		_, err = out.ReadByte()
		return data, err
	})
}

// ReadNoLinks is Read for a path of which no part may be a link.
func (r Revision) ReadNoLinks(path string) ([]byte, error) {
	if name, inside := r.PathIn(path); inside { // otherwise Read says so
		entries, err := r.lsTree(append([]string{r.Commit, "--"}, Parts(name)...)...)
		if err != nil {
			return nil, err
		}
		if err := entries.CheckNoLinks(name); err != nil {
			return nil, fmt.Errorf("%s:%w", r.Ref, err)
		}
	}
	return r.Read(path)
}

// List returns the commit's files under dir. A missing folder has none.
func (r Revision) List(dir string) ([]string, error) {
	dirName, _ := r.PathIn(dir)
	entries, err := r.lsTree("-r", r.Commit, "--", dirName+"/")
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		paths = append(paths, filepath.Join(r.Root, name))
	}
	return paths, err
}
