package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"hookpin/hook"
	"hookpin/internal/show"
)

const (
	// Claude Code lets a call through if its hook times out. So the hook has
	// a shorter deadline of its own, at which it blocks the call or withholds the result.
	hookDeadline = 10 * time.Second

	// After the deadline, this much time is left for the log. The disk may be what hangs.
	timeToLog = time.Second

	// If the hook must wait for MCP servers, the deadline moves to this long after the end of that wait.
	timeAfterServers = 5 * time.Second

	// A runaway recursion ends the process at this stack size. Go then exits with status 2, which blocks.
	maxStackBytes = 256 << 20
)

// serveHook answers one event from Claude Code. If it returns an error, main exits with the status that blocks.
func serveHook(options hook.Options) error {
	debug.SetMaxStack(maxStackBytes)
	growStack(false)
	delayFirstCollection()
	options.Env = os.Environ()
	options.System = system
	options.Program = os.Executable

	var received atomic.Pointer[[]byte]
	received.Store(new([]byte))
	forLog := options
	watchdog := time.AfterFunc(hookDeadline, func() { abandonAndExit(*received.Load(), forLog) })
	ctx, stopServers := context.WithCancel(context.Background())
	defer stopServers()

	options.Extend = func(wait time.Duration) { // called before the hook waits for MCP servers
		watchdog.Reset(wait + timeAfterServers)
		// If the hook is told to end now, it stops the servers that it started, and still answers.
		onSignal(stopServers)
	}

	reply, err := handleStdin(ctx, options, &received)
	return answer(reply, err)
}

// answer prints the reply that came with err, and returns the error to exit with.
func answer(reply hook.Reply, err error) error {
	if printErr := printReply(reply); printErr != nil {
		return printErr
	}
	if reply.StandsAlone() {
		return nil
	}
	return err
}

// handleStdin reads the event and has package hook decide. With an error comes a reply that blocks.
// It keeps what it has read in received, so that the watchdog can tell which event it interrupts.
func handleStdin(ctx context.Context, options hook.Options, received *atomic.Pointer[[]byte]) (hook.Reply, error) {
	const startSize = 4096 // the event's name and tool come first
	start := make([]byte, startSize)
	n, _ := os.Stdin.Read(start) // an error comes again below
	start = start[:n]
	received.Store(&start)

	// One byte past the limit is enough for the hook to refuse the input.
	event, err := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(start), os.Stdin), hook.MaxInput+1))
	if err != nil {
		err = hook.BadInput(err)
		return hook.Abandon(event, err), err
	}
	received.Store(&event)
	return hook.HandleContext(ctx, event, options)
}

// abandonAndExit is what the watchdog does at the deadline.
func abandonAndExit(event []byte, options hook.Options) {
	err := show.Hint(errors.New("the hook ran out of time"), `try again; if it persists, run "hookpin doctor"`)
	err = answer(hook.Abandon(event, err), err)
	time.AfterFunc(timeToLog, func() { exit(err) })
	hook.LogAbandoned(event, options)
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
		details: `It reads the event as JSON on stdin. "hookpin init" registers it. Whatever goes
wrong blocks, with exit status 2. GitHub Copilot CLI is answered in its own
form, with exit status 0. Plain "hookpin" with piped input is this command too.`,
		examples: []string{
			`echo '{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":".env"}}'` +
				` | hookpin hook`,
		},
		setup: func(flags *pflag.FlagSet) action {
			var options hook.Options
			addLayerFlags(flags, &options)
			return func(operands []string) error {
				if len(operands) > 0 {
					return usageError("hook", "it takes no operands")
				}
				return serveHook(options)
			}
		},
	}
}

// addLayerFlags declares the flags that say which policies the hook reads.
func addLayerFlags(flags *pflag.FlagSet, options *hook.Options) {
	flags.BoolVar(&options.User, "user", false, "use the default user policy if there is none")
	flags.StringVar(&options.RunDir, "run", "", "use the files that \"hookpin run\" froze in `DIR`")
}
