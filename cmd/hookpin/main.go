// Command hookpin checks Claude Code's tool calls against a policy, and pins
// the definitions that MCP servers show to the model.
package main

import (
	"errors"
	"fmt"
	"os"

	"hookpin/internal/show"
)

// system stands in for the machine-wide folders in test builds; see host.Find.
var system string

// An exitCode ends a command that has already said what it found.
type exitCode int

const (
	exitFound      exitCode = 1 // drift, an unpinned server, a high finding or a failed test
	exitBroken     exitCode = 2 // bad usage or a broken file; also blocks a hooked call
	exitUnverified exitCode = 3 // a server could not be verified
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() { exit(dispatch(os.Args[1:])) }

// exit is the only way out. Any error is status 2, the one that blocks a hooked call.
func exit(err error) {
	var code exitCode
	if err != nil && !errors.As(err, &code) {
		fmt.Fprintln(os.Stderr, "hookpin:", show.Block(err.Error()))
		code = exitBroken
	}
	os.Exit(int(code))
}
