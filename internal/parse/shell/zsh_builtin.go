package shell

import (
	"slices"
	"strings"

	"hookpin/internal/show"
)

// notFollowedInZsh makes the script unreadable for a form that is too rare to be worth following.
func (a *analyzer) notFollowedInZsh(kind, text string) {
	const maxShown = 40
	text = show.Clip(strings.ReplaceAll(text, hole, "…"), maxShown)
	a.unreadable("zsh's " + kind + " " + text + " is not followed")
}

// zshBuiltin follows the builtins that only zsh has, and what others do only there.
func (a *analyzer) zshBuiltin(name string, flags flagLetters, args []value) {
	isFollowed := true
	switch name {
	case "chdir":
		a.changeFolder("cd", flags, args)
	case "setopt", "unsetopt":
		isFollowed = flags == ""
		for _, option := range args {
			a.setZshOption(option.text, name == "setopt")
		}
	case "emulate": // of another shell, or with -c
		isFollowed = len(args) == 0 || joinValues(args, " ").text == "zsh"
	case "alias": // one that holds anywhere in a line, or for a file's ending
		isFollowed = !flags.has('g') && !flags.has('s')
	case "hash":
		isFollowed = !strings.Contains(joinValues(args, " ").text, "=")
	case "functions":
		isFollowed = !flags.has('c') && !flags.has('M')
	case "zmv", "zcp", "zln":
		isFollowed = flags.has('n')
	case "zargs", "zpty", "ztcp", "zsocket", "zftp", "sysopen", "sched", "disable":
		isFollowed = false
	case "shift": // it may name an array
		a.reordered = a.reordered || len(args) > 0
	case "zparseopts":
		a.setUnseen = true
	}
	if !isFollowed {
		a.notFollowedInZsh("builtin", name)
	}
}

// zshTables are the arrays in which zsh keeps what a name runs or stands for.
var zshTables = []string{"aliases", "galiases", "saliases", "functions", "commands", "options", "nameddirs", "mapfile"}

// assignInZsh follows what an assignment to name does besides setting it.
func (a *analyzer) assignInZsh(name string, b *binding) {
	if name == "path" || name == "fpath" {
		a.altered = true
	}
	// A script may use a name such as `commands` for a string or a list of its own, which zsh refuses.
	setsKey := b.sparse && slices.Contains(zshTables, name)
	if setsKey || slices.Contains([]string{"argv", "dirstack", "cdpath", "NULLCMD", "READNULLCMD"}, name) {
		a.notFollowedInZsh("variable", name)
	}
}

// Options are named in lower case and without underscores here.
var (
	// followedOptions are looked at where they matter, under the same name.
	followedOptions = []string{"errexit", "xtrace", "allexport", "shwordsplit", "extendedglob", "dotglob"}

	// harmlessOptions change neither what a word means nor what it runs. Some are bash's, which zsh refuses.
	harmlessOptions = []string{
		"nullglob", "cshnullglob", "nomatch", "glob", "bareglobqual", "numericglobsort", "equals", "clobber",
		"pipefail", "errreturn", "errtrace", "functrace", "localoptions", "localtraps", "verbose", "exec", "monitor",
		"notify", "hup", "banghist", "histexpand", "history", "interactivecomments", "rmstarsilent", "aliases", "rcs",
		"login", "interactive", "posix", "multios", "bashrematch", "warncreateglobal", "typesetsilent", "autopushd",
		"pushdsilent",
	}
)

// harmlessOptionLetters are the letters after set that stand for such options.
const harmlessOptionLetters = "-+euxaofvnmCEHh"

// setZshOption switches an option on or off. Its name may start with "no", for the opposite.
func (a *analyzer) setZshOption(spelled string, on bool) {
	name := strings.ToLower(strings.ReplaceAll(spelled, "_", ""))
	if rest, ok := strings.CutPrefix(name, "no"); ok && name != "nomatch" && name != "notify" {
		name, on = rest, !on
	}
	switch name {
	case "unset", "caseglob": // bash has the opposite of these
		a.switchOption("no"+name, !on)
	case "globdots":
		a.switchOption("dotglob", on)
	default:
		if slices.Contains(followedOptions, name) {
			a.switchOption(name, on)
		} else if on && !slices.Contains(harmlessOptions, name) {
			a.notFollowedInZsh("option", spelled)
		}
	}
}

// printInZsh returns what the builtin print prints.
func (r *invocation) printInZsh() value {
	words := r.withRole(roleRest)
	if r.hasOption("-f") {
		return r.printf(slices.Concat(r.withRole(roleText), words))
	}
	text := joinValues(words, " ")
	if r.hasOption("-l") || r.hasOption("-N") {
		text = joinValues(words, "\n")
	}
	if !r.hasOption("-r") {
		text = text.withText(unescape(text.text))
	}
	if r.hasOption("-n") || r.hasOption("-v") {
		return text
	}
	return asLine(text)
}
