// Package mcp talks to MCP servers over stdio, Streamable HTTP and SSE, in both
// protocol generations, and lists what they would show to the model.
//
// It keeps the bytes that a server sent, bounds what it reads, and ends every
// process that it started. It does not judge definitions, and a listing does
// not prove that the server answers another connection the same way.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// The transports, as Claude Code's configuration spells them.
const (
	Stdio = "stdio"
	HTTP  = "http"
	SSE   = "sse"
)

// The limits on one server. Past any of them, a listing fails.
const (
	maxMessage = 64 << 20 // bytes in one message, and in all the pages of a listing
	maxItems   = 10_000   // tools, and likewise prompts
	maxPages   = 1_000
)

// ErrUnauthorized is the cause when a remote server answers 401.
var ErrUnauthorized = errors.New("the server wants a login (HTTP 401)")

// ErrScope is the cause when a remote server says that a login does not reach far enough.
var ErrScope = errors.New("the server wants a login with more scopes (HTTP 403)")

// An Endpoint is a server's launch with its variables expanded, ready to start.
type Endpoint struct {
	Transport string // Stdio, HTTP or SSE

	Command []string // the program, looked up on Env's PATH, and its arguments
	Env     []string // the program's whole environment
	Dir     string   // the program's working directory

	URL    string
	Header map[string]string
	Tokens Tokens // the stored login, if any; an Authorization in Header wins
	// NoteScopes, if set, is told of the scopes that the server finds missing.
	NoteScopes func(scopes []string)
	// Entrypoint is how Claude Code was started, which it tells a remote server. The default is from a terminal.
	Entrypoint string
	// Persistent makes a server count as still starting after any 5xx or a failure to connect, as in Claude Code.
	// Otherwise only 502 to 504 do, so that a server that is down does not hold up every check.
	Persistent bool

	Root   string // the folder that the server is told of if it asks for roots
	Linger Linger // for List; may be nil
}

// A Linger says how long to wait for more tools after these, if the server says that its tools can change.
type Linger func(tools []json.RawMessage) time.Duration

// Tokens returns the bearer token for a request, or "" if there is no login.
// If the server has just refused a token, that one is passed as rejected.
type Tokens func(ctx context.Context, rejected string) (string, error)

// A Listing is what a server shows to the model, in the server's own bytes and order.
type Listing struct {
	Instructions string
	Tools        []json.RawMessage
	Prompts      []json.RawMessage
}
