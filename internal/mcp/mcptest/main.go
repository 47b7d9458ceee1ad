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

// hang exits after two minutes, so that a failed test leaves no process for long.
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

// misbehave does what the Spec asks for before any request is read.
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
		chunk := strings.Repeat("x", 64<<10)
		for {
			fmt.Print(chunk)
		}
	}
}

func (s *server) serveStdio() {
	in := bufio.NewScanner(os.Stdin)
	const maxLine = 128 << 20 // more than any client sends
	in.Buffer(nil, maxLine)
	for in.Scan() {
		r := s.read(in.Text())
		spec := s.spec()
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
