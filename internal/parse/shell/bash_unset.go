package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/parse/spelling"
)

// A variable that nothing sets is unknown, since a profile may have set it. But if
// none has, `rm -rf "$BUILD_DIR"/*` is `rm -rf /*`. So a script that removes an unknown
// path is followed once more with such variables empty, for its removals alone.

// addRemovalsIfUnset reports what script removes if the variables that nothing sets are empty.
func (a *analyzer) addRemovalsIfUnset(script string, steps int) {
	removesUnknown := slices.ContainsFunc(a.Files, func(f File) bool { return f.Unknown && f.Change == Removes })
	if !a.metUnset || !removesUnknown || a.steps < 0 {
		return
	}
	again := newAnalyzer(a.env, steps)
	again.zsh = a.zsh
	again.unsetIsEmpty = true
	again.runWhole(script)
	for _, f := range again.Files {
		a.reportFile(f)
	}
	if again.steps < 0 {
		a.steps = again.steps
	}
}

// isRealRemoval reports whether f removes something that exists, on a branch that can be taken.
// Without TMPDIR, `rm -f "$TMPDIR/x.log"` names /x.log, and does no harm.
func (a *analyzer) isRealRemoval(f File) bool {
	isOwnFolder := a.disk.folders[path.Clean(f.Path)] && a.env.IsDir != nil && !a.env.IsDir(f.Path)
	mayRemove := f.Change == Removes && !f.Unknown && !a.holds(keyImpossible)
	return mayRemove && a.exists(f.Path) && !isOwnFolder
}

// shellVariables are set by the shell itself, and so are missing from the environment.
var shellVariables = []string{
	"OLDPWD", "PPID", "UID", "EUID", "HOSTNAME", "HOSTTYPE", "OSTYPE", "MACHTYPE", "SECONDS", "EPOCHSECONDS",
	"EPOCHREALTIME", "SRANDOM", "LINENO", "SHLVL", "FUNCNAME", "REPLY", "match", "MATCH", "reply", "path", "commands",
}

// unsetValue returns the text of a variable that neither the script nor the environment has set.
func (a *analyzer) unsetValue(name string) string {
	// Claude Code gives its shell some variables that it does not give to hooks.
	isSetElsewhere := slices.Contains(shellVariables, name) || spelling.HasPrefix(name, "BASH", "ZSH_", "CLAUDE_")
	mayBeSet := isSetElsewhere || a.setUnseen || a.env.Lookup == nil || !syntax.ValidName(name)
	if mayBeSet || a.holds(keyOption+"nounset") {
		return hole
	}
	a.metUnset = true
	if a.unsetIsEmpty {
		return ""
	}
	return hole
}

// followRequirement follows ${x:?}, which ends the script if x is empty.
func (a *analyzer) followRequirement(p *syntax.ParamExp, param parameter) {
	isRequired := strings.HasSuffix(p.Exp.Op.String(), "?")
	if isRequired && joinValues(param.items, "").text == "" {
		a.learn(facts{impossible: true})
	}
}
