package ci

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin"
	"hookpin/internal/pin/release"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// writeServers writes the checked servers, and returns the flags that make them the agent's only ones.
func (j *job) writeServers(servers []standing.Result) ([]string, error) {
	// With a managed-mcp.json the client starts no other server, and refuses both flags.
	if files.Exists(filepath.Join(j.machine.ManagedDir, claude.ManagedServersName)) {
		return nil, j.write(machine.RunServersName, j.mcpConfig(servers, nil))
	}
	if err := checkServersCanBePassed(j.machine, servers); err != nil {
		return nil, err
	}

	// The client starts each relay by the path of this binary. Hooks get a file that says just "hookpin",
	// because the project's own hook may be another binary, which would not recognise that path as a relay's.
	var viaName, viaPath []string
	if !j.clientFiltersLaunches() {
		viaName = claude.ViaPath()
		viaPath = []string{j.program}
	}
	errs := []error{
		j.write(machine.RunServersName, j.mcpConfig(servers, viaName)),
		j.write(launchName, j.mcpConfig(j.withCutOffs(servers), viaPath)),
	}
	for _, r := range servers {
		errs = append(errs, j.keepOnlyOwnPin(r.Server))
	}
	return []string{mcpConfigFlag, j.path(launchName), strictFlag}, errors.Join(errs...)
}

// clientFiltersLaunches reports whether the settings list the launches that the client allows or denies.
// The client would compare the relay's command with those lists, and so stop an allowed server or start a denied one.
func (j *job) clientFiltersLaunches() bool {
	return slices.ContainsFunc(j.agentSettings().Files, func(f claude.SettingsFile) bool {
		return f.Get("allowedMcpServers").Exists() || f.Get("deniedMcpServers").Exists()
	})
}

// withCutOffs returns the servers with the cut-offs of their pins among their
// variables, which holds the release of a server that the run cannot relay.
func (j *job) withCutOffs(servers []standing.Result) []standing.Result {
	servers = slices.Clone(servers)
	for i, r := range servers {
		if r.NeedsRelay() {
			launch, _ := r.Server.Expand(j.machine)
			variables := release.Of(r.Release).Variables(j.machine, launch.Words(), j.machine.Env)
			servers[i].Server = r.Server.WithVariables(variables)
		}
	}
	return servers
}

// mcpConfig returns a file for --mcp-config. via is the words that run hookpin as a relay, or nil for no relay.
func (j *job) mcpConfig(servers []standing.Result, via []string) []byte {
	var members []string
	for _, r := range servers {
		// An entry that only hookpin cannot use, such as one of the SDK's own, is here because the policy skips it.
		if r.Server.Problem == nil || !r.Server.Ignored {
			members = append(members, strictjson.Quote(r.Server.Name)+":"+j.entry(r, via))
		}
	}
	return []byte(`{"mcpServers":{` + strings.Join(members, ",") + "}}")
}

// entry returns a server's entry as JSON, behind the relay if it can be. The hook checks one that is not.
func (j *job) entry(r standing.Result, via []string) string {
	// If the check did not list the server, the relay may not reach it either: perhaps only the client has its login.
	notListed := r.Decision().Skipped || r.Facts.Status == policy.PinUnverified
	if via == nil || notListed {
		return r.Server.Entry()
	}
	wrapped, err := r.Server.Wrap(via, "--run", j.dir)
	if err != nil {
		return r.Server.Entry()
	}
	return wrapped
}

// keepOnlyOwnPin makes a server's own pin the only one of its name in the run's folder. The agent gets every
// server through --mcp-config, and for such a server the hook takes the project's pin, or else the user's.
func (j *job) keepOnlyOwnPin(s claude.Server) error {
	frozen := j.frozen()
	own := pin.SlotOf(frozen, s.Name, s.Source)
	project := pin.SlotOf(frozen, s.Name, claude.Project)
	user := pin.SlotOf(frozen, s.Name, claude.User)
	if !own.Personal {
		return os.RemoveAll(user.Path)
	}
	if own.Path == user.Path {
		return os.RemoveAll(project.Path)
	}

	// The pin is in a place where the hook would not look, as a local server's is, so it takes the user's place.
	if err := errors.Join(os.RemoveAll(project.Path), os.RemoveAll(user.Path)); err != nil {
		return err
	}
	if own.Stamp() == "" {
		return nil // The server is not pinned.
	}
	return os.Rename(own.Path, user.Path)
}
