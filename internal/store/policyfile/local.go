package policyfile

import (
	"errors"
	"fmt"
	"path/filepath"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/git"
	"hookpin/internal/store/machine"
)

// LocalPattern is the line with which git ignores the local policy.
const LocalPattern = "**/" + machine.ClaudeDirName + "/" + machine.LocalPolicyName

// LocalPath returns where the local policy is: the person's own additions to the project's.
func LocalPath(m *machine.Machine) string {
	return filepath.Join(m.Root, machine.ClaudeDirName, machine.LocalPolicyName)
}

// CheckLocal returns why a local policy would be ignored here, or nil. One that git
// tracks has come with the repository, and is not the person's own. The file need not exist.
func CheckLocal(m *machine.Machine) error {
	name := m.Short(LocalPath(m))
	tracked, err := git.Tracks(LocalPath(m))
	switch {
	case err != nil:
		err = fmt.Errorf("%s is ignored, because hookpin cannot tell whether git tracks it: %w", name, err)
		return show.Hint(err, `see what "git status" says of the repository`)
	case tracked:
		err = errors.New(name + " is ignored, because git tracks it")
		return show.Hint(err, "if it is yours, run: git rm --cached "+show.ShellWords(name))
	}
	return nil
}

// ExcludeLocal makes git ignore the local policy in this clone. Outside a repository it does nothing.
func ExcludeLocal(m *machine.Machine) error {
	edit, err := git.Exclude(m.Root, LocalPattern)
	if edit == nil {
		return err
	}
	return files.Write(edit.Path, edit.After, 0o644)
}
