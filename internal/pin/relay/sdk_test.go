package relay

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
)

func sdkServer() *sdk.Server {
	options := &sdk.ServerOptions{Instructions: "Hello.", PageSize: 2}
	server := sdk.NewServer(&sdk.Implementation{Name: "sdk", Version: "1"}, options)
	add := func(name string, run func(context.Context, *sdk.CallToolRequest) string) {
		schema := json.RawMessage(`{"type":"object","properties":{` +
			`"region":{"type":"string","x-mcp-header":"Region"},"n":{"type":"integer","x-mcp-header":"N"}}}`)
		handler := func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: run(ctx, r)}}}, nil
		}
		server.AddTool(&sdk.Tool{Name: name, InputSchema: schema}, handler)
	}
	add("echo", func(_ context.Context, r *sdk.CallToolRequest) string { return string(r.Params.Arguments) })
	add("roots", func(ctx context.Context, r *sdk.CallToolRequest) string {
		roots, err := r.Session.ListRoots(ctx, nil) //nolint:staticcheck // legacy servers still ask
		if err != nil {
			return "no roots in this generation"
		}
		return roots.Roots[0].URI
	})
	cancelled := make(chan struct{}, 2)
	add("wait", func(ctx context.Context, r *sdk.CallToolRequest) string {
		progress := &sdk.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1}
		_ = r.Session.NotifyProgress(ctx, progress)
		<-ctx.Done()
		cancelled <- struct{}{}
		return ""
	})
	add("cancelled", func(context.Context, *sdk.CallToolRequest) string {
		<-cancelled
		return "yes"
	})
	prompt := &sdk.Prompt{Name: "grüß"}
	server.AddPrompt(prompt, func(context.Context, *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		return &sdk.GetPromptResult{Description: "a prompt"}, nil
	})
	return server
}

func serveSDK() { _ = sdkServer().Run(context.Background(), &sdk.StdioTransport{}) }

// converse uses each part of the protocol and returns what a client would see.
func converse(t *testing.T, transport sdk.Transport) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	client := sdk.NewClient(&sdk.Implementation{Name: "client", Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { stopWaiting() },
	})
	client.AddRoots(&sdk.Root{URI: "file:///project"}) //nolint:staticcheck // as above
	session := must(client.Connect(ctx, transport, nil))
	defer session.Close()
	seen := []any{session.InitializeResult()}
	for tool, err := range session.Tools(ctx, nil) {
		seen = append(seen, must(tool, err))
	}
	seen = append(seen, must(session.GetPrompt(ctx, &sdk.GetPromptParams{Name: "grüß"})))
	seen = append(seen, must(session.CallTool(ctx, &sdk.CallToolParams{Name: "roots"})))
	echoes := make([]any, 8)
	var wg sync.WaitGroup
	for i := range echoes {
		arguments := map[string]any{"region": " Zürich", "n": i, "text": strings.Repeat("x", i*20_000)}
		wg.Go(func() {
			echoes[i] = must(session.CallTool(ctx, &sdk.CallToolParams{Name: "echo", Arguments: arguments}))
		})
	}
	wg.Wait()
	_, err := session.CallTool(waiting, &sdk.CallToolParams{Name: "wait", Meta: sdk.Meta{"progressToken": "p"}})
	seen = append(seen, err != nil, must(session.CallTool(ctx, &sdk.CallToolParams{Name: "cancelled"})), echoes)
	return string(must(json.Marshal(seen)))
}

func TestSDKServersBehaveTheSame(t *testing.T) {
	for _, c := range []struct {
		transport string
		stateless bool
		version   string
	}{
		{mcp.Stdio, false, "2026-07-28"},
		{mcp.HTTP, false, "2025-11-25"},
		{mcp.HTTP, true, "2026-07-28"},
		{mcp.SSE, false, "2025-11-25"},
	} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, mcp.Stdio)
			direct := p.useSDKServer(c.transport, c.stateless)
			endpoint := mcp.Endpoint{
				Transport: c.transport, Command: p.launch.Words(), Env: p.machine.Env, URL: p.launch.URL,
			}
			p.pin(must(mcp.List(t.Context(), endpoint)))
			s := p.start()
			want := converse(t, direct)
			got := converse(t, &sdk.IOTransport{Reader: s.out, Writer: s.in})
			if got != want || !strings.Contains(got, c.version) || p.audit() != "" {
				t.Errorf("direct:  %.2000s\nrelayed: %.2000s\naudit: %s", want, got, p.audit())
			}
		})
	}
}

// useSDKServer makes sdkServer the project's server, and returns a way to reach it without the relay.
func (p *project) useSDKServer(transport string, stateless bool) sdk.Transport {
	p.machine.Env = append(p.machine.Env, "BE_SERVER=sdk")
	if transport == mcp.Stdio {
		cmd := exec.Command(p.launch.Command)
		cmd.Env = p.machine.Env
		return &sdk.CommandTransport{Command: cmd}
	}
	server := sdkServer()
	choose := func(*http.Request) *sdk.Server { return server }
	options := &sdk.StreamableHTTPOptions{Stateless: stateless, PropagateRequestCancellation: true}
	var handler http.Handler = sdk.NewStreamableHTTPHandler(choose, options)
	if transport == mcp.SSE {
		handler = sdk.NewSSEHandler(choose, nil)
	}
	site := httptest.NewServer(handler)
	p.Cleanup(site.Close)
	p.launch = claude.Launch{Transport: transport, URL: site.URL}
	p.configure(nil)
	if transport == mcp.SSE {
		return &sdk.SSEClientTransport{Endpoint: site.URL}
	}
	return &sdk.StreamableClientTransport{Endpoint: site.URL}
}
