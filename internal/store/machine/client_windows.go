package machine

import (
	"strconv"

	"golang.org/x/sys/windows"
)

// Executable returns a path that runs the client's program, and the name of that file. Both are "" if not known.
func (c Client) Executable() (path, name string) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(c.PID))
	if err != nil {
		return "", ""
	}
	defer func() { _ = windows.CloseHandle(process) }()
	buffer := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(buffer))
	if err := windows.QueryFullProcessImageName(process, 0, &buffer[0], &size); err != nil {
		return "", ""
	}
	path = windows.UTF16ToString(buffer[:size])
	return path, path
}

// CommandLine returns nil: hookpin does not read it on Windows.
func (Client) CommandLine() []string { return nil }

// StartEnv returns nil: hookpin does not read it on Windows.
func (Client) StartEnv() Env { return nil }

// startTime returns when a process started, in nanoseconds, or "" if the system does not say.
func startTime(pid int) string {
	id := uint32(pid) //nolint:gosec // A process id has 32 bits.
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, id)
	if err != nil {
		return ""
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var created, unused windows.Filetime
	if err := windows.GetProcessTimes(process, &created, &unused, &unused, &unused); err != nil {
		return ""
	}
	return strconv.FormatInt(created.Nanoseconds(), 10)
}
