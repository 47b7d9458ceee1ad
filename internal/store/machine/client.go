package machine

import (
	"bytes"
	"os"
	"strconv"
	"strings"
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

// Key names the process. On Linux it also tells it from an earlier process
// with the same id, as in a container that was started again.
func (c Client) Key() string {
	pid := strconv.Itoa(c.PID)
	return "client-" + pid + "-" + startTime(pid)
}

// startTime returns when a process started, in clock ticks since boot, or "" where there is no /proc.
func startTime(pid string) string {
	// The fields are counted from after the program's name, which is in parentheses and may hold spaces.
	const startTimeField = 19
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	fields := strings.Fields(string(afterName))
	if len(fields) <= startTimeField {
		return ""
	}
	return fields[startTimeField]
}
