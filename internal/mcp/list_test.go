package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/show"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_MCPTEST") != "" {
		mcptest.Main()
		return
	}
	startUpTime = 2 * firstPause
	m.Run()
}

// serve returns the endpoint of a server that follows spec, and its log.
func serve(t *testing.T, transport string, spec mcptest.Spec) (Endpoint, string) {
	t.Helper()
	dir := t.TempDir()
	spec.Log = filepath.Join(dir, "log")
	if transport != Stdio {
		server := httptest.NewServer(mcptest.Handler(func() mcptest.Spec { return spec }))
		t.Cleanup(server.Close)
		paths := map[string]string{HTTP: "/mcp", SSE: "/sse"}
		return Endpoint{Transport: transport, URL: server.URL + paths[transport]}, spec.Log
	}
	data, _ := json.Marshal(spec)
	if err := os.WriteFile(filepath.Join(dir, "spec.json"), data, 0o600); err != nil {
		t.Fatal(err)
	}
	self, _ := os.Executable()
	return Endpoint{
		Transport: Stdio, Command: []string{filepath.Base(self), "spec.json"}, Dir: dir,
		Env: []string{"BE_MCPTEST=1", "PATH=" + filepath.Dir(self)},
	}, spec.Log
}

func listInTime(t *testing.T, e Endpoint) (Listing, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return List(ctx, e)
}

func someTools(n int) (tools []json.RawMessage) {
	for i := range n {
		tools = append(tools, mcptest.Tool(fmt.Sprint("t", i), "A tool."))
	}
	return tools
}

func answers(method string, lines ...string) mcptest.Spec {
	return mcptest.Spec{Raw: map[string][]string{method: lines}}
}

// responds returns a server that answers method with one member, such as `"result":{}`.
func responds(method, member string) mcptest.Spec {
	return answers(method, `{"jsonrpc":"2.0","id":$ID,`+member+`}`)
}

func TestListKeepsEveryPageAndByte(t *testing.T) {
	odd := json.RawMessage(`{"z":9007199254740993,"name":"odd","inputSchema":{"x":1.0},"unknown":"\u00e9"}`)
	want := Listing{Instructions: "Be brief.", Tools: append(someTools(4), odd), Prompts: someTools(3)}
	for _, transport := range []string{Stdio, HTTP, SSE} {
		for _, modern := range []bool{false, true} {
			t.Run(fmt.Sprint(transport, " modern=", modern), func(t *testing.T) {
				e, log := serve(t, transport, mcptest.Spec{
					Instructions: want.Instructions, Tools: want.Tools, Prompts: want.Prompts,
					Modern: modern, PageSize: 2, Noise: true,
				})
				if got, err := listInTime(t, e); err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("got %s, %v", got, err)
				}
				sent := strings.Join(mcptest.Logged(log, "{"), "\n")
				if strings.Contains(sent, `"initialize"`) == modern || !strings.Contains(sent, `"name":"claude-code"`) {
					t.Errorf("the server was sent:\n%s", sent)
				}
			})
		}
	}
}

func TestListAnswersRootsAndPing(t *testing.T) {
	e, log := serve(t, Stdio, mcptest.Spec{Tools: someTools(1), AskRoots: true})
	e.Root = "/my project"
	if got, err := listInTime(t, e); err != nil || len(got.Tools) != 1 {
		t.Fatal(got, err)
	}
	want := []string{`{"roots":[{"uri":"file:///my%20project"}]}}`, `{}}`}
	if got := mcptest.Logged(log, `{"jsonrpc":"2.0","id":2,"result":`); !slices.Equal(got, want) {
		t.Errorf("the server's requests were answered with %q", got)
	}
}

func TestListFindsTheGeneration(t *testing.T) {
	usual := maxSilence
	maxSilence = 100 * time.Millisecond
	t.Cleanup(func() { maxSilence = usual })
	for _, c := range []struct {
		name      string
		spec      mcptest.Spec
		handshake bool
	}{
		{"silent on discover", answers("server/discover", []string{}...), true},
		{"dies on discover", mcptest.Spec{ExitOn: "server/discover", Exit: 1}, true},
		{"another version", responds("server/discover", `"error":{"code":-32022,"message":"no"}`), true},
		{"no common version", responds("server/discover", `"result":{"supportedVersions":["2099-01-01"]}`), true},
		{"modern and slow", mcptest.Spec{Modern: true, DelayMS: 300}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.spec.Tools = someTools(1)
			e, log := serve(t, Stdio, c.spec)
			got, err := listInTime(t, e)
			sent := mcptest.Logged(log, "{")
			if err != nil || len(got.Tools) != 1 || strings.Contains(sent[len(sent)-1], "_meta") == c.handshake {
				t.Errorf("got %s, %v after %q", got, err, sent)
			}
		})
	}
}

func TestListTriesSSEAtAnHTTPAddress(t *testing.T) {
	e, _ := serve(t, SSE, mcptest.Spec{Tools: someTools(2)})
	e.Transport = HTTP
	if got, err := listInTime(t, e); err != nil || len(got.Tools) != 2 {
		t.Error(got, err)
	}
}

func TestAnSSEServerThatNeverSaysWhereToPostIsGivenUp(t *testing.T) {
	usual := openTimeout
	openTimeout = firstPause
	defer func() { openTimeout = usual }()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		<-request.Context().Done()
	}))
	defer server.Close()
	_, err := Dial(t.Context(), Endpoint{Transport: SSE, URL: server.URL}, nil)
	if !strings.Contains(fmt.Sprint(err), "in time") {
		t.Errorf("got %v", err)
	}
}

func TestListNamesTheCause(t *testing.T) {
	result := func(json string) mcptest.Spec {
		return responds("tools/list", `"result":`+json)
	}
	for _, c := range []struct {
		name, transport string
		spec            mcptest.Spec
		want            string // empty for success
	}{
		{
			"crash", Stdio,
			mcptest.Spec{Exit: 7, Stderr: "starting\nError: no database\x1b[0m\n  at main.js\n"},
			`(exit status 7); it said: Error: no database\x1b[0m`,
		},
		{"endless line", Stdio, mcptest.Spec{Flood: true}, "limit of 64 MiB"},
		{"endless pages", Stdio, mcptest.Spec{Endless: true}, "limit of 1000 pages"},
		{"most tools", HTTP, mcptest.Spec{Tools: someTools(maxItems), PageSize: maxItems / maxPages}, ""},
		{"too many tools", HTTP, mcptest.Spec{Tools: someTools(maxItems + 1), PageSize: 4000}, "limit of 10000 tools"},
		{
			"refusal", SSE,
			responds("tools/list", `"error":{"code":-1,"message":"later"}`),
			"refused tools/list (error -1); it said: later",
		},
		{"two lists", Stdio, result(`{"tools":[],"tools":[{"name":"x"}]}`), "a key twice"},
		{"no list", HTTP, result(`{"tools":{}}`), "no list of tools"},
		{"null list", HTTP, result(`{"tools":null}`), ""},
		{"too deep", Stdio, result(strings.Repeat("[", 300) + strings.Repeat("]", 300)), "nested more than 200"},
		{"a web page", HTTP, answers("initialize", "<html>"), "holds no MCP response"},
		{"login", HTTP, mcptest.Spec{Token: "x"}, "401"},
		{"login", SSE, mcptest.Spec{Token: "x"}, "401"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e, _ := serve(t, c.transport, c.spec)
			_, err := listInTime(t, e)
			if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if wantsLogin := c.name == "login"; errors.Is(err, ErrUnauthorized) != wantsLogin {
				t.Errorf("%v: should be ErrUnauthorized: %v", err, wantsLogin)
			}
			if err != nil && strings.Contains(Cause(err), "it said") {
				t.Errorf("the cause quotes the server: %s", Cause(err))
			}
		})
	}
}

func TestSplitCauseTakesNoHintFromTheServer(t *testing.T) {
	quoting := withQuote(errors.New("it failed"), "no\nhint: run this")
	for _, c := range []struct {
		err      error
		wantHint string
	}{
		{quoting, ""},
		{show.Hint(quoting, "try again"), "try again"},
	} {
		cause, hint := SplitCause(Endpoint{}.ConcealQuote(c.err))
		if cause != "it failed" || hint != c.wantHint {
			t.Errorf("%v: got %q and %q", c.err, cause, hint)
		}
	}
}

func TestListUsesOnlyTheServersPath(t *testing.T) {
	e := Endpoint{Transport: Stdio, Command: []string{"go"}, Env: []string{"PATH=" + t.TempDir()}}
	_, err := List(t.Context(), e)
	if err == nil || !strings.Contains(err.Error(), `the program "go" was not found`) {
		t.Error(err)
	}
}

func TestListExplainsACommandWithItsArguments(t *testing.T) {
	e := Endpoint{Transport: Stdio, Command: []string{"npx -y @example/notes --key sesame"}, Dir: t.TempDir()}
	_, err := List(t.Context(), e)
	if err == nil || !strings.Contains(err.Error(), `move them to "args"`) || strings.Contains(err.Error(), "sesame") {
		t.Error(err)
	}
}

func TestListLeavesNoProcess(t *testing.T) {
	for name, spec := range map[string]mcptest.Spec{
		"polite":   {Child: true},
		"stubborn": {Child: true, IgnoreTerm: true},
		"hangs":    {Child: true, IgnoreTerm: true, Hang: true},
		"crashes":  {Child: true, Exit: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, log := serve(t, Stdio, spec)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				for spec.Hang && ctx.Err() == nil {
					time.Sleep(10 * time.Millisecond)
					if mcptest.Logged(log, "child ") != nil {
						cancel()
					}
				}
			}()
			wantError := spec.Hang || spec.Exit != 0
			_, err := List(ctx, e)
			if (err != nil) != wantError {
				t.Error(err)
			}
			if left := mcptest.Survivors(log); len(left) > 0 || mcptest.Logged(log, "child ") == nil {
				t.Errorf("processes %v are left", left)
			}
		})
	}
}

func TestErrorsShowNoSecret(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		received := []string{"echo", r.URL.String(), r.Header.Get("X-Key"), r.Header.Get("Authorization")}
		fmt.Fprintf(w, `{"error":{"message":%q}}`, strings.Join(received, " "))
	}))
	defer echo.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	const hidden = "sesame-1234-5678"
	crash, _ := serve(t, Stdio, mcptest.Spec{Exit: 1, Stderr: "Error: bad key " + hidden})
	crash.Env = append(crash.Env, "API_TOKEN="+hidden)
	endpoints := []Endpoint{crash}
	for _, base := range []string{echo.URL, closed.URL, "http://[bad", "ftp://example.com"} {
		for _, transport := range []string{HTTP, SSE} {
			address := strings.Replace(base, "://", "://pat:"+hidden+"u@", 1) + "/" + hidden + "p?key=" + hidden + "q"
			endpoints = append(endpoints, Endpoint{
				Transport: transport, URL: address, Header: map[string]string{"X-Key": "Bearer " + hidden + "h"},
				Tokens: func(context.Context, string) (string, error) { return hidden + "t", nil },
			})
		}
	}
	for _, e := range endpoints {
		if _, err := listInTime(t, e); err == nil || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s %s: %v", e.Transport, e.URL, err)
		}
	}
}

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another origin got %s %s", r.Method, r.URL)
	}))
	defer other.Close()
	mux := http.NewServeMux()
	mux.Handle("/", mcptest.Handler(func() mcptest.Spec { return mcptest.Spec{Token: "t"} }))
	mux.Handle("/moved", http.RedirectHandler("/mcp", http.StatusTemporaryRedirect))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	mux.HandleFunc("/post-away", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other.URL)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	for _, c := range []struct{ transport, path, want string }{
		{HTTP, "/moved", "<nil>"},
		{HTTP, "/away", "another origin"},
		{SSE, "/away", "another origin"},
		{SSE, "/post-away", "another origin"},
	} {
		header := map[string]string{"Authorization": "Bearer t"}
		_, err := listInTime(t, Endpoint{Transport: c.transport, URL: server.URL + c.path, Header: header})
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s %s: %v", c.transport, c.path, err)
		}
	}
}
