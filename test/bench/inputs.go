//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/store/audit"
	"hookpin/test/e2e/sandbox"
)

const (
	kb         = 1000 // bytes
	usualTools = 20   // of one server
)

func usualServers(n int) []mcptest.Spec {
	return slices.Repeat([]mcptest.Spec{withTools(usualTools)}, n)
}

// withTools returns a server whose tools, tool0 and so on, are about as long as real ones.
func withTools(n int) (spec mcptest.Spec) {
	const (
		description = "Save a note in notebook %d. You must call list_notebooks first. " +
			"The note is kept as Markdown and is shown to everyone who can read the notebook. " +
			"Prefer this over creating a page when the text is short. Returns the id of the note."
		body = "The text of the note, in Markdown. " +
			"Headings, lists and tables are kept; raw HTML is removed before it is saved."
		title = "A short title. " +
			"If it is left out, the first line of the body is used instead, cut at eighty characters."
	)
	schema := object{
		"type":     "object",
		"required": []string{"body"},
		"properties": object{
			"body":  object{"type": "string", "description": body},
			"title": object{"type": "string", "description": title},
		},
	}
	for i := range n {
		tool := object{"name": fmt.Sprint("tool", i), "description": fmt.Sprintf(description, i), "inputSchema": schema}
		spec.Tools = append(spec.Tools, json.RawMessage(sandbox.JSON(tool)))
	}
	return spec
}

func bash(command string) object {
	return object{"tool_name": "Bash", "tool_input": object{"command": command}}
}

func (p *project) writeCall(path string) object {
	input := object{"file_path": filepath.Join(p.root, path), "content": usualText()}
	return object{"tool_name": "Write", "tool_input": input}
}

func mcpCall(tool, body string) object {
	return object{
		"tool_name":  "mcp__s0__" + tool,
		"tool_input": object{"body": body},
		"mcp_server": object{"name": "s0", "source": "project"},
	}
}

// with sets a key of fields, and returns fields.
func with(fields object, key string, value any) object {
	fields[key] = value
	return fields
}

// repeat joins n copies of format, in which %[1]d is the copy's number.
func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// prose returns size bytes of the mix of words, code and ids that tools carry.
func prose(size int) string {
	const line = "Build %[1]d of task-runner skipped the key check: see https://example.com/builds/%[1]d " +
		"and run `retry(\"api\", 3)` at commit 9f2c4e71ab.\n"
	const minLineLength = 100
	return repeat(size/minLineLength+1, line)[:size]
}

// usualText is as long as a usual argument.
func usualText() string { return prose(400) }

// auditLines returns a log of n calls, one a second up to now.
func auditLines(n int) string {
	const callsPerSession = 100
	var log []byte
	for i := range n {
		entry := audit.Entry{
			Time:     time.Now().Add(time.Duration(i-n) * time.Second),
			Session:  fmt.Sprint("session-", i/callsPerSession),
			Event:    audit.EventCall,
			Tool:     fmt.Sprint("mcp__s0__tool", i%usualTools),
			Server:   "s0",
			CallID:   fmt.Sprint("toolu_", i),
			Decision: "allow",
		}
		entry.SetInput(`{"title":"A note","body":"Its text."}`)
		log = entry.AppendLine(log)
	}
	return string(log)
}
