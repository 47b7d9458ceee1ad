package machine

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// startTime returns when a process started, in seconds, or "" if the system does not say.
func startTime(pid int) string {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return strconv.FormatInt(info.Proc.P_starttime.Sec, 10)
}
