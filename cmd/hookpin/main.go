// Command hookpin checks Claude Code's tool calls against a policy, and pins
// the definitions that MCP servers show to the model.
//
// This package reads flags and prints; the packages that it calls do the work.
// Each command has a file of its name. hook.go is what Claude Code runs for every call.
package main

import (
	"errors"
	"fmt"
	"os"

	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// system stands in for the machine-wide folders in test builds; see machine.Find.
var system string

// An exitCode is the error that ends a command which has already said what it found.
type exitCode int

const (
	exitOK         exitCode = 0
	exitFound      exitCode = 1 // drift, an unpinned server, a high finding, a failed test or an edit not made
	exitBroken     exitCode = 2 // bad usage or a broken file; also blocks a hooked call
	exitUnverified exitCode = 3 // a server could not be verified
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() { exit(dispatch(os.Args[1:])) }

// exit is the only way out of the process.
// Any error but an exitCode is printed, and gives the status that blocks a hooked call.
func exit(err error) {
	if err == nil {
		os.Exit(int(exitOK))
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	}
	printError(err)
	os.Exit(int(exitBroken))
}

func printError(err error) { printProblem("hookpin:", err) }

func printWarning(err error) { printProblem("hookpin: warning:", err) }

func printProblem(prefix string, err error) {
	fmt.Fprintln(os.Stderr, prefix, show.JobLog(show.Block(err.Error())))
}

// findMachine locates the project and hookpin's folders, from the working directory and the environment.
func findMachine() (*machine.Machine, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return machine.Find(os.Environ(), cwd, system)
}
