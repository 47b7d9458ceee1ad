package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"hookpin/hook"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// A command is one word of hookpin's command line.
type command struct {
	name     string
	operands string // for the usage line, such as "[SERVER…]"
	summary  string // one line
	details  string // more for "hookpin help NAME"
	examples []string
	// setup declares the command's flags and returns its action.
	setup func(flags *pflag.FlagSet) action
}

// An action runs a command on its operands.
type action func(operands []string) error

// commands returns every command, in the order that help lists them.
func commands() []command {
	return []command{
		initCommand(), uninstallCommand(), doctorCommand(),
		pinCommand(), checkCommand(), scanCommand(), historyCommand(), wrapCommand(), unwrapCommand(), loginCommand(),
		explainCommand(), testCommand(), replayCommand(), logCommand(), reportCommand(),
		runCommand(), exportCommand(),
		hookCommand(), relayCommand(),
		completionCommand(), versionCommand(), helpCommand(),
	}
}

func dispatch(args []string) error {
	switch {
	case len(args) == 1 && args[0] == "hook", len(args) == 0 && !isTerminal(os.Stdin):
		// The usual case pays for no table. Old clients drop a hook's arguments.
		return serveHook(hook.Options{})
	case len(args) == 0 || args[0] == "-h" || args[0] == "--help":
		printOverview()
		return nil
	case args[0] == "--version":
		args[0] = "version"
	}
	c, err := findCommand(args[0])
	if err != nil {
		return err
	}
	flags, run := c.prepare()
	switch err := flags.Parse(args[1:]); {
	case errors.Is(err, pflag.ErrHelp) || asksForHelp(args):
		printHelp(c)
		return nil
	case err != nil:
		return usageError(c.name, "%v", err)
	}
	return run(flags.Args())
}

// asksForHelp also sees a --help in the place of a flag's value, since command.guard lets any --help pass.
func asksForHelp(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--help") })
}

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
	hint := `"hookpin help" lists the commands`
	if nearest, ok := spelling.Nearest(name, names); ok {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	return command{}, show.Hint(fmt.Errorf("unknown command %q", name), hint)
}

func usageError(name, format string, args ...any) error {
	return show.Hint(fmt.Errorf(name+": "+format, args...), fmt.Sprintf(`"hookpin help %s" shows the usage`, name))
}

// splitAtDash returns the operands before "--" and those after it.
func splitAtDash(flags *pflag.FlagSet) (before, after []string) {
	if n := flags.ArgsLenAtDash(); n >= 0 {
		return flags.Args()[:n], flags.Args()[n:]
	}
	return flags.Args(), nil
}

// A choice is a flag that takes one of a few words. The first is the default.
type choice struct {
	value   string
	options []string
}

// formatFlag declares --format, which is "text" or one of others.
func formatFlag(flags *pflag.FlagSet, others ...string) *string {
	c := &choice{"text", append([]string{"text"}, others...)}
	flags.Var(c, "format", "print as "+strings.Join(c.options, ", "))
	return &c.value
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if c.value = strings.ToLower(value); !slices.Contains(c.options, c.value) {
		return fmt.Errorf("it is one of %s", strings.Join(c.options, ", "))
	}
	return nil
}

// findHost locates the project from the working directory.
func findHost() (*machine.Machine, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return machine.Find(os.Environ(), cwd, system)
}
