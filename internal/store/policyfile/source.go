package policyfile

import (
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
	read    func(path string) ([]byte, error)
	parse   func(name, text string, include policy.Include) (*policy.Policy, error)
}

// A reading is what was found at a source. The zero value says that there is no such file.
type reading struct {
	path   string
	text   string
	policy *policy.Policy // nil if the file is missing or broken
	err    error          // why it is broken

	allowPath string // where its allow_file is, if it has one
	allowText string

	restored     bool   // the file is gone, and this is the session's copy
	restoredRoot string // the project root, if that is a copy of the project's policy
}

func (r reading) missing() bool { return r.policy == nil && r.err == nil }

func newSource(m *machine.Machine, scope policy.Scope) source {
	s := source{machine: m, scope: scope, read: readFile, parse: policy.Parse}
	switch scope {
	case policy.Organisation:
		s.slot = organisationSlot
		s.path = filepath.Join(m.OrgDir, machine.PolicyName)
		s.read = readAdminFile
	case policy.User:
		s.slot = userSlot
		s.path = filepath.Join(m.ConfigDir, machine.PolicyName)
	case policy.Project:
		s.slot = projectSlot
		s.path = filepath.Join(m.ProjectDir, machine.PolicyName)
	}
	return s
}

// readFile reads a policy or an allow_file. A link to nothing is broken, not missing: someone meant a policy to hold.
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

func (s source) readText(path string) (string, error) {
	data, err := s.read(path)
	if err != nil {
		return "", err
	}
	return files.Decode(data)
}

// load reads and parses the policy.
func (s source) load() reading {
	text, err := s.readText(s.path)
	if files.Missing(err) {
		return reading{}
	}
	if err != nil {
		return reading{path: s.path, err: s.unreadable(err)}
	}
	return s.loadText(text)
}

// loadText parses text as the policy, and reads its allow_file.
func (s source) loadText(text string) reading {
	found := reading{path: s.path, text: text}
	include := func(name string) (string, error) {
		var err error
		found.allowPath, found.allowText, err = s.readAllowFile(name)
		return found.allowText, err
	}
	found.policy, found.err = s.parse(s.machine.Short(s.path), text, include)
	return found
}

// parseSaved parses a policy and an allow_file that a session has kept. name stands for it in messages.
func (s source) parseSaved(name, text, allowText string) reading {
	found := reading{path: s.path, text: text, allowText: allowText}
	found.policy, found.err = s.parse(name, text, func(string) (string, error) { return allowText, nil })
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

// readAllowFile reads the allow_file that the policy names. It returns the path of one
// that exists even if that cannot be read, so that the file can be repaired.
func (s source) readAllowFile(name string) (path, text string, err error) {
	places, err := s.allowFilePlaces(name)
	if err != nil {
		return "", "", err
	}
	for _, place := range places {
		text, err := s.readText(place)
		if !files.Missing(err) {
			return place, text, err
		}
	}
	return "", "", fmt.Errorf("there is no file %s", s.machine.Short(places[0]))
}

// allowFilePlaces returns where to look for an allow_file, in order. Only a project's is looked
// for from the project root: a project could plant a file there for another layer to find.
func (s source) allowFilePlaces(name string) ([]string, error) {
	policyDir := filepath.Dir(s.path)
	frozen := s.machine.RunDir != "" && s.scope != policy.Organisation
	fromHome, startsAtHome := strings.CutPrefix(name, "~/")
	switch {
	case frozen:
		return []string{filepath.Join(policyDir, frozenAllowFile)}, nil
	case s.scope == policy.Project && !filepath.IsLocal(name):
		// Messages quote an allow_file's lines, so a project could have any file of the user's shown.
		return nil, errors.New("it must be a relative path inside the project")
	case s.scope == policy.Project:
		return []string{filepath.Join(s.machine.Root, name), filepath.Join(policyDir, name)}, nil
	case startsAtHome:
		return []string{filepath.Join(s.machine.Home, fromHome)}, nil
	case filepath.IsAbs(name):
		return []string{name}, nil
	}
	return []string{filepath.Join(policyDir, name)}, nil
}
