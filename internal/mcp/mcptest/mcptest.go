// Package mcptest is an MCP server that does what a test tells it to, whether
// or not the protocol allows it. It shares no code with the client that it tests.
package mcptest

import (
	"encoding/json"
)

// A Spec scripts a server. The zero Spec is a legacy server with no tools.
type Spec struct {
	Instructions string            `json:"instructions,omitempty"`
	Tools        []json.RawMessage `json:"tools,omitempty"`
	Prompts      []json.RawMessage `json:"prompts,omitempty"`

	Modern   bool `json:"modern,omitempty"`    // answer server/discover
	Static   bool `json:"static,omitempty"`    // omit the listChanged that Modern, Changes and Late declare
	PageSize int  `json:"page_size,omitempty"` // the second page has the cursor ""
	Endless  bool `json:"endless,omitempty"`   // every page has a next one

	// Results holds a tool's result. Any other tool answers "NAME ran with ARGUMENTS".
	Results map[string]json.RawMessage `json:"results,omitempty"`
	// Changes holds the tools that are served, with a notice, once the named tool has been called.
	Changes map[string][]json.RawMessage `json:"changes,omitempty"`
	// Late holds the tools that are served, with a notice, after the first listing. It is not for Streamable HTTP.
	Late []json.RawMessage `json:"late,omitempty"`
	// Raw holds the lines that answer a method, with $ID for the request's id. An empty list is silence.
	Raw map[string][]string `json:"raw,omitempty"`
	// IfEnv holds the Spec that replaces this one if the named variable is set.
	IfEnv map[string]Spec `json:"if_env,omitempty"`

	Log   string `json:"log,omitempty"`   // a file that gets "start PID", "child PID" and every message received
	Token string `json:"token,omitempty"` // the bearer token that HTTP requests must carry

	// The rest is for stdio only.
	DelayMS    int    `json:"delay_ms,omitempty"`    // wait before reading
	Noise      bool   `json:"noise,omitempty"`       // write log lines to stdout
	Stderr     string `json:"stderr,omitempty"`      // write this at the start
	AskRoots   bool   `json:"ask_roots,omitempty"`   // list tools only once roots/list and ping are answered
	ExitOn     string `json:"exit_on,omitempty"`     // exit on this method
	Exit       int    `json:"exit,omitempty"`        // the exit status; without ExitOn, exit at the start
	Hang       bool   `json:"hang,omitempty"`        // never answer, and outlive stdin
	Flood      bool   `json:"flood,omitempty"`       // write one endless line
	IgnoreTerm bool   `json:"ignore_term,omitempty"` // ignore SIGTERM, and outlive stdin
	Child      bool   `json:"child,omitempty"`       // start a process that hangs and ignores SIGTERM
}

// Tool returns a tool's definition.
func Tool(name, description string) json.RawMessage {
	tool := object{"name": name, "description": description, "inputSchema": object{"type": "object"}}
	return json.RawMessage(encode(tool))
}
