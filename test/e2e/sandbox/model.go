//go:build linux

package sandbox

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// A Model stands in for the Messages API. It answers each request with the
// next step of its script, ends the turn when there is none, and keeps every request.
type Model struct {
	mu       sync.Mutex
	steps    []Step
	calls    []*Call
	requests Requests
}

// Requests are bodies that the client sent to the API.
type Requests []gjson.Result

// Script sets what the model does next.
func (m *Model) Script(steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps = steps
}

// Requests returns all requests so far.
func (m *Model) Requests() Requests {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Contain reports whether text is in any string or key of any request.
func (r Requests) Contain(text string) bool {
	return slices.ContainsFunc(r, func(body gjson.Result) bool { return contains(body, text) })
}

func contains(value gjson.Result, text string) bool {
	if value.Type != gjson.JSON {
		return strings.Contains(value.String(), text)
	}
	for key, member := range value.ForEach {
		if strings.Contains(key.Str, text) || contains(member, text) {
			return true
		}
	}
	return false
}

// Offer reports whether any request offers the model that tool.
func (r Requests) Offer(tool string) bool {
	query := fmt.Sprintf("tools.#(name==%q)", tool)
	return slices.ContainsFunc(r, func(body gjson.Result) bool { return body.Get(query).Exists() })
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost || !strings.HasPrefix(r.URL.Path, "/v1/messages") {
		http.NotFound(w, r)
		return
	}
	body := gjson.ParseBytes(data)
	m.record(body)
	if strings.HasSuffix(r.URL.Path, "/count_tokens") {
		w.Header().Set("Content-Type", "application/json")
		const bytesPerToken = 4
		fmt.Fprintf(w, `{"input_tokens":%d}`, len(data)/bytesPerToken)
		return
	}
	for {
		switch step := m.next(body).(type) {
		case Do:
			step()
		case Batch:
			reply(w, body, step)
			return
		}
	}
}

// record keeps a request and gives each call the first result that is reported for it.
func (m *Model) record(body gjson.Result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, body)
	for _, call := range m.calls {
		if call.Answered {
			continue
		}
		result := body.Get(fmt.Sprintf("messages.#.content|@flatten|#(tool_use_id==%q)", call.id))
		call.Answered = result.Exists()
		call.Ran = call.Answered && !result.Get("is_error").Bool()
		for _, block := range result.Get("content").Array() {
			if text := block.Get("text"); text.Exists() {
				block = text
			}
			call.Result += block.String()
		}
	}
}

// next returns a Do or a Batch, which is empty at the end of the script.
func (m *Model) next(body gjson.Result) Step {
	m.mu.Lock()
	defer m.mu.Unlock()
	script := m.scriptFor(body)
	// The client's side questions, such as a title for the session, offer no tools.
	if len(*script) == 0 || !body.Get("tools.0").Exists() {
		return Batch{}
	}
	step := (*script)[0]
	*script = (*script)[1:]
	if call, ok := step.(*Call); ok {
		step = Batch{call}
	}
	batch, _ := step.(Batch)
	for _, call := range batch {
		// A test may script the same call again, so any earlier result is cleared.
		id := fmt.Sprintf("toolu_%06d", serial.Add(1))
		*call = Call{Tool: call.Tool, Input: call.Input, agent: call.agent, id: id}
		m.calls = append(m.calls, call)
	}
	return step
}

// scriptFor returns the steps of the subagent that sent a request, or else the main script. m.mu must be held.
func (m *Model) scriptFor(body gjson.Result) *[]Step {
	script := &m.steps
	firstMessage := body.Get("messages.0").Raw
	for _, call := range m.calls {
		if call.agent != nil && strings.Contains(firstMessage, call.agent.marker) {
			script = &call.agent.steps
		}
	}
	return script
}

// reply sends one assistant message: the calls, or a word that ends the turn.
func reply(w http.ResponseWriter, request gjson.Result, calls Batch) {
	message := func(content, stop string) string {
		const layout = `{"id":"msg_%d","type":"message","role":"assistant","model":%q,"content":[%s],` +
			`"stop_reason":%s,"usage":{"input_tokens":10,"output_tokens":10}}`
		return fmt.Sprintf(layout, serial.Add(1), request.Get("model").Str, content, stop)
	}
	// Only side questions come without streaming.
	if !request.Get("stream").Bool() {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, message(`{"type":"text","text":"ok"}`, `"end_turn"`))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(kind, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fmt.Sprintf(format, args...))
	}
	block := func(index int, start, delta string) {
		event("content_block_start", `,"index":%d,"content_block":%s`, index, start)
		event("content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		event("content_block_stop", `,"index":%d`, index)
	}
	event("message_start", `,"message":%s`, message("", "null"))
	stop := "tool_use"
	if len(calls) == 0 {
		stop = "end_turn"
		block(0, `{"type":"text","text":""}`, `{"type":"text_delta","text":"ok"}`)
	}
	for i, call := range calls {
		block(i, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, call.id, call.Tool),
			`{"type":"input_json_delta","partial_json":`+JSON(call.Input)+`}`)
	}
	event("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":10}`, stop)
	event("message_stop", "")
}
