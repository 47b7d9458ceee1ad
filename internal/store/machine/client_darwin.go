package machine

import (
	"encoding/binary"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Executable returns a path that runs the client's program, and the name of that file. Both are "" if not known.
func (c Client) Executable() (path, name string) {
	path, _, _ = c.readStart()
	if !filepath.IsAbs(path) {
		return "", ""
	}
	return path, path
}

// CommandLine returns the words that started the client, or nil if the system does not show them.
func (c Client) CommandLine() []string {
	_, words, _ := c.readStart()
	return words
}

// StartEnv returns the environment that the client was started in, or nil if the system does not show it.
func (c Client) StartEnv() Env {
	_, _, env := c.readStart()
	return env
}

func (c Client) readStart() (program string, words, env []string) {
	// The answer is the number of words, the program's path, NULs as padding, the words, and the environment.
	const countSize = 4
	answer, err := unix.SysctlRaw("kern.procargs2", c.PID)
	if err != nil || len(answer) < countSize {
		return "", nil, nil
	}
	count := int(binary.NativeEndian.Uint32(answer))
	program, afterPath, _ := strings.Cut(string(answer[countSize:]), "\x00")
	all := strings.Split(strings.TrimLeft(afterPath, "\x00"), "\x00")
	if len(all) <= count || all[count] == "" {
		return program, all[:min(count, len(all))], nil
	}
	return program, all[:count], all[count:]
}

// startTime returns when a process started, in seconds, or "" if the system does not say.
func startTime(pid int) string {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return strconv.FormatInt(info.Proc.P_starttime.Sec, 10)
}
