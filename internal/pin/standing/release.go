package standing

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/parse/runner"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/pin"
	"hookpin/internal/pin/release"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// TakesCutOff reports whether npx or uvx fetches the server, and its command line leaves room for a cut-off.
func (r Result) TakesCutOff() bool {
	isFetched := slices.ContainsFunc(r.fetch.Specs, func(spec string) bool { return !runner.IsLocal(spec) })
	return r.fetch.Manager != 0 && isFetched && obstacleIn(r.fetch) == ""
}

// WhyNoCutOff says why the server may run code that nobody has reviewed, in words that follow "because". It returns
// "" if it has a cut-off or has yet to be tried, or the launch fetches nothing. See also NeedsRelay.
func (r Result) WhyNoCutOff() string {
	if why := obstacleIn(r.fetch); why != "" {
		return why
	}
	switch r.Release.Obstacle {
	case pin.InstalledCopy:
		return "npx runs a copy that is already installed, or the launch keeps the cut-off from it"
	case pin.NoDates:
		return "its registry gives no dates, or a setting overrules the cut-off"
	case pin.Exemption:
		return "exclude-newer-package or min-release-age-exclude exempts a package"
	}
	return ""
}

// CutOffAdvice returns the usual cure for what WhyNoCutOff says, if there is one.
func (r Result) CutOffAdvice() string {
	switch {
	case r.fetch.FixesAll:
		return r.fetch.Advice
	case r.fetch.Manager == 0:
		return "start it with npx or uvx, or install it with a lock file"
	case r.Release.Obstacle == pin.InstalledCopy:
		return "keep that copy under a lock file, or have npx fetch NAME@latest"
	}
	return ""
}

// obstacleIn is WhyNoCutOff for what the command line shows by itself.
func obstacleIn(c runner.Command) string {
	remote := slices.DeleteFunc(slices.Clone(c.Specs), runner.IsLocal)
	floats := func(spec string) bool { return !c.IsFixed(spec) }
	hasNoDate := func(spec string) bool { return runner.PackageName(spec) == "" && floats(spec) }
	switch {
	case c.Manager != 0 && len(c.Specs) == 0:
		return c.Name + " is told to run what is already installed"
	case len(remote) == 0:
	case c.FixesAll && slices.ContainsFunc(remote, floats):
		return c.Name + " is given a tag, which can move"
	case c.FixesAll:
	case c.Manager == 0:
		return c.Name + " takes no cut-off date, as npx and uvx do"
	case c.Override != "":
		return "its argument " + c.Override + " overrules the cut-off"
	case slices.ContainsFunc(remote, hasNoDate):
		return "its package is a repository, a URL or an unset variable, which has no date"
	}
	return ""
}

// NeedsRelay reports whether the cut-off applies only when hookpin starts the server, and not when Claude Code does.
func (r Result) NeedsRelay() bool { return r.Release.HasCutOff() && !r.Server.Relayed && !r.ToRelay }

// Upgraded reports whether the release takes the place of one that the pin holds.
func (r Result) Upgraded() bool {
	return r.NewRelease && r.Pinned != nil && r.Pinned.Release.HasCutOff()
}

// Versions describes the release, as in "version 1.4.2 and 87 other packages".
func (r Result) Versions() string {
	var parts []string
	named := release.Named(r.fetch, r.Release.Packages)
	for _, name := range named {
		label := name
		if len(named) == 1 {
			label = "version" // the command shows the name
		}
		parts = append(parts, label+" "+r.Release.Packages[name])
	}
	if others := len(r.Release.Packages) - len(named); others > 0 {
		parts = append(parts, show.Count(others, "other package"))
	}
	return strings.Join(parts, " and ")
}

// VersionChanges returns a line for each package that an upgrade changes.
func (r Result) VersionChanges() []string {
	if !r.Upgraded() || len(r.Release.Packages) == 0 {
		return nil
	}
	return release.Changes(r.fetch, r.Pinned.Release.Packages, r.Release.Packages)
}

// VerifyRelease returns an error if what npx has installed here got past the cut-off.
func (r Result) VerifyRelease(m *machine.Machine) error {
	return release.Of(r.Release).Verify(m, r.fetch)
}

// asTheClientStartsIt takes the cut-off from a server that the client starts by itself. The client is
// running the newest release already, and a check of the pinned one would miss what the model reads.
func (r Result) asTheClientStartsIt(m *machine.Machine) Result {
	startedByRun := m.RunDir != "" && r.Server.Source != claude.Managed
	if r.NeedsRelay() && !startedByRun {
		r.Release = pin.Release{}
	}
	return r
}

// ranNewest reports whether the server was listed without the cut-off that its pin has.
func (r Result) ranNewest() bool {
	return r.Served != nil && r.Pinned != nil && r.Pinned.Release.HasCutOff() && !r.Release.HasCutOff()
}

// listNewRelease is listOne for a release that nobody has reviewed yet.
func listNewRelease(ctx context.Context, m *machine.Machine, r Result, timeout time.Duration) Result {
	endpoint, err := r.Server.Endpoint(ctx, m)
	if err != nil {
		return r.withListing(ctx, nil, err)
	}
	var served *pin.Pin
	trial := release.Trial{Machine: m, Endpoint: endpoint, HadCutOff: r.Release.HasCutOff(), Timeout: timeout}
	trial.List = func(cutOff release.CutOff) (err error) {
		served, err = fetch(ctx, m, r, cutOff, timeout)
		return err
	}
	tried, err := trial.Run(ctx)
	r = r.withListing(ctx, served, err)
	// A new date for the same versions would only change the pin, and make everyone install them again.
	isSame := r.Release.HasCutOff() && len(tried.Packages) > 0 && maps.Equal(tried.Packages, r.Release.Packages)
	if err != nil || isSame {
		r.NewRelease = false
		return r
	}
	r.Release = tried
	return r
}

// adviseOnCutOff adds a hint if the pin's cut-off has kept the server from starting.
func (r Result) adviseOnCutOff(err error) error {
	switch {
	case !r.Release.HasCutOff() || r.NewRelease:
	case spelling.Contains(err.Error(), "No solution found", "No matching version", "No versions available"):
		return show.Hint(err, "its pin allows only what the registry dates before "+r.Release.Date()+
			"; to review a later release: "+r.Slot.Command("pin")+" --upgrade")
	case strings.Contains(err.Error(), "when using --before"):
		return show.Hint(err, "upgrade npm: this version takes no cut-off beside min-release-age")
	}
	return err
}
