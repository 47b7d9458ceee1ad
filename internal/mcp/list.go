package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// List connects to a server, reads all that it would show to the model, and
// disconnects. It gives up when ctx ends, and leaves no process behind.
func List(ctx context.Context, e Endpoint) (Listing, error) {
	listing, err := listOnce(ctx, e, probing)
	if retry, ok := errors.AsType[reopenError](err); ok {
		listing, err = listOnce(ctx, e, retry.with)
	}
	if e.Transport == HTTP && isUnsupported(err) {
		// The address may be that of an SSE server. If it is not, the first error is the one to report.
		e.Transport = SSE
		overSSE, sseErr := listOnce(ctx, e, legacy)
		if sseErr == nil {
			return overSSE, nil
		}
	}
	return listing, e.ConcealQuote(err)
}

// listOnce lists a server over one connection.
func listOnce(ctx context.Context, e Endpoint, how approach) (Listing, error) {
	var stderr stderrTail
	conn, err := Dial(ctx, e, &stderr)
	if err != nil {
		return Listing{}, explainFailure(ctx, err, "")
	}
	c := newCaller(ctx, conn, e.Root)
	listing, err := c.list(how)
	c.close()
	if err != nil {
		return Listing{}, explainFailure(ctx, err, stderr.likelyCause())
	}
	return listing, nil
}

// explainFailure adds a line of the server's stderr to a timeout or an exit, which say little by themselves.
func explainFailure(ctx context.Context, err error, stderr string) error {
	if ctx.Err() != nil {
		return withQuote(rewordedError{err: ctx.Err(), message: "the server did not answer in time"}, stderr)
	}
	if isExit(err) {
		return withQuote(err, stderr)
	}
	return err
}

func (c *caller) list(how approach) (Listing, error) {
	result, err := c.open(how)
	if err != nil {
		return Listing{}, err
	}
	opening, err := ReadOpening(result)
	if err != nil {
		return Listing{}, fmt.Errorf("the server's greeting cannot be read: %w", err)
	}
	listing := Listing{Instructions: opening.Instructions}
	// A server that declares no tools is asked all the same, and may refuse.
	listing.Tools, err = c.listAll("tools")
	_, wasRefused := errors.AsType[rpcError](err)
	hasNoTools := wasRefused && !opening.Capabilities.Get("tools").Exists()
	if err != nil && !hasNoTools {
		return Listing{}, err
	}
	if opening.Capabilities.Get("prompts").Exists() {
		listing.Prompts, err = c.listAll("prompts")
		if err != nil {
			return Listing{}, err
		}
	}
	return listing, nil
}

// listAll returns the items on all the pages of "tools" or "prompts".
func (c *caller) listAll(key string) ([]json.RawMessage, error) {
	pager := Pager{Key: key}
	method := key + "/list"
	var cursor string
	for {
		id := c.send(method, c.listParams(cursor))
		response, err := c.await(nil, id)
		// Some frameworks declare prompts for a server that never set any up.
		lacksMethod := pager.pages == 0 && response.Error.Get("code").Int() == CodeNoMethod
		if key == "prompts" && lacksMethod {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		result, err := resultOf(method, response)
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
		cursor = page.Cursor
	}
}

// listParams returns the parameters of a request for a page. cursor is JSON, or empty for the first page.
func (c *caller) listParams(cursor string) string {
	var members []string
	if cursor != "" {
		members = append(members, `"cursor":`+cursor)
	}
	if c.isModern {
		members = append(members, modernMeta)
	}
	return "{" + strings.Join(members, ",") + "}"
}
