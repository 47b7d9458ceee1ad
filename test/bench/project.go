//go:build linux

package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/store/audit"
	"hookpin/test/e2e/sandbox"
)

type object = sandbox.Args

// A lab holds one case's scratch files. It is also the sandbox.T of the client's case.
type lab struct {
	dir      string
	cleanups []func()
}

func (*lab) Helper()                           {}
func (l *lab) Cleanup(f func())                { l.cleanups = append(l.cleanups, f) }
func (*lab) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (*lab) Skip(args ...any)                  { panic(fmt.Sprint(args...)) }

// A project is a repository in a home folder of its own.
type project struct {
	home, root string
	env        []string
	secret     string // a live secret, which the hook has to look for
	session    string
	calls      int
}

func (l *lab) project() *project {
	home := must(os.MkdirTemp(l.dir, "home"))
	p := &project{home: home, root: home + "/project", secret: rand.Text(), session: rand.Text()}
	p.env = []string{
		"HOME=" + home, "PATH=" + sandbox.BinDir + ":/usr/local/bin:/usr/bin:/bin", "DEPLOY_TOKEN=" + p.secret,
		"CLAUDE_PROJECT_DIR=" + p.root, "CLAUDE_PID=" + strconv.Itoa(os.Getpid()), "CLAUDE_CODE_SESSION_ATTENDED=0",
	}
	p.write(".git/HEAD", "ref: refs/heads/main\n")
	p.write(".env", "PORT=8080\nDATABASE_PASSWORD="+rand.Text()+"\n")
	p.write("src/main.go", "package main\n")
	return p
}

func (p *project) write(path, content string) {
	path = filepath.Join(p.root, path)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
}

func (p *project) read(path string) string {
	return string(must(os.ReadFile(filepath.Join(p.root, path))))
}

func (p *project) command(program string, args ...string) process {
	if !filepath.IsAbs(program) {
		program = filepath.Join(sandbox.BinDir, program)
	}
	return process{project: p, argv: append([]string{program}, args...), codes: []int{0}}
}

// hookpin is a command that prints something.
func (p *project) hookpin(args ...string) process { return p.command("hookpin", args...).prints("\n") }

func (p *project) hook() process { return p.command("hookpin", "hook") }

// setUp does what a person does: write a policy, and run init with flags.
func (p *project) setUp(policy string, flags ...string) *project {
	p.write(".claude/hookpin.toml", "version = 1\n"+policy)
	p.hookpin(append([]string{"init", "--yes"}, flags...)...).run()
	return p
}

// start begins a session, so that calls find their servers' verdicts.
func (p *project) start() *project {
	p.hook().event("SessionStart", object{"source": "startup"}).run()
	return p
}

// serve configures one stdio server for each spec, named s0, s1 and so on.
func (p *project) serve(specs ...mcptest.Spec) *project {
	servers := object{}
	for i, spec := range specs {
		name := fmt.Sprint("s", i)
		p.write(name+".json", sandbox.JSON(spec))
		servers[name] = object{"command": "mcptest", "args": []string{name + ".json"}}
	}
	p.write(".mcp.json", string(must(json.MarshalIndent(object{"mcpServers": servers}, "", "  "))))
	return p
}

// withTools returns a server whose tools, tool0 and so on, are about as long as real ones.
func withTools(n int) (spec mcptest.Spec) {
	for i := range n {
		spec.Tools = append(spec.Tools, json.RawMessage(sandbox.JSON(object{
			"name": fmt.Sprint("tool", i),
			"description": fmt.Sprintf("Save a note in notebook %d. You must call list_notebooks first. The note is kept as Markdown and is "+
				"shown to everyone who can read the notebook. Prefer this over creating a page when the text is short. Returns the id of the note.", i),
			"inputSchema": object{"type": "object", "required": []string{"body"}, "properties": object{
				"body":  object{"type": "string", "description": "The text of the note, in Markdown. Headings, lists and tables are kept; raw HTML is removed before it is saved."},
				"title": object{"type": "string", "description": "A short title. If it is left out, the first line of the body is used instead, cut at eighty characters."},
			}},
		})))
	}
	return spec
}

// event gives a process a hook's input, with a new call id for each run: a repeated id would be logged only once.
func (p process) event(name string, fields object) process {
	all := object{"hook_event_name": name, "cwd": p.project.root, "transcript_path": p.project.home + "/transcript.jsonl", "permission_mode": "default"}
	maps.Copy(all, fields)
	rest := sandbox.JSON(all)[1:]
	p.input = func() string {
		p.project.calls++
		return fmt.Sprintf(`{"session_id":%q,"tool_use_id":"toolu_%d",%s`, p.project.session, p.project.calls, rest)
	}
	return p
}

func (p process) call(fields object) process { return p.event("PreToolUse", fields) }

// denies checks, once, that the hook is really at work.
func (p process) denies(call object) process {
	p.call(call).prints(`"permissionDecision":"deny"`).run()
	return p
}

func bash(command string) object {
	return object{"tool_name": "Bash", "tool_input": object{"command": command}}
}

func (p *project) writeCall(path string) object {
	return object{"tool_name": "Write", "tool_input": object{"file_path": filepath.Join(p.root, path), "content": prose(400)}}
}

func mcpCall(tool, body string) object {
	return object{"tool_name": "mcp__s0__" + tool, "tool_input": object{"body": body}, "mcp_server": object{"name": "s0", "source": "project"}}
}

func with(fields object, key string, value any) object {
	fields[key] = value
	return fields
}

// repeat joins n copies of format, in which %[1]d is the copy's number.
func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// prose returns size bytes of the mix of words, code and ids that tools carry.
func prose(size int) string {
	const line = "Build %[1]d of task-runner skipped the key check: see https://example.com/builds/%[1]d and run `retry(\"api\", 3)` at commit 9f2c4e71ab.\n"
	return repeat(size/100+1, line)[:size]
}

// auditLines returns a log of n calls, in sessions of 100.
func auditLines(n int) string {
	var log []byte
	for i := range n {
		entry := audit.Entry{
			Time: time.Now().Add(time.Duration(i-n) * time.Second), Session: fmt.Sprint("session-", i/100), Event: audit.EventCall,
			Tool: fmt.Sprint("mcp__s0__tool", i%20), Server: "s0", CallID: fmt.Sprint("toolu_", i), Decision: "allow",
		}
		entry.SetInput(`{"title":"A note","body":"Its text."}`)
		log = entry.AppendLine(log)
	}
	return string(log)
}

const stateDir = "../.local/state/hookpin/"
