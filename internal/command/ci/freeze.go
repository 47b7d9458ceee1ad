package ci

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// freeze makes the run's folder, and copies the policies and pins into it.
func (j *job) freeze() error {
	runs := filepath.Join(j.machine.StateDir, "runs")
	// Whoever knows the name can put a hook under this run; see Host.InRun.
	number, _ := rand.Int(rand.Reader, new(big.Int).Lsh(big.NewInt(1), 128)) // crypto/rand does not fail
	j.dir = filepath.Join(runs, number.String())
	sweep(runs)
	if j.PolicyRef != "" {
		j.rootAtRef()
	}
	if err := j.write("root", []byte(j.machine.Root)); err != nil {
		return show.Hint(fmt.Errorf("making the run's folder: %w", err), "set XDG_STATE_HOME to a folder that the job can write to")
	}
	frozen := j.machine.Frozen(j.dir)
	return errors.Join(
		policyfile.Freeze(j.machine, policy.Project, j.dir, j.origin.read),
		policyfile.Freeze(j.machine, policy.User, j.dir, nil),
		copyPins(j.origin, j.machine.ProjectDir, frozen.ProjectDir),
		copyPins(origin{}, j.machine.ConfigDir, frozen.ConfigDir),
		j.freezeProgram())
}

// sweep removes the folders of runs that were killed, once no job could still be using them.
func sweep(runs string) {
	entries, _ := os.ReadDir(runs)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			_ = os.RemoveAll(filepath.Join(runs, entry.Name())) // A later run tries again.
		}
	}
}

// rootAtRef finds the project root in the ref, since the checkout could add a nearer policy or delete one.
func (j *job) rootAtRef() {
	m := *j.machine
	j.machine = &m
	for _, dir := range j.origin.upward(m.Start) {
		m.Root, m.ProjectDir = dir, filepath.Join(dir, ".claude")
		path := filepath.Join(m.ProjectDir, machine.PolicyName)
		if _, err := j.origin.read(path); !files.Missing(err) {
			j.say(fmt.Sprintf("the policy is %s, at %.12s", j.origin.name(path), j.origin.commit))
			return
		}
	}
	m.Root, m.ProjectDir = m.Start, filepath.Join(m.Start, ".claude")
	j.say(j.PolicyRef + " has no policy, so the built-in rules and defaults hold")
}

// copyPins copies the pins that lie beside the policy in from.
func copyPins(o origin, from, to string) error {
	paths, err := o.list(filepath.Join(from, machine.PinsName))
	if err != nil {
		return err
	}
	for _, path := range paths {
		if filepath.Ext(path) != ".json" {
			continue
		}
		data, err := o.read(path)
		if err == nil {
			err = files.WritePrivate(filepath.Join(to, path[len(from):]), data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// freezeProgram copies a binary that lies in the checkout, which a change of branch could replace or remove.
func (j *job) freezeProgram() (err error) {
	if j.program, err = os.Executable(); err != nil {
		return err
	}
	checkout, _ := filepath.EvalSymlinks(cmp.Or(j.machine.GitRoot, j.machine.Root))
	if rel, err := filepath.Rel(checkout, j.program); err != nil || !filepath.IsLocal(rel) {
		return nil
	}
	data, err := os.ReadFile(j.program)
	if err != nil {
		return err
	}
	j.program = filepath.Join(j.dir, filepath.Base(j.program))
	return files.Write(j.program, data, 0o700)
}

// adoptPin makes a server's own pin the only one of its name. The agent gets
// every server through --mcp-config, so the hook cannot tell where one came from.
func (j *job) adoptPin(s claude.Server) error {
	frozen := j.machine.Frozen(j.dir)
	own, project, user := pin.SlotOf(frozen, s.Name, s.Source), pin.SlotOf(frozen, s.Name, claude.Project), pin.SlotOf(frozen, s.Name, claude.User)
	other := user
	if own.Personal {
		other = project
	}
	err := os.RemoveAll(other.Path)
	if own.Personal && own.Path != user.Path {
		if err = errors.Join(err, os.RemoveAll(user.Path)); err == nil && own.Stamp() != "" {
			err = os.Rename(own.Path, user.Path)
		}
	}
	return err
}
