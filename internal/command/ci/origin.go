package ci

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/git"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
)

// An origin is where files are read from. With --policy-ref, a path inside the repository
// is read from that commit. Every other path is read from the disk. Paths are absolute.
type origin struct{ git.Revision } // zero without --policy-ref

// disk returns the origin that reads every file from the disk.
func disk() origin { return origin{} }

func openOrigin(m *machine.Machine, ref string) (origin, error) {
	if ref == "" {
		return disk(), nil
	}
	if m.GitRoot == "" {
		return origin{}, show.Hint(errors.New("--policy-ref needs a git repository"), "run this in a checkout")
	}
	revision, err := git.OpenRevision(m.GitRoot, ref)
	if err != nil {
		err = fmt.Errorf("--policy-ref %s: %w", ref, err)
		return origin{}, show.Hint(err, "fetch that branch first; a shallow checkout does not have it")
	}
	return origin{revision}, nil
}

func (o origin) read(path string) ([]byte, error) {
	if _, fromCommit := o.PathIn(path); fromCommit {
		return o.Read(path)
	}
	return files.Read(path, claude.MaxFile)
}

// list returns the files under dir. A missing folder has none.
func (o origin) list(dir string) ([]string, error) {
	if _, fromCommit := o.PathIn(dir); fromCommit {
		return o.List(dir)
	}
	return listOnDisk(dir)
}

// ofProject returns where the project's policy is read from.
func (o origin) ofProject() policyfile.Origin {
	if o.Ref == "" {
		return policyfile.Disk()
	}
	return policyfile.Origin{Read: o.Read, ReadBase: o.ReadNoLinks}
}

// ofJob returns where the policy of --policy is read from. The checkout decides none of its files.
func (o origin) ofJob() policyfile.Origin {
	read := func(path string) ([]byte, error) {
		path = o.fromRoot(path)
		if o.isJobsOwn(path) {
			return policyfile.Disk().Read(path)
		}
		return o.ReadNoLinks(path)
	}
	return policyfile.Origin{Read: read, ReadBase: read}
}

// fromRoot spells a path that enters the checkout through a link as one from the checkout's top, so that it is
// not taken for a file of the job's. The checkout's own links are left as they are.
func (o origin) fromRoot(path string) string {
	parent := filepath.Dir(path)
	if o.Ref == "" || parent == path {
		return path
	}
	path = filepath.Join(o.fromRoot(parent), filepath.Base(path))
	if _, inside := o.PathIn(path); inside {
		return path
	}
	return cmp.Or(o.target(path), path)
}

// target returns where path leads once its links are resolved, if that is in the checkout.
func (o origin) target(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	realRoot, _ := filepath.EvalSymlinks(o.Root)
	rest, inside := files.Inside(realRoot, resolved)
	if err != nil || !inside {
		return ""
	}
	return filepath.Join(o.Root, rest)
}

// isJobsOwn reports whether a file is in neither the commit nor the checkout's index. Then the job made it,
// and the job is trusted.
func (o origin) isJobsOwn(path string) bool {
	if _, inside := o.PathIn(path); !inside {
		return true
	}
	_, err := o.Read(path)
	return files.Missing(err) && !o.tracked(path)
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
	target := o.target(path)
	return target != "" && o.inIndex(target)
}

// inIndex reports whether the checkout's index has path. If git cannot
// tell, it reports true, so that the file is not trusted as the job's own.
func (o origin) inIndex(path string) bool {
	name, fromCommit := o.PathIn(path)
	if !fromCommit {
		return false
	}
	out, err := o.Git("ls-files", "--recurse-submodules", "--", name)
	return err != nil || out != ""
}

// readFlag returns the content for a flag whose value is a file or JSON text, and a name for it in messages.
func (o origin) readFlag(flag, value, cwd string) (name string, data []byte, err error) {
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		return flag, []byte(value), nil
	}
	path := o.fromRoot(absolute(value, cwd))
	if o.isJobsOwn(path) {
		o = disk()
	}
	name = o.Name(path)
	data, err = o.read(path)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", flag, err)
	}
	return name, data, nil
}

// altered reports whether path is a file that the checkout adds to the commit, or changes.
func (o origin) altered(path string) bool {
	if o.Ref == "" {
		return false
	}
	path = o.fromRoot(path)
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
	for dir != o.Root && dir != filepath.Dir(dir) {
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
