package gather

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// resourceTools are Claude Code's own tools that reach an MCP server.
var resourceTools = []string{"ListMcpResourcesTool", "ReadMcpResourceTool", "ReadMcpResourceDirTool"}

// A Case is a call with its server filled in, and all the facts about it but the session's history.
type Case struct {
	Call  policy.Call
	Facts policy.Facts
}

// Describe adds the decision on c to the call's line for the log.
func (c Case) Describe(entry *audit.Entry, d policy.Decision) {
	entry.Server = c.Call.Server.Name
	entry.Decision = d.Effect.String()
	entry.Rules = d.Rules()
	entry.Hosts = d.Hosts
	entry.ReadsFiles = d.ReadsFiles
	entry.Sends = d.Sends
	if d.AuditOnly != 0 {
		entry.AuditOnly = d.AuditOnly.String()
	}
	if slices.Contains(entry.Rules, "pins") {
		entry.Status = c.Facts.Pin.Status.String()
	}
	entry.Conceal(c.Facts.HoldsSecret(c.Call.Cwd))
}

// Cases gathers the facts about a call, for the hook and for "hookpin explain" and "hookpin test" alike.
// There is one case for each server that the call may reach, and a single one for a call that reaches none.
func Cases(ctx context.Context, servers *standing.Tracker, call policy.Call) []Case {
	var tool string // stays empty for a server's resources
	if call.IsMCP() {
		tool = call.Tool
	}
	var cases []Case
	for _, server := range reachable(ctx, servers, call) {
		c := Case{Call: call}
		c.Call.Server = standing.Subject(servers.Machine, server)
		c.Facts.Pin = servers.Facts(ctx, server, tool)
		c.Facts.Tool = sync.OnceValue(func() policy.ToolFacts { return servers.ToolFacts(server, tool) })
		cases = append(cases, c)
	}
	if call.Tool == "ToolSearch" {
		// It loads deferred definitions, and a turn can start with no prompt to hold, as after "!command".
		for _, hold := range servers.Holds(ctx) {
			c := Case{Call: call, Facts: policy.Facts{Pin: hold.Facts}}
			c.Call.Server = hold.Server
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		cases = []Case{{Call: call}}
	}
	// The clock is read last, since checking a server can take seconds.
	machineFacts := SessionFacts(servers.Machine, servers.Session)
	for i, c := range cases {
		cases[i].Facts = machineFacts
		cases[i].Facts.Pin = c.Facts.Pin
		cases[i].Facts.Tool = c.Facts.Tool
	}
	return cases
}

// Strictest puts each case to the policy, and returns the one that is answered most strictly.
func Strictest(layers policy.Layers, cases []Case, history policy.History) (Case, policy.Decision) {
	var (
		strictest Case
		decision  policy.Decision
	)
	for i, c := range cases {
		c.Facts.History = history
		d := layers.Decide(c.Call, c.Facts)
		order := compareStrictness(d, decision)
		// Of two servers with the same answer, the log should name one that is not as it was pinned.
		winsTie := order == 0 && strictest.Facts.Pin.Status == policy.PinOK
		if i == 0 || order > 0 || winsTie {
			strictest = c
			decision = d
		}
	}
	return strictest, decision
}

// compareStrictness orders decisions by their effects, and then by their verdicts, which come strictest first.
func compareStrictness(a, b policy.Decision) int {
	byEffect := func(a, b policy.Verdict) int { return cmp.Compare(a.Effect, b.Effect) }
	return cmp.Or(cmp.Compare(a.Effect, b.Effect), slices.CompareFunc(a.Verdicts, b.Verdicts, byEffect))
}

// reachable returns the servers that a call may go to.
func reachable(ctx context.Context, servers *standing.Tracker, call policy.Call) []policy.Server {
	readsResources := slices.Contains(resourceTools, call.Tool)
	switch {
	case !call.IsMCP() && !readsResources:
		return nil
	case call.Server.Name != "" && call.Server.Source != "":
		return []policy.Server{call.Server} // the client has said which
	case readsResources:
		return resourceServers(servers, call)
	}
	return toolServers(ctx, servers, call)
}

// resourceServers returns the server that a call for resources names, or else all that run.
func resourceServers(servers *standing.Tracker, call policy.Call) []policy.Server {
	if name := gjson.Get(call.Input, "server").Str; name != "" {
		s, _ := servers.Config().Find(name)
		return []policy.Server{{Name: name, Source: s.Source}}
	}
	var running []policy.Server
	for _, s := range servers.Config().Servers {
		if standing.Usable(s) && servers.Starts(s) {
			running = append(running, standing.Identity(s))
		}
	}
	return running
}

// toolServers returns the servers whose tool this may be, going by its name.
func toolServers(ctx context.Context, servers *standing.Tracker, call policy.Call) []policy.Server {
	var owners []policy.Server
	for _, server := range standing.Known(servers.Machine, servers.Config()) {
		fitsTool := strings.HasPrefix(call.Tool, claude.ToolName(server.Name, ""))
		fitsName := call.Server.Name == "" || call.Server.Name == server.Name
		if fitsTool && fitsName {
			owners = append(owners, server)
		}
	}
	switch len(owners) {
	case 0:
		guess, _, _ := claude.SplitToolName(call.Tool)
		unknown := policy.Server{Name: cmp.Or(call.Server.Name, guess)}
		if servers.AsPinned {
			unknown.Source = claude.Project // somebody is trying the policy on a server that the project may add
		}
		return []policy.Server{unknown}
	case 1:
		return owners
	}
	// The tool b__t of the server x and the tool t of the server x__b are spelled alike.
	likely := slices.DeleteFunc(slices.Clone(owners), func(server policy.Server) bool {
		return servers.Lacks(ctx, server, call.Tool)
	})
	if len(likely) == 0 {
		return owners
	}
	return likely
}
