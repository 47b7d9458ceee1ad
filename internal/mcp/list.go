package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// The lister presents itself as Claude Code does, since servers offer tools by what the client can do.
const (
	clientVersion = "2.1.328"
	clientInfo    = `{"name":"claude-code","title":"Claude Code","version":"` + clientVersion +
		`","description":"Anthropic's agentic coding tool","websiteUrl":"https://claude.com/claude-code"}`
	capabilities = `{"roots":{"listChanged":true},"elicitation":{"form":{},"url":{}}}`

	modernVersion = "2026-07-28"
	modernMeta    = `"_meta":{"` + versionKey + `":"` + modernVersion + `","io.modelcontextprotocol/clientInfo":` + clientInfo +
		`,"io.modelcontextprotocol/clientCapabilities":` + capabilities + `}`
	legacyParams = `{"protocolVersion":"2025-11-25","capabilities":` + capabilities + `,"clientInfo":` + clientInfo + `}`
)

// silence is how long a server may ignore server/discover before it is taken for a legacy one.
var silence = 5 * time.Second

// An approach is a way to open a connection.
type approach int

const (
	probing approach = iota // server/discover, then initialize after a refusal or a silence
	patient                 // the same, but a silence is waited out
	legacy                  // initialize alone
)

// A startOver ends a connection that the wrong approach has spoilt.
type startOver approach

func (startOver) Error() string { return "the connection must be opened again" }

// List connects to a server, reads all that it would show to the model, and
// disconnects. It gives up when ctx ends, and leaves no process behind.
func List(ctx context.Context, e Endpoint) (Listing, error) {
	listing, err := list(ctx, e, probing)
	if next, ok := errors.AsType[startOver](err); ok {
		listing, err = list(ctx, e, approach(next))
	}
	if e.Transport == HTTP && wrongDoor(err) {
		e.Transport = SSE
		if listing, err := list(ctx, e, legacy); err == nil {
			return listing, nil
		}
	}
	return listing, e.ConcealQuote(err)
}

func list(ctx context.Context, e Endpoint, how approach) (Listing, error) {
	var stderr tail
	conn, err := Dial(ctx, e, &stderr)
	if err != nil {
		return Listing{}, explain(ctx, err, "")
	}
	c := newCaller(ctx, conn, e.Root)
	listing, err := c.list(how)
	c.close()
	if err != nil {
		return Listing{}, explain(ctx, err, stderr.cause())
	}
	return listing, nil
}

func explain(ctx context.Context, err error, stderr string) error {
	if ctx.Err() != nil {
		return quoting(reworded{ctx.Err(), "the server did not answer in time"}, stderr)
	}
	if _, ok := errors.AsType[*ExitError](err); ok {
		return quoting(err, stderr)
	}
	return err
}

func (c *caller) list(how approach) (Listing, error) {
	result, meta, err := c.open(how)
	if err != nil {
		return Listing{}, err
	}
	opening, err := ReadOpening(result)
	if err != nil {
		return Listing{}, fmt.Errorf("the server's greeting cannot be read: %w", err)
	}
	listing := Listing{Instructions: opening.Instructions}
	// A server that declares no tools is asked all the same, and may refuse.
	listing.Tools, err = c.pages("tools", meta)
	if _, refused := errors.AsType[rpcError](err); err != nil && (!refused || opening.Capabilities.Get("tools").Exists()) {
		return Listing{}, err
	}
	if opening.Capabilities.Get("prompts").Exists() {
		if listing.Prompts, err = c.pages("prompts", meta); err != nil {
			return Listing{}, err
		}
	}
	return listing, nil
}

// open returns the result that opens the connection, and the members that every later request must carry.
func (c *caller) open(how approach) (result gjson.Result, meta []string, err error) {
	var probe gjson.Result
	if how != legacy {
		probe = c.send("server/discover", "{"+modernMeta+"}")
		m, err := c.await(c.patience(how), probe)
		if _, exited := errors.AsType[*ExitError](err); exited {
			return result, nil, startOver(legacy) // some servers take any other opening for a fatal error
		}
		if err == nil && isModern(m) {
			return m.Result, []string{modernMeta}, nil
		}
		if _, failed := errors.AsType[*RequestError](err); err != nil && !errors.Is(err, errSilence) && (!failed || errors.Is(err, ErrUnauthorized)) {
			return result, nil, err
		}
	}
	id := c.send("initialize", legacyParams)
	m, err := c.await(nil, id, probe)
	for err == nil && !sameID(id, m.ID) {
		if how == probing && isModern(m) {
			return result, nil, startOver(patient) // it was only slow, and has now been greeted in both ways
		}
		m, err = c.await(nil, id)
	}
	if _, exited := errors.AsType[*ExitError](err); exited && how == probing {
		return result, nil, startOver(legacy)
	}
	if result, err = outcome("initialize", m, err); err == nil {
		c.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	return result, nil, err
}

// patience returns when a silence is to be taken for a legacy server.
func (c *caller) patience(how approach) <-chan time.Time {
	if how == patient {
		return nil
	}
	wait := silence
	if deadline, ok := c.ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)/3)
	}
	return time.After(wait)
}

func isModern(discovery Message) bool {
	return slices.ContainsFunc(discovery.Result.Get("supportedVersions").Array(), func(v gjson.Result) bool { return v.Str == modernVersion })
}

func (c *caller) pages(key string, meta []string) ([]json.RawMessage, error) {
	pager, method := Pager{Key: key}, key+"/list"
	for params := meta; ; {
		m, err := c.await(nil, c.send(method, object(params)))
		if m.Error.Get("code").Int() == CodeNoMethod && key == "prompts" && pager.pages == 0 {
			return nil, nil // declared by a framework, but never set up
		}
		result, err := outcome(method, m, err)
		if err != nil {
			return nil, err
		}
		page, err := pager.Read(result)
		if err != nil {
			return nil, fmt.Errorf("the server's answer to %s cannot be used: %w", method, err)
		}
		if page.Cursor == "" {
			return pager.Items, nil
		}
		params = append([]string{`"cursor":` + page.Cursor}, meta...)
	}
}
