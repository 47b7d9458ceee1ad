package policyfile

import (
	"errors"
	"path/filepath"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// frozenAllowFile is the name of a policy's allow_file under "hookpin run".
const frozenAllowFile = "allow_file"

// Freeze checks the user's or the project's policy, and copies it and its
// allow_file to where m.Frozen(dir) looks. It gets each file, by its path on
// this machine, from read, or from the disk if read is nil.
func Freeze(m *machine.Machine, scope policy.Scope, dir string, read func(path string) ([]byte, error)) error {
	source := newSource(m, scope)
	if read != nil {
		source.read = read
	}
	found := source.load()
	if found.policy == nil {
		return found.err // nil if there is no policy to copy
	}
	frozenPath := newSource(m.Frozen(dir), scope).path
	return errors.Join(
		files.WritePrivate(frozenPath, []byte(found.text)),
		files.WritePrivate(filepath.Join(filepath.Dir(frozenPath), frozenAllowFile), []byte(found.allowText)),
	)
}
