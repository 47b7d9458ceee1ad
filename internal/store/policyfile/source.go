package policyfile

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// A source is where one policy comes from.
type source struct {
	machine *machine.Machine
	slot    slot
	scope   policy.Scope
	path    string
	origin  Origin
	addsTo  *policy.Policy // the project's, for the local policy
}

// An Origin is where the files of a policy are read from, by their paths on this machine.
type Origin struct {
	Read     func(path string) ([]byte, error)
	ReadBase func(path string) ([]byte, error) // for a file in extends
}

// Disk returns the Origin of the files as they are.
func Disk() Origin { return Origin{Read: readFile, ReadBase: readFile} }

// A reading is what was found at a source. The zero value says that there is no such file.
type reading struct {
	path   string
	text   string
	policy *policy.Policy // nil if the file is missing or broken
	err    error          // why it is broken

	included []policy.Document // those that it names, in the order of reading

	restored     bool   // the file is gone, and this is the session's copy
	restoredRoot string // the project root, if that is a copy of the project's policy
}

func (r reading) missing() bool { return r.policy == nil && r.err == nil }

// Path returns where the policy of a scope is. A job has one only under "hookpin run".
func Path(m *machine.Machine, scope policy.Scope) string {
	dir := m.ProjectDir
	switch scope {
	case policy.Organisation:
		dir = m.OrgDir
	case policy.User:
		dir = m.ConfigDir
	case policy.Job:
		dir = filepath.Join(m.RunDir, scope.String())
	}
	return filepath.Join(dir, machine.PolicyName)
}

func newSource(m *machine.Machine, scope policy.Scope) source {
	s := source{machine: m, slot: slotOf(scope), scope: scope, path: Path(m, scope), origin: Disk()}
	if scope == policy.Organisation {
		s.origin = Origin{Read: readAdminFile, ReadBase: readAdminFile}
	}
	return s
}

// readFile reads one of a policy's files. A link to nothing is broken, not missing: someone meant a policy to hold.
func readFile(path string) ([]byte, error) {
	data, err := files.Read(path, policy.MaxSize)
	if files.Missing(err) && files.Exists(path) {
		return nil, fmt.Errorf("%s is a link to nothing", path)
	}
	return data, err
}

// readAdminFile is readFile for a file that only an administrator may be able to change.
func readAdminFile(path string) ([]byte, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return data, checkAdminOnly(path)
}

func readText(read func(path string) ([]byte, error), path string) (string, error) {
	data, err := read(path)
	if err != nil {
		return "", err
	}
	return files.Decode(data)
}

// load reads and parses the policy.
func (s source) load() reading {
	text, err := readText(s.origin.Read, s.path)
	if files.Missing(err) {
		return reading{}
	}
	if err != nil {
		return reading{path: s.path, err: s.unreadable(err)}
	}
	return s.loadText(text)
}

// loadText parses text as the policy, and reads the files that it names.
func (s source) loadText(text string) reading {
	name := s.machine.Short(s.path)
	if s.machine.RunDir != "" && s.scope != policy.Organisation {
		return s.parse(name, text, replay(s.frozenFiles()))
	}
	return s.parse(name, text, s.readIncluded)
}

// parse parses text as the policy, and notes the files that read is asked for. name stands for it in messages.
func (s source) parse(name, text string, read policy.Reader) reading {
	found := reading{path: s.path, text: text}
	readAndNote := func(from policy.Document, key, name string) (policy.Document, error) {
		file, err := read(from, key, name)
		if file.Path != "" {
			found.included = append(found.included, file)
		}
		return file, err
	}
	file := policy.Document{Name: name, Path: s.path, Text: text}
	found.policy, found.err = cmp.Or(s.addsTo, &policy.Policy{}).Extend(file, readAndNote)
	return found
}

// unreadable describes a policy file that exists and cannot be used.
func (s source) unreadable(cause error) error {
	hint := fmt.Sprintf("make it a readable file of at most %d MiB", policy.MaxSize>>20)
	if errors.Is(cause, errNotAdminOnly) {
		hint = "an administrator must own it and the folders above it, and nobody else may write to them"
	}
	return &policy.Error{
		File:    s.machine.Short(s.path),
		Message: strings.TrimPrefix(cause.Error(), s.path+" is "),
		Hint:    hint,
	}
}
