package machine

import (
	"os"
	"strconv"
)

// A Client is the Claude Code process that runs this hook. It outlasts a session:
// /clear and /resume give the same process another session id.
type Client struct {
	PID int
	// Announced is false if the client did not set CLAUDE_PID. PID is then this
	// process's parent, which may be a shell that lasts for one call only.
	Announced bool
}

// Client returns the client that runs this hook.
func (m *Machine) Client() Client {
	pid, err := strconv.Atoi(m.Env.Get("CLAUDE_PID"))
	if err != nil {
		return Client{PID: os.Getppid()}
	}
	return Client{PID: pid, Announced: true}
}

// Key names the process. It also tells it from an earlier process with the same id,
// as in a container that was started again.
func (c Client) Key() string {
	return "client-" + strconv.Itoa(c.PID) + "-" + startTime(c.PID)
}
