package policyfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"hookpin/internal/store/files"
	"hookpin/policy"
)

// readIncluded is the policy.Reader for files where they lie. It returns the
// path of one that exists even if that cannot be read, so that the file can be repaired.
func (s source) readIncluded(from policy.Document, key, name string) (policy.Document, error) {
	places, err := s.placesOf(from, key, name)
	if err != nil {
		return policy.Document{}, err
	}
	read := s.origin.Read
	if key == policy.KeyExtends {
		read = s.origin.ReadBase
	}
	for _, place := range places {
		text, err := readText(read, place)
		if !files.Missing(err) {
			return policy.Document{Name: s.machine.Short(place), Path: place, Text: text, Key: key}, err
		}
	}
	// The path is kept here too, so that the file may be written, and so that a relay notices when it is.
	return policy.Document{Path: places[0], Key: key}, fmt.Errorf("there is no file %s", s.machine.Short(places[0]))
}

// placesOf returns where to look for a file that a policy names, in order. Only the allow_file of a project's own
// policy is looked for from the project root: a project could plant a file there for another layer to find.
func (s source) placesOf(from policy.Document, key, name string) ([]string, error) {
	beside := filepath.Join(filepath.Dir(from.Path), name)
	isProjectsList := s.scope == policy.Project && key == policy.KeyAllowFile
	fromHome, startsAtHome := strings.CutPrefix(name, "~/")
	switch {
	case isProjectsList && !filepath.IsLocal(name):
		// Messages quote an allow_file's lines, so a project could have any file of the user's shown.
		return nil, errors.New("it must be a relative path inside the project")
	case isProjectsList && from.Key == "":
		return []string{filepath.Join(s.machine.Root, name), beside}, nil
	case isProjectsList:
		return []string{beside}, nil
	case startsAtHome:
		return []string{filepath.Join(s.machine.Home, fromHome)}, nil
	case filepath.IsAbs(name):
		return []string{filepath.Clean(name)}, nil
	}
	return []string{beside}, nil
}

// replay returns a policy.Reader that hands out saved files again, in the order in which they were first read.
func replay(saved []policy.Document) policy.Reader {
	return func(_ policy.Document, key, _ string) (policy.Document, error) {
		if len(saved) == 0 || saved[0].Key != key {
			return policy.Document{}, errors.New("hookpin's copy of that file is gone")
		}
		next := saved[0]
		saved = saved[1:]
		return next, nil
	}
}
