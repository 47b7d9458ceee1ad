// Package relay stands between a client and one MCP server, so that the
// model reads only the definitions that a person accepted.
//
// It withholds instructions, tools and prompts that differ from the pin, and
// refuses calls to them. It judges the calls that no hook has judged, and applies
// the policy's output rules to results and errors. Everything else passes as it came,
// except a message that two JSON readers could read differently, and a response that nothing waits for.
// It cannot take back what the model has already read.
package relay

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/mcp/oauth"
	"hookpin/internal/parse/runner"
	"hookpin/internal/pin/release"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

const (
	maxRedialPause = time.Minute
	largeMessage   = 1 << 20 // bytes
)

// A Client is the side of the relay that Claude Code holds.
type Client struct {
	In       io.Reader
	Out, Err io.Writer
	Signals  <-chan os.Signal
}

// A relay moves messages between a client, a router and a server.
type relay struct {
	ctx      context.Context // ends with Run
	machine  *machine.Machine
	server   claude.Server // the entry that the relay found for itself
	given    claude.Launch // as the client passed it on
	client   Client
	ended    chan error  // why the server's side is over
	sawLarge atomic.Bool // a large message has passed since the last tick

	mu     sync.Mutex // guards router and conn, and is never held while waiting on a side
	router router
	conn   mcp.Conn // nil until the server may start

	writing sync.Mutex // guards out
	out     *bufio.Writer
}

// Run relays the server called name until one side ends. given is the launch as
// the client passed it on. facts is called for each answer that the output rules get.
// If a process ends by itself, the error is an [*mcp.ExitError].
func Run(m *machine.Machine, name string, given claude.Launch, client Client, facts func() policy.Facts) error {
	server, config, err := findEntry(m, name, given)
	if err != nil {
		return err
	}
	parent := os.Getppid()
	g := newGate(m, server, config)
	report := newReporter(g, parent, client.Err)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	r := &relay{
		ctx:     ctx,
		machine: m,
		server:  server,
		given:   given,
		client:  client,
		ended:   make(chan error, 1),
		router: router{
			gate:    g,
			judge:   newJudge(m, parent, report),
			report:  report,
			output:  outputFilter{facts: facts},
			pending: map[requestKey]request{},
		},
		out: bufio.NewWriter(client.Out),
	}
	defer r.close()
	if err := r.start(); err != nil {
		return err
	}
	return r.wait(parent)
}

// step runs f on the router, and then sends what f left to be sent.
func (r *relay) step(f func(*router)) {
	r.mu.Lock()
	f(&r.router)
	conn := r.conn
	out := r.router.out
	r.router.out = outbox{}
	r.mu.Unlock()
	// The server first: a notice to the client may bring a request that must not overtake these.
	for _, m := range out.server {
		err := conn.Send(m)
		// A process that has stopped reading is about to be reported as ended.
		if err != nil && r.given.Transport != mcp.Stdio {
			r.router.report.warn("a message was not delivered: %v", err)
		}
	}
	if len(out.client) == 0 {
		return
	}
	r.writing.Lock()
	defer r.writing.Unlock()
	for _, line := range out.client {
		_ = mcp.WriteLine(r.out, line) // a client that is gone closes its input too
	}
}

// start starts the server, if that is allowed and has not been done.
func (r *relay) start() error {
	r.mu.Lock()
	due := r.conn == nil && r.router.gate.mayStart()
	pinned, launch := r.router.gate.pinned, r.router.gate.launch
	r.mu.Unlock()
	if !due {
		return nil
	}
	cutOff := release.Of(pinned.ReleaseFor(launch))
	e, err := r.endpoint(cutOff)
	if err != nil {
		return err
	}
	conn, err := r.dial(e)
	if err != nil {
		return err
	}
	r.step(func(rt *router) { rt.output.launchValues = e.NamedValues() })
	r.adopt(conn)
	// npx has installed the server by the time that it first speaks.
	verify := sync.OnceValue(func() error { return cutOff.Verify(r.machine, runner.Find(r.given.Words())) })
	go func() { r.ended <- r.serve(conn, e, verify) }()
	return nil
}

func (r *relay) dial(e mcp.Endpoint) (mcp.Conn, error) {
	conn, err := mcp.Dial(r.ctx, e, r.client.Err)
	return conn, oauth.Advise(err, r.server.Name)
}

// adopt makes conn the connection to the server.
func (r *relay) adopt(conn mcp.Conn) {
	r.step(func(rt *router) {
		r.conn = conn
		rt.connected()
	})
}

// serve reads from the server until it is gone. It connects again to an SSE server whose
// stream breaks, as Claude Code would. The client takes the relay for a stdio server, which it never restarts.
func (r *relay) serve(conn mcp.Conn, e mcp.Endpoint, verify func() error) error {
	for {
		err := r.readServer(conn, e, verify)
		if !mcp.IsSSE(conn) || errors.Is(err, context.Canceled) {
			return err
		}
		e.Transport = mcp.SSE // its entry may say "http"
		conn.Close()
		r.step(func(rt *router) { rt.disconnected(err) })
		conn, err = r.redial(e, err)
		if err != nil {
			return err
		}
		r.adopt(conn)
	}
}

// redial tries to connect again after ever longer pauses. If it gives up, it returns the last error.
func (r *relay) redial(e mcp.Endpoint, lastErr error) (mcp.Conn, error) {
	for pause := tick; pause <= maxRedialPause && r.ctx.Err() == nil; pause *= 2 {
		time.Sleep(pause)
		conn, err := r.dial(e)
		if err == nil {
			return conn, nil
		}
		lastErr = err
	}
	return nil, lastErr
}

func (r *relay) endpoint(cutOff release.CutOff) (mcp.Endpoint, error) {
	if r.given.Transport == mcp.Stdio {
		e := mcp.Endpoint{Transport: mcp.Stdio, Command: r.given.Words(), Env: r.machine.Env}
		return cutOff.Apply(r.machine, e), nil
	}
	e, err := r.server.Endpoint(r.ctx, r.machine)
	e.Persistent = true // the client would have tried again, but it starts a relay only once
	return oauth.Attach(r.machine, e), err
}

// readServer routes what the server says, if verify agrees.
func (r *relay) readServer(conn mcp.Conn, e mcp.Endpoint, verify func() error) error {
	for {
		frame, err := conn.Receive()
		if failure, ok := errors.AsType[*mcp.RequestError](err); ok {
			cause := e.ConcealQuote(oauth.Advise(failure.Err, r.server.Name))
			r.step(func(rt *router) { rt.lost(failure.ID, cause) })
			continue
		}
		if err != nil {
			return err
		}
		// A script around npx may print a line of its own before anything is installed.
		if strings.Contains(frame, "{") {
			err = verify()
		}
		if err != nil {
			return err
		}
		r.route(frame, (*router).fromServer)
	}
}

func (r *relay) readClient() error {
	lines := mcp.NewLineReader(r.client.In)
	for {
		frame, err := lines.Next()
		if err != nil {
			return err
		}
		r.route(frame, (*router).fromClient)
	}
}

func (r *relay) route(frame string, handle func(*router, mcp.Message)) {
	for _, m := range mcp.Parse(frame) {
		r.step(func(rt *router) { handle(rt, m) })
	}
	if len(frame) > largeMessage {
		r.sawLarge.Store(true)
	}
}

// watch takes up new pins. It has a goroutine of its own, since it may wait on a client that does not read.
func (r *relay) watch(failed chan<- error) {
	ticks := time.Tick(tick)
	for {
		select {
		case <-r.ctx.Done():
			return
		case <-ticks:
		}
		r.step(func(rt *router) {
			rt.refresh()
			if !rt.busy() {
				rt.report.catchUp()
			}
		})
		if r.sawLarge.Swap(false) {
			// After a result of 10 MB, this takes the idle relay from 32 MB back to about 15.
			debug.FreeOSMemory()
		}
		if err := r.start(); err != nil {
			failed <- err
			return
		}
	}
}
