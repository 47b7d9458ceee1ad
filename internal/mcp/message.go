package mcp

import (
	"errors"
	"fmt"
	"maps"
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

// IsResponse reports whether m answers a request.
func (m Message) IsResponse() bool { return m.Method == "" && m.ID.Exists() }

// Parse returns the message in frame, or those of a batch.
func Parse(frame string) []Message {
	frame = strings.TrimPrefix(frame, "\ufeff") // .NET and PowerShell put a byte order mark before what they write
	doc, err := strictjson.Parse(frame)
	switch {
	case err != nil:
		return []Message{refused(frame, err)}
	case !doc.IsArray():
		return []Message{parseOne(frame)}
	}
	var batch []Message
	for _, element := range doc.ForEach {
		// Without this limit, a long array of small values would take many times its size in memory.
		if len(batch) == maxItems {
			return []Message{{Raw: frame, Err: fmt.Errorf("it is a batch of more than %d messages", maxItems)}}
		}
		batch = append(batch, parseOne(element.Raw))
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
	maps.DeleteFunc(fields, func(_ string, value gjson.Result) bool { return value.Type == gjson.Null })
	if !hasOneRole(fields) {
		return refused(raw, errors.New("it must have exactly one of a method, a result and an error"))
	}
	id := fields["id"]
	if id.Exists() && id.Type != gjson.String && id.Type != gjson.Number {
		return refused(raw, errors.New("its id is neither a string nor a number"))
	}
	return Message{
		Raw:    raw,
		Method: fields["method"].Str,
		ID:     id,
		Params: fields["params"],
		Result: fields["result"],
		Error:  fields["error"],
	}
}

// hasOneRole reports whether a message has exactly one of a method's name, a result and an error.
func hasOneRole(fields map[string]gjson.Result) bool {
	hasResult, hasError := fields["result"].Exists(), fields["error"].Exists()
	if method := fields["method"]; method.Exists() {
		return method.Str != "" && !hasResult && !hasError
	}
	return hasResult != hasError
}

// refused returns the Message for text that must not be passed on.
func refused(raw string, err error) Message {
	m := Message{Raw: raw, Err: err}
	// A log line may be JSON with an id too, but it does not claim to be JSON-RPC.
	if strings.HasPrefix(strings.TrimSpace(raw), "{") && gjson.Get(raw, "jsonrpc").Exists() {
		m.ID = gjson.Get(raw, "id")
		m.Method = gjson.Get(raw, "method").Str
	}
	return m
}

// Members is strictjson.Fields for a message that other programs read too. It also refuses
// one of names in another letter case, which Go would take for that name, and "__proto__",
// whose members JavaScript may take for the object's own. Its errors repeat none of the text.
func Members(object gjson.Result, names ...string) (map[string]gjson.Result, error) {
	fields, err := strictjson.Fields(object)
	if errors.Is(err, strictjson.ErrDuplicate) {
		return nil, errors.New("it has a key twice")
	}
	if err != nil {
		return nil, err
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
	return fields, nil
}

// JSON-RPC's error codes.
const (
	CodeNoMethod  = -32601
	CodeBadParams = -32602
	CodeInternal  = -32603

	codeOtherVersion = -32022
)

// Notification returns a message that asks for no response. params is JSON.
func Notification(method, params string) string {
	return `{"jsonrpc":"2.0","method":` + strictjson.Quote(method) + `,"params":` + params + `}`
}

// Response returns the answer to the request with the given id. result is JSON.
func Response(id gjson.Result, result string) string {
	return `{"jsonrpc":"2.0","id":` + id.Raw + `,"result":` + result + `}`
}

// ErrorResponse returns the failure of the request with the given id.
func ErrorResponse(id gjson.Result, code int, message string) string {
	return Failure(id, fmt.Sprintf(`{"code":%d,"message":%s}`, code, strictjson.Quote(message)))
}

// Failure is ErrorResponse for a whole error object, given as JSON.
func Failure(id gjson.Result, failure string) string {
	return `{"jsonrpc":"2.0","id":` + id.Raw + `,"error":` + failure + `}`
}

// isResponseTo reports whether m answers the request with the given id.
func (m Message) isResponseTo(id gjson.Result) bool {
	return m.IsResponse() && id.Exists() && sameID(id, m.ID)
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
