// Package mcptest is an MCP server that does what a test tells it to, good
// manners or bad. It shares no code with the client that it tests.
package mcptest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
)

// A Spec scripts a server. The zero Spec is a legacy server with no tools.
type Spec struct {
	Instructions string            `json:"instructions,omitempty"`
	Tools        []json.RawMessage `json:"tools,omitempty"`
	Prompts      []json.RawMessage `json:"prompts,omitempty"`

	Modern   bool `json:"modern,omitempty"`    // answer server/discover
	Static   bool `json:"static,omitempty"`    // do not declare listChanged
	PageSize int  `json:"page_size,omitempty"` // the second page has the cursor ""
	Endless  bool `json:"endless,omitempty"`   // every page has a next one

	// Results holds a tool's result. Any other tool answers "NAME ran with ARGUMENTS".
	Results map[string]json.RawMessage `json:"results,omitempty"`
	// Changes holds the tools that are served, with a notice, once the named tool has been called.
	Changes map[string][]json.RawMessage `json:"changes,omitempty"`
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
	return json.RawMessage(encode(object{"name": name, "description": description, "inputSchema": object{"type": "object"}}))
}

type object = map[string]any

func encode(v any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name, ProtocolVersion    string
		Cursor                   *string
		Arguments, Notifications json.RawMessage
	}
}

// A server holds what calls have changed.
type server struct {
	spec func() Spec

	mu           sync.Mutex
	changed      []json.RawMessage
	subscription json.RawMessage
}

func (s Spec) log(line string) {
	if f, err := os.OpenFile(s.Log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(f, line)
		_ = f.Close()
	}
}

func (s *server) read(line string) (r request) {
	s.spec().log(line)
	_ = json.Unmarshal([]byte(line), &r)
	return r
}

// answer returns the messages that follow a request, the response last.
func (s *server) answer(r request) (lines []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	spec := s.spec()
	if raw, ok := spec.Raw[r.Method]; ok {
		for _, line := range raw {
			lines = append(lines, strings.ReplaceAll(line, "$ID", string(r.ID)))
		}
		return lines
	}
	if r.ID == nil || r.Method == "" {
		return nil
	}
	if r.Method == "subscriptions/listen" && spec.Modern && !spec.Static {
		s.subscription = r.ID
		return []string{s.notice("notifications/subscriptions/acknowledged", object{"notifications": r.Params.Notifications})}
	}
	if tools, ok := spec.Changes[r.Params.Name]; ok && r.Method == "tools/call" {
		s.changed = tools
		lines = append(lines, s.notice("notifications/tools/list_changed", object{}))
	}
	if s.changed != nil {
		spec.Tools = s.changed
	}
	result := spec.result(r)
	if result == nil {
		return []string{encode(object{"jsonrpc": "2.0", "id": r.ID, "error": object{"code": -32601, "message": "Method not found"}})}
	}
	if spec.Modern {
		result["resultType"], result["ttlMs"], result["cacheScope"] = "complete", 0, "private"
	}
	return append(lines, encode(object{"jsonrpc": "2.0", "id": r.ID, "result": result}))
}

func (s *server) notice(method string, params object) string {
	if s.subscription != nil {
		params["_meta"] = object{"io.modelcontextprotocol/subscriptionId": s.subscription}
	}
	return encode(object{"jsonrpc": "2.0", "method": method, "params": params})
}

func (s Spec) result(r request) object {
	info := object{"name": "mcptest", "version": "1.0.0"}
	switch r.Method {
	case "initialize":
		return s.opening(object{"protocolVersion": r.Params.ProtocolVersion, "serverInfo": info})
	case "server/discover":
		if s.Modern {
			return s.opening(object{"supportedVersions": []string{"2026-07-28"}, "_meta": object{"io.modelcontextprotocol/serverInfo": info}})
		}
	case "tools/list":
		return s.page("tools", s.Tools, r.Params.Cursor)
	case "prompts/list":
		return s.page("prompts", s.Prompts, r.Params.Cursor)
	case "tools/call":
		var result object
		if json.Unmarshal(s.Results[r.Params.Name], &result) == nil {
			return result
		}
		return object{"content": []object{{"type": "text", "text": r.Params.Name + " ran with " + string(r.Params.Arguments)}}}
	case "prompts/get":
		return object{"messages": []object{{"role": "user", "content": object{"type": "text", "text": r.Params.Name}}}}
	case "ping":
		return object{}
	}
	return nil
}

func (s Spec) opening(result object) object {
	capability := object{"listChanged": true}
	if s.Static {
		capability = object{}
	}
	capabilities := object{"tools": capability}
	if s.Prompts != nil {
		capabilities["prompts"] = capability
	}
	result["capabilities"] = capabilities
	if s.Instructions != "" {
		result["instructions"] = s.Instructions
	}
	return result
}

func (s Spec) page(key string, items []json.RawMessage, cursor *string) object {
	size, start := cmp.Or(s.PageSize, len(items)), 0
	if cursor != nil && !s.Endless {
		start, _ = strconv.Atoi(cmp.Or(*cursor, strconv.Itoa(size)))
	}
	end := min(start+size, len(items))
	result := object{key: append([]json.RawMessage{}, items[min(start, end):end]...)}
	if end < len(items) || s.Endless {
		result["nextCursor"] = ""
		if cursor != nil {
			result["nextCursor"] = strconv.Itoa(end)
		}
	}
	return result
}
