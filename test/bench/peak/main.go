//go:build linux

// Command peak runs a program and writes its peak resident memory, in KiB, to
// descriptor 3. Linux starts a child's peak at its parent's, so the parent has
// to be as small as this.
package main

import (
	"os"
	"strconv"
	"syscall"
)

const reportDescriptor = 3

func main() {
	attr := &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}}
	pid, err := syscall.ForkExec(os.Args[1], os.Args[1:], attr)
	if err != nil {
		panic(err)
	}
	var status syscall.WaitStatus
	var usage syscall.Rusage
	if _, err := syscall.Wait4(pid, &status, 0, &usage); err != nil {
		panic(err)
	}
	_, _ = syscall.Write(reportDescriptor, strconv.AppendInt(nil, usage.Maxrss, 10))
	os.Exit(status.ExitStatus())
}
