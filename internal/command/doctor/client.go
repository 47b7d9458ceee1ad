package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// firstBlocking is the first Claude Code that honours "onFailure": "block".
const firstBlocking = "2.1.295"

func (e *exam) checkClient(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "claude", "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	version, _, _ := strings.Cut(strings.TrimSpace(string(output)), " ")
	switch {
	case err != nil || numbers(version) == nil:
		e.add(Warn, "client", "check by hand that it is "+firstBlocking+" or later", `"claude --version" gave no version of Claude Code`)
	case slices.Compare(numbers(version), numbers(firstBlocking)) < 0:
		e.add(Warn, "client", `run "claude update"`, "Claude Code %s lets a call run if the hook is killed or times out; %s and later do not", version, firstBlocking)
	default:
		e.add(OK, "client", "", "Claude Code %s blocks a call if the hook fails", version)
	}
}

func numbers(version string) []int {
	n := make([]int, 3)
	if _, err := fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2]); err != nil {
		return nil
	}
	return n
}
