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

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

type object = sandbox.Args

// stateDir is hookpin's state folder, from a project's root.
const stateDir = "../.local/state/hookpin/"

// A lab holds one case's scratch files. It is also the sandbox.T of the client's case.
type lab struct {
	dir      string
	cleanups []func()
}

func (*lab) Helper()                           {}
func (l *lab) Cleanup(f func())                { l.cleanups = append(l.cleanups, f) }
func (*lab) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (*lab) Skip(args ...any)                  { panic(skipped(fmt.Sprint(args...))) }

// skipped is why a case cannot run on this machine.
type skipped string

// A project is a repository in a home folder of its own.
type project struct {
	home, root string
	env        []string
	secret     string // a live secret, which the hook has to look for
	session    string
	calls      int // how many inputs were made, for their call ids
}

func (l *lab) project() *project {
	home := must(os.MkdirTemp(l.dir, "home"))
	p := &project{home: home, root: home + "/project", secret: rand.Text(), session: rand.Text()}
	p.env = []string{
		"HOME=" + home,
		"PATH=" + sandbox.BinDir + ":/usr/local/bin:/usr/bin:/bin",
		"DEPLOY_TOKEN=" + p.secret,
		"CLAUDE_PROJECT_DIR=" + p.root,
		"CLAUDE_PID=" + strconv.Itoa(os.Getpid()),
		"CLAUDE_CODE_SESSION_ATTENDED=0",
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

func (p *project) remove(path string) { check(os.RemoveAll(filepath.Join(p.root, path))) }

// command returns a process that must exit with status 0 and print nothing.
func (p *project) command(program string, args ...string) process {
	if !filepath.IsAbs(program) {
		program = filepath.Join(sandbox.BinDir, program)
	}
	return process{project: p, argv: append([]string{program}, args...), codes: []int{0}}
}

// hookpin returns a command of hookpin, which must print at least a line.
func (p *project) hookpin(args ...string) process { return p.command("hookpin", args...).prints("\n") }

func (p *project) hook() process { return p.command("hookpin", "hook") }

// setUp does what a person does: write a policy, and run init with flags.
func (p *project) setUp(policy string, flags ...string) *project {
	p.write(".claude/hookpin.toml", "version = 1\n"+policy)
	p.hookpin(append([]string{"init", "--yes"}, flags...)...).run()
	greeting := p.hook().event("SessionStart", object{"source": "startup"}).prints("the guard is on")
	greeting.run() // a project's first session has it
	return p
}

// start begins a session, so that calls find their servers checked.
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
	config := must(json.MarshalIndent(object{"mcpServers": servers}, "", "  "))
	p.write(".mcp.json", string(config))
	return p
}

// event gives a process a hook's input, with a new call id for each run: a repeated id would be logged only once.
func (p process) event(name string, fields object) process {
	all := object{
		"hook_event_name": name,
		"cwd":             p.project.root,
		"transcript_path": p.project.home + "/transcript.jsonl",
		"permission_mode": "default",
	}
	maps.Copy(all, fields)
	rest := strings.TrimPrefix(sandbox.JSON(all), "{")
	p.input = func() string {
		p.project.calls++
		return fmt.Sprintf(`{"session_id":%q,"tool_use_id":"toolu_%d",%s`, p.project.session, p.project.calls, rest)
	}
	return p
}

func (p process) call(fields object) process { return p.event("PreToolUse", fields) }

// denies runs the hook once on a call that it must deny, to show that it is really at work.
func (p process) denies(call object) process {
	p.call(call).prints(`"permissionDecision":"deny"`).run()
	return p
}
