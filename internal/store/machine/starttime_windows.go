package machine

import (
	"strconv"

	"golang.org/x/sys/windows"
)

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
