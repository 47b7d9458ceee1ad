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

func skillCall(id int, input string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":"toolu_%d","tool_name":"Skill","tool_input":%s}`, id, input)
}

func homeWithRate(t *testing.T, limit int) string {
	t.Helper()
	home := t.TempDir()
	if err := files.Write(filepath.Join(home, ".claude", "hookpin.toml"), fmt.Appendf(nil, "version = 1\n[rate.x]\nmax = \"%d/h\"\n", limit), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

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
	padded := func(size int) string {
		return skillCall(1, `{"a":"`+strings.Repeat("a", size-len(skillCall(1, `{"a":""}`)))+`"}`)
	}
	nested := func(depth int) string {
		return skillCall(1, `{"a":`+strings.Repeat("[", depth-2)+strings.Repeat("]", depth-2)+"}")
	}
	for name, tt := range map[string]struct{ input, cause string }{
		"empty":              {"", "it is empty"},
		"cut":                {skillCall(1, "{}")[:60], "cut short"},
		"not an object":      {"[]", "not a JSON object"},
		"no event":           {"{}", "no hook_event_name"},
		"no input":           {skillCall(1, "null"), "tool_input is not an object"},
		"a key twice":        {skillCall(1, `{},"tool_name":"Read"`), `"tool_name" twice`},
		"an argument twice":  {skillCall(1, `{"a":1,"a":2}`), `"a" twice`},
		"as deep as it may":  {nested(200), ""},
		"too deep":           {nested(201), "nested more than 200"},
		"as large as it may": {padded(hook.MaxInput), ""},
		"too large":          {padded(hook.MaxInput + 1), "the limit is 64 MiB"},
		"an unknown event":   {`{"hook_event_name":"Future","x":1}`, ""},
	} {
		var stderr strings.Builder
		cmd := hookProcess(t, t.TempDir(), tt.input)
		cmd.Stderr = &stderr
		out, _ := cmd.Output()
		blocked := cmd.ProcessState.ExitCode() == 2 && strings.Contains(string(out), `"permissionDecision":"deny"`) && strings.Contains(stderr.String(), tt.cause)
		passed := cmd.ProcessState.Success() && len(out) == 0
		if tt.cause == "" && !passed || tt.cause != "" && !blocked || strings.Contains(stderr.String(), "goroutine") {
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
	if logged := countLogged(t, home); passed.Load() != 50 || logged["allow"] != 50 || logged["deny"] != 270 {
		t.Errorf("%d passed; logged %v", passed.Load(), logged)
	}
}

func TestKilledHooksLeaveStateAndLogUsable(t *testing.T) {
	home, r := homeWithRate(t, 1000), rand.New(rand.NewPCG(1, 1))
	start := time.Now()
	if err := hookProcess(t, home, skillCall(0, "{}")).Run(); err != nil {
		t.Fatal(err)
	}
	life := time.Since(start)
	for id := range 150 {
		cmd := hookProcess(t, home, skillCall(1+id, "{}"))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(r.Int64N(int64(life))))
		_, _ = cmd.Process.Kill(), cmd.Wait()
	}
	before := countLogged(t, home)["allow"]
	if out, err := hookProcess(t, home, skillCall(999, "{}")).CombinedOutput(); err != nil || len(out) > 0 || countLogged(t, home)["allow"] != before+1 {
		t.Errorf("the next call: %v: %s", err, out)
	}
}
