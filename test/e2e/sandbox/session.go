//go:build linux

package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// A Session is a running Claude Code that takes one prompt after another.
type Session struct {
	ID string // known after the first prompt

	box    *Box
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr strings.Builder
	close  func() Result
}

// Claude starts Claude Code with flags, under bypassPermissions unless they name another mode.
func (b *Box) Claude(flags ...string) *Session {
	b.t.Helper()
	return b.Start(append([]string{"claude"}, flags...)...)
}

// Start is Claude for a command line that wraps Claude Code and ends in its flags.
func (b *Box) Start(argv ...string) *Session {
	b.t.Helper()
	argv = append(argv, "-p", "--verbose", "--include-hook-events")
	argv = append(argv, "--input-format", "stream-json", "--output-format", "stream-json")
	if !slices.Contains(argv, "--permission-mode") {
		argv = append(argv, "--permission-mode", "bypassPermissions")
	}
	s := &Session{box: b, cmd: b.Command(argv...)}
	stdin, err := s.cmd.StdinPipe()
	b.check(err)
	stdout, err := s.cmd.StdoutPipe()
	b.check(err)
	s.stdin = stdin
	s.stdout = bufio.NewReader(stdout)
	s.cmd.Stderr = &s.stderr
	b.check(s.cmd.Start())
	s.close = sync.OnceValue(func() Result {
		_ = s.stdin.Close()
		rest, _ := io.ReadAll(s.stdout)
		_ = s.cmd.Wait() // The exit status says how it went.
		return Result{Code: s.cmd.ProcessState.ExitCode(), Stdout: string(rest), Stderr: s.stderr.String()}
	})
	b.t.Cleanup(func() { s.Close() })
	return s
}

// Close ends the input and waits for the client to leave.
func (s *Session) Close() Result { return s.close() }

// PID is the id of the process that was started.
func (s *Session) PID() int { return s.cmd.Process.Pid }

// A Turn is what followed one prompt.
type Turn struct {
	Requests Requests       // none if the prompt was held
	Events   []gjson.Result // the client's output, hook events included; the last is the result
}

// Prompt sends text, which may be a command such as "/clear", lets the model
// take steps, and waits for the end of the turn.
func (s *Session) Prompt(text string, steps ...Step) Turn {
	s.box.t.Helper()
	s.box.Script(steps...)
	before := len(s.box.Requests())
	fmt.Fprintf(s.stdin, `{"type":"user","message":{"role":"user","content":%s}}`+"\n", JSON(text))
	var turn Turn
	for {
		line, err := s.stdout.ReadString('\n')
		if err != nil {
			s.box.t.Fatalf("Claude Code left in mid-turn: %+v\n%s", s.Close(), turn)
		}
		event := gjson.Parse(line)
		turn.Events = append(turn.Events, event)
		if event.Get("type").Str == "result" {
			s.ID = event.Get("session_id").Str
			turn.Requests = s.box.Requests()[before:]
			return turn
		}
	}
}

// Shows reports whether text is anywhere in the client's output.
func (t Turn) Shows(text string) bool { return Requests(t.Events).Contain(text) }

func (t Turn) String() string {
	lines := []string{fmt.Sprintf("%d API requests; the client printed:", len(t.Requests))}
	for _, event := range t.Events {
		lines = append(lines, fmt.Sprintf("%.1000s", strings.TrimSpace(event.Raw)))
	}
	return strings.Join(lines, "\n")
}

// Hooks returns settings that register a command for the events.
func Hooks(command []string, events ...string) string {
	hook := Args{"type": "command", "command": command[0], "args": command[1:], "timeout": 60, "onFailure": "block"}
	hooks := Args{}
	for _, event := range events {
		hooks[event] = []Args{{"hooks": []Args{hook}}}
	}
	return JSON(Args{"hooks": hooks})
}
