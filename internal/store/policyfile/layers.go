// Package policyfile reads the organisation's, the user's and the project's policy from the disk. It refuses an
// organisation's policy that others can write, and keeps a copy for a session in case a file vanishes.
package policyfile

import (
	"errors"
	"fmt"
	"path/filepath"

	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// Layers reads the organisation's, the user's and the project's policy, as far
// as they exist. A file that is broken is both in the error and among the
// layers, where it denies all but its own repair.
func Layers(m *machine.Machine) (policy.Layers, error) {
	layers, _, err := ForSession(m, nil)
	return layers, err
}

// ForSession is Layers for a running session, which keeps a copy of each policy in case the file vanishes.
//
// It also returns the project root to decide with. That is m.Root, unless the project's policy has vanished: the
// root is found by that file, so it is then the root that the session had before.
func ForSession(m *machine.Machine, session *sessions.Session) (layers policy.Layers, root string, err error) {
	if m.RunDir != "" {
		session = nil // a run reads frozen files, and needs no copy
	}
	root = m.Root
	for scope := policy.Organisation; scope <= policy.Project; scope++ {
		source := newSource(m, scope)
		found, err := source.load()
		if session != nil && err == nil {
			found, err = source.saveOrRestore(session, found)
		}
		missing := found.policy == nil && err == nil
		if missing && scope == policy.User && m.UserLayer {
			found.policy, err = policy.Parse("the default user policy", policy.DefaultUser, nil)
		} else if missing {
			continue
		}
		if found.restoredRoot != "" {
			root = found.restoredRoot
		}
		layers = append(layers, policy.Layer{
			Scope:     scope,
			Path:      source.path,
			AllowPath: found.allowPath,
			Policy:    found.policy,
			Err:       err,
		})
	}
	return layers, root, faults(layers)
}

// faults joins the errors of the broken layers.
func faults(layers policy.Layers) error {
	var errs []error
	for _, layer := range layers {
		errs = append(errs, layer.Err)
	}
	return errors.Join(errs...)
}

// File reads the policy at path as the project's.
func File(m *machine.Machine, path string) (*policy.Policy, error) {
	source := newSource(m, policy.Project)
	source.path = path
	found, err := source.load()
	if found.policy == nil && err == nil {
		err = fmt.Errorf("there is no file %s", m.Short(path))
		return nil, show.Hint(err, "name a policy, or no file for the project's own")
	}
	return found.policy, err
}

// LayersWith is Layers with the policy at path, if one is given, in place of the project's.
// If path is the organisation's or the user's own policy, the layers end with that one.
func LayersWith(m *machine.Machine, path string) (policy.Layers, error) {
	installed, err := Layers(m)
	if path == "" {
		return installed, err
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	var layers policy.Layers
	for _, layer := range installed {
		if layer.Scope == policy.Project {
			break
		}
		layers = append(layers, layer)
		if layer.Path == path {
			return layers, faults(layers)
		}
	}
	given, err := File(m, path)
	layers = append(layers, policy.Layer{Scope: policy.Project, Path: path, Policy: given, Err: err})
	return layers, faults(layers)
}
