package mcptest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"sync"
)

// An object is JSON that is about to be encoded.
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

// A server answers requests by its Spec, on any transport.
type server struct {
	spec func() Spec

	mu           sync.Mutex
	changedTools []json.RawMessage // from Spec.Changes, once a call has set them off
	subscription json.RawMessage   // the id of the client's subscriptions/listen
}

func (s Spec) log(line string) {
	f, err := os.OpenFile(s.Log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	fmt.Fprintln(f, line)
	_ = f.Close()
}

// read logs a message and decodes it.
func (s *server) read(line string) (r request) {
	s.spec().log(line)
	_ = json.Unmarshal([]byte(line), &r)
	return r
}

// answer returns the messages that follow a request.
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
		granted := object{"notifications": r.Params.Notifications}
		return []string{s.notice("notifications/subscriptions/acknowledged", granted)}
	}
	if tools, ok := spec.Changes[r.Params.Name]; ok && r.Method == "tools/call" {
		s.changedTools = tools
		lines = append(lines, s.notice("notifications/tools/list_changed", object{}))
	}
	if s.changedTools != nil {
		spec.Tools = s.changedTools
	}
	result := spec.result(r)
	if result == nil {
		notFound := object{"code": -32601, "message": "Method not found"}
		return []string{encode(object{"jsonrpc": "2.0", "id": r.ID, "error": notFound})}
	}
	if spec.Modern {
		maps.Copy(result, object{"resultType": "complete", "ttlMs": 0, "cacheScope": "private"})
	}
	lines = append(lines, encode(object{"jsonrpc": "2.0", "id": r.ID, "result": result}))
	isFirstListing := r.Method == "tools/list" && s.changedTools == nil
	canTell := !spec.Modern || s.subscription != nil
	if spec.Late != nil && isFirstListing && canTell {
		s.changedTools = spec.Late
		lines = append(lines, s.notice("notifications/tools/list_changed", object{}))
	}
	return lines
}

func (s *server) notice(method string, params object) string {
	if s.subscription != nil {
		params["_meta"] = object{"io.modelcontextprotocol/subscriptionId": s.subscription}
	}
	return encode(object{"jsonrpc": "2.0", "method": method, "params": params})
}

// result returns nil for a method that the server does not have.
func (s Spec) result(r request) object {
	info := object{"name": "mcptest", "version": "1.0.0"}
	switch r.Method {
	case "initialize":
		return s.opening(object{"protocolVersion": r.Params.ProtocolVersion, "serverInfo": info})
	case "server/discover":
		if s.Modern {
			return s.opening(object{
				"supportedVersions": []string{"2026-07-28"},
				"_meta":             object{"io.modelcontextprotocol/serverInfo": info},
			})
		}
	case "tools/list":
		return s.page("tools", s.Tools, r.Params.Cursor)
	case "prompts/list":
		return s.page("prompts", s.Prompts, r.Params.Cursor)
	case "tools/call":
		var result object
		if err := json.Unmarshal(s.Results[r.Params.Name], &result); err == nil {
			return result
		}
		text := r.Params.Name + " ran with " + string(r.Params.Arguments)
		return object{"content": []object{{"type": "text", "text": text}}}
	case "prompts/get":
		message := object{"role": "user", "content": object{"type": "text", "text": r.Params.Name}}
		return object{"messages": []object{message}}
	case "ping":
		return object{}
	}
	return nil
}

func (s Spec) opening(result object) object {
	capability := object{"listChanged": true}
	canChange := s.Modern || s.Changes != nil || s.Late != nil
	if s.Static || !canChange {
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

// page returns one page of items. A cursor is the index of its first item, but that of the
// second page is "", which a careless client takes for the end.
func (s Spec) page(key string, items []json.RawMessage, cursor *string) object {
	size := cmp.Or(s.PageSize, len(items))
	start := 0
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
		if s.Endless {
			result["nextCursor"] = rand.Text()
		}
	}
	return result
}
