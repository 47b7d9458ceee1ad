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
	server *os.Process
	keeper *exec.Cmd // nil on a system without /bin/sh, where the server leads
	line   io.Closer // the keeper's stdin

	mu     sync.Mutex
	group  int           // zero once killed, since the id may be reused
	strays []*os.Process // descendants in other groups
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	f := &family{}
	keeper := exec.Command("/bin/sh", "-c", keeperScript)
	keeper.Env, keeper.Dir, keeper.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, "/", &syscall.SysProcAttr{Setpgid: true}
	if line, err := keeper.StdinPipe(); err == nil && keeper.Start() == nil {
		f.keeper, f.line, f.group = keeper, line, keeper.Process.Pid
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if err := cmd.Start(); err != nil {
		f.kill()
		return nil, err
	}
	if f.server = cmd.Process; f.keeper == nil {
		f.group = cmd.Process.Pid
	}
	return f, nil
}

// note remembers the descendants that have left the group, while their parents
// still lead to them. It finds none where there is no Linux /proc.
func (f *family) note() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for queue := []int{f.server.Pid}; len(queue) > 0 && f.group != 0; queue = queue[1:] {
		queue = append(queue, children(queue[0])...)
		if group, err := syscall.Getpgid(queue[0]); err == nil && group != f.group {
			// On Linux this is a handle, which no later process of the same id answers to.
			if stray, err := os.FindProcess(queue[0]); err == nil {
				f.strays = append(f.strays, stray)
			}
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
	f.group, f.strays = 0, nil
	if f.keeper != nil {
		_ = f.line.Close()
		_ = f.keeper.Wait()
	}
}
