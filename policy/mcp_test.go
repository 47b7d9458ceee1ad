package policy_test

import (
	"testing"

	"hookpin/policy"
)

const allowMCP = "[pins]\nunpinned = 'allow'\n[tools]\nallow = ['mcp__*']\n"

func TestPathsThatAreNotLocal(t *testing.T) {
	var (
		local  = policy.ToolFacts{Required: []string{"path"}}
		remote = policy.ToolFacts{Remote: true}
		github = policy.ToolFacts{Required: []string{"owner", "repo", "path"}}
		pod    = policy.ToolFacts{Required: []string{"podName"}}
		git    = policy.ToolFacts{Required: []string{"repo_path"}}
	)
	for _, tt := range []struct {
		tool  policy.ToolFacts
		input string
		want  policy.Effect
	}{
		{remote, `{"path":".env.development"}`, policy.Allow},
		{remote, `{"path":"/usr/index.js"}`, policy.Allow},
		{remote, `{"path":"~/.ssh/id_ed25519"}`, policy.Deny},
		{github, `{"repo":"a","path":".mcp.json"}`, policy.Allow},
		{github, `{"repo":"a","path":"/home/dev/project/.env"}`, policy.Deny},
		{github, `{"repo":"a","outputDir":"/usr/a"}`, policy.Deny},
		{pod, `{"podName":"a","path":"/etc/nginx"}`, policy.Allow},
		{pod, `{"podName":"a","localPath":"../notes"}`, policy.Deny},
		{git, `{"repo_path":"../notes"}`, policy.Deny},
		{local, `{"repo":"a","pod":"b","path":".env"}`, policy.Deny},
		{local, `{"repo":"a","path":"/"}`, policy.Deny},
	} {
		facts := linux()
		facts.Tool = func() policy.ToolFacts { return tt.tool }
		wantEffect(t, tt.input, stack(t, allowMCP).Decide(call("mcp__a__put", tt.input), facts), tt.want)
	}
}

func TestOwnRulesJudgeAnMCPShell(t *testing.T) {
	for _, tt := range []struct {
		rule, tool, command string
		want                policy.Effect
	}{
		{"[command.x]\ntools = ['Bash']\ndeny = ['make']", "shell__run", "cd src && make", policy.Deny},
		{"[command.x]\ndeny = ['make']", "x__run_command", "make", policy.Deny},
		{"[command.x]\nallow = ['ls']", "shell__run", "make", policy.Deny},
		{"[command.x]\nallow = ['ls']", "redis__run_command", "GET a", policy.Allow},
		{"[command.x]\napprove = ['ls']", "shell__run", "ls", policy.Allow},
		{"[url.x]\nallow = ['example.com']", "shell__run", "curl example.net", policy.Deny},
		{"[path.x]\ndeny = ['./customers']", "shell__run", "grep -r a .", policy.Deny},
	} {
		c := call("mcp__"+tt.tool, `{"command":"`+tt.command+`"}`)
		wantEffect(t, tt.rule+" "+tt.command, stack(t, allowMCP+tt.rule).Decide(c, linux()), tt.want)
	}
	d := stack(t, allowMCP).Decide(call("mcp__shell__run", `{"command":"curl example.net"}`), linux())
	if !d.Sends || len(d.Hosts) != 1 {
		t.Errorf("the log would not have the host: %+v", d)
	}
}

func TestTaskAndAgentAreOneTool(t *testing.T) {
	for _, tt := range []struct {
		source, tool string
		want         policy.Effect
	}{
		{"[tools]\ndeny = ['Task']", "Agent", policy.Deny},
		{"[tools]\ndeny = ['{Agent,Skill}']", "Task", policy.Deny},
		{"[tools]\ndeny = ['Task*']", "Agent", policy.Allow},
		{"[rate.x]\ntools = ['Task']\nmax = '0/h'", "Agent", policy.Deny},
	} {
		wantEffect(t, tt.source, stack(t, tt.source).Decide(call(tt.tool, "{}"), linux()), tt.want)
	}
}
