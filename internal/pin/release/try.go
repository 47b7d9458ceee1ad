package release

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/runner"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/pin"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// A Trial starts a server with a new cut-off, and finds out whether that holds.
type Trial struct {
	Machine   *machine.Machine
	Endpoint  mcp.Endpoint
	HadCutOff bool          // an earlier review saw the same command fetch its package
	Timeout   time.Duration // of each question to the package manager
	// List starts the server and lists it. The last call is made as the server will run from now on.
	List func(CutOff) error

	command runner.Command
}

// Run returns the release that the last listing came from. It runs new code, so the person must have agreed.
func (t Trial) Run(ctx context.Context) (pin.Release, error) {
	t.command = runner.Find(t.Endpoint.Command)
	before, exempts := t.ownCutOff(ctx, time.Now())
	if exempts {
		return t.withoutCutOff(pin.Exemption)
	}
	cutOff := CutOff{before: before.UTC().Truncate(time.Millisecond), allowCopy: !t.HadCutOff, fresh: true}
	obstacle, askedRegistry := t.canary(cutOff)
	if obstacle != "" {
		return t.withoutCutOff(obstacle)
	}
	// "npx NAME" may name an installed program, and the registry's package of that name could be a stranger's.
	cutOff.allowCopy = cutOff.allowCopy && !askedRegistry

	packages := t.pythonPackages(ctx, cutOff)
	err := t.List(cutOff)
	if err != nil && t.rejectsCutOffs(ctx, cutOff, err) {
		return t.withoutCutOff(pin.NoDates)
	}
	if t.command.Manager == runner.NPM {
		packages = Installed(t.Machine, cutOff.before, t.command)
		if len(Named(t.command, packages)) == 0 && t.namesPackage() {
			return pin.Release{Obstacle: pin.InstalledCopy}, err
		}
	}
	return pin.Release{Before: cutOff.before, Packages: packages}, err
}

func (t Trial) withoutCutOff(obstacle pin.Obstacle) (pin.Release, error) {
	return pin.Release{Obstacle: obstacle}, t.List(CutOff{})
}

func (t Trial) namesPackage() bool {
	return slices.ContainsFunc(t.command.Specs, func(spec string) bool { return runner.PackageName(spec) != "" })
}

// canary starts the server with a cut-off that is older than any package. If it runs all the same, then
// no cut-off holds, whether that is due to the registry, an installed copy or something in the launch.
func (t Trial) canary(cutOff CutOff) (obstacle pin.Obstacle, askedRegistry bool) {
	if !t.namesPackage() {
		return "", false // a commit holds by itself, and need not have dependencies
	}
	const yearsBack = 50
	cutOff.before = cutOff.before.AddDate(-yearsBack, 0, 0)
	cutOff.keepsLog = true
	cache := npmCache(t.Machine, cutOff.before, t.command)
	defer os.RemoveAll(cache)

	if t.List(cutOff) != nil {
		return t.readRefusal(cache)
	}
	if t.command.Manager == runner.NPM && len(Installed(t.Machine, cutOff.before, t.command)) == 0 {
		return pin.InstalledCopy, false
	}
	return pin.NoDates, true
}

// readRefusal finds in npm's log which package had no version old enough.
// If that is only a dependency, then the launch's own package got past the cut-off.
func (t Trial) readRefusal(cache string) (obstacle pin.Obstacle, askedRegistry bool) {
	var text strings.Builder
	logs, _ := os.ReadDir(filepath.Join(cache, "_logs"))
	for _, log := range logs {
		data, _ := files.Read(filepath.Join(cache, "_logs", log.Name()), maxOutput)
		text.Write(data)
	}
	const noneAtAll, noneMatching = "No versions available for ", "No matching version found for "
	for _, spec := range t.command.Specs {
		name := runner.PackageName(spec)
		if spelling.Contains(text.String(), noneAtAll+name+"\n", noneAtAll+name+"\r", noneMatching+name+"@") {
			return "", true
		}
	}
	if t.command.Manager == runner.NPM && spelling.Contains(text.String(), noneAtAll, noneMatching) {
		return pin.NoDates, true
	}
	return "", false
}

// rejectsCutOffs reports whether a start failed only because it had a cut-off: uv
// wants dates from its index, and some versions of npm take none beside min-release-age.
func (t Trial) rejectsCutOffs(ctx context.Context, cutOff CutOff, failure error) bool {
	if _, exited := errors.AsType[*mcp.ExitError](failure); !exited {
		return false
	}
	_, stderr := t.ask(ctx, cutOff, t.Endpoint.Command)
	return spelling.Contains(stderr, "is missing an upload date", "cannot be provided when using")
}
