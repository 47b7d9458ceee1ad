package mcp

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"
)

// startUpTime is how long a remote server may take to come up. Claude Code keeps trying for as long.
var startUpTime = 8 * time.Second

// The pauses between tries double from the first to the longest.
const (
	firstPause   = 250 * time.Millisecond
	longestPause = 2 * time.Second
)

// openingStream stands for the GET that opens an SSE connection, where a message's method is wanted.
const openingStream = "GET"

// whileStarting calls try, and again while it fails in a way that shows the server to be still starting.
func (r *remote) whileStarting(ctx context.Context, method string, try func() error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := try()
		if !r.isStarting(method, err) || time.Since(r.dialled) >= startUpTime {
			return err
		}
		sleep(ctx, pause)
		if ctx.Err() != nil {
			return err
		}
	}
}

// isStarting reports whether a message that failed with err is worth sending again. Only an opening can be.
func (r *remote) isStarting(method string, err error) bool {
	status, _ := errors.AsType[statusError](err)
	failure, isNetwork := errors.AsType[*net.OpError](err)
	isUnreachable := isNetwork && failure.Op == "dial"
	switch method {
	case "server/discover": // a legacy server may fail on it with any other status, every time
		awaitsListener := r.Persistent && isUnreachable
		return awaitsListener || status == http.StatusServiceUnavailable
	case "initialize", "notifications/initialized", openingStream:
		if r.Persistent {
			return isUnreachable || status.isServersFault()
		}
		return status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
	}
	return false
}

func (s statusError) isServersFault() bool { return s >= http.StatusInternalServerError }
