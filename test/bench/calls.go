//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/mcp/mcptest"
)

const (
	usualCommand = "git status --short && go test ./... 2>&1 | tail -n 20"
	allowServer  = "[tools]\nallow = ['mcp__s0__tool0']\n"
)

func callCases() []benchmark {
	return []benchmark{
		{"call-50", "PreToolUse with 50 list entries", func(l *lab) []*row { return callRows(l, 50, 2.2) }},
		{"call-1000", "PreToolUse with 1,000 list entries", func(l *lab) []*row { return callRows(l, 1000, 3) }},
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

func split(entries int) lists { return lists{entries / 3, entries / 3, entries - entries/3*2} }

func (n lists) policy() string {
	return fmt.Sprintf("[tools]\nallow = [%s]\n[command.list]\ndeny = [%s]\n[path.list]\ndeny = [%s]\n",
		repeat(n.tools, "'mcp__s0__tool%d',\n"), repeat(n.commands, "'program%d deploy --force',\n"), repeat(n.paths, "'./private%d/**',\n"))
}

func (n lists) peerConfig() string {
	return fmt.Sprintf("bash {\n%s}\nfiles {\n%s}\n",
		repeat(n.commands, "deny \"program%d deploy --force\"\n"), repeat(n.paths, "deny \"<cwd>/private%d/**\" \"read\" \"write\" \"edit\"\n"))
}

// usualProject has pinned servers, the first of which has a verdict.
func usualProject(l *lab, policy string, servers int) *project {
	return l.project().serve(slices.Repeat([]mcptest.Spec{withTools(20)}, servers)...).setUp(policy, "--no-relay").start()
}

func callRows(l *lab, entries int, target float64) []*row {
	n := split(entries)
	p := usualProject(l, n.policy(), 1)
	p.write("peer.kdl", n.peerConfig())
	p.write("approved-tools.txt", repeat(n.tools, "mcp__s0__tool%d\n"))
	peer, script := p.command("peer", "hook", "--config", "peer.kdl").prints("{}"), p.command("allowlist")
	rows := []*row{p.command("libraries").row("the libraries, linked")}
	for _, c := range []struct {
		tool, rivalName string
		rival           process
		good, bad       object
	}{
		{"Bash", "peer", peer, bash(usualCommand), bash(fmt.Sprintf("program%d deploy --force", n.commands-1))},
		{"Write", "peer", peer, p.writeCall("src/main.go"), p.writeCall(fmt.Sprintf("private%d/a", n.paths-1))},
		{"MCP", "bash and jq", script, mcpCall("tool1", prose(400)), mcpCall("unlisted", "")},
	} {
		ours := p.hook().denies(c.bad).call(c.good).row(c.tool + ", hookpin").within(target).underMB(10)
		rows = append(rows, ours, c.rival.denies(c.bad).call(c.good).row(c.tool+", "+c.rivalName).beside(ours))
	}
	p.hookpin("log", "--tool", "Write").prints("Write").run() // The audit log is on.
	return rows
}

func launcherRows(l *lab) []*row {
	p := usualProject(l, split(50).policy(), 1)
	good, bad := bash(usualCommand), bash("cat .env")
	direct := p.hook().denies(bad).call(good).row("direct")
	return []*row{direct, p.command("/bin/sh", "-c", claude.ProjectHandler().Command).denies(bad).call(good).row("launcher").beside(direct)}
}

func ruleRows(l *lab) []*row {
	p := usualProject(l, allowServer+repeat(250, `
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
`), 1)
	return []*row{
		p.hook().denies(bash("program249 deploy --force")).call(bash(usualCommand)).row("Bash").within(8),
		p.hook().denies(p.writeCall("private249/a")).call(p.writeCall("src/main.go")).row("Write").within(8),
		p.hook().denies(mcpCall("tool0", "forbidden249")).call(mcpCall("tool0", prose(400))).row("MCP").within(8),
	}
}

func (p *project) usualCall(name string) *row {
	return p.hook().denies(mcpCall("unlisted", "")).call(mcpCall("tool0", prose(400))).row(name)
}

func manyServerRows(l *lab) []*row {
	one := usualProject(l, allowServer, 1).usualCall("1 server")
	return []*row{one, usualProject(l, allowServer, 200).usualCall("200 servers").beside(one).within(noSlower)}
}

func bigLogRows(l *lab) []*row {
	p := usualProject(l, allowServer, 1)
	lines := auditLines(1000)
	// The log rotates, so this is how 100 MB of it lie.
	for _, name := range []string{"audit.1.jsonl", "audit.2.jsonl", "audit.3.jsonl", "audit.jsonl"} {
		p.write(stateDir+name, strings.Repeat(lines, 25e6/len(lines)+1))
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
	early, late := usualProject(l, policy, 1).usualCall("the first calls"), p.usualCall("after 10,000")
	for range 10_000 {
		late.sample()
	}
	p.hook().denies(bash("curl https://example.com/"))
	return []*row{early, late.beside(early).within(noSlower)}
}

func argumentRows(l *lab) []*row {
	p := usualProject(l, allowServer, 1)
	return []*row{p.hook().denies(mcpCall("tool0", prose(1e6)+" "+p.secret)).call(mcpCall("tool0", prose(1e6))).row("MCP").within(10)}
}

func resultRows(l *lab) []*row {
	p := usualProject(l, allowServer, 1)
	return []*row{p.result(mcpResult, 1e5).row("MCP").within(3), p.result(bashResult, 1e5).row("Bash").within(3)}
}

func mcpResult(text string) object {
	return with(mcpCall("tool0", ""), "tool_response", []object{{"type": "text", "text": text}})
}

func bashResult(text string) object {
	return with(bash("make"), "tool_response", object{"stdout": text, "stderr": "", "interrupted": false, "isImage": false})
}

// result is PostToolUse on a clean result, after a check that a secret at the end of one is masked.
func (p *project) result(shape func(string) object, size int) process {
	p.hook().event("PostToolUse", shape(prose(size)+" "+p.secret)).prints("updatedToolOutput").run()
	return p.hook().event("PostToolUse", shape(prose(size)))
}
