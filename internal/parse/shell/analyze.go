package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// analyzer is an interpreter that runs nothing and takes every branch.
type analyzer struct {
	Analysis // what has been found so far
	state
	env  Env
	disk disk

	steps         int // left in the budget; see budget.go
	indirectSteps int // left for indirect commands, which must not use up the script's own budget
	depth         int // how deeply the running code is nested

	// Where the running code is.
	source      string   // its text
	zsh         bool     // whether zsh runs it, and not bash
	backslashes bool     // PowerShell or cmd runs it, or started its shell, so that paths may have them
	sourceValue value    // its text as a value, which tells where any holes in it came from
	shellDepth  int      // how many shells, as from bash -c, stand between it and the script
	wrapper     *Command // the command that runs it, such as sudo
	loop        *scope   // the innermost loop
	call        *scope   // the innermost function call
	passes      int      // how often the enclosing for loops repeat it
	glimpsing   bool     // it is inside a program or a script file; see glimpse

	// How the running code is connected.
	stdin           *value  // nil if nothing is piped or redirected
	stderrToStdout  bool    // as after 2>&1
	inPipe, outPipe *pipe   // see flow.go; nil if the content that passes there has been or must be reported as read
	gathered        *[]File // where files go instead of being reported; see gather
	socket          *Target // the last /dev/tcp that was opened
	failureChecked  bool    // the script looks at whether the running command fails

	// What has happened so far.
	parsed      bool    // the script itself has been parsed
	lastArg     value   // $_
	traps       []value // the handlers that trap has set
	branchEnded bool    // this branch has left by exit, return, break or continue
	lastWasTest bool    // the last command was a test, so it may well have failed
	proof       proof   // what the status of the last statement tells
	altered     bool    // the script changed how programs are found or what they load
	reordered   bool    // zsh has sorted or thinned out some array, so no position in one is sure
	programRan  bool    // a program has run, and may have made any folder

	// What may leave the script; see outlet.go.
	metCredential bool     // a command has printed a credential; until then, nothing looks for one
	loaded        *origin  // the credentials that have gone into variables of unknown names
	sentFolders   []string // the folderKey of each Tree that has gone to another machine

	// Variables that nothing sets; see bash_unset.go.
	metUnset     bool // the script has used one
	setUnseen    bool // it has run something that may set any, such as source
	unsetIsEmpty bool // this is the second reading, in which they are empty

	// Bash runs cmd when it evaluates the text a[$(cmd)] as a number or as a
	// variable's name. A script with both such a text and such a use is unreadable.
	holdsSubscriptCommand bool
	evaluatesText         bool

	specs    map[string]*spec             // the lines of the table that have been parsed, by program
	matchers map[string]func(string) bool // the globs that have been compiled
	touched  map[surplusUse]bool          // what touchSurplus has reported
	reported map[string]bool              // a key for each command, file and target in Analysis
}

// Analyze reports what script may do when a shell runs it in env.
func Analyze(script string, env Env) Analysis {
	lines := strings.Count(script, "\n") + strings.Count(script, ";")
	if len(script) > maxScriptBytes || lines > maxLines {
		why := fmt.Sprintf("the script is longer than %d MiB or %d lines", maxScriptMiB, maxLines)
		return Analysis{Unreadable: []string{why}}
	}
	steps := min(baseSteps+stepsPerScriptByte*len(script), maxSteps)
	a := newAnalyzer(env, steps)
	a.zsh = env.Dialect == Zsh
	a.read(script)
	if env.Dialect != BashOrZsh || a.steps < 0 {
		return a.Analysis
	}

	// The second reading shares the record of what is reported, and so adds only what is new.
	z := newAnalyzer(env, steps)
	z.zsh = true
	z.specs, z.matchers, z.reported = a.specs, a.matchers, a.reported
	z.read(script)
	switch {
	case !z.parsed:
		return a.Analysis
	case !a.parsed:
		z.OnlyZsh = true
		return z.Analysis
	}
	for _, why := range z.Unreadable {
		a.unreadable(why)
	}
	return Analysis{
		Commands:   append(a.Commands, z.Commands...),
		Files:      append(a.Files, z.Files...),
		Targets:    append(a.Targets, z.Targets...),
		Revealed:   distinctNames(append(a.Revealed, z.Revealed...)),
		Unreadable: a.Unreadable,
	}
}

// read follows a whole script.
func (a *analyzer) read(script string) {
	steps := a.steps
	a.indirectSteps = steps
	a.runWhole(script)
	a.addRemovalsIfUnset(script, steps)
	a.completeFiles()
	if a.holdsSubscriptCommand && a.evaluatesText {
		a.unreadable("an array subscript holds a command, which the shell may run")
	}
	if a.steps < 0 {
		a.unreadable("the script repeats or expands too much to follow")
	}
}

// runWhole runs the script of a call.
func (a *analyzer) runWhole(script string) {
	if a.env.Dialect == PowerShell {
		a.runPowerShell(literal(script), nil)
	} else {
		a.runScript(literal(script))
	}
	a.runTraps(0)
}

func newAnalyzer(env Env, steps int) *analyzer {
	env.Start = cmp.Or(env.Start, env.Cwd)
	a := &analyzer{
		state:    state{vars: map[string]variable{}, choices: &choices{}},
		env:      env,
		disk:     newDisk(),
		steps:    steps,
		passes:   1,
		lastArg:  unknown(),
		specs:    map[string]*spec{},
		matchers: map[string]func(string) bool{},
		touched:  map[surplusUse]bool{},
		reported: map[string]bool{},
	}
	a.set(keyCwd, bind(literal(env.Cwd)))
	a.set(keyParams, bind())
	return a
}

// unreadable records a reason why the analysis may be incomplete.
func (a *analyzer) unreadable(why string) {
	const maxReasons = 5
	if len(a.Unreadable) < maxReasons && !slices.Contains(a.Unreadable, why) {
		a.Unreadable = append(a.Unreadable, why)
	}
}

// reportCommand adds c to the analysis, unless it is there already.
func (a *analyzer) reportCommand(c *Command) {
	key := "c" + c.cwd + " " + c.path + " " + c.String()
	if c.Network || c.Records || c.altered {
		key += fmt.Sprint(c.altered, c.Targets, c.Texts, c.Vars, c.WholeEnv, c.Credentials)
	}
	if c.cmdlet != nil { // what is piped to it is among the operands of its program
		key += fmt.Sprint(c.Args)
	}
	if c.wrapper != nil {
		key += " in " + c.wrapper.String()
	}
	if a.markReported(key) {
		a.Commands = append(a.Commands, *c)
	}
}

// reportFile adds f to the analysis, unless it is there already.
func (a *analyzer) reportFile(f File) {
	if a.gathered != nil {
		*a.gathered = append(*a.gathered, f)
		return
	}
	if a.unsetIsEmpty && !a.isRealRemoval(f) {
		return
	}
	// A plain file is told from others by its access, its change and its path alone.
	key := "f" + string([]byte{byte(f.Access), byte(f.Change)}) + f.Path
	isPlain := !f.Tree && !f.Entry && !f.Named && !f.Unknown
	if !isPlain || f.Partly || f.CopyTo+f.Repository != "" {
		key = fmt.Sprint(f)
	}
	if a.markReported(key) {
		a.Files = append(a.Files, f)
	}
}

// reportTarget records that c contacts t, which makes c a network command.
func (a *analyzer) reportTarget(c *Command, t Target) {
	c.Network = true
	c.Targets = append(c.Targets, t)
	if a.markReported("t" + t.URL) {
		a.Targets = append(a.Targets, t)
	}
}

// markReported remembers key, and reports whether it is new. Once the budget is
// used up, nothing is new.
func (a *analyzer) markReported(key string) (isNew bool) {
	if !a.spendOn(key) {
		return false
	}
	if a.reported[key] {
		return false
	}
	a.reported[key] = true
	return true
}
