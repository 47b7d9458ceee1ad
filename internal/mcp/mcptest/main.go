package mcptest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hookpin/internal/store/files"
)

// Main is the server as a program. It reads the Spec again for each request.
//
//	mcptest SPEC.json [IGNORED…]      serves stdio
//	mcptest SPEC.json --http FILE     serves Handler on a loopback port, and writes its base URL to FILE
func Main() {
	if os.Args[1] == "--child" {
		signal.Ignore(syscall.SIGTERM)
		hang()
	}
	spec := func() Spec { return load(os.Args[1]) }
	if len(os.Args) == 4 && os.Args[2] == "--http" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(err)
		must(files.WritePrivate(os.Args[3], []byte("http://"+listener.Addr().String())))
		must(http.Serve(listener, Handler(spec)))
	}
	spec().misbehave()
	(&server{spec: spec}).serveStdio()
	if spec().IgnoreTerm {
		hang()
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// hang ends in time, so that a failed test leaves nothing for long.
func hang() {
	time.Sleep(2 * time.Minute)
	os.Exit(1)
}

func load(path string) (spec Spec) {
	data, err := os.ReadFile(path)
	must(err)
	must(json.Unmarshal(data, &spec))
	for name, other := range spec.IfEnv {
		if os.Getenv(name) != "" {
			return other
		}
	}
	return spec
}

func (s Spec) misbehave() {
	if s.IgnoreTerm {
		signal.Ignore(syscall.SIGTERM)
	}
	s.log(fmt.Sprint("start ", os.Getpid()))
	if s.Child {
		child := exec.Command(os.Args[0], "--child")
		child.Stdout = os.Stdout
		must(child.Start())
		s.log(fmt.Sprint("child ", child.Process.Pid))
	}
	fmt.Fprint(os.Stderr, s.Stderr)
	time.Sleep(time.Duration(s.DelayMS) * time.Millisecond)
	switch {
	case s.Exit != 0 && s.ExitOn == "":
		os.Exit(s.Exit)
	case s.Hang:
		hang()
	case s.Flood:
		for chunk := strings.Repeat("x", 1<<16); ; {
			fmt.Print(chunk)
		}
	}
}

func (s *server) serveStdio() {
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, 128<<20)
	for in.Scan() {
		r, spec := s.read(in.Text()), s.spec()
		if spec.ExitOn != "" && r.Method == spec.ExitOn {
			os.Exit(spec.Exit)
		}
		if spec.Noise {
			fmt.Print("[info] got a request\n\n{\"level\":30,\"id\":1,\"msg\":\"a structured log line\"}\n")
		}
		if spec.AskRoots && r.Method == "tools/list" {
			for _, method := range []string{"roots/list", "ping"} {
				fmt.Println(encode(object{"jsonrpc": "2.0", "id": r.ID, "method": method}))
				in.Scan()
				s.read(in.Text())
			}
		}
		for _, line := range s.answer(r) {
			fmt.Println(line)
		}
	}
}

// Logged returns the rest of each line of a Spec's Log that begins with prefix.
func Logged(log, prefix string) (found []string) {
	data, _ := os.ReadFile(log)
	for line := range strings.Lines(string(data)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			found = append(found, strings.TrimSpace(rest))
		}
	}
	return found
}

// Survivors returns the processes of a Spec's Log that still run after some seconds.
func Survivors(log string) []string {
	pids := append(Logged(log, "start "), Logged(log, "child ")...)
	for deadline := time.Now().Add(15 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if pids = slices.DeleteFunc(pids, gone); len(pids) == 0 || time.Now().After(deadline) {
			return pids
		}
	}
}

func gone(pid string) bool {
	if stat, _ := os.ReadFile("/proc/" + pid + "/stat"); strings.Contains(string(stat), ") Z ") {
		return true // dead, in a container whose first process buries nobody
	}
	n, _ := strconv.Atoi(pid)
	p, err := os.FindProcess(n)
	return err != nil || p.Signal(syscall.Signal(0)) != nil
}
