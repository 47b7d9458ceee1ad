package ci

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// Files in the run's folder. The package comment says what each holds.
const (
	launchName         = "launch.json"
	settingsName       = "settings.json"
	preflightName      = "preflight.json"
	preflightProofName = "preflight.ok"
)

// abandonedAfter is the age at which a folder must be that of a run that was killed, since no job lasts so long.
const abandonedAfter = 30 * 24 * time.Hour

// freeze makes the run's folder, and copies the policies and pins into it.
func (j *job) freeze() error {
	j.dir = filepath.Join(j.machine.RunsDir(), newFolderName())
	files.Sweep(j.machine.RunsDir(), time.Now().Add(-abandonedAfter), nil)
	if j.PolicyRef != "" {
		j.machine = j.machineInRef()
	}
	if err := j.write(machine.RunRootName, []byte(j.machine.Root)); err != nil {
		err = fmt.Errorf("making the run's folder: %w", err)
		return show.Hint(err, "set XDG_STATE_HOME to a folder that the job can write to")
	}
	frozen := j.frozen()
	return errors.Join(
		j.freezePolicy(policy.Project, j.origin.ofProject()),
		j.freezePolicy(policy.User, policyfile.Disk()),
		j.freezeJobPolicy(),
		copyPins(j.origin, j.machine.ProjectDir, frozen.ProjectDir),
		copyPins(disk(), j.machine.ConfigDir, frozen.ConfigDir),
		j.freezeProgram(),
	)
}

func (j *job) freezePolicy(scope policy.Scope, from policyfile.Origin) error {
	return policyfile.Freeze(j.machine, scope, policyfile.Path(j.machine, scope), from, j.dir)
}

// freezeJobPolicy copies the policy of --policy, which has to exist.
func (j *job) freezeJobPolicy() error {
	if j.Policy == "" {
		return nil
	}
	path := absolute(j.Policy, j.machine.Start)
	if err := policyfile.Freeze(j.machine, policy.Job, path, j.origin.ofJob(), j.dir); err != nil {
		return err
	}
	if !files.Exists(policyfile.Path(j.frozen(), policy.Job)) {
		err := fmt.Errorf("--policy: there is no file %s", j.origin.Name(path))
		return show.Hint(err, "correct the path; with --policy-ref, a file that git tracks is read from that revision")
	}
	return nil
}

// freezeAddedFolders notes the folders that the agent is given, so that an edit of the settings adds none.
func (j *job) freezeAddedFolders() error {
	inSettings := j.agentSettings().AddedFolders(j.machine)
	words := slices.Clone(j.agent.ownWords())
	if first := j.agent.initialization; first != nil {
		for _, folder := range first.folders {
			words = append(words, "--add-dir="+folder)
		}
	}
	onCommandLine := claude.FoldersOnCommandLine(j.machine, words)
	return sessions.OpenRun(j.frozen()).AddFolders(append(inSettings, onCommandLine...)...)
}

// newFolderName returns a decimal number that cannot be guessed, because whoever
// knows a run's name can put a hook under that run; see machine.Machine.InRun.
func newFolderName() string {
	var random [16]byte
	_, _ = rand.Read(random[:]) // crypto/rand does not fail
	return new(big.Int).SetBytes(random[:]).String()
}

// frozen returns the machine as the run's hooks and relays see it, with the copies for its policies and pins.
func (j *job) frozen() *machine.Machine { return j.machine.Frozen(j.dir) }

// path returns the path of a file in the run's folder.
func (j *job) path(name string) string { return filepath.Join(j.dir, name) }

// write writes a file in the run's folder, which it makes if need be.
func (j *job) write(name string, data []byte) error { return files.WritePrivate(j.path(name), data) }

func (j *job) removeFolder() error {
	if !files.Exists(j.dir) {
		return nil // The run ended before the folder was made.
	}
	return os.RemoveAll(j.dir)
}

// machineInRef returns the machine with its project root, and says which policy holds. It looks
// in the ref, since the checkout could add a nearer policy or delete one.
func (j *job) machineInRef() *machine.Machine {
	for _, dir := range j.origin.foldersUpward(j.machine.Start) {
		path := filepath.Join(dir, machine.ClaudeDirName, machine.PolicyName)
		if _, err := j.origin.read(path); !files.Missing(err) {
			j.say(fmt.Sprintf("the policy is %s, at %.12s", j.origin.Name(path), j.origin.Commit))
			return j.machine.WithRoot(dir)
		}
	}
	j.say(j.PolicyRef + " has no policy, so the built-in rules and defaults hold")
	return j.machine.WithoutPolicy()
}

// copyPins copies the pins of the folder from, as the origin has them, to the same places under the folder to.
func copyPins(o origin, from, to string) error {
	paths, err := o.list(filepath.Join(from, machine.PinsName))
	if err != nil {
		return err
	}
	for _, path := range paths {
		rest, inside := files.Inside(from, path)
		if !inside || filepath.Ext(path) != ".json" {
			continue
		}
		data, err := o.read(path)
		if err != nil {
			return err
		}
		if err := files.WritePrivate(filepath.Join(to, rest), data); err != nil {
			return err
		}
	}
	return nil
}

// freezeProgram sets j.program to the running binary. One that lies in the
// checkout is copied first, because a change of branch could replace or remove it.
func (j *job) freezeProgram() error {
	running, err := os.Executable()
	if err != nil {
		return err
	}
	checkout, _ := filepath.EvalSymlinks(cmp.Or(j.machine.GitRoot, j.machine.Root))
	if _, inCheckout := files.Inside(checkout, running); !inCheckout {
		j.program = running
		return nil
	}
	data, err := os.ReadFile(running)
	if err != nil {
		return err
	}
	j.program = j.path(filepath.Base(running))
	return files.Write(j.program, data, 0o700)
}
