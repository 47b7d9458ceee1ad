package allow

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// A Target is the policy file to edit.
type Target uint8

// The targets.
const (
	Local   Target = iota // the person's own additions to the project's policy
	Project               // the policy that the team shares
	User                  // the person's policy for every project
)

func (t Target) scope() policy.Scope {
	if t == User {
		return policy.User
	}
	return policy.Project
}

// The texts that new files start with.
const (
	newLocal = `# Your own additions to this project's hookpin policy. Git ignores this file.
version = 1
`
	newProject = `# This project's hookpin policy. "hookpin test" checks it.
version = 1
`
	newUser = `# Your own hookpin policy. It holds in every project, on top of the built-in
# rules, and no project can loosen it. "hookpin test" checks it.
version = 1

# Let a project's "approve" entries skip Claude Code's prompt, as they do without this file.
trust_approvals = true
`
)

// A file is a policy file as it was read, and its text with the edits so far.
type file struct {
	path     string
	original []byte
	isNew    bool
	text     string
}

func openFile(m *machine.Machine, target Target) (*file, error) {
	var f file
	switch target {
	case Local:
		f = file{path: policyfile.LocalPath(m), text: newLocal}
		if err := policyfile.CheckLocal(m); err != nil {
			return nil, err
		}
	case Project:
		f = file{path: policyfile.Path(m, policy.Project), text: newProject}
	case User:
		f = file{path: policyfile.Path(m, policy.User), text: newUser}
		if m.UserLayer {
			f.text = policy.DefaultUser // which has stood in for the file until now
		}
	}
	var err error
	f.original, err = files.Read(f.path, policy.MaxSize)
	f.isNew = files.Missing(err)
	if f.isNew {
		return &f, nil
	}
	if err != nil {
		return nil, err
	}
	f.text, err = files.Decode(f.original)
	return &f, err
}

// write saves the text, unless the file has changed while the person read the question.
func (f *file) write() error {
	current, _ := files.Read(f.path, policy.MaxSize) // a file that can no longer be read differs too
	if !bytes.Equal(current, f.original) {
		return show.Hint(errors.New(f.path+" has changed meanwhile"), `run "hookpin allow" again`)
	}
	data, err := f.encode()
	if err != nil {
		return err
	}
	return files.Write(f.path, data, 0o644)
}

// encode returns the text in the encoding that the file had.
func (f *file) encode() ([]byte, error) {
	data, err := encodingOf(f.original).NewEncoder().Bytes([]byte(f.text))
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", f.path, err)
	}
	return data, nil
}

// encodingOf returns the encoding that puts back the byte order mark which files.Decode dropped.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\ufeff")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}
