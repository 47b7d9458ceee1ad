//go:build linux

package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hookpin/test/e2e/sandbox"
)

// A process is a command line and the answer that it must give.
type process struct {
	project *project
	argv    []string
	input   func() string // called for each run, outside the timing
	reset   func()        // likewise
	want    string        // in the output; if empty, the output must be empty
	codes   []int         // the exit statuses that are right
}

// prints returns p with the text that its output must hold.
func (p process) prints(want string) process {
	p.want = want
	return p
}

// exits returns p with the exit statuses that it may have.
func (p process) exits(codes ...int) process {
	p.codes = codes
	return p
}

// reads returns p with the same input for every run.
func (p process) reads(input string) process {
	p.input = func() string { return input }
	return p
}

// beforeEach returns p with a function that restores what a run starts from.
func (p process) beforeEach(reset func()) process {
	p.reset = reset
	return p
}

func (p process) row(name string) *row {
	return &row{name: name, sample: func() time.Duration { return p.run() }, peakMB: p.peakMB}
}

// run times the process from its start to its end. It uses the system calls
// directly: what os/exec adds to every row would make every ratio look better.
func (p process) run(extraFiles ...uintptr) time.Duration {
	if p.reset != nil {
		p.reset()
	}
	stdin := p.pipeInput()
	defer stdin.Close()
	output := must(os.Create(p.project.home + "/output"))
	defer output.Close()
	stdio := []uintptr{stdin.Fd(), output.Fd(), output.Fd()}
	attr := &syscall.ProcAttr{Dir: p.project.root, Env: p.project.env, Files: append(stdio, extraFiles...)}
	var status syscall.WaitStatus

	start := time.Now()
	pid := must(syscall.ForkExec(p.argv[0], p.argv, attr))
	must(syscall.Wait4(pid, &status, 0, nil))
	elapsed := time.Since(start)

	got := string(must(os.ReadFile(output.Name())))
	code := status.ExitStatus()
	if !slices.Contains(p.codes, code) || !p.isRightOutput(got) {
		panic(fmt.Sprintf("%.200q: want %q, got exit status %d and: %.2000s", p.argv, p.want, code, got))
	}
	return elapsed
}

func (p process) isRightOutput(got string) bool {
	if p.want == "" {
		return got == ""
	}
	return strings.Contains(got, p.want)
}

// pipeInput returns a pipe, as Claude Code gives a hook, that already holds as much of the input as fits.
func (p process) pipeInput() *os.File {
	const capacity = 64 << 10 // of a pipe on Linux
	var input string
	if p.input != nil {
		input = p.input()
	}
	r, w, err := os.Pipe()
	check(err)
	write := func() {
		_, _ = io.WriteString(w, input) // A program that stops reading gives the wrong answer.
		_ = w.Close()
	}
	if len(input) < capacity {
		write()
	} else {
		go write()
	}
	return r
}

// peakMB runs the process once more, under the command peak.
func (p process) peakMB() float64 {
	report := must(os.Create(p.project.home + "/peak"))
	defer report.Close()
	p.argv = append([]string{sandbox.BinDir + "/peak"}, p.argv...)
	p.run(report.Fd())
	return kibToMB(string(must(os.ReadFile(report.Name()))))
}

func kibToMB(kib string) float64 { return must(strconv.ParseFloat(kib, 64)) * 1024 / 1e6 }
