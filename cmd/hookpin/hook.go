package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"hookpin/hook"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

const (
	// Claude Code lets a call through if its hook times out. So the hook has
	// a shorter deadline of its own, at which it blocks the call.
	hookDeadline = 10 * time.Second

	// If the hook must wait for MCP servers, the deadline moves to this long after the end of that wait.
	timeAfterServers = 5 * time.Second

	// A runaway recursion ends the process at this stack size. Go then exits with status 2, which blocks.
	maxStackBytes = 256 << 20
)

// serveHook answers one event from Claude Code. If it returns an error, main exits with the status that blocks.
func serveHook(options hook.Options) error {
	debug.SetMaxStack(maxStackBytes)
	watchdog := time.AfterFunc(hookDeadline, blockAndExit)
	ctx, stopServers := context.WithCancel(context.Background())
	defer stopServers()

	options.Env = os.Environ()
	options.System = system
	options.Extend = func(wait time.Duration) { // called before the hook waits for MCP servers
		watchdog.Reset(wait + timeAfterServers)
		// If the hook is told to end now, it stops the servers that it started, and still answers.
		onSignal(stopServers)
	}

	reply, err := handleStdin(ctx, options)
	if printErr := printReply(reply); printErr != nil {
		return printErr
	}
	return err
}

// handleStdin reads the event and has package hook decide. With an error comes a reply that blocks.
func handleStdin(ctx context.Context, options hook.Options) (hook.Reply, error) {
	event, err := files.ReadAll(os.Stdin, 0, hook.MaxInput)
	if err != nil {
		err = hook.BadInput(err)
		return hook.Failure(err), err
	}
	return hook.HandleContext(ctx, event, options)
}

// blockAndExit is what the watchdog does at the deadline.
func blockAndExit() {
	err := show.Hint(errors.New("the hook ran out of time"), `try again; if it persists, run "hookpin doctor"`)
	if printErr := printReply(hook.Failure(err)); printErr != nil {
		exit(printErr)
	}
	exit(err)
}

// replied is locked by the first reply and never unlocked. If serveHook and the watchdog
// finish together, the second of them waits here until the first has ended the process.
var replied sync.Mutex

// printReply prints the process's one reply: JSON for Claude Code on stdout, and any notice on stderr.
func printReply(reply hook.Reply) error {
	replied.Lock()
	if out := reply.JSON(); out != nil {
		if _, err := os.Stdout.Write(out); err != nil {
			return err
		}
	}
	if notice := reply.Notice(); notice != "" {
		fmt.Fprintln(os.Stderr, notice)
	}
	return nil
}

// onSignal makes the signals that would end the process call react instead.
func onSignal(react func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		react()
	}()
}

func hookCommand() command {
	return command{
		name:    "hook",
		summary: "Answer one hook event from Claude Code",
		details: `It reads the event as JSON on stdin. "hookpin init" registers it; plain "hookpin"
with piped input does the same. Whatever goes wrong blocks, with exit status 2.`,
		examples: []string{
			`echo '{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":".env"}}'` +
				` | hookpin hook`,
		},
		setup: func(flags *pflag.FlagSet) action {
			var options hook.Options
			flags.BoolVar(&options.User, "user", false, "use the default user policy if there is none")
			flags.StringVar(&options.RunDir, "run", "", "use the files that \"hookpin run\" froze in `DIR`")
			return func(operands []string) error {
				if len(operands) > 0 {
					return usageError("hook", "it takes no operands")
				}
				return serveHook(options)
			}
		},
	}
}
