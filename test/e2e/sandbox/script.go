//go:build linux

package sandbox

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
)

// A Step is one thing that the model does: a *Call, a Batch or a Do.
type Step interface{ step() }

// A Call is a tool call for the model to make. What came of it is filled in
// when the client reports back to the model.
type Call struct {
	Tool  string
	Input string // JSON

	Answered bool   // the model was given a result
	Ran      bool   // and that result was not an error
	Result   string // its text

	id    string
	agent *subagent
}

// A Batch is calls made in one message, which the client may run in parallel.
type Batch []*Call

// A Do runs Go code between two steps, while the client waits for the model.
type Do func()

func (*Call) step() {}
func (Batch) step() {}
func (Do) step()    {}

// Args are a call's arguments.
type Args map[string]any

// Tool returns a call to the named tool.
func Tool(name string, args Args) *Call {
	if args == nil {
		args = Args{}
	}
	return &Call{Tool: name, Input: JSON(args)}
}

// Bash returns a call to the shell.
func Bash(command string) *Call { return Tool("Bash", Args{"command": command}) }

// A subagent is recognised by the marker in its first message.
type subagent struct {
	marker string
	steps  []Step
}

// serial numbers subagents, calls and messages.
var serial atomic.Int64

// Agent returns a call that starts a subagent, which takes steps.
func Agent(steps ...Step) *Call {
	marker := fmt.Sprintf("subagent task %d.", serial.Add(1))
	call := Tool("Agent", Args{
		"description":       "Help",
		"prompt":            marker,
		"subagent_type":     "general-purpose",
		"run_in_background": false,
	})
	call.agent = &subagent{marker, steps}
	return call
}

// Refused reports whether the call failed with a message that holds reason.
func (c *Call) Refused(reason string) bool {
	return c.Answered && !c.Ran && strings.Contains(c.Result, reason)
}

func (c *Call) String() string {
	return fmt.Sprintf("%s %.200s (answered %t, ran %t): %.2000s", c.Tool, c.Input, c.Answered, c.Ran, c.Result)
}

// JSON encodes a value that is known to have an encoding.
func JSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
