//go:build unix

package mcp

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// keeperScript waits for hookpin to close its end of a pipe, which the system
// does however hookpin dies, and then ends its own process group.
const keeperScript = `trap '' HUP INT TERM; read _; kill -s TERM 0; sleep 1; kill -s KILL 0`

// A family is a server and its descendants: a process group, led by a keeper.
type family struct {
	server      *os.Process
	keeper      *exec.Cmd // nil on a system without /bin/sh, where the server leads
	keeperInput io.Closer

	mu     sync.Mutex
	group  int           // zero once killed, since the id may be reused
	strays []*os.Process // descendants in other groups
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	f := &family{}
	f.startKeeper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if err := cmd.Start(); err != nil {
		f.kill()
		return nil, err
	}
	f.server = cmd.Process
	if f.keeper == nil {
		f.group = cmd.Process.Pid
	}
	return f, nil
}

// startKeeper starts the group's leader. If that fails, the family goes without one.
func (f *family) startKeeper() {
	keeper := exec.Command("/bin/sh", "-c", keeperScript)
	keeper.Env = []string{"PATH=/usr/bin:/bin"}
	keeper.Dir = "/"
	keeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := keeper.StdinPipe()
	if err != nil {
		return
	}
	if err := keeper.Start(); err != nil {
		return
	}
	f.keeper = keeper
	f.keeperInput = input
	f.group = keeper.Process.Pid
}

// noteStrays remembers the descendants that have left the group. It must run before their parents
// exit, since they are found through them. It finds none where there is no Linux /proc.
func (f *family) noteStrays() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.group == 0 {
		return
	}
	queue := []int{f.server.Pid}
	for len(queue) > 0 {
		pid := queue[0]
		queue = append(queue[1:], children(pid)...)
		group, err := syscall.Getpgid(pid)
		if err != nil || group == f.group {
			continue
		}
		// On Linux this is a handle, so a later process with the same id is never signalled.
		if stray, err := os.FindProcess(pid); err == nil {
			f.strays = append(f.strays, stray)
		}
	}
}

func children(pid int) (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(data)) {
			if child, err := strconv.Atoi(word); err == nil {
				pids = append(pids, child)
			}
		}
	}
	return pids
}

func (f *family) signal(sig syscall.Signal) {
	if f.group != 0 {
		_ = syscall.Kill(-f.group, sig)
	}
	for _, stray := range f.strays {
		_ = stray.Signal(sig)
	}
}

func (f *family) terminate() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.signal(syscall.SIGTERM)
}

func (f *family) kill() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.signal(syscall.SIGKILL)
	f.group = 0
	f.strays = nil
	if f.keeper != nil {
		_ = f.keeperInput.Close()
		_ = f.keeper.Wait()
	}
}
