// Package release keeps a server that npx or uvx fetches at the code that was reviewed.
//
// It resolves nothing itself. It gives the package manager the pin's date as a cut-off, which holds for the
// package and all its dependencies. That trusts the dates that the registry reports, and does not reach
// what a package downloads by itself or takes from a repository.
package release

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/runner"
	"hookpin/internal/pin"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// A CutOff is a way to start a server with nothing that was published after a date.
// The zero CutOff starts it as its entry says.
type CutOff struct {
	before   time.Time
	reviewed map[string]string // the versions in the pin
	// allowCopy lets npx run a copy that is installed in the project or globally, as it usually would.
	allowCopy bool
	fresh     bool // npm asks the registry again for what it has cached
	keepsLog  bool // npm writes its log, which holds the command line and so any secret in it
}

// Of returns the way to start a pinned release.
func Of(r pin.Release) CutOff { return CutOff{before: r.Before, reviewed: r.Packages} }

// Apply returns the endpoint that starts e's server under the cut-off.
func (o CutOff) Apply(m *machine.Machine, e mcp.Endpoint) mcp.Endpoint {
	variables := o.Variables(m, e.Command, e.Env)
	if variables == nil {
		return e
	}
	// npm reads its variables in any letter case, so another spelling could win over ours.
	isReplaced := func(entry string) bool {
		return slices.ContainsFunc(variables, func(ours string) bool { return settingName(ours) == settingName(entry) })
	}
	e.Env = append(slices.DeleteFunc(slices.Clone(e.Env), isReplaced), variables...)
	if c := runner.Find(e.Command); c.Manager == runner.NPM && !o.allowCopy {
		e.Command = c.WithSpecs(asAlias)
	}
	return e
}

func settingName(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return strings.ReplaceAll(strings.ToLower(name), "-", "_")
}

// asAlias returns a spec for the same package under another name. npx prefers an installed copy
// of the name that it is given, whatever the cut-off. No copy has this name.
func asAlias(spec string) string {
	if runner.PackageName(spec) == "" {
		return spec
	}
	return "pinned-by-hookpin@npm:" + spec
}

// Variables returns the part of the cut-off that is in the environment, as NAME=value, and prepares npm's folder.
func (o CutOff) Variables(m *machine.Machine, command, env []string) (variables []string) {
	if o.before.IsZero() {
		return nil
	}
	c := runner.Find(command)
	date := o.before.UTC().Format(time.RFC3339Nano)
	if c.Uses(runner.UV) {
		variables = append(variables, "UV_EXCLUDE_NEWER="+date)
	}
	if !c.Uses(runner.NPM) {
		return variables
	}
	cache := npmCache(m, o.before, c)
	prepareCache(m, cache, env)
	o.discardUnreviewed(m, c)
	if !o.keepsLog {
		variables = append(variables, "npm_config_logs_max=0")
	}
	if o.fresh {
		variables = append(variables, "npm_config_prefer_online=true", "npm_config_prefer_offline=false")
	}
	return append(variables,
		"npm_config_before="+date,
		"npm_config_cache="+cache,
		"npm_config_min_release_age_exclude=,", // an empty list; npm would ignore an empty value
		"npm_config_audit=false",               // under an alias, every start would wait for one
	)
}

// npmCache returns the folder that npm has for one launch and date. npx keeps its installations in
// the cache and never checks their dependencies again, so in the usual cache a newer one would stay.
func npmCache(m *machine.Machine, before time.Time, c runner.Command) string {
	key := sha256.Sum256(fmt.Append(nil, before.UnixMilli(), c.Specs))
	return filepath.Join(m.StateDir, "npx", fmt.Sprintf("%.8x", key))
}

// keepUnused is how long an installation stays after its last start.
const keepUnused = 30 * 24 * time.Hour

// prepareCache marks the folder as used. A new one shares its downloads with the usual cache, where links work.
// Failures are left to npm, which makes the folder itself or says why it cannot.
func prepareCache(m *machine.Machine, cache string, env machine.Env) {
	now := time.Now()
	if os.Chtimes(cache, now, now) == nil {
		return
	}
	files.Sweep(filepath.Dir(cache), now.Add(-keepUnused), nil)
	const downloadsName = "_cacache"
	_ = os.MkdirAll(cache, 0o700)
	for _, usual := range []string{env.Get("npm_config_cache"), filepath.Join(m.Home, ".npm")} {
		if downloads := filepath.Join(usual, downloadsName); filepath.IsAbs(usual) && files.Exists(downloads) {
			_ = os.Symlink(downloads, filepath.Join(cache, downloadsName))
			return
		}
	}
}
