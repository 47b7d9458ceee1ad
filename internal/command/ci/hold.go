package ci

import (
	"slices"

	"hookpin/internal/pin/release"
	"hookpin/internal/pin/standing"
)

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
