package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"hookpin/hook"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/files"
)

// hookProcess returns the command that answers input in a scratch home, which is also the project.
func hookProcess(t *testing.T, home, input string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "hookpin", "hook")
	cmd.Env = []string{"HOME=" + home, "USERPROFILE=" + home, "CLAUDE_PROJECT_DIR=" + home, "TEST_SYSTEM=" + home}
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

// skillCall returns the event for a call to the tool Skill, with the given JSON as its input.
func skillCall(id int, input string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":"toolu_%d",`+
		`"tool_name":"Skill","tool_input":%s}`, id, input)
}

// homeWithRate returns a scratch home whose policy allows limit calls an hour.
func homeWithRate(t *testing.T, limit int) string {
	t.Helper()
	home := t.TempDir()
	policy := fmt.Sprintf("version = 1\n[rate.x]\nmax = \"%d/h\"\n", limit)
	if err := files.Write(filepath.Join(home, ".claude", "hookpin.toml"), []byte(policy), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

// countLogged returns how many lines of the audit log have each decision.
func countLogged(t *testing.T, home string) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for entry, err := range audit.Read(filepath.Join(home, ".local", "state", "hookpin")) {
		if err != nil {
			t.Error(err)
		}
		counts[entry.Decision]++
	}
	return counts
}

func TestBadInputBlocks(t *testing.T) {
	callOfSize := func(size int) string {
		padding := size - len(skillCall(1, `{"a":""}`))
		return skillCall(1, `{"a":"`+strings.Repeat("a", padding)+`"}`)
	}
	callOfDepth := func(depth int) string {
		lists := depth - 2 // The event and its tool_input are two levels.
		return skillCall(1, `{"a":`+strings.Repeat("[", lists)+strings.Repeat("]", lists)+"}")
	}
	// A case without a cause must pass.
	tests := map[string]struct{ input, cause string }{
		"empty":              {"", "it is empty"},
		"cut":                {skillCall(1, "{}")[:60], "cut short"},
		"not an object":      {"[]", "not a JSON object"},
		"no event":           {"{}", "no hook_event_name"},
		"no input":           {skillCall(1, "null"), "tool_input is not an object"},
		"a key twice":        {skillCall(1, `{},"tool_name":"Read"`), `"tool_name" twice`},
		"an argument twice":  {skillCall(1, `{"a":1,"a":2}`), `"a" twice`},
		"as deep as it may":  {callOfDepth(200), ""},
		"too deep":           {callOfDepth(201), "nested more than 200"},
		"as large as it may": {callOfSize(hook.MaxInput), ""},
		"too large":          {callOfSize(hook.MaxInput + 1), "the limit is 64 MiB"},
		"an unknown event":   {`{"hook_event_name":"Future","x":1}`, ""},
	}
	for name, tt := range tests {
		var stderr strings.Builder
		cmd := hookProcess(t, t.TempDir(), tt.input)
		cmd.Stderr = &stderr
		out, _ := cmd.Output()

		var asExpected bool
		if tt.cause == "" {
			asExpected = cmd.ProcessState.Success() && len(out) == 0
		} else {
			denied := strings.Contains(string(out), `"permissionDecision":"deny"`)
			asExpected = cmd.ProcessState.ExitCode() == 2 && denied && strings.Contains(stderr.String(), tt.cause)
		}
		crashed := strings.Contains(stderr.String(), "goroutine")
		if !asExpected || crashed {
			t.Errorf("%s: %v\n%s%s", name, cmd.ProcessState, out, &stderr)
		}
	}
}

func TestRateIsExactUnderParallelCalls(t *testing.T) {
	home := homeWithRate(t, 50)
	var (
		group  errgroup.Group
		passed atomic.Int32
	)
	group.SetLimit(32)
	for id := range 320 {
		group.Go(func() error {
			out, err := hookProcess(t, home, skillCall(id, "{}")).Output()
			if len(out) == 0 {
				passed.Add(1)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	logged := countLogged(t, home)
	if passed.Load() != 50 || logged["allow"] != 50 || logged["deny"] != 270 {
		t.Errorf("%d passed; logged %v", passed.Load(), logged)
	}
}

func TestKilledHooksLeaveStateAndLogUsable(t *testing.T) {
	home := homeWithRate(t, 1000)
	random := rand.New(rand.NewPCG(1, 1))
	start := time.Now()
	if err := hookProcess(t, home, skillCall(0, "{}")).Run(); err != nil {
		t.Fatal(err)
	}
	lifetime := time.Since(start)

	// Each hook is killed at a random moment of its life.
	for id := range 150 {
		cmd := hookProcess(t, home, skillCall(1+id, "{}"))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Int64N(int64(lifetime))))
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}

	before := countLogged(t, home)["allow"]
	out, err := hookProcess(t, home, skillCall(999, "{}")).CombinedOutput()
	after := countLogged(t, home)["allow"]
	if err != nil || len(out) > 0 || after != before+1 {
		t.Errorf("the next call: %v: %s", err, out)
	}
}
