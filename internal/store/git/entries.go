package git

import (
	"fmt"
	"path"
	"strings"
)

// Entries are files by git's names for them: from the top of the repository, with slashes.
type Entries map[string]Entry

// An Entry is what git knows of a file. A file that it does not track has none of it.
type Entry struct {
	mode   string
	Object string // the hash of its content in a commit
}

const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Entries returns all the commit's files.
func (r Revision) Entries() (Entries, error) { return r.lsTree("-r", r.Commit) }

func (r Revision) lsTree(args ...string) (Entries, error) {
	records, err := r.records(append([]string{"ls-tree", "-z"}, args...)...)
	entries := make(Entries, len(records))
	for _, record := range records { // "MODE TYPE OBJECT\tNAME"
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		entries[name] = Entry{mode: fields[0], Object: fields[2]}
	}
	return entries, err
}

// WorkTreeEntries returns the files that a commit of everything would hold: those that git tracks or does not ignore.
// Neither command that lists them looks at a file's content, for which git could run a filter.
func (r Revision) WorkTreeEntries() (Entries, error) {
	untracked, err := r.records("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	tracked, err := r.records("ls-files", "-z", "--stage")
	entries := make(Entries, len(untracked)+len(tracked))
	for _, name := range untracked {
		entries[name] = Entry{}
	}
	for _, record := range tracked { // "MODE OBJECT STAGE\tNAME"
		mode, _, _ := strings.Cut(record, " ")
		_, name, _ := strings.Cut(record, "\t")
		entries[name] = Entry{mode: mode}
	}
	return entries, err
}

// records runs a git command that ends each record with a NUL.
func (r Revision) records(args ...string) ([]string, error) {
	out, err := r.Git(args...)
	if err != nil || out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), nil
}

// CheckNoLinks returns an error, which starts with a name, if any part of name is a link or a submodule.
func (es Entries) CheckNoLinks(name string) error {
	for _, part := range Parts(name) {
		switch es[part].mode {
		case linkMode:
			return LinkError(part)
		case submoduleMode:
			return fmt.Errorf("%s is a submodule, whose files the commit does not hold", part)
		}
	}
	return nil
}

// LinkError says that the file with this name was not read, because it is a link.
func LinkError(name string) error { return fmt.Errorf("%s is a link, which is not followed", name) }

// Parts returns a file's name, and then those of the folders above it.
func Parts(name string) (parts []string) {
	for part := path.Clean(name); part != path.Dir(part); part = path.Dir(part) {
		parts = append(parts, part)
	}
	return parts
}
