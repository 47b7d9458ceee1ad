package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// List connects to a server, reads all that it would show to the model, and
// disconnects. It gives up when ctx ends, and leaves no process behind.
func List(ctx context.Context, e Endpoint) (Listing, error) {
	listing, err := listOnce(ctx, e, probing)
	if retry, ok := errors.AsType[reopenError](err); ok {
		listing, err = listOnce(ctx, e, retry.with)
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
	listing, err := c.list(how, e.Linger)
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

func (c *caller) list(how approach, linger Linger) (Listing, error) {
	result, err := c.open(how)
	if err != nil {
		return Listing{}, err
	}
	opening, err := ReadOpening(result)
	if err != nil {
		return Listing{}, fmt.Errorf("the server's greeting cannot be read: %w", err)
	}
	mayLinger := linger != nil && opening.Capabilities.Get("tools.listChanged").Bool()
	if mayLinger {
		c.subscribe()
	}
	listing := Listing{Instructions: opening.Instructions}
	listing.Tools, err = c.listTools(opening.Capabilities.Get("tools").Exists())
	if err != nil {
		return Listing{}, err
	}
	if opening.Capabilities.Get("prompts").Exists() {
		listing.Prompts, err = c.listPrompts()
		if err != nil {
			return Listing{}, err
		}
	}
	if mayLinger {
		listing.Tools = c.awaitLateTools(listing.Tools, linger)
	}
	return listing, nil
}

// listTools asks even a server that declares no tools, which may refuse. Any other is tried as by Claude Code.
func (c *caller) listTools(isDeclared bool) ([]json.RawMessage, error) {
	const tries = 4
	if isDeclared {
		return c.listAndRetry("tools", tries)
	}
	tools, err := c.listAll("tools")
	if _, wasRefused := errors.AsType[rpcError](err); wasRefused {
		return nil, nil
	}
	return tools, err
}

// listPrompts takes a server that cannot list its prompts to have none, as Claude Code does.
// Some fail every time, so it gets few tries.
func (c *caller) listPrompts() ([]json.RawMessage, error) {
	const tries = 2
	asked := time.Now()
	prompts, err := c.listAndRetry("prompts", tries)
	// A server that was asked just before the deadline may only be slow.
	neverAnswers := errors.Is(err, context.DeadlineExceeded) && time.Since(asked) >= maxSilence
	if servedNothing(err) || neverAnswers {
		return nil, nil
	}
	return prompts, err
}

func (c *caller) listAndRetry(key string, tries int) ([]json.RawMessage, error) {
	items, err := c.listAll(key)
	for pause := firstPause; tries > 1 && isTransient(err); pause *= 2 {
		tries--
		sleep(c.ctx, pause)
		items, err = c.listAll(key)
	}
	return items, err
}

// isTransient reports whether a request that failed with err may succeed in a moment.
func isTransient(err error) bool {
	if refusal, ok := errors.AsType[rpcError](err); ok {
		return refusal.code != CodeNoMethod
	}
	status, _ := errors.AsType[statusError](err)
	return status.isServersFault()
}

// servedNothing reports whether err is an answer in which no client would find a list.
// That does not hold of one that only hookpin refuses to read.
func servedNothing(err error) bool {
	_, isRefusal := errors.AsType[rpcError](err)
	_, isStatus := errors.AsType[statusError](err)
	return isRefusal || isStatus || errors.Is(err, errNoList) || errors.Is(err, ErrScope)
}

// listAll returns the items on all the pages of "tools" or "prompts".
func (c *caller) listAll(key string) ([]json.RawMessage, error) {
	pager := Pager{Key: key}
	var cursor string
	for {
		page, err := c.readPage(&pager, cursor)
		meantNoMore := cursor == `""` && servedNothing(err)
		if err != nil && !meantNoMore {
			return nil, err
		}
		if page.Cursor == "" {
			return pager.Items, nil
		}
		cursor = page.Cursor
	}
}

func (c *caller) readPage(pager *Pager, cursor string) (Page, error) {
	method := pager.Key + "/list"
	response, err := c.await(nil, c.send(method, c.listParams(cursor)))
	if err != nil {
		return Page{}, err
	}
	result, err := resultOf(method, response)
	if err != nil {
		return Page{}, err
	}
	page, err := pager.Read(result)
	if err != nil {
		return Page{}, unusable(method, err)
	}
	return page, nil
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
