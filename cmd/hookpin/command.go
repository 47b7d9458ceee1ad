package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"hookpin/hook"
	"hookpin/internal/claude"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
)

// A command is one word of hookpin's command line.
type command struct {
	name     string
	operands string // for the usage line, such as "[SERVER…]"
	summary  string // one line
	details  string // more for "hookpin help NAME"
	examples []string
	// setup declares the command's flags, and returns the action to run once they have been parsed.
	setup func(flags *pflag.FlagSet) action
}

// An action runs a command on its operands.
type action func(operands []string) error

// A group is a heading of "hookpin help", with its commands.
type group struct {
	title    string
	commands []command
}

// groups returns every command, in the order that help lists them.
func groups() []group {
	return []group{
		{"Every day", []command{initCommand(), doctorCommand(), allowCommand(), explainCommand(), pinCommand()}},
		{"The policy and its log", []command{testCommand(), replayCommand(), logCommand(), reportCommand()}},
		{"MCP servers", []command{
			checkCommand(), scanCommand(), historyCommand(), wrapCommand(), unwrapCommand(), loginCommand(),
		}},
		{"CI and organisations", []command{runCommand(), diffCommand(), exportCommand()}},
		{"hookpin itself", []command{uninstallCommand(), completionCommand(), versionCommand(), helpCommand()}},
		{"Run by Claude Code", []command{hookCommand(), maskCommand(), relayCommand()}},
	}
}

func commands() []command {
	var all []command
	for _, g := range groups() {
		all = append(all, g.commands...)
	}
	return all
}

// dispatch runs the command that args name.
func dispatch(args []string) error {
	// This is how every tool call arrives. Not building the commands and their flags saves 0.1 ms.
	if slices.Equal(args, []string{"hook"}) {
		return serveHook(hook.Options{})
	}
	if len(args) == 0 {
		if isTerminal(os.Stdin) {
			printOverview()
			return nil
		}
		// Old versions of Claude Code drop a hook's arguments.
		return serveHook(hook.Options{})
	}

	args = claude.WithoutShellWords(args)
	name := args[0]
	switch name {
	case "-h", "--help":
		printOverview()
		return nil
	case "--version":
		name = "version"
	}
	c, err := findCommand(name)
	if err != nil {
		return err
	}

	flags, run := c.prepare()
	err = flags.Parse(args[1:])
	if errors.Is(err, pflag.ErrHelp) || asksForHelp(args) {
		printHelp(c)
		return nil
	}
	if err != nil {
		return usageError(c.name, "%v", err)
	}
	return run(flags.Args())
}

// asksForHelp also finds a --help that pflag takes for a flag's value, as in "pin --owner --help".
// The built-in rule command.guard lets the model run any command line with --help, so that must only print help.
func asksForHelp(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--help") })
}

// prepare returns the command's flags, not yet parsed, and its action.
func (c command) prepare() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	return flags, c.setup(flags)
}

func findCommand(name string) (command, error) {
	var names []string
	for _, c := range commands() {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	// These are other programs' words for a command. By spelling alone, "install" would suggest "uninstall".
	otherWords := map[string]string{"install": "init", "setup": "init", "status": "doctor"}
	hint := `"hookpin help" lists the commands`
	if nearest, ok := spelling.Nearest(name, slices.Concat(names, slices.Sorted(maps.Keys(otherWords)))); ok {
		hint = fmt.Sprintf("did you mean %q?", cmp.Or(otherWords[nearest], nearest))
	}
	return command{}, show.Hint(fmt.Errorf("unknown command %q", name), hint)
}

// usageError says what is wrong with the command line of the command called name.
func usageError(name, format string, args ...any) error {
	err := fmt.Errorf(name+": "+format, args...)
	return show.Hint(err, fmt.Sprintf(`"hookpin help %s" shows the usage`, name))
}
