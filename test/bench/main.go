//go:build linux

// Command bench times whole hookpin processes against their speed targets. Run
// it with "make bench".
//
// The rows of a case take turns, in shuffled order, with an empty Go program, so
// that whatever else the machine does falls on all of them alike. The figures to
// read are the ratios of medians. Every run's answer is checked, and a hook must
// first refuse a forbidden call. A wrong answer makes the exit status 1; a
// missed target does not.
//
// It runs in the sandbox of the end-to-end tests, where the machine's own
// policies and settings cannot change what is measured.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

// A benchmark is one case: rows that are timed in turn.
type benchmark struct {
	name, about string
	rows        func(*lab) []*row
}

func main() {
	var (
		hookpin = flag.String("hookpin", "bin/hookpin", "the `binary` to measure")
		only    = flag.String("run", "", "run only the cases that match this `regexp`")
		list    = flag.Bool("list", false, "list the cases")
		client  = flag.Bool("client", false, "measure instead the time added to a call inside the real Claude Code")
		budget  = flag.Duration("time", 3*time.Second, "how long to time each case")
		dir     = flag.String("dir", ".cache",
			"the `folder` for scratch files; its file system is part of the measurement")
	)
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench: -run:", err)
		os.Exit(2)
	}
	cases := slices.Concat(callCases(), serverCases(), growthCases())
	if *client {
		cases = []benchmark{{"client", "time for one Read call inside Claude Code", clientRows}}
	}
	cases = slices.DeleteFunc(cases, func(b benchmark) bool { return !pattern.MatchString(b.name) })
	if *list {
		for _, b := range cases {
			fmt.Printf("%-26s %s\n", b.name, b.about)
		}
		return
	}
	os.Exit(sandbox.Main(programs(*hookpin), func() int { return runCases(cases, *dir, *budget) }))
}

// runCases returns the exit status.
func runCases(cases []benchmark, dir string, budget time.Duration) (status int) {
	for _, b := range cases {
		fmt.Printf("\n%s: %s\n", b.name, b.about)
		if err := b.run(dir, budget); err != nil {
			fmt.Println("  FAILED:", err)
			status = 1
		}
	}
	return status
}

// peerProgram is the hook of another project that hookpin is compared with, under the folder of npm packages.
const peerProgram = "peer/node_modules/claude-permissions-hook-linux-x64/bin/claude-permissions-hook"

// programs returns what the sandbox has on its PATH.
func programs(hookpin string) sandbox.Programs {
	prepare := func(stage string) error {
		errs := []error{
			install(hookpin, stage+"/hookpin"),
			install(filepath.Join(os.Getenv("HOOKPIN_NPM"), peerProgram), stage+"/peer"),
			install("test/bench/allowlist.sh", stage+"/allowlist"),
		}
		for _, name := range []string{"hookpin", "peer", "empty", "libraries"} {
			errs = append(errs, evict(filepath.Join(stage, name)))
		}
		return errors.Join(errs...)
	}
	return sandbox.Programs{
		Packages: []string{"hookpin/test/bench/empty", "hookpin/test/bench/libraries", "hookpin/test/bench/peak"},
		Mains:    map[string]func(){"mcptest": mcptest.Main},
		Prepare:  []func(string) error{prepare},
	}
}

func install(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o755)
}

// evict drops a program from the page cache, so that the warm-up reads it from
// the disk as it would an installed one. A file that was just written is cached
// in larger pieces, which changes its page faults and its resident memory.
func evict(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return errors.Join(f.Sync(), unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED))
}

// run times the case and prints its rows. It turns a failed check, which panics, into an error.
func (b benchmark) run(dir string, budget time.Duration) (err error) {
	l := new(lab)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case skipped:
			fmt.Println("  skipped:", cause)
		default:
			err = fmt.Errorf("%v", cause)
		}
		for _, cleanup := range slices.Backward(l.cleanups) {
			cleanup()
		}
	}()
	check(os.MkdirAll(dir, 0o755))
	scratch := must(os.MkdirTemp(dir, "bench"))
	l.dir = must(filepath.Abs(scratch))
	l.Cleanup(func() { _ = os.RemoveAll(l.dir) })
	empty := l.project().command("empty").row("empty Go")
	rows := append([]*row{empty}, b.rows(l)...)
	interleave(rows, budget)
	printRows(rows)
	return nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
