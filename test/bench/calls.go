//go:build linux

package main

import (
	"crypto/rand"
	"fmt"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/store/machine"
	"hookpin/test/e2e/sandbox"
)

const (
	usualCommand = "git status --short && go test ./... 2>&1 | tail -n 20"
	allowServer  = "[tools]\nallow = ['mcp__s0__tool0']\n"
)

// Targets of a usual call: its time as a multiple of the empty program's, and its peak memory.
const (
	usualCallRatio = 2.2
	usualCallMB    = 10
)

func callCases() []benchmark {
	return []benchmark{
		{"call-50", "PreToolUse with 50 list entries", func(l *lab) []*row { return callRows(l, 50, usualCallRatio) }},
		{"call-1000", "PreToolUse with 1,000 list entries", func(l *lab) []*row { return callRows(l, 1000, 3) }},
		{"first-call", "a Bash call as a session's first, and under hookpin run", firstCallRows},
		{"organisation", "a Bash call, with the 50 entries in an organisation's policy", organisationRows},
		{"launcher", "a Bash call through the project's launcher", launcherRows},
		{"rules-1000", "PreToolUse with 1,000 separate rules", ruleRows},
		{"servers-200", "a call to one of 200 pinned servers", manyServerRows},
		{"log-100MB", "a call with 100 MB of audit log", bigLogRows},
		{"history", "the 10,000th call of a session under flow and rate rules", historyRows},
		{"argument-1MB", "a 1 MB argument, scanned for secrets", argumentRows},
		{"result-100KB", "PostToolUse on a 100 KB result", resultRows},
	}
}

// lists are the same entries for each hook: a third each of commands, paths and
// tools. The peer has no rules for MCP tools, and the script has no others, so
// each of them reads fewer entries than hookpin does.
type lists struct{ commands, paths, tools int }

func listsOf(entries int) lists {
	third := entries / 3
	return lists{commands: third, paths: third, tools: entries - 2*third}
}

// usualPolicy has as many entries as a real project's.
func usualPolicy() string { return listsOf(50).policy() }

func (n lists) policy() string {
	return fmt.Sprintf("[tools]\nallow = [%s]\n[command.list]\ndeny = [%s]\n[path.list]\ndeny = [%s]\n",
		repeat(n.tools, "'mcp__s0__tool%d',\n"),
		repeat(n.commands, "'program%d deploy --force',\n"),
		repeat(n.paths, "'./private%d/**',\n"))
}

// lastDeniedCommand is a Bash call that only the last entry of the command list denies.
func (n lists) lastDeniedCommand() object {
	return bash(fmt.Sprintf("program%d deploy --force", n.commands-1))
}

func (n lists) peerConfig() string {
	return fmt.Sprintf("bash {\n%s}\nfiles {\n%s}\n",
		repeat(n.commands, "deny \"program%d deploy --force\"\n"),
		repeat(n.paths, "deny \"<cwd>/private%d/**\" \"read\" \"write\" \"edit\"\n"))
}

// usualProject returns a project in a running session, whose servers are pinned and not relayed.
func usualProject(l *lab, policy string, servers int) *project {
	return l.project().serve(usualServers(servers)...).setUp(policy, "--no-relay").start()
}

func callRows(l *lab, entries int, target float64) []*row {
	n := listsOf(entries)
	p := usualProject(l, n.policy(), 1)
	p.write("peer.kdl", n.peerConfig())
	p.write("approved-tools.txt", repeat(n.tools, "mcp__s0__tool%d\n"))
	peer := p.command("peer", "hook", "--config", "peer.kdl").prints("{}")
	script := p.command("allowlist")
	calls := []struct {
		tool, rivalName string
		rival           process
		good, bad       object
	}{
		{
			tool: "Bash", rivalName: "peer", rival: peer,
			good: bash(usualCommand),
			bad:  n.lastDeniedCommand(),
		},
		{
			tool: "Write", rivalName: "peer", rival: peer,
			good: p.writeCall("src/main.go"),
			bad:  p.writeCall(fmt.Sprintf("private%d/a", n.paths-1)),
		},
		{
			tool: "MCP", rivalName: "bash and jq", rival: script,
			good: mcpCall("tool1", usualText()),
			bad:  mcpCall("unlisted", ""),
		},
	}
	rows := []*row{p.command("libraries").row("the libraries, linked"), p.librariesRow()}
	for _, c := range calls {
		ours := p.hook().denies(c.bad).call(c.good).row(c.tool + ", hookpin").within(target).underMB(usualCallMB)
		theirs := c.rival.denies(c.bad).call(c.good).row(c.tool + ", " + c.rivalName).beside(ours)
		rows = append(rows, ours, theirs)
	}
	p.hookpin("log", "--tool", "Write").prints("Write").run() // The audit log is on.
	return rows
}

// librariesRow is the least that a hook on hookpin's libraries could do for a Bash call.
func (p *project) librariesRow() *row {
	return p.command("libraries", "hook").call(bash(usualCommand)).row("the libraries, reading")
}

// usualBash is a Bash call that passes, after a check that the last command of usualPolicy is denied.
func (p *project) usualBash() process {
	return p.hook().denies(listsOf(50).lastDeniedCommand()).call(bash(usualCommand))
}

func firstCallRows(l *lab) []*row {
	later := usualProject(l, usualPolicy(), 1).usualBash().row("a later call")

	fresh := usualProject(l, usualPolicy(), 1)
	first := fresh.usualBash().beforeEach(func() {
		fresh.session = rand.Text()
		fresh.start()
	})

	// A run's hook reads copies. The checkout's own policy is emptied, to show that.
	job := l.project().setUp(usualPolicy())
	const runDir = stateDir + "runs/1/"
	job.write(runDir+machine.RunRootName, job.root)
	job.write(runDir+"project/"+machine.PolicyName, job.read(".claude/hookpin.toml"))
	job.write(".claude/hookpin.toml", "version = 1\n")
	job.env = append(job.env, machine.RunVariable+"=1")
	inRun := job.start().usualBash()

	return []*row{later, first.row("the first call").beside(later), inRun.row("in a run").beside(later)}
}

// organisationRows has a case of its own, since every project sees the sandbox's /etc.
func organisationRows(l *lab) []*row {
	p := usualProject(l, "", 1)
	sandbox.New(l).WriteEtc("hookpin/hookpin.toml", "version = 1\n"+usualPolicy())
	p.session = rand.Text()
	return []*row{p.start().usualBash().row("Bash")}
}

func launcherRows(l *lab) []*row {
	p := usualProject(l, usualPolicy(), 1)
	good := bash(usualCommand)
	bad := bash("cat .env")
	direct := p.hook().denies(bad).call(good).row("direct")
	launcher := p.command("/bin/sh", "-c", claude.ProjectHandler().Command)
	return []*row{direct, launcher.denies(bad).call(good).row("launcher").beside(direct)}
}

func ruleRows(l *lab) []*row {
	const target = 8
	const fourRules = `
[command.c%[1]d]
deny = ["program%[1]d deploy --force"]
[path.p%[1]d]
deny = ["./private%[1]d/**"]
[url.u%[1]d]
deny = ["*.site%[1]d.example.com"]
[value.v%[1]d]
tools = ["mcp__s0__*"]
args = ["body"]
deny = ["forbidden%[1]d*"]
`
	p := usualProject(l, allowServer+repeat(250, fourRules), 1)
	return []*row{
		p.librariesRow(),
		p.hook().denies(bash("program249 deploy --force")).call(bash(usualCommand)).row("Bash").within(target),
		p.hook().denies(p.writeCall("private249/a")).call(p.writeCall("src/main.go")).row("Write").within(target),
		p.hook().denies(mcpCall("tool0", "forbidden249")).call(mcpCall("tool0", usualText())).row("MCP").within(target),
	}
}

func (p *project) usualCall(name string) *row {
	return p.hook().denies(mcpCall("unlisted", "")).call(mcpCall("tool0", usualText())).row(name)
}

func manyServerRows(l *lab) []*row {
	one := usualProject(l, allowServer, 1).usualCall("1 server")
	return []*row{one, usualProject(l, allowServer, 200).usualCall("200 servers").beside(one).within(noSlower)}
}

func bigLogRows(l *lab) []*row {
	p := usualProject(l, allowServer, 1)
	lines := auditLines(1000)
	// The log rotates, so 100 MB of it are four files.
	const fileSize = 25_000_000
	for _, name := range []string{"audit.1.jsonl", "audit.2.jsonl", "audit.3.jsonl", "audit.jsonl"} {
		p.write(stateDir+name, strings.Repeat(lines, fileSize/len(lines)+1))
	}
	small := usualProject(l, allowServer, 1).usualCall("a new log")
	return []*row{small, p.usualCall("100 MB").beside(small).within(noSlower)}
}

func historyRows(l *lab) []*row {
	const policy = allowServer + `
[rate.calls]
max = "1000000/h"
[flow.leak]
untrusted = ["mcp__s0__*"]
outbound = ["Bash"]
effect = "deny"
`
	p := usualProject(l, policy, 1)
	early := usualProject(l, policy, 1).usualCall("the first calls")
	late := p.usualCall("after 10,000")
	for range 10_000 {
		late.sample()
	}
	p.hook().denies(bash("curl https://example.com/")) // The flow rule still knows of those calls.
	return []*row{early, late.beside(early).within(noSlower)}
}

func argumentRows(l *lab) []*row {
	p := usualProject(l, allowServer, 1)
	text := prose(1000 * kb)
	clean := mcpCall("tool0", text)
	withSecret := mcpCall("tool0", text+" "+p.secret)
	return []*row{p.hook().denies(withSecret).call(clean).row("MCP").within(10)}
}

func resultRows(l *lab) []*row {
	p := usualProject(l, allowServer, 1)
	return []*row{
		p.result(mcpResult, 100*kb).row("MCP").within(3),
		p.result(bashResult, 100*kb).row("Bash").within(3),
	}
}

func mcpResult(text string) object {
	return with(mcpCall("tool0", ""), "tool_response", []object{{"type": "text", "text": text}})
}

func bashResult(text string) object {
	response := object{"stdout": text, "stderr": "", "interrupted": false, "isImage": false}
	return with(bash("make"), "tool_response", response)
}

// result is PostToolUse on a clean result, after a check that a secret at the end of one is masked.
func (p *project) result(shape func(string) object, size int) process {
	p.hook().event("PostToolUse", shape(prose(size)+" "+p.secret)).prints("updatedToolOutput").run()
	return p.hook().event("PostToolUse", shape(prose(size)))
}
