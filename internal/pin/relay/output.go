package relay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/policy"
)

// The hook cannot replace the text of a failed call, and never sees a prompt's text or all of a very large result.
// So the relay applies the policy's output rules to what the server answers, before the client has it.

// contentMethods are those whose results the model reads. The errors of every method are filtered.
var contentMethods = []string{"tools/call", "prompts/get", "resources/read", "tasks/get", "tasks/result"}

// resourceTool is the built-in tool by which the model reads a resource, and by which rules know that.
const resourceTool = "ReadMcpResourceTool"

// errPanic leaves out the value of the panic, which may quote the answer.
var errPanic = errors.New("hookpin failed")

// maxKeptInput bounds the arguments that are kept until the answer comes. Those of a call that only reads are short.
const maxKeptInput = 64 << 10

// callOf returns the call as whose result the output rules are to see the answer to a request.
// It copies what it keeps, so as not to hold all of a large request in memory.
func callOf(server claude.Server, m mcp.Message) policy.Call {
	call := policy.Call{Server: standing.Identity(server)}
	switch m.Method {
	case "resources/read":
		call.Tool = resourceTool
	case "tools/call", "prompts/get":
		call.Tool = claude.ToolName(server.Name, m.Params.Get("name").Str)
	default:
		call.Tool = claude.ToolName(server.Name, m.Method)
	}
	// By the arguments, the rules know a call that reads a project's own file, where a token is a fixture.
	if m.Method == "tools/call" && len(m.Raw) <= maxKeptInput {
		call.Input = strings.Clone(m.Params.Get("arguments").Raw)
	}
	return call
}

// An outputFilter holds what the output rules need besides the policy.
type outputFilter struct {
	facts func() policy.Facts
	files fileCache
	// launchValues are the server's arguments and headers, as NAME=value. Servers repeat them in errors.
	launchValues []string
}

// filterOutput returns a result or an error object after the output rules, and logs what they did.
func (rt *router) filterOutput(req request, answer gjson.Result) (string, error) {
	filtered, err := rt.output.apply(rt.gate, req.call, answer)
	if err != nil {
		return "", fmt.Errorf("it could not be checked: %w", err)
	}
	rt.report.logFiltered(req, filtered, len(answer.Raw))
	return filtered.Result, nil
}

// apply is Layers.Filter for the shapes of MCP. What the rules leave alone keeps its bytes.
func (o *outputFilter) apply(g *gate, call policy.Call, answer gjson.Result) (all policy.Filtered, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = show.Hint(errPanic, show.OwnFault)
		}
	}()
	facts := o.facts()
	o.files.FS = facts.FS
	facts.FS = &o.files
	facts.Env = append(slices.Clip(facts.Env), o.launchValues...)
	facts.Tool = func() policy.ToolFacts {
		tracker := standing.Tracker{Machine: g.machine}
		return tracker.ToolFacts(call.Server, call.Tool)
	}
	call.Cwd = g.machine.Start

	all.Result, err = filterParts(answer.Raw, func(part string) (string, error) {
		filtered, err := g.layers.Filter(call, part, facts)
		all.Rules = append(all.Rules, filtered.Rules...)
		all.AuditOnly = append(all.AuditOnly, filtered.AuditOnly...)
		return filtered.Result, err
	})
	return all, err
}
