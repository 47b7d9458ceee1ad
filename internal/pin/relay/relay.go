// Package relay stands between Claude Code and one MCP server, so that the
// model reads only the definitions that a person approved.
//
// It withholds instructions, tools and prompts that differ from the pin, and
// refuses calls to them. Everything else passes as it came, except a message
// that two JSON readers could read differently, and a response that nothing
// waits for. It does not look at what a call returns, and cannot take back
// what the model has already read.
package relay

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/mcp/oauth"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/machine"
)

// A Client is the side of the relay that Claude Code holds.
type Client struct {
	In       io.Reader
	Out, Err io.Writer
	Signals  <-chan os.Signal
}

// A relay moves messages between a client, a router and a server.
type relay struct {
	ctx     context.Context // ends with Run
	client  Client
	given   claude.Launch
	ended   chan error  // why the server's side is over
	swollen atomic.Bool // a large message has passed since the last tick

	mu     sync.Mutex // guards router and conn, and is never held while waiting on a side
	router router
	conn   mcp.Conn // nil until the server may start

	writing sync.Mutex
	out     *bufio.Writer
}

// Run relays the server called name until one side ends. given is the launch as
// the client passed it on. If a process ends by itself, the error is an [*mcp.ExitError].
func Run(m *machine.Machine, name string, given claude.Launch, client Client) error {
	server, config, err := findEntry(m, name, given)
	if err != nil {
		return err
	}
	parent := os.Getppid()
	report := &reporter{gate: newGate(m, server, config), stderr: client.Err}
	if report.writer, err = standing.Create(m, parent, name); err != nil {
		report.warn("the hook cannot be told of this relay: %v", err)
	}
	if report.policyErr != nil {
		report.warn("%v", report.policyErr)
	}
	report.publish()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	r := &relay{
		ctx: ctx, client: client, given: given, ended: make(chan error, 1), out: bufio.NewWriter(client.Out),
		router: router{reporter: report, pending: map[requestKey]request{}},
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
	out, conn := r.router.out, r.conn
	r.router.out = outbox{}
	r.mu.Unlock()
	// The server first: a notice to the client may bring a request that must not overtake these.
	for _, m := range out.server {
		// A process that has stopped reading is about to be reported as ended.
		if err := conn.Send(m); err != nil && r.given.Transport != mcp.Stdio {
			r.router.warn("a message was not delivered: %v", err)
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
	due := r.conn == nil && r.router.mayStart()
	r.mu.Unlock()
	if !due {
		return nil
	}
	e, err := r.endpoint()
	if err != nil {
		return err
	}
	conn, err := mcp.Dial(r.ctx, e, r.client.Err)
	if err != nil {
		return oauth.Advise(err, r.router.server.Name)
	}
	r.adopt(conn)
	go func() { r.ended <- r.serve(conn, e) }()
	return nil
}

func (r *relay) adopt(conn mcp.Conn) {
	r.step(func(router *router) {
		r.conn = conn
		router.started()
	})
}

// serve reads from the server until it is gone. Claude Code would connect again
// to an SSE server whose stream breaks, but never restarts a stdio one, such as the relay.
func (r *relay) serve(conn mcp.Conn, e mcp.Endpoint) error {
	for {
		err := r.readServer(conn, e)
		if e.Transport != mcp.SSE || errors.Is(err, context.Canceled) {
			return err
		}
		conn.Close()
		r.step(func(router *router) { router.dropped(err) })
		for wait := tick; err != nil; wait *= 2 {
			if wait > time.Minute || r.ctx.Err() != nil {
				return err
			}
			time.Sleep(wait)
			conn, err = mcp.Dial(r.ctx, e, r.client.Err)
		}
		r.adopt(conn)
	}
}

func (r *relay) endpoint() (mcp.Endpoint, error) {
	m := r.router.machine
	if r.given.Transport == mcp.Stdio {
		return mcp.Endpoint{Transport: mcp.Stdio, Command: r.given.Words(), Env: m.Env}, nil
	}
	e, err := r.router.server.Endpoint(r.ctx, m)
	return oauth.Attach(m, e), err
}

func (r *relay) readServer(conn mcp.Conn, e mcp.Endpoint) error {
	for {
		frame, err := conn.Receive()
		if failure, ok := errors.AsType[*mcp.RequestError](err); ok {
			r.step(func(router *router) {
				router.lost(failure.ID, e.ConcealQuote(oauth.Advise(failure.Err, router.server.Name)))
			})
			continue
		}
		if err != nil {
			return err
		}
		r.route(frame, (*router).fromServer)
	}
}

func (r *relay) readClient() error {
	for lines := mcp.NewLineReader(r.client.In); ; {
		frame, err := lines.Next()
		if err != nil {
			return err
		}
		r.route(frame, (*router).fromClient)
	}
}

func (r *relay) route(frame string, handle func(*router, mcp.Message)) {
	for _, m := range mcp.Parse(frame) {
		r.step(func(router *router) { handle(router, m) })
	}
	if len(frame) > 1<<20 {
		r.swollen.Store(true)
	}
}

// watch takes up new pins. It has a goroutine of its own, since it may wait on a client that does not read.
func (r *relay) watch(failed chan<- error) {
	for ticks := time.Tick(tick); ; {
		select {
		case <-r.ctx.Done():
			return
		case <-ticks:
		}
		r.step(func(router *router) {
			if router.refresh(); !router.busy() {
				router.keep()
			}
		})
		if r.swollen.Swap(false) {
			debug.FreeOSMemory() // an idle process would keep it for minutes
		}
		if err := r.start(); err != nil {
			failed <- err
			return
		}
	}
}
