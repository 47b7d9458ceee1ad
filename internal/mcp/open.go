package mcp

import (
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/show"
)

// The lister presents itself as Claude Code does, since servers offer tools by what the client can do.
const (
	clientVersion = "2.1.358"
	clientInfo    = `{"name":"claude-code","title":"Claude Code","version":"` + clientVersion +
		`","description":"Anthropic's agentic coding tool","websiteUrl":"https://claude.com/claude-code"}`
	capabilities = `{"roots":{"listChanged":true},"elicitation":{"form":{},"url":{}}}`
)

// A modern server is opened with server/discover, and every request to it carries modernMeta.
// A legacy server is opened with initialize, and told legacyParams once.
const (
	modernVersion = "2026-07-28"
	modernMeta    = `"_meta":{"` + versionKey + `":"` + modernVersion + `",` +
		`"io.modelcontextprotocol/clientInfo":` + clientInfo + `,` +
		`"io.modelcontextprotocol/clientCapabilities":` + capabilities + `}`
	legacyParams = `{"protocolVersion":"2025-11-25","capabilities":` + capabilities +
		`,"clientInfo":` + clientInfo + `}`
)

// maxSilence is how long a server may ignore server/discover or prompts/list before it is taken not to know it.
var maxSilence = 5 * time.Second

// An approach is a way to open a connection.
type approach int

const (
	probing approach = iota // server/discover, then initialize after a refusal or a silence
	patient                 // the same, but a silence is waited out
	legacy                  // initialize alone
)

// A reopenError ends a connection that the wrong approach has spoilt, and names the approach to try next.
type reopenError struct{ with approach }

func (reopenError) Error() string { return "the connection must be opened again" }

// open greets the server, and returns the result of server/discover or initialize.
func (c *caller) open(how approach) (gjson.Result, error) {
	if how == legacy {
		return c.initialize(how, gjson.Result{})
	}
	discoverID, response, err := c.discover(how)
	if slices.Contains(versionsWanted(response), modernVersion) {
		discoverID, response, err = c.discover(how) // the protocol has a client try again with one of those
	}
	// Versions are dates. A server that names no earlier one would not know initialize.
	if wanted := versionsWanted(response); len(wanted) > 0 && slices.Min(wanted) >= modernVersion {
		return gjson.Result{}, show.Hint(errNoVersion, "upgrade hookpin, or use an earlier release of the server")
	}
	onlyDiscoverFailed := isRequestError(err) && !errors.Is(err, ErrUnauthorized)
	switch {
	case err == nil && offersModernVersion(response):
		c.isModern = true
		return response.Result, nil
	case isExit(err):
		// Some legacy servers take any first message but initialize for a fatal error.
		return gjson.Result{}, reopenError{with: legacy}
	case errors.Is(err, errSilence):
		return c.initializeAfterSilence(how, discoverID)
	case err == nil || onlyDiscoverFailed:
		return c.initialize(how, discoverID)
	}
	return gjson.Result{}, err
}

// initializeAfterSilence starts again if the server does not know initialize: it is modern then, and was only slow.
func (c *caller) initializeAfterSilence(how approach, discoverID gjson.Result) (gjson.Result, error) {
	result, err := c.initialize(how, discoverID)
	refusal, _ := errors.AsType[rpcError](err)
	if refusal.code == CodeNoMethod || refusal.code == codeOtherVersion {
		return gjson.Result{}, reopenError{with: patient}
	}
	return result, err
}

var errNoVersion = errors.New("the server refuses protocol version " + modernVersion + ", and speaks no earlier one")

func (c *caller) discover(how approach) (id gjson.Result, response Message, err error) {
	id = c.send("server/discover", "{"+modernMeta+"}")
	response, err = c.await(c.silenceTimer(how), id)
	return id, response, err
}

// versionsWanted returns the protocol versions that a server names when it refuses the one that it was sent.
func versionsWanted(response Message) (versions []string) {
	if response.Error.Get("code").Int() != codeOtherVersion {
		return nil
	}
	for _, version := range response.Error.Get("data.supported").Array() {
		versions = append(versions, version.Str)
	}
	return versions
}

// initialize greets a legacy server. If server/discover was sent before, its answer may still arrive.
func (c *caller) initialize(how approach, discoverID gjson.Result) (gjson.Result, error) {
	id := c.send("initialize", legacyParams)
	response, err := c.await(nil, id, discoverID)
	if err == nil && !response.isResponseTo(id) {
		if how == probing && offersModernVersion(response) {
			// The server is modern and was only slow, but it has been greeted in both ways.
			return gjson.Result{}, reopenError{with: patient}
		}
		response, err = c.await(nil, id)
	}
	if how == probing && isExit(err) {
		return gjson.Result{}, reopenError{with: legacy}
	}
	if err != nil {
		return gjson.Result{}, err
	}
	result, err := resultOf("initialize", response)
	if err != nil {
		return gjson.Result{}, err
	}
	c.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return result, nil
}

// silenceTimer fires when a server that has not answered server/discover is to be taken for a legacy one.
func (c *caller) silenceTimer(how approach) <-chan time.Time {
	if how == patient {
		return nil
	}
	return time.After(c.shareOfTime(maxSilence))
}

// shareOfTime shortens a wait, so that two thirds of the time until the deadline are left for the listing.
func (c *caller) shareOfTime(wait time.Duration) time.Duration {
	const shares = 3
	if deadline, ok := c.ctx.Deadline(); ok {
		return min(wait, time.Until(deadline)/shares)
	}
	return wait
}

func offersModernVersion(discovery Message) bool {
	versions := discovery.Result.Get("supportedVersions").Array()
	return slices.ContainsFunc(versions, func(version gjson.Result) bool { return version.Str == modernVersion })
}
