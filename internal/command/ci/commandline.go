package ci

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/show"
)

// The flags of Claude Code that a run reads, and adds itself.
const (
	settingsFlag  = "--settings"
	sourcesFlag   = "--setting-sources"
	mcpConfigFlag = "--mcp-config"
	strictFlag    = "--strict-mcp-config"
)

// placeholder stands where a flag was taken out. Without it, "--allowedTools Bash --settings a PROMPT" would
// become "--allowedTools Bash PROMPT", where the prompt is one more tool. Claude Code lets this flag repeat.
const placeholder = "--print"

// A commandLine is the agent's command line, with the flags that a run replaces taken out.
type commandLine struct {
	words    []string // up to Claude Code's own "--", if there is one
	operands []string // that "--" and what follows it
	printEnd int      // words[:printEnd] ends in the first -p; 0 if there is none

	settings      []string // the values of --settings, each a file or JSON text
	mcpConfigs    []string // the values of --mcp-config, likewise
	strict        bool     // --strict-mcp-config was given
	limitsSources bool     // --setting-sources was given, if only with an empty list
	sources       []string // what it lists

	initialization *initialization // nil unless the Agent SDK sends launch options on stdin
}

func parseCommandLine(argv []string) (*commandLine, error) {
	c := &commandLine{words: []string{argv[0]}}
	args := argv[1:]
	for len(args) > 0 {
		// A "--" before -p belongs to a wrapper, as in "npm exec -- claude -p".
		if args[0] == "--" && c.printEnd > 0 {
			c.operands = args
			break
		}
		arg, err := firstArgument(args)
		if err != nil {
			return nil, err
		}
		if why := whyRefused(arg.flag); why != "" {
			return nil, show.Hint(fmt.Errorf("%s cannot be used: %s", arg.flag, why), "leave it out")
		}
		c.add(arg)
		args = args[len(arg.words):]
	}
	if c.printEnd == 0 {
		err := errors.New("the command does not have -p")
		return nil, show.Hint(err, `run is for unattended jobs: hookpin run -- claude -p "PROMPT"`)
	}
	return c, nil
}

// An argument is a flag with its values, or any other single word.
type argument struct {
	words  []string // as they were written
	flag   string   // the first word, up to any "="
	values []string
}

// firstArgument returns the argument at the start of args.
func firstArgument(args []string) (argument, error) {
	flag, value, hasEquals := strings.Cut(args[0], "=")
	switch {
	case !takesValue(flag):
		return argument{words: args[:1], flag: flag}, nil
	case hasEquals:
		return argument{words: args[:1], flag: flag, values: []string{value}}, nil
	case len(args) == 1:
		return argument{}, fmt.Errorf("%s needs a value", flag)
	}
	end := 2 // the flag and one value
	if flag == mcpConfigFlag {
		// It takes every word up to the next flag.
		for end < len(args) && !strings.HasPrefix(args[end], "-") {
			end++
		}
	}
	return argument{words: args[:end], flag: flag, values: args[1:end]}, nil
}

// takesValue reports whether the word after flag must be read as its value. Besides the flags that a run
// reads, it knows those whose value is free text, which could look like a flag.
func takesValue(flag string) bool {
	return slices.Contains([]string{settingsFlag, mcpConfigFlag, sourcesFlag}, flag) || claude.TakesFreeText(flag)
}

// whyRefused returns why a flag of Claude Code cannot be used in a run, or "".
func whyRefused(flag string) string {
	switch flag {
	case "--bare", "--safe-mode":
		return "it switches hooks off"
	case "--bg", "--background", "--cloud", "--environment", "--desktop", "--tmux":
		return "the agent would work in another process, out of this run's sight"
	}
	return ""
}

// add notes what an argument says, and appends it, or a placeholder for it, to c.words.
func (c *commandLine) add(arg argument) {
	words := arg.words
	switch arg.flag {
	case "-p", "-cp", "-pc", "--print":
		if c.printEnd == 0 {
			c.printEnd = len(c.words) + 1
		}
	case "--input-format":
		// The Agent SDK passes this and no -p, which the client takes for granted when it has no terminal.
		if c.printEnd == 0 {
			c.add(argument{words: []string{placeholder}, flag: placeholder})
		}
	case strictFlag:
		c.strict = true
	case sourcesFlag:
		c.limitsSources = true
		isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
		c.sources = append(c.sources, strings.FieldsFunc(arg.values[0], isSeparator)...)
	case settingsFlag:
		c.settings = append(c.settings, arg.values...)
		words = []string{placeholder}
	case mcpConfigFlag:
		c.mcpConfigs = append(c.mcpConfigs, arg.values...)
		words = []string{placeholder}
	}
	c.words = append(c.words, words...)
}

// loads reports whether the client reads the settings of source: "user", "project" or "local".
func (c *commandLine) loads(source string) bool {
	return !c.limitsSources || slices.Contains(c.sources, source)
}

// asksForCheckoutSettings reports whether --setting-sources names settings that lie in the checkout.
func (c *commandLine) asksForCheckoutSettings() bool {
	return slices.Contains(c.sources, claude.Project) || slices.Contains(c.sources, claude.Local)
}

// ownWords returns the words that are Claude Code's to read: those after a wrapper's "--", if there is one.
func (c *commandLine) ownWords() []string {
	words := c.words
	for slices.Contains(words, "--") {
		words = words[slices.Index(words, "--")+1:]
	}
	return words
}

// withFlags returns the command line with flags added.
func (c *commandLine) withFlags(flags ...string) []string {
	return slices.Concat(c.words, flags, c.operands)
}

// startWithFlags returns the command line as far as its -p, which holds any wrapper's words, with flags added.
func (c *commandLine) startWithFlags(flags ...string) []string {
	return slices.Concat(c.words[:c.printEnd], flags)
}
