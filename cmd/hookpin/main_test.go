package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// programs are the executables on a transcript's PATH.
var programs = map[string]func(){
	"hookpin": func() {
		system = os.Getenv("TEST_SYSTEM")
		main()
	},
}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// TestScripts runs the transcripts in testdata. Each starts in $WORK/home/project,
// with $WORK/home as HOME and $WORK/system for the machine-wide folders.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup:               setupScript,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
	})
}

func setupScript(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, "home")
	env.Setenv("HOME", home)
	env.Setenv("USERPROFILE", home)
	env.Setenv("TEST_SYSTEM", filepath.Join(env.WorkDir, "system"))
	env.Cd = filepath.Join(home, "project")
	return os.MkdirAll(filepath.Join(env.Cd, ".git"), 0o755)
}

// expectStatus is "status CODE PROGRAM ARG…": exec, expecting that exit status.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = fmt.Sprint(err)
		if exit, ok := err.(interface{ ExitCode() int }); ok {
			got = strconv.Itoa(exit.ExitCode())
		}
	}
	if got != args[0] {
		ts.Fatalf("exit status %s, want %s", got, args[0])
	}
}
