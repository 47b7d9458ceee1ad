package audit

import (
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

// parseLine ignores keys that it does not know. The entry's strings share line's memory.
func parseLine(line string) (Entry, error) {
	object, err := strictjson.Parse(line)
	if err != nil || !object.IsObject() {
		return Entry{}, ErrDamaged
	}
	var e Entry
	for key, value := range object.ForEach {
		if key.Str == "version" && value.Int() > version {
			return Entry{}, show.Hint(fmt.Errorf("the log has version %d, and this hookpin reads version %d", value.Int(), version), "upgrade hookpin")
		}
		if field := e.textField(key.Str); field != nil {
			*field = value.Str
		} else {
			e.setOther(key.Str, value)
		}
	}
	if e.Time.IsZero() {
		return Entry{}, ErrDamaged
	}
	return e, nil
}

func (e *Entry) textField(key string) *string {
	switch key {
	case "session":
		return &e.Session
	case "agent":
		return &e.Agent
	case "project":
		return &e.Project
	case "event":
		return &e.Event
	case "tool":
		return &e.Tool
	case "server":
		return &e.Server
	case "call_id":
		return &e.CallID
	case "decision":
		return &e.Decision
	case "audit_only":
		return &e.AuditOnly
	case "input_sha256":
		return &e.InputSHA256
	case "status":
		return &e.Status
	case "pinned":
		return &e.Pinned
	case "served":
		return &e.Served
	case "note":
		return &e.Note
	}
	return nil
}

func (e *Entry) setOther(key string, value gjson.Result) {
	switch key {
	case "time":
		e.Time, _ = time.Parse(time.RFC3339, value.Str)
	case "rules":
		e.Rules = stringsOf(value)
	case "hosts":
		e.Hosts = stringsOf(value)
	case "input_bytes":
		e.InputBytes = int(value.Num)
	case "result_bytes":
		e.ResultBytes = int(value.Num)
	case "reads_files":
		e.ReadsFiles = value.Bool()
	case "sends":
		e.Sends = value.Bool()
	case "shape":
		for name, kind := range value.ForEach {
			e.Shape = append(e.Shape, Argument{name.Str, kind.Str})
		}
	}
}

func stringsOf(array gjson.Result) []string {
	var items []string
	for _, item := range array.ForEach {
		if item.Type == gjson.String {
			items = append(items, item.Str)
		}
	}
	return items
}
