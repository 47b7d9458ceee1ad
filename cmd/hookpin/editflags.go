package main

import (
	"errors"
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/command/setup"
)

// editFlags are shared by the commands that edit Claude Code's files: init, uninstall, wrap and unwrap.
type editFlags struct {
	dryRun bool
	yes    bool
}

func declareEditFlags(flags *pflag.FlagSet) *editFlags {
	var f editFlags
	// The built-in rule command.guard lets the model run these commands with --dry-run.
	// So the flag ignores its value: a later --dry-run=false must not switch it off.
	flags.BoolFunc("dry-run", "show the changes, but make none and start no server", func(string) error {
		f.dryRun = true
		return nil
	})
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	return &f
}

func (f *editFlags) options() setup.Options {
	options := setup.Options{Out: os.Stdout, Style: stdoutStyle(), Confirm: ask, DryRun: f.dryRun}
	options.Version = versionString()
	if f.yes {
		options.Confirm = agree
	}
	return options
}

// editError returns what an edit that ended in err exits with. If the person declined it, no message is needed.
func editError(err error) error {
	if errors.Is(err, setup.ErrDeclined) {
		return exitFound
	}
	return err
}
