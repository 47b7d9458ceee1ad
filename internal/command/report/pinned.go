package report

import (
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// A Tool is what a report needs of a pinned definition.
type Tool struct {
	Name      string // as Claude Code calls it
	Server    string
	Arguments []string // those that its schema declares
	Open      bool     // the schema invites others too
	Private   bool     // it reads private data
	Outbound  bool     // it sends data to others
	Denied    bool     // the policy refuses it whatever its arguments
}

// PinnedTools returns the tools of the project's and the user's pins. Of two
// with one name, the later is the one that Claude Code would call. The error
// names the broken pins, and the rest are still returned.
func PinnedTools(m *machine.Machine, layers policy.Layers) (tools []Tool, err error) {
	for _, source := range []string{claude.Plugin, claude.User, claude.Project, claude.Local, claude.Managed} {
		for _, slot := range pin.Slots(m, source) {
			p, loadErr := slot.Load()
			if err = errors.Join(err, loadErr); p == nil {
				continue
			}
			for _, item := range p.Of(pin.KindTool) {
				tool := readTool(slot.Server, item)
				tool.Denied = layers.ToolEffect(tool.Name) == policy.Deny
				tools = append(tools, tool)
			}
		}
	}
	return tools, err
}

func readTool(server string, item pin.Item) Tool {
	tool := Tool{Name: claude.ToolName(server, item.Name), Server: server, Open: true}
	if item.JSON == "" { // The Python script's pins hold only hashes.
		return tool
	}
	role := scan.Roles(server, json.RawMessage(item.JSON))
	tool.Private, tool.Outbound = role.Private, role.Outbound
	schema := gjson.Get(item.JSON, "inputSchema")
	for name := range schema.Get("properties").ForEach {
		tool.Arguments = append(tool.Arguments, name.Str)
	}
	// JSON Schema lets any other argument through by default, but a model
	// sends one only if the schema invites it or lists none.
	extra := schema.Get("additionalProperties")
	tool.Open = extra.Type == gjson.True || extra.IsObject() || !extra.Exists() && !schema.Get("properties").Exists()
	for _, key := range []string{"patternProperties", "anyOf", "oneOf", "allOf", "$ref"} {
		tool.Open = tool.Open || schema.Get(key).Exists()
	}
	return tool
}
