// Package policyfile reads the organisation's, the user's and the project's policy from the disk, and the local
// one that adds to the project's. It refuses an organisation's policy that others can write.
//
// For a session it notices when a policy changes (session.go), and keeps a copy in case a file vanishes (copy.go).
package policyfile

import (
	"errors"
	"fmt"
	"path/filepath"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/git"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Layers reads the organisation's, the user's and the project's policy, as far
// as they exist. A file that is broken is both in the error and among the
// layers, where it denies all but its own repair.
func Layers(m *machine.Machine) (policy.Layers, error) {
	layers := readSet(m, source.loadUnlessIgnored).layers()
	return layers, Faults(layers)
}

// SharedLayers is Layers without the local policy, for what is handed to other people.
func SharedLayers(m *machine.Machine) (policy.Layers, error) {
	layers := readSet(m, func(s source) reading {
		if s.slot == localSlot {
			return reading{}
		}
		return s.load()
	}).layers()
	return layers, Faults(layers)
}

// LayersIf is Layers as they would be if the policy at path, which need not exist yet, held text.
func LayersIf(m *machine.Machine, path, text string) (policy.Layers, error) {
	if atRoot := m.WithRoot(m.Root); path == Path(atRoot, policy.Project) {
		m = atRoot // a new policy would mark the root
	}
	layers := readSet(m, func(s source) reading {
		if s.path == path {
			return s.loadText(text)
		}
		return s.loadUnlessIgnored()
	}).layers()
	return layers, Faults(layers)
}

// Faults joins the errors of the broken layers.
func Faults(layers policy.Layers) error {
	var errs []error
	for _, layer := range layers {
		errs = append(errs, layer.Err)
	}
	return errors.Join(errs...)
}

// Stamp changes when one of the policy files does, or a file that one of the layers names. It reads none of them.
func Stamp(m *machine.Machine, layers policy.Layers) string {
	var stamp []byte
	for _, layer := range layers {
		for _, file := range layer.Included {
			stamp = fmt.Appendln(stamp, file.Path, files.Stamp(file.Path))
		}
	}
	readSet(m, func(s source) reading {
		ofFile := files.Stamp(s.path)
		if ofFile == "" {
			return reading{}
		}
		stamp = fmt.Appendln(stamp, s.path, ofFile)
		if s.slot == localSlot {
			stamp = append(stamp, git.Stamp(s.path)...)
		}
		return reading{}
	})
	return string(stamp)
}

// File reads the policy at path as the project's.
func File(m *machine.Machine, path string) (*policy.Policy, error) {
	found := sourceAt(m, policy.Project, path, Disk()).load()
	if found.missing() {
		err := fmt.Errorf("there is no file %s", m.Short(path))
		return nil, show.Hint(err, "correct the path, or leave it out to use the policies in force here")
	}
	return found.policy, found.err
}

// LayersWith is Layers with the policy at path, if one is given, in place of the project's and the local one.
// If path is the organisation's or the user's own policy, the layers end with that one.
func LayersWith(m *machine.Machine, path string) (policy.Layers, error) {
	installed, installedErr := Layers(m)
	if path == "" {
		return installed, installedErr
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if path == LocalPath(m) { // it is no policy without the project's
		return installed, errors.Join(CheckLocal(m), installedErr)
	}
	var layers policy.Layers
	for _, layer := range installed {
		if layer.Scope == policy.Project {
			break
		}
		layers = append(layers, layer)
		if layer.Path == path {
			return layers, Faults(layers)
		}
	}
	given, err := File(m, path)
	layers = append(layers, policy.Layer{Scope: policy.Project, Path: path, Policy: given, Err: err})
	return layers, Faults(layers)
}
