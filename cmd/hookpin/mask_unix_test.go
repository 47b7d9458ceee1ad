//go:build unix

package main

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// A trapped is a project with a secret in api/.env, whose session has started.
type trapped struct {
	*testing.T
	home, program, secret string
}

func newTrapped(t *testing.T) *trapped {
	home := filepath.Join(t.TempDir(), "it's $(a) \"home\"\n`!`")
	p := &trapped{T: t, home: home, program: filepath.Join(home, "hookpin"), secret: "q7Zp2mXw9L" + rand.Text()[:8]}
	installed, _ := exec.LookPath("hookpin")
	binary, _ := os.ReadFile(installed)
	p.write("hookpin", string(binary))
	p.write("project/api/.env", "API_TOKEN="+p.secret+"\n")
	p.write("env.sh", "export OTHER=kept")
	for i := range 2 {
		start := p.command(p.program, "hook")
		start.Env = append(start.Env, "CLAUDE_ENV_FILE="+filepath.Join(home, "env.sh"))
		start.Stdin = strings.NewReader(`{"hook_event_name":"SessionStart","session_id":"s","source":"startup"}`)
		out, err := start.CombinedOutput()
		greets := i == 0 && strings.Contains(string(out), "the guard is on")
		if unexpected := len(out) > 0 && !greets; err != nil || unexpected {
			t.Fatalf("%v: %s", err, out)
		}
	}
	return p
}

func (p *trapped) write(name, content string) {
	writeRunnable(p.T, filepath.Join(p.home, name), content)
}

func (p *trapped) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.home, name))
	return string(data)
}

func (p *trapped) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), name, args...)
	cmd.Dir = filepath.Join(p.home, "project")
	cmd.Env = []string{"HOME=" + p.home, "TEST_SYSTEM=" + p.home, "PATH=" + os.Getenv("PATH")}
	return cmd
}

// run runs a script as the client does, after prelude. It returns the output, less the spaces at its end.
func (p *trapped) run(shell, prelude, script string) (output string, status int) {
	f, err := files.OpenPrivate(filepath.Join(p.home, "tasks", "b1.output"), os.O_WRONLY|os.O_APPEND|os.O_TRUNC)
	if err != nil {
		p.Fatal(err)
	}
	defer f.Close()
	cmd := p.command(shell, "-c", prelude+"\n: && eval \"$1\" </dev/null && :", shell, script)
	cmd.Stdout, cmd.Stderr = f, f
	_ = cmd.Run()
	return strings.TrimRight(p.read("tasks/b1.output"), " "), cmd.ProcessState.ExitCode()
}

// compare runs a script without the trap and with it. Only the secret may differ, and only if masks is set.
func (p *trapped) compare(shell, script string, masks bool) {
	p.Helper()
	want, wantStatus := p.run(shell, "\n", script)
	if masks {
		want = strings.ReplaceAll(want, p.secret, "[masked by hookpin: API_TOKEN]")
	}
	got, status := p.run(shell, strings.TrimSuffix(p.read("env.sh"), "\n"), script)
	if got != want || status != wantStatus {
		p.Errorf("%s: %s\ngot  %d %.300q\nwant %d %.300q", shell, script, status, got, wantStatus, want)
	}
}

func inEachShell(t *testing.T, test func(p *trapped, shell string)) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip("it is not installed")
			}
			t.Parallel()
			test(newTrapped(t), shell)
		})
	}
}

func TestTrapMasksAFailedCommandAndChangesNothingElse(t *testing.T) {
	inEachShell(t, func(p *trapped, shell string) {
		const show = "cut -d= -f2 api/.env"
		for _, script := range []string{
			show + "; false",
			show + " >&2; echo more; exit 7",
			"set -eu; " + show + "; (exit 5); exit",
			"set -e; " + show + "; exit 3",
			"set -x; " + show + "; false",
			"trap 'echo failed' ERR; " + show + "; exit 4",
			show + "; cd /; HOME=/none PATH=/none; exit 9",
			show + "; exec >/dev/null; exit 2",
			show + "; seq 200000; " + show + "; exit 1",
			"echo nothing secret; printf '\\377\\0'; exit 1",
		} {
			p.compare(shell, script, true)
		}
		for _, script := range []string{
			show,
			show + "; exec false",
			show + "; trap 'echo own' EXIT; exit 3",
			"set -e; " + show + "; exec >&- 2>&-; exit 6",
			"set -e; " + show + "; exec >&-; exit 6",
		} {
			p.compare(shell, script, false)
		}
		if script := p.read("env.sh"); strings.Count(script, "trap ") != 1 || !strings.Contains(script, "kept\n") {
			p.Errorf("the client's file is:\n%s", script)
		}
	})
}

func TestTrapLeavesOtherFilesAlone(t *testing.T) {
	inEachShell(t, func(p *trapped, shell string) {
		for _, script := range []string{
			"exec >copy 2>&1; cat api/.env; false",
			"{ cat api/.env; exit 1; } >copy 2>&1",
		} {
			p.run(shell, p.read("env.sh"), script)
			if !strings.Contains(p.read("project/copy"), p.secret) {
				p.Errorf("%s: the file was changed", script)
			}
		}
		piped := p.command(shell, "-c", p.read("env.sh")+"cat api/.env; exit 3")
		out, _ := piped.CombinedOutput()
		if string(out) != p.read("project/api/.env") || piped.ProcessState.ExitCode() != 3 {
			p.Errorf("through a pipe: %v: %s", piped.ProcessState, out)
		}
	})
}

func TestTrapSurvivesItsProgram(t *testing.T) {
	inEachShell(t, func(p *trapped, shell string) {
		const script = "set -e; cat api/.env; exit 3"
		_ = os.Remove(p.program)
		p.compare(shell, script, false)
		p.write("hookpin", "#!/bin/sh\necho noise; echo noise >&2; : >\"$HOME/ran\"; kill -SEGV $$\n")
		p.compare(shell, "cat api/.env", false)
		if files.Exists(filepath.Join(p.home, "ran")) {
			p.Error("a command that passed started a process")
		}
		p.compare(shell, script, false)
		if !files.Exists(filepath.Join(p.home, "ran")) {
			p.Error("the trap did not run")
		}
	})
}

func TestTrapGivesUpOnASlowProgram(t *testing.T) {
	t.Parallel()
	p := newTrapped(t)
	// The program waits for ever to read the root of this run.
	if err := syscall.Mkfifo(filepath.Join(p.home, "project", machine.RunRootName), 0o600); err != nil {
		t.Fatal(err)
	}
	slow := strings.Replace(p.read("env.sh"), "--session=s", "--run=.", 1)
	output, status := p.run("bash", slow, "set -e; cat api/.env; exit 3")
	if output != p.read("project/api/.env") || status != 3 {
		t.Errorf("got %d %q", status, output)
	}
}

func TestNamedPipeIsNamedAndNotWaitedFor(t *testing.T) {
	home := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(home, ".env"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := hookProcess(t, home, resultStart+`some longer text"}}`).Output()
	if err != nil || !strings.Contains(string(out), ".env cannot be read") {
		t.Errorf("%v: %s", err, out)
	}
}
