//go:build linux

package main

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"hookpin/internal/mcp/mcptest"
)

// opening is what a client sends before it calls a tool.
const opening = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`

func serverCases() []benchmark {
	return []benchmark{
		{"relay", "a round trip to a running server, and a hooked call to it", relayRows},
		{"start-relayed", "SessionStart with six relayed servers", func(l *lab) []*row {
			return []*row{relayedProject(l, 6).sessionStart().row("SessionStart").within(5)}
		}},
		{"start-unrelayed", "SessionStart with six servers that take 0.3 to 0.8 s to start", unrelayedRows},
	}
}

func relayedProject(l *lab, servers int) *project {
	return l.project().serve(slices.Repeat([]mcptest.Spec{withTools(20)}, servers)...).setUp(split(50).policy())
}

// sessionStart starts a new session on each run.
func (p *project) sessionStart() process {
	return p.hook().event("SessionStart", object{"source": "startup"}).after(func() { p.session = rand.Text() })
}

func unrelayedRows(l *lab) []*row {
	specs := slices.Repeat([]mcptest.Spec{withTools(20)}, 6)
	for i := range specs {
		specs[i].DelayMS = 300 + 100*i
	}
	p := l.project().serve(specs...).setUp(allowServer, "--no-relay")
	// A change in the slowest server shows that the hook waits for it.
	pinned := p.read("s5.json")
	p.write("s5.json", strings.Replace(pinned, "Save a note", "Keep a note", 1))
	p.sessionStart().prints("systemMessage").run()
	p.write("s5.json", pinned)

	alone := p.command("mcptest", "s5.json").prints("tool19")
	alone.input = func() string { return opening }
	slowest := alone.row("the slowest alone")
	return []*row{slowest, p.sessionStart().row("SessionStart").beside(slowest).within(1.2)}
}

func relayRows(l *lab) []*row {
	p := relayedProject(l, 1)
	direct := l.roundTrip("direct", p.command("mcptest", "s0.json"))
	relayed := l.roundTrip("relayed", p.command("hookpin", "relay", "s0", "--", "mcptest", "s0.json")).beside(direct).underMB(15)
	relayed.maxAdded = 200 * time.Microsecond
	return []*row{direct, relayed, p.start().usualCall("PreToolUse, relayed").within(2.2).underMB(10)}
}

// roundTrip starts a server and times calls to it. Its memory is that of the first process alone.
func (l *lab) roundTrip(name string, p process) *row {
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Dir, cmd.Env = p.project.root, p.project.env
	stdin, stdout := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	check(cmd.Start())
	l.Cleanup(func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	})
	exchange := func(request, want string) time.Duration {
		start := time.Now()
		must(fmt.Fprint(stdin, request))
		reply := must(stdout.ReadString('\n'))
		elapsed := time.Since(start)
		if !strings.Contains(reply, want) {
			panic(fmt.Sprintf("%s: want %q, got %.2000s", name, want, reply))
		}
		return elapsed
	}
	initialize, rest, _ := strings.Cut(opening, "\n")
	exchange(initialize+"\n", "serverInfo")
	exchange(rest, "tool19")
	id := 2
	return &row{
		name: name,
		sample: func() time.Duration {
			id++
			return exchange(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"tool0","arguments":{"body":%q}}}`+"\n", id, prose(400)), "tool0 ran")
		},
		peakMB: func() float64 {
			_, after, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)))), "VmHWM:")
			return kibToMB(strings.Fields(after)[0])
		},
	}
}
