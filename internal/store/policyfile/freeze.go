package policyfile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// frozenIncluded lies beside a policy under "hookpin run". It holds the files that the policy names, as JSON.
const frozenIncluded = "included.json"

// Read returns the policy at path as one of this scope, with every file taken from origin. It is nil if there is none.
func Read(m *machine.Machine, scope policy.Scope, path string, origin Origin) (*policy.Policy, error) {
	found := sourceAt(m, scope, path, origin).load()
	return found.policy, found.err
}

// Freeze checks a policy as Read does, and copies it and the files that it names to where m.Frozen(dir) looks.
func Freeze(m *machine.Machine, scope policy.Scope, path string, origin Origin, dir string) error {
	found := sourceAt(m, scope, path, origin).load()
	if found.policy == nil {
		return found.err // nil if there is no policy to copy
	}
	if scope == policy.Job {
		// A job's policy may lie anywhere. As a base it is named in messages, and guarded for the job's later steps.
		base := policy.Document{Name: m.Short(path), Path: path, Text: found.text, Key: policy.KeyExtends}
		found.text = "version = 1\nextends = ['job.toml']\n" // replay does not look at the name
		found.included = slices.Insert(found.included, 0, base)
	}
	frozenPath := Path(m.Frozen(dir), scope)
	included, _ := json.Marshal(found.included) // strings always encode
	return errors.Join(
		files.WritePrivate(frozenPath, []byte(found.text)),
		files.WritePrivate(filepath.Join(filepath.Dir(frozenPath), frozenIncluded), included),
	)
}

func sourceAt(m *machine.Machine, scope policy.Scope, path string, origin Origin) source {
	s := newSource(m, scope)
	s.path = path
	s.origin = origin
	return s
}

// frozenFiles returns the files that Freeze copied. If they are gone, a policy that names one is broken.
func (s source) frozenFiles() (included []policy.Document) {
	data, _ := os.ReadFile(filepath.Join(filepath.Dir(s.path), frozenIncluded))
	_ = json.Unmarshal(data, &included)
	return included
}
