// Package audit keeps the log of what hookpin saw and decided.
//
// The log is audit.jsonl in the state folder: one JSON object a line, with the
// keys that Entry lists, described in docs/audit.md. It holds the names and
// sizes of things, never an argument's value or a result.
//
// Any number of processes may append at once. A killed writer or a full disk
// costs at most the line being written. The log is not flushed to disk line by
// line, and it is no proof against someone who can edit it.
package audit

import (
	"bytes"
	"time"

	"github.com/rs/zerolog"

	"hookpin/internal/show"
)

// version is the "version" of every line written. A new key does not change it.
const version = 1

// The events that reports tell apart. The hook logs each under Claude Code's name for it.
const (
	EventCall    = "PreToolUse"
	EventResult  = "PostToolUse"
	EventFailure = "PostToolUseFailure"
	EventSession = "SessionStart" // one line for each server checked
	EventRelay   = "relay"        // the relay withheld something
	EventPin     = "pin"          // a person approved or refused a definition
)

// An Entry is one line of the log.
type Entry struct {
	Time    time.Time // zero means now
	Session string
	Agent   string // the subagent that made the call, if any
	Project string // the project root
	Event   string
	Tool    string
	Server  string
	CallID  string // ties a result to its call

	Decision  string   // allow, approve, ask or deny
	Rules     []string // the ids of the rules that spoke against the call, or changed its result
	AuditOnly string   // what a layer in audit mode would have decided

	InputSHA256 string
	InputBytes  int
	ResultBytes int
	Shape       []Argument
	Hosts       []string // the hosts that the call contacts
	ReadsFiles  bool
	Sends       bool // the call runs a network command, or a flow rule calls it outbound

	Status string // a pin verdict: ok, unpinned, changed or unverified
	Pinned string // the hash in the pin
	Served string // the hash of what the server served
	Note   string // hookpin's own words, never a call's or a server's
}

// Bounds that keep a line small whatever the call.
const (
	maxText  = 512
	maxItems = 32 // of rules, arguments or hosts
)

// AppendLine appends e to buf as a line of the log.
func (e *Entry) AppendLine(buf []byte) []byte {
	out := bytes.NewBuffer(buf)
	logger := zerolog.New(out)
	line := logger.Log().Int("version", version).
		Str("time", e.Time.UTC().Format("2006-01-02T15:04:05.000Z")).
		Str("session", show.Clip(e.Session, maxText)).
		Str("event", show.Clip(e.Event, maxText)).
		Str("tool", show.Clip(e.Tool, maxText)).
		Str("decision", e.Decision).
		Strs("rules", mapItems(e.Rules, func(id string) string { return show.Clip(id, maxText) }))
	for _, field := range [...]struct{ key, value string }{
		{"audit_only", e.AuditOnly}, {"server", e.Server}, {"agent", e.Agent}, {"project", e.Project}, {"call_id", e.CallID},
		{"status", e.Status}, {"pinned", e.Pinned}, {"served", e.Served}, {"note", e.Note}, {"input_sha256", e.InputSHA256},
	} {
		if field.value != "" {
			line.Str(field.key, show.Clip(field.value, maxText))
		}
	}
	e.addMeasures(line)
	line.Send()
	return out.Bytes()
}

func (e *Entry) addMeasures(line *zerolog.Event) {
	if e.InputBytes > 0 {
		line.Int("input_bytes", e.InputBytes)
	}
	if e.ResultBytes > 0 {
		line.Int("result_bytes", e.ResultBytes)
	}
	if len(e.Shape) > 0 {
		shape := line.CreateDict()
		for _, argument := range e.Shape {
			shape.Str(argument.Name, argument.Kind)
		}
		line.Dict("shape", shape)
	}
	if len(e.Hosts) > 0 {
		line.Strs("hosts", e.Hosts[:min(len(e.Hosts), maxItems)])
	}
	if e.ReadsFiles {
		line.Bool("reads_files", true)
	}
	if e.Sends {
		line.Bool("sends", true)
	}
}

// mapItems returns f of each of the first maxItems items.
func mapItems(items []string, f func(string) string) []string {
	mapped := make([]string, min(len(items), maxItems))
	for i := range mapped {
		mapped[i] = f(items[i])
	}
	return mapped
}
