// Package policyfile gathers from the machine what the policy package decides on:
// the policy files, the places that patterns start from, and a view of the disk.
package policyfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// Layers reads the organisation's, the user's and the project's policy, as far
// as they exist. A file that is broken is both in the error and among the
// layers, where it denies all but its own repair.
func Layers(m *machine.Machine) (policy.Layers, error) { return SessionLayers(m, nil) }

// SessionLayers is Layers for a running session, which keeps a copy of each
// policy in case it vanishes. That may restore h.Root too.
func SessionLayers(m *machine.Machine, session *sessions.Session) (policy.Layers, error) {
	var (
		layers policy.Layers
		errs   []error
	)
	for scope := policy.Organisation; scope <= policy.Project; scope++ {
		s := sourceOf(m, scope)
		p, err := s.parseIn(session)
		if p == nil && err == nil && scope == policy.User && m.UserLayer {
			p, err = policy.Parse("the default user policy", policy.DefaultUser, nil)
		}
		if p != nil || err != nil {
			layers, errs = append(layers, policy.Layer{Scope: scope, Path: s.path, AllowPath: s.allowPath, Policy: p, Err: err}), append(errs, err)
		}
	}
	return layers, errors.Join(errs...)
}

// File reads the policy at path as the project's.
func File(m *machine.Machine, path string) (*policy.Policy, error) {
	s := sourceOf(m, policy.Project)
	s.path = path
	p, err := s.parse()
	if p == nil && err == nil {
		err = show.Hint(fmt.Errorf("there is no file %s", m.Short(path)), "name a policy, or no file for the project's own")
	}
	return p, err
}

// LayersWith is Layers with the policy at path, if one is given, in place of the project's.
func LayersWith(m *machine.Machine, path string) (policy.Layers, error) {
	layers, err := Layers(m)
	if path == "" {
		return layers, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	var errs []error
	for i, l := range layers {
		if l.Scope == policy.Project {
			layers = layers[:i]
			break
		}
		if errs = append(errs, l.Err); l.Path == path {
			return layers[:i+1], errors.Join(errs...)
		}
	}
	p, err := File(m, path)
	return append(layers, policy.Layer{Scope: policy.Project, Path: path, Policy: p, Err: err}), errors.Join(append(errs, err)...)
}

// A source is where one layer's policy comes from, and, once parsed, its text.
type source struct {
	machine *machine.Machine
	scope   policy.Scope
	path    string
	read    func(path string) ([]byte, error)
	known   *sessionCopy // an earlier reading, if there is one to trust

	text, allowText, allowPath string
}

func sourceOf(m *machine.Machine, scope policy.Scope) *source {
	dir := [...]string{policy.Organisation: m.OrgDir, policy.User: m.ConfigDir, policy.Project: m.ProjectDir}[scope]
	return &source{machine: m, scope: scope, path: filepath.Join(dir, machine.PolicyName), read: func(path string) ([]byte, error) {
		data, err := files.Read(path, policy.MaxSize)
		switch {
		case files.Missing(err) && files.Exists(path):
			err = fmt.Errorf("%s is a link to nothing", path)
		case err == nil && scope == policy.Organisation:
			err = checkAdminOnly(path)
		}
		return data, err
	}}
}

func (s *source) readText(path string) (string, error) {
	data, err := s.read(path)
	if err != nil {
		return "", err
	}
	return files.Decode(data)
}

// parse returns nil and no error if there is no such file.
func (s *source) parse() (p *policy.Policy, err error) {
	if s.text, err = s.readText(s.path); files.Missing(err) {
		return nil, nil
	} else if err != nil {
		hint := "make it a readable file of at most 4 MiB"
		if errors.Is(err, errNotAdminOnly) {
			hint = "an administrator must own it and the folders above it, and nobody else may write to them"
		}
		return nil, &policy.Error{File: s.machine.Short(s.path), Message: strings.TrimPrefix(err.Error(), s.path+" is "), Hint: hint}
	}
	if k := s.known; k != nil && k.text == s.text && k.decoded != "" {
		return policy.ParseDecoded(s.machine.Short(s.path), s.text, k.decoded, s.include)
	}
	return policy.Parse(s.machine.Short(s.path), s.text, s.include)
}

// frozenAllowFile is the name of a policy's allow_file under "hookpin run".
const frozenAllowFile = "allow_file"

// include reads an allow_file. A project's is named from its root or from the
// policy's folder; another layer's only from there, since a project could plant it.
func (s *source) include(name string) (_ string, err error) {
	beside := filepath.Dir(s.path)
	places := []string{filepath.Join(beside, name)}
	switch rest, atHome := strings.CutPrefix(name, "~/"); {
	case s.machine.RunDir != "" && s.scope != policy.Organisation:
		places = []string{filepath.Join(beside, frozenAllowFile)}
	case s.scope == policy.Project && !filepath.IsLocal(name):
		// Its lines would show in messages.
		return "", errors.New("it must be a relative path inside the project")
	case s.scope == policy.Project:
		places = []string{filepath.Join(s.machine.Root, name), places[0]}
	case atHome:
		places = []string{filepath.Join(s.machine.Home, rest)}
	case filepath.IsAbs(name):
		places = []string{name}
	}
	for _, place := range places {
		if s.allowText, err = s.readText(place); !files.Missing(err) {
			s.allowPath = place
			return s.allowText, err
		}
	}
	return "", fmt.Errorf("there is no file %s", s.machine.Short(places[0]))
}

// Freeze checks the user's or the project's policy, and copies it and its
// allow_file to where h.Frozen(dir) looks. It gets each file, by its path on
// this machine, from read, or from the disk if read is nil.
func Freeze(m *machine.Machine, scope policy.Scope, dir string, read func(path string) ([]byte, error)) error {
	s := sourceOf(m, scope)
	if read != nil {
		s.read = read
	}
	if p, err := s.parse(); p == nil {
		return err
	}
	frozen := sourceOf(m.Frozen(dir), scope).path
	return errors.Join(
		files.WritePrivate(frozen, []byte(s.text)),
		files.WritePrivate(filepath.Join(filepath.Dir(frozen), frozenAllowFile), []byte(s.allowText)),
	)
}
