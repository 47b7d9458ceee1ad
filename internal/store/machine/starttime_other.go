//go:build !darwin && !windows

package machine

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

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
