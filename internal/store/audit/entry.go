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
	"strings"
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
	EventPolicy  = "policy"       // a policy changed in mid-session
	EventPin     = "pin"          // a person accepted or refused a definition
)

// ByRelay is the By of a call that no hook judged.
const ByRelay = "relay"

// NoteSkill is the Note of a call that no result follows.
const NoteSkill = "a skill's inline command"

// An Entry is one line of the log. The tags are for reading it; AppendLine writes it.
type Entry struct {
	Time    time.Time `json:"time"` // zero means now
	Session string    `json:"session"`
	Agent   string    `json:"agent"`   // the subagent that made the call, if any
	Project string    `json:"project"` // the project root
	Event   string    `json:"event"`
	Tool    string    `json:"tool"`
	Server  string    `json:"server"`
	CallID  string    `json:"call_id"` // ties a result to its call
	By      string    `json:"by"`      // who judged a call; empty for the hook

	Decision  string   `json:"decision"`   // allow, approve, ask or deny
	Rules     []string `json:"rules"`      // the ids of the rules that objected to the call, or changed its result
	AuditOnly string   `json:"audit_only"` // what a layer in audit mode would have decided

	InputSHA256 string   `json:"input_sha256"`
	InputBytes  int      `json:"input_bytes"`
	ResultBytes int      `json:"result_bytes"`
	Shape       Shape    `json:"shape"`
	Hosts       []string `json:"hosts"` // the hosts that the call contacts
	ReadsFiles  bool     `json:"reads_files"`
	Sends       bool     `json:"sends"` // the call runs a network command, or a flow rule calls it outbound

	Status string `json:"status"` // a pin verdict: ok, unpinned, changed or unverified
	Pinned string `json:"pinned"` // the hash in the pin
	Served string `json:"served"` // the hash of what the server served
	Note   string `json:"note"`   // hookpin's own words, never a call's or a server's
}

// WithoutServedName returns e without a tool's name that only its server has chosen. Such a name can be a sentence.
func (e Entry) WithoutServedName() Entry {
	if e.Event == EventRelay && e.Served != "" && e.Pinned == "" {
		e.Tool = ""
	}
	return e
}

// RuleOfKind returns the id of the entry's first rule of a kind, such as "flow", or "" if it has none.
// An id is KIND.NAME, and a policy's author chooses the name freely.
func (e *Entry) RuleOfKind(kind string) string {
	for _, id := range e.Rules {
		if idKind, _, _ := strings.Cut(id, "."); idKind == kind {
			return id
		}
	}
	return ""
}

// Answer returns "accept" or "refuse" for a person's answer in a review, which is stored as a decision.
// For any other event it returns "".
func (e *Entry) Answer() string {
	switch {
	case e.Event != EventPin:
		return ""
	case e.Decision == "approve":
		return "accept"
	}
	return "refuse"
}

// Bounds that keep a line small whatever the call.
const (
	maxText  = 512
	maxItems = 32 // of rules, arguments or hosts
)

const timeLayout = "2006-01-02T15:04:05.000Z"

// AppendLine appends e to buf as a line of the log.
func (e *Entry) AppendLine(buf []byte) []byte {
	out := bytes.NewBuffer(buf)
	logger := zerolog.New(out)
	line := logger.Log().
		Int("version", version).
		Str("time", e.Time.UTC().Format(timeLayout)).
		Str("session", clip(e.Session)).
		Str("event", clip(e.Event)).
		Str("tool", clip(e.Tool)).
		Str("decision", e.Decision).
		Strs("rules", mapItems(e.Rules, clip))
	e.addTexts(line)
	e.addMeasures(line)
	line.Send()
	return out.Bytes()
}

// addTexts adds the keys that hold text and are left out when empty.
func (e *Entry) addTexts(line *zerolog.Event) {
	add := func(key, value string) {
		if value != "" {
			line.Str(key, clip(value))
		}
	}
	add("audit_only", e.AuditOnly)
	add("server", e.Server)
	add("agent", e.Agent)
	add("project", e.Project)
	add("call_id", e.CallID)
	add("by", e.By)
	add("status", e.Status)
	add("pinned", e.Pinned)
	add("served", e.Served)
	add("note", e.Note)
	add("input_sha256", e.InputSHA256)
}

// addMeasures adds the keys that describe a call or a result, and are left out when empty.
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
		line.Strs("hosts", firstItems(e.Hosts))
	}
	if e.ReadsFiles {
		line.Bool("reads_files", true)
	}
	if e.Sends {
		line.Bool("sends", true)
	}
}

func clip(text string) string { return show.Clip(text, maxText) }

// firstItems returns as many of the items as a line holds.
func firstItems[T any](items []T) []T { return items[:min(len(items), maxItems)] }

// mapItems returns f of each of the firstItems.
func mapItems(items []string, f func(string) string) []string {
	var mapped []string
	for _, item := range firstItems(items) {
		mapped = append(mapped, f(item))
	}
	return mapped
}
