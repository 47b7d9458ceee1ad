package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp/mcptest"
)

// scripted returns a legacy server with the tool t0 and the prompt t0. script may answer a request in its place:
// with the members of a response, or with an HTTP status. It is told how many of that method came before.
func scripted(t *testing.T, script func(m Message, before int) (members string, status int)) Endpoint {
	t.Helper()
	usual := mcptest.Handler(func() mcptest.Spec { return mcptest.Spec{Tools: someTools(1), Prompts: someTools(1)} })
	counts := make(chan map[string]int, 1)
	counts <- map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		m := Parse(string(body))[0]
		byMethod := <-counts
		members, status := script(m, byMethod[m.Method])
		byMethod[m.Method]++
		counts <- byMethod
		switch {
		case status != 0:
			w.WriteHeader(status)
		case members != "":
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, m.ID.Raw, members)
		default:
			usual.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return Endpoint{Transport: HTTP, URL: server.URL + "/mcp"}
}

// namesIn returns the names of a listing as "TOOLS; PROMPTS", or the error.
func namesIn(listing Listing, err error) string {
	if err != nil {
		return err.Error()
	}
	join := func(items []json.RawMessage) (names string) {
		for _, item := range items {
			names += " " + gjson.GetBytes(item, "name").Str
		}
		return strings.TrimSpace(names)
	}
	return join(listing.Tools) + "; " + join(listing.Prompts)
}

const refusal = `"error":{"code":-32603,"message":"no"}`

func TestListEndsWhereAServerMeansTo(t *testing.T) {
	page := func(cursor string, names ...string) string {
		tools := `[{"name":"` + strings.Join(names, `"},{"name":"`) + `"}]`
		return `"result":{"nextCursor":"` + cursor + `","tools":` + tools + `}`
	}
	for name, c := range map[string]struct {
		pages []string // in the order in which they are served; the last one for ever
		want  string
	}{
		"an empty cursor":           {[]string{page("", "a")}, "a"},
		"it starts again":           {[]string{page("x", "a"), page("", "b"), page("x", "a")}, "a b"},
		"again, in another order":   {[]string{page("", "a", "b"), page("", "b", "a")}, "a b"},
		"it refuses the empty one":  {[]string{page("", "a"), refusal}, "a"},
		"the last cursor again":     {[]string{page("x", "a"), page("x", "b")}, "a b"},
		"one cursor for every page": {[]string{page("x", "a"), page("x", "b"), page("x", "c")}, "a b c"},
		"twice on one page":         {[]string{page("", "a", "a")}, "a a"},
	} {
		e := scripted(t, func(m Message, before int) (string, int) {
			if m.Method != "tools/list" {
				return "", 0
			}
			return c.pages[min(before, len(c.pages)-1)], 0
		})
		if got := namesIn(listInTime(t, e)); got != c.want+"; t0" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestListOutlastsFaults(t *testing.T) {
	const always = 1000
	otherVersion := func(supported string) string {
		return `"error":{"code":-32022,"message":"no","data":{"supported":[` + supported + `]}}`
	}
	for _, c := range []struct {
		method, members string
		status, times   int
		want            string
	}{
		{"prompts/list", refusal, 0, always, "t0; "},
		{"prompts/list", refusal, 0, 1, "t0; t0"},
		{"prompts/list", "", http.StatusInternalServerError, always, "t0; "},
		{"prompts/list", `"result":{}`, 0, always, "t0; "},
		{"prompts/list", `"result":{"prompts":[],"prompts":[{}]}`, 0, always, "a key twice"},
		{"tools/list", refusal, 0, 1, "t0; t0"},
		{"tools/list", "", http.StatusBadGateway, 1, "t0; t0"},
		{"server/discover", "", http.StatusServiceUnavailable, always, "t0; t0"},
		{"initialize", "", http.StatusServiceUnavailable, 1, "t0; t0"},
		{"initialize", "", http.StatusServiceUnavailable, always, "HTTP 503"},
		{"initialize", "", http.StatusForbidden, 1, "HTTP 403"},
		{"server/discover", otherVersion(`"2099-01-01","2025-11-25"`), 0, always, "t0; t0"},
		{"server/discover", otherVersion(`"2026-07-28"`), 0, 1, "t0; t0"},
		{"server/discover", otherVersion(`"2026-07-28"`), 0, always, "speaks no earlier one"},
		{"server/discover", otherVersion(`"2099-01-01"`), 0, 1, "speaks no earlier one"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			e := scripted(t, func(m Message, before int) (string, int) {
				if m.Method != c.method || before >= c.times {
					return "", 0
				}
				return c.members, c.status
			})
			got := namesIn(listInTime(t, e))
			isList := strings.Contains(c.want, ";")
			if !strings.Contains(got, c.want) || (got == c.want) != isList {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAServerThatIsOnlyModernMayStillBeStarting(t *testing.T) {
	usual := maxSilence
	maxSilence = firstPause / 5
	t.Cleanup(func() { maxSilence = usual })
	isUp := false
	e := scripted(t, func(m Message, _ int) (string, int) {
		switch {
		case m.Method == "initialize":
			isUp = true
			return `"error":{"code":-32601,"message":"no"}`, 0
		case !isUp:
			return "", http.StatusServiceUnavailable
		case m.Method == "server/discover":
			return `"result":{"supportedVersions":["2026-07-28"]}`, 0
		}
		return "", 0
	})
	if got := namesIn(listInTime(t, e)); got != "t0; " {
		t.Error(got)
	}
}

// A deadlineOnDemand is a context whose deadline passes when the test says so.
type deadlineOnDemand struct {
	context.Context
	passed chan struct{}
}

func (d deadlineOnDemand) Done() <-chan struct{} { return d.passed }

func (d deadlineOnDemand) Err() error {
	select {
	case <-d.passed:
		return context.DeadlineExceeded
	default:
		return nil
	}
}

func TestAServerThatNeverListsItsPromptsHasNone(t *testing.T) {
	usual := maxSilence
	t.Cleanup(func() { maxSilence = usual })
	for silence, want := range map[time.Duration]string{0: "t0; ", time.Hour: "the server did not answer in time"} {
		maxSilence = silence
		ctx := deadlineOnDemand{Context: t.Context(), passed: make(chan struct{})}
		e := scripted(t, func(m Message, _ int) (string, int) {
			if m.Method == "prompts/list" {
				close(ctx.passed)
				<-t.Context().Done()
			}
			return "", 0
		})
		if got := namesIn(List(ctx, e)); got != want {
			t.Errorf("after %v: got %q, want %q", silence, got, want)
		}
	}
}

func TestACallIsNeverSentTwice(t *testing.T) {
	var calls atomic.Int64
	conn, _ := Dial(t.Context(), scripted(t, func(Message, int) (string, int) {
		calls.Add(1)
		return "", http.StatusServiceUnavailable
	}), nil)
	defer conn.Close()
	_ = conn.Send(Parse(`{"id":1,"method":"tools/call"}`)[0])
	if _, err := conn.Receive(); err == nil || calls.Load() != 1 {
		t.Errorf("%v after %d requests", err, calls.Load())
	}
}

func TestAnSSEServerMayStillBeStarting(t *testing.T) {
	var isUp atomic.Bool
	usual := mcptest.Handler(func() mcptest.Spec { return mcptest.Spec{Tools: someTools(1)} })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isUp.Swap(true) {
			usual.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	if got := namesIn(listInTime(t, Endpoint{Transport: SSE, URL: server.URL + "/sse"})); got != "t0; " {
		t.Error(got)
	}
}

func TestOnlyWhoAsksWaitsForAListener(t *testing.T) {
	refused := fmt.Errorf("reaching it: %w", &net.OpError{Op: "dial"})
	for _, waits := range []bool{false, true} {
		r := remote{Endpoint: Endpoint{Persistent: waits}}
		if r.isStarting("initialize", refused) != waits || r.isStarting("tools/call", refused) {
			t.Errorf("wrong with Persistent %v", waits)
		}
	}
}

func TestListSkipsAByteOrderMark(t *testing.T) {
	for _, transport := range []string{Stdio, HTTP, SSE} {
		e, _ := serve(t, transport, answers("tools/list", "\ufeff"+`{"id":$ID,"result":{"tools":[{"name":"a"}]}}`))
		if got := namesIn(listInTime(t, e)); got != "a; " {
			t.Errorf("%s: %s", transport, got)
		}
	}
}

func TestListLingersForLateTools(t *testing.T) {
	forSecond := func(tools []json.RawMessage) time.Duration { return time.Duration(2-len(tools)) * time.Minute }
	for _, c := range []struct {
		spec   mcptest.Spec
		linger Linger
		want   string
	}{
		{mcptest.Spec{}, forSecond, "t0 t1; "},
		{mcptest.Spec{Modern: true}, forSecond, "t0 t1; "},
		{mcptest.Spec{Static: true}, forSecond, "t0; "},
		{mcptest.Spec{}, nil, "t0; "},
	} {
		c.spec.Tools, c.spec.Late = someTools(1), someTools(2)
		e, _ := serve(t, Stdio, c.spec)
		e.Linger = c.linger
		if got := namesIn(listInTime(t, e)); got != c.want {
			t.Errorf("modern=%v static=%v: %s", c.spec.Modern, c.spec.Static, got)
		}
	}
}

// The answers are those of Claude Code 2.1.358.
func TestHasBadMirror(t *testing.T) {
	const sound = `{"type":"string","x-mcp-header":"A"}`
	for properties, want := range map[string]bool{
		`"a":` + sound:                               false,
		`"a":{"properties":{"b":` + sound + `}}`:     false,
		`"a":{"type":"integer","x-mcp-header":"A"}`:  false,
		`"x-mcp-header":{"type":"string"}`:           false,
		`"a":{"default":{"x-mcp-header":"A"}}`:       false,
		`"a":{"type":"string","x-mcp-header":""}`:    true,
		`"a":{"type":"string","x-mcp-header":"a b"}`: true,
		`"a":{"type":"string","x-mcp-header":5}`:     true,
		`"a":{"type":"number","x-mcp-header":"A"}`:   true,
		`"a":{"x-mcp-header":"A"}`:                   true,
		`"a":{"items":` + sound + `}`:                true,
		`"a":{"anyOf":[` + sound + `]}`:              true,
		`"a":{"$defs":{"b":` + sound + `}}`:          true,

		`"a":` + sound + `,"b":` + strings.ToLower(sound): true,
	} {
		if HasBadMirror(json.RawMessage(`{"inputSchema":{"properties":{`+properties+`}}}`)) != want {
			t.Errorf("%s: want %v", properties, want)
		}
	}
}

func TestARequestAboutATaskNamesIt(t *testing.T) {
	for _, method := range []string{"tasks/get", "tasks/update", "tasks/cancel"} {
		m := Parse(`{"id":1,"method":"` + method + `","params":{"taskId":"t-7"}}`)[0]
		if got := new(httpConn).headers(m).Get("Mcp-Name"); got != "t-7" {
			t.Errorf("%s: Mcp-Name is %q", method, got)
		}
	}
}
