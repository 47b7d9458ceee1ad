package report

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/store/audit"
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

// declares reports whether the schema has an argument that the log would record under this name.
func (t *Tool) declares(logged string) bool {
	return slices.ContainsFunc(t.Arguments, func(name string) bool {
		return name == logged || audit.LoggedName(name) == logged
	})
}

// PinnedTools returns the tools of the project's and the user's pins. Of two
// with one name, the later is the one that Claude Code would call. The error
// names the broken pins, and the rest are still returned.
func PinnedTools(m *machine.Machine, layers policy.Layers) (tools []Tool, err error) {
	for _, slot := range allSlots(m) {
		p, loadErr := slot.Load()
		err = errors.Join(err, loadErr)
		if p == nil {
			continue
		}
		for _, item := range p.Of(pin.KindTool) {
			tool := readTool(slot.Server, item)
			for _, variant := range item.Variants {
				other := readTool(slot.Server, variant)
				tool.Arguments = append(tool.Arguments, other.Arguments...)
				tool.Open = tool.Open || other.Open
			}
			tool.Denied = layers.ToolEffect(tool.Name) == policy.Deny
			tools = append(tools, tool)
		}
	}
	return tools, err
}

func allSlots(m *machine.Machine) (slots []pin.Slot) {
	for _, source := range []string{claude.Plugin, claude.User, claude.Project, claude.Local, claude.Managed} {
		slots = append(slots, pin.Slots(m, source)...)
	}
	return slots
}

func readTool(server string, item pin.Item) Tool {
	tool := Tool{Name: claude.ToolName(server, item.Name), Server: server, Open: true}
	if item.JSON == "" { // an imported pin holds only hashes
		return tool
	}
	role := scan.Roles(server, json.RawMessage(item.JSON))
	tool.Private = role.Private
	tool.Outbound = role.Outbound
	schema := gjson.Get(item.JSON, "inputSchema")
	for name := range schema.Get("properties").ForEach {
		tool.Arguments = append(tool.Arguments, name.Str)
	}
	tool.Open = invitesOtherArguments(schema)
	return tool
}

// invitesOtherArguments reports whether a model would send arguments that a schema's "properties" do not list.
// JSON Schema lets any through by default, but a model sends one only if the schema invites it or lists none.
func invitesOtherArguments(schema gjson.Result) bool {
	for _, key := range []string{"patternProperties", "anyOf", "oneOf", "allOf", "$ref"} {
		if schema.Get(key).Exists() {
			return true
		}
	}
	additional := schema.Get("additionalProperties")
	if !additional.Exists() {
		return !schema.Get("properties").Exists()
	}
	return additional.Type == gjson.True || additional.IsObject()
}
