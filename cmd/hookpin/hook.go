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

func hookCommand() command {
	return command{
		name:    "hook",
		summary: "Answer one hook event from Claude Code",
		details: "It reads the event as JSON on stdin. \"hookpin init\" registers it; plain \"hookpin\"\nwith piped input does the same. Whatever goes wrong blocks, with exit status 2.",
		examples: []string{
			`echo '{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":".env"}}' | hookpin hook`,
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

// The hook gives up, and blocks, before Claude Code's own timeout would let a call through.
const (
	hookDeadline = 10 * time.Second
	afterServers = 5 * time.Second
)

// maxStack makes a runaway recursion end the process quickly, with the status that blocks.
const maxStack = 256 << 20

func serveHook(options hook.Options) error {
	debug.SetMaxStack(maxStack)

	var answered sync.Mutex // whoever locks it first prints the one answer
	watchdog := time.AfterFunc(hookDeadline, func() {
		answered.Lock()
		late := show.Hint(errors.New("the hook ran out of time"), `try again; if it persists, run "hookpin doctor"`)
		exit(answer(hook.Failure(late), late))
	})
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	catchSignals := sync.OnceFunc(func() { cancelOnSignal(cancel) })
	options.Env = os.Environ()
	options.System = system
	options.Extend = func(wait time.Duration) {
		watchdog.Reset(wait + afterServers)
		catchSignals() // so that the hook ends the servers that it starts, and still answers
	}

	data, err := files.ReadAll(os.Stdin, 0, hook.MaxInput)
	var reply hook.Reply
	if err != nil {
		err = hook.BadInput(err)
		reply = hook.Failure(err)
	} else {
		reply, err = hook.HandleContext(ctx, data, options)
	}
	answered.Lock()
	return answer(reply, err)
}

// cancelOnSignal calls cancel on a signal that would otherwise end the process.
func cancelOnSignal(cancel context.CancelFunc) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		cancel()
	}()
}

func answer(reply hook.Reply, cause error) error {
	if out := reply.JSON(); out != nil {
		if _, err := os.Stdout.Write(out); err != nil {
			return err
		}
	}
	if notice := reply.Notice(); notice != "" {
		fmt.Fprintln(os.Stderr, notice)
	}
	return cause
}
