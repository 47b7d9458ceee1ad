//go:build !darwin && !windows

package machine

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"hookpin/internal/store/files"
)

// Executable returns a path that runs the client's program, and the name of that file, which is "" if not known.
// The path still leads to the running version after an upgrade has replaced the file.
func (c Client) Executable() (path, name string) {
	path = "/proc/" + strconv.Itoa(c.PID) + "/exe"
	name, _ = os.Readlink(path)
	return path, strings.TrimSuffix(name, " (deleted)")
}

// CommandLine returns the words that started the client, or nil if the system has no /proc to show them.
func (c Client) CommandLine() []string { return c.readList("cmdline") }

// StartEnv returns the environment that the client was started in, or nil if the system does not show it.
func (c Client) StartEnv() Env { return c.readList("environ") }

func (c Client) readList(name string) []string {
	const maxList = 8 << 20
	data, err := files.Read("/proc/"+strconv.Itoa(c.PID)+"/"+name, maxList)
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// startTime returns when a process started, in clock ticks since boot, or "" where there is no /proc.
func startTime(pid int) string {
	// The fields are counted from after the program's name, which is in parentheses and may hold spaces.
	const startTimeField = 19
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	fields := strings.Fields(string(afterName))
	if len(fields) <= startTimeField {
		return ""
	}
	return fields[startTimeField]
}
