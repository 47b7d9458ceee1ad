package mcptest

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Logged returns the rest of each line of a Spec's Log that begins with prefix.
func Logged(log, prefix string) (found []string) {
	data, _ := os.ReadFile(log)
	for line := range strings.Lines(string(data)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			found = append(found, strings.TrimSpace(rest))
		}
	}
	return found
}

// Survivors returns the processes of a Spec's Log that still run after some seconds.
func Survivors(log string) []string {
	pids := append(Logged(log, "start "), Logged(log, "child ")...)
	deadline := time.Now().Add(15 * time.Second)
	for {
		pids = slices.DeleteFunc(pids, isGone)
		if len(pids) == 0 || time.Now().After(deadline) {
			return pids
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func isGone(pid string) bool {
	if stat, _ := os.ReadFile("/proc/" + pid + "/stat"); strings.Contains(string(stat), ") Z ") {
		return true // a zombie, which stays in a container whose first process reaps no orphans
	}
	n, _ := strconv.Atoi(pid)
	p, err := os.FindProcess(n)
	return err != nil || p.Signal(syscall.Signal(0)) != nil
}
