//go:build linux

package main

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// What a client sends before it calls a tool.
const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}` + "\n"
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"
	listTools   = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}` + "\n"

	opening = initialize + initialized + listTools
)

func serverCases() []benchmark {
	return []benchmark{
		{"relay", "a round trip to a running server, and a hooked call to it", relayRows},
		{"start-relayed", "SessionStart with six relayed servers", func(l *lab) []*row {
			return []*row{relayedProject(l, 6).withReadyRelays(l, 6).sessionStart().row("SessionStart").within(5)}
		}},
		{"start-unrelayed", "SessionStart with six servers that take 0.3 to 0.8 s to start", unrelayedRows},
	}
}

func relayedProject(l *lab, servers int) *project {
	return l.project().serve(usualServers(servers)...).setUp(usualPolicy())
}

// withReadyRelays leaves the records of relays whose servers have listed their tools, for which the hook would wait.
func (p *project) withReadyRelays(l *lab, servers int) *project {
	m := must(machine.Find(p.env, p.root, ""))
	for i := range servers {
		relay := must(standing.NewRelayWriter(m, os.Getpid(), fmt.Sprint("s", i)))
		l.Cleanup(relay.Close)
		check(relay.Write(standing.RelayRecord{Source: claude.Project, Facts: policy.PinFacts{Status: policy.PinOK}}))
	}
	return p
}

// sessionStart starts a new session on each run.
func (p *project) sessionStart() process {
	newSession := func() { p.session = rand.Text() }
	return p.hook().event("SessionStart", object{"source": "startup"}).beforeEach(newSession)
}

func unrelayedRows(l *lab) []*row {
	specs := usualServers(6)
	for i := range specs {
		specs[i].DelayMS = 300 + 100*i
	}
	p := l.project().serve(specs...).setUp(allowServer, "--no-relay")
	// A change in the slowest server shows that the hook waits for it.
	pinned := p.read("s5.json")
	p.write("s5.json", strings.Replace(pinned, "Save a note", "Keep a note", 1))
	p.sessionStart().prints("systemMessage").run()
	p.write("s5.json", pinned)

	slowest := p.command("mcptest", "s5.json").reads(opening).prints("tool19").row("the slowest alone")
	return []*row{slowest, p.sessionStart().row("SessionStart").beside(slowest).within(1.2)}
}

func relayRows(l *lab) []*row {
	p := relayedProject(l, 1)
	echo := func(server process, tool string) toolCall {
		return toolCall{server: server, tool: tool, want: tool + " ran"}
	}
	direct := l.roundTrip("direct", echo(p.command("mcptest", "s0.json"), "tool0"))
	relayed := l.roundTrip("relayed", echo(p.relay(), "tool0")).beside(direct).underMB(15)
	judged := audit.Entry{Event: audit.EventCall, Decision: "allow", Project: p.root, Tool: "mcp__s0__tool0"}
	judged.SetInput(fmt.Sprintf(`{"body":%q}`, usualText()))
	stateDir := must(machine.Find(p.env, p.root, "")).StateDir
	roundTrip := relayed.sample
	relayed.sample = func() time.Duration {
		check(audit.Append(stateDir, judged)) // as the hook does before the call
		return roundTrip()
	}
	relayed.maxAdded = 200 * time.Microsecond
	unhooked := l.roundTrip("relayed, no hook", echo(p.relay(), "tool1")).beside(direct) // no hook logs this tool
	hooked := p.start().usualCall("PreToolUse, relayed").within(usualCallRatio).underMB(usualCallMB)
	return []*row{direct, relayed, unhooked, hooked}
}

func (p *project) relay() process { return p.hookpin("relay", "s0", "--", "mcptest", "s0.json") }

// A toolCall is a call to a running server, with a text that its answer must hold.
type toolCall struct {
	server     process
	tool, want string
	refused    string // if set, an argument that must first be refused
}

// roundTrip starts a server and times calls to it. Its memory is that of the first process alone.
func (l *lab) roundTrip(name string, c toolCall) *row {
	p := c.server
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Dir = p.project.root
	cmd.Env = p.project.env
	stdin := must(cmd.StdinPipe())
	stdout := bufio.NewReader(must(cmd.StdoutPipe()))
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
	exchange(initialize, "serverInfo")
	exchange(initialized+listTools, "tool19")

	const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"body":%q}}}`
	id := 2 // that of listTools
	if c.refused != "" {
		id++
		exchange(fmt.Sprintf(call+"\n", id, c.tool, c.refused), `"isError":true`)
	}
	return &row{
		name: name,
		sample: func() time.Duration {
			id++
			return exchange(fmt.Sprintf(call+"\n", id, c.tool, usualText()), c.want)
		},
		peakMB: func() float64 { return peakMBOfRunning(cmd.Process.Pid) },
	}
}

// peakMBOfRunning returns the most resident memory that a running process has had.
func peakMBOfRunning(pid int) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))
	_, after, _ := strings.Cut(string(status), "VmHWM:")
	return kibToMB(strings.Fields(after)[0])
}
