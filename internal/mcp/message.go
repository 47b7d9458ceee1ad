package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
)

// A Message is one JSON-RPC message that every reader reads the same way.
type Message struct {
	Raw    string // as it came, on one line
	Method string // empty in a response
	// These are absent if the message has null for them. A response has Result or Error, never both.
	ID, Params, Result, Error gjson.Result
	// Err is set if this is no such message. Then Method and ID are only a guess,
	// to say who waits for it, and Raw must not be passed on.
	Err error
}

// IsRequest reports whether m asks for a response.
func (m Message) IsRequest() bool { return m.Method != "" && m.ID.Exists() }

// Parse returns the message in frame, or those of a batch.
func Parse(frame string) []Message {
	doc, err := strictjson.Parse(frame)
	switch {
	case err != nil:
		return []Message{refused(frame, err)}
	case !doc.IsArray():
		return []Message{parseOne(frame)}
	}
	var batch []Message
	for _, element := range doc.ForEach {
		// Stopping at once keeps a long array that is no batch from costing many times its size.
		if batch = append(batch, parseOne(element.Raw)); len(batch) > MaxItems {
			return []Message{{Raw: frame, Err: fmt.Errorf("it is a batch of more than %d messages", MaxItems)}}
		}
	}
	return batch
}

func parseOne(raw string) Message {
	// In valid JSON a line end can only be spacing. Left in, it would make what
	// follows it a message of its own to a reader that splits there.
	raw = strings.ReplaceAll(strings.ReplaceAll(raw, "\n", " "), "\r", " ")
	fields, err := Members(gjson.Parse(raw), "id", "method", "params", "result", "error")
	if err != nil {
		return refused(raw, err)
	}
	for key, value := range fields {
		if value.Type == gjson.Null {
			delete(fields, key)
		}
	}
	m := Message{Raw: raw, Method: fields["method"].Str, ID: fields["id"], Params: fields["params"], Result: fields["result"], Error: fields["error"]}
	roles := 0
	for _, key := range [...]string{"method", "result", "error"} {
		if fields[key].Exists() {
			roles++
		}
	}
	switch {
	case roles != 1 || fields["method"].Exists() && m.Method == "":
		return refused(raw, errors.New("it must have exactly one of a method, a result and an error"))
	case m.ID.Exists() && m.ID.Type != gjson.String && m.ID.Type != gjson.Number:
		return refused(raw, errors.New("its id is neither a string nor a number"))
	}
	return m
}

func refused(raw string, err error) Message {
	m := Message{Raw: raw, Err: err}
	// A log line may be JSON with an id too, but it does not claim to be JSON-RPC.
	if strings.HasPrefix(strings.TrimSpace(raw), "{") && gjson.Get(raw, "jsonrpc").Exists() {
		m.ID, m.Method = gjson.Get(raw, "id"), gjson.Get(raw, "method").Str
	}
	return m
}

// Members returns the members of an object, if all readers would agree on
// those that are named. They would not with a key given twice, with a name in
// another letter case (Go), or with "__proto__" (JavaScript, when it copies).
func Members(object gjson.Result, names ...string) (map[string]gjson.Result, error) {
	fields, err := strictjson.Fields(object)
	if err != nil && object.IsObject() {
		return nil, errors.New("it has a key twice") // err would repeat the server's text
	}
	for key := range fields {
		if key == "__proto__" {
			return nil, errors.New(`it has the key "__proto__"`)
		}
		for _, name := range names {
			if key != name && strings.EqualFold(key, name) {
				return nil, fmt.Errorf("it spells the key %q in another letter case", name)
			}
		}
	}
	return fields, err
}

// JSON-RPC's error codes.
const (
	CodeNoMethod  = -32601
	CodeBadParams = -32602
	CodeInternal  = -32603
)

// Quote returns s as a JSON string.
func Quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

// Notification returns a message that asks for no response. params is JSON.
func Notification(method, params string) string {
	return `{"jsonrpc":"2.0","method":` + Quote(method) + `,"params":` + params + `}`
}

// Response returns the answer to the request with the given id. result is JSON.
func Response(id gjson.Result, result string) string {
	return `{"jsonrpc":"2.0","id":` + id.Raw + `,"result":` + result + `}`
}

// ErrorResponse returns the failure of the request with the given id.
func ErrorResponse(id gjson.Result, code int, message string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id.Raw, code, Quote(message))
}

// sameID reports whether a response's id answers a request's. As in Claude
// Code, a number may come back as a string that spells it.
func sameID(request, response gjson.Result) bool { return IDKey(request) == IDKey(response) }

// IDKey returns one text for all the spellings of an id: 7, 7.0 and "7".
func IDKey(id gjson.Result) string {
	if id.Type == gjson.Number {
		return fmt.Sprintf("%.17g", id.Num)
	}
	return id.Str
}
