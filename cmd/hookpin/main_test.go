package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"hookpin/internal/mcp/mcptest"
)

// programs are the executables on a transcript's PATH.
var programs = map[string]func(){
	"hookpin": func() {
		system = os.Getenv("TEST_SYSTEM")
		if os.Getenv("TZ") == "UTC" {
			time.Local = time.UTC // Windows ignores the variable
		}
		main()
	},
	"mcptest": mcptest.Main,
	"claude":  fakeClient,
}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// TestScripts runs the transcripts in testdata. Each starts in $WORK/home/project,
// with $WORK/home as HOME and $WORK/system for the machine-wide folders.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup:               setupScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus,
			"edit":   editFile,
		},
	})
}

func setupScript(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, "home")
	env.Setenv("HOME", home)
	env.Setenv("USERPROFILE", home)
	env.Setenv("TEST_SYSTEM", filepath.Join(env.WorkDir, "system"))
	env.Cd = filepath.Join(home, "project")
	env.Setenv("PROJECT", filepath.ToSlash(env.Cd)) // as the client spells it in .claude.json
	return os.MkdirAll(filepath.Join(env.Cd, ".git"), 0o755)
}

// expectStatus is "status CODE PROGRAM ARG…": exec, expecting that exit status.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	want := args[0]
	got := "0"
	err := ts.Exec(args[1], args[2:]...)
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok {
		got = strconv.Itoa(exitErr.ExitCode())
	} else if err != nil {
		got = err.Error()
	}
	if got != want {
		ts.Fatalf("exit status %s, want %s", got, want)
	}
}

// editFile is "edit FROM TO OLD NEW": cp, with OLD replaced by NEW. Windows has no sed.
func editFile(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[2]) {
		ts.Fatalf("%s does not hold %q", args[0], args[2])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(strings.ReplaceAll(text, args[2], args[3])), 0o600))
}

// inScratch prepares hookpin to run in dir, which is also its home. args are separated by spaces.
func inScratch(dir, args string) *exec.Cmd {
	cmd := exec.Command("hookpin", strings.Fields(args)...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "USERPROFILE=" + dir, "TEST_SYSTEM=" + dir, "PATH=" + os.Getenv("PATH")}
	return cmd
}
