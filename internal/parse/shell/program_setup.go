package shell

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// setupCommands are the subcommands with which tools print their own shell set-up.
// So is any that ends in "completion", such as generate-shell-completion.
var setupCommands = []string{
	"shellenv", "shell-env", "shell-hook", "shell-init", "init", "virtualenv-init", "hook", "hook-env", "activate",
	"docker-env", "podman-env",
}

// printsSetup reports whether the program is asked for its own shell set-up, as in
// `starship init zsh`. In `grep completion notes` or `ssh completion`, the word is no subcommand.
func (r *invocation) printsSetup() bool {
	hasOtherSource := r.paths > 0 || r.stdin != nil || len(r.cmd.Targets) > 0
	holdsURL := slices.ContainsFunc(r.argv[1:], func(v value) bool { return strings.Contains(v.text, "://") })
	if hasOtherSource || holdsURL {
		return false
	}
	for _, x := range r.cmd.args {
		if x.kind == kindOption && isCompletion(x.text) { // just --completions zsh
			return r.takesSubcommand()
		}
		isSetupWord := slices.Contains(setupCommands, x.text) || isCompletion(x.text)
		if x.mayBeOperand() && isSetupWord {
			return r.takesSubcommand()
		}
		if x.kind == kindOperand {
			break
		}
	}
	return false
}

func isCompletion(word string) bool {
	return spelling.HasSuffix(word, "completion", "completions") && !strings.ContainsAny(word, "./ ")
}

// takesSubcommand reports whether the program's first operand may be a subcommand, and not a file, host or code.
func (r *invocation) takesSubcommand() bool {
	first := r.specOf(r.cmd.Program).operandRole(0)
	return first == roleText || first == roleGuess || first == roleLoose
}
