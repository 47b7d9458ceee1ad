package ci

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/show"
)

const strictFlag = "--strict-mcp-config"

// An invocation is the agent's command line, with the flags that run replaces taken out.
type invocation struct {
	words []string // up to any "--"
	rest  []string // from there on

	print    int      // how many of words it takes to get to -p, or 0
	settings []string // files or JSON text
	servers  []string // likewise
	strict   bool
	sources  []string // of --setting-sources
}

// refusal returns why a flag of Claude Code cannot be used under run, or "".
func refusal(flag string) string {
	switch flag {
	case "--bare", "--safe-mode":
		return "it switches hooks off"
	case "--bg", "--background", "--cloud", "--environment", "--desktop", "--tmux":
		return "the agent would work in another process, out of this run's sight"
	}
	return ""
}

func parseInvocation(argv []string) (*invocation, error) {
	in := &invocation{words: []string{argv[0]}}
	for args := argv[1:]; len(args) > 0; {
		// A "--" before -p belongs to a wrapper, as in "npm exec -- claude -p".
		if args[0] == "--" && in.print > 0 {
			in.rest = args
			break
		}
		used, err := in.take(args)
		if err != nil {
			return nil, err
		}
		args = args[used:]
	}
	if in.print == 0 {
		return nil, show.Hint(errors.New("the command does not have -p"), `run is for unattended jobs: hookpin run -- claude -p "PROMPT"`)
	}
	return in, nil
}

// take reads the word, or flag and values, at the start of args, and returns how many words that was.
func (in *invocation) take(args []string) (int, error) {
	flag, attached, isAttached := strings.Cut(args[0], "=")
	if why := refusal(flag); why != "" {
		return 0, show.Hint(fmt.Errorf("%s cannot be used: %s", flag, why), "leave it out")
	}
	values, used := []string{attached}, 1
	switch flag {
	case "--settings", "--mcp-config", "--setting-sources", "--system-prompt", "--append-system-prompt", "--name", "-n":
		if isAttached {
			break
		}
		if len(args) == 1 {
			return 0, fmt.Errorf("%s needs a value", flag)
		}
		for used = 2; flag == "--mcp-config" && used < len(args) && !strings.HasPrefix(args[used], "-"); {
			used++
		}
		values = args[1:used]
	}
	kept := args[:used]
	switch flag {
	case "-p", "-cp", "-pc", "--print":
		in.print = cmp.Or(in.print, len(in.words)+1)
	case strictFlag:
		in.strict = true
	case "--setting-sources":
		in.sources = append(in.sources, strings.FieldsFunc(values[0], func(r rune) bool { return r == ',' || r == ' ' })...)
		in.sources = append(in.sources, "") // An empty list is not the same as none.
	case "--settings":
		in.settings, kept = append(in.settings, values...), []string{placeholder}
	case "--mcp-config":
		in.servers, kept = append(in.servers, values...), []string{placeholder}
	}
	in.words = append(in.words, kept...)
	return used, nil
}

// placeholder stands where a flag was taken out, so that a list before it, as
// of --allowedTools, does not swallow a prompt after it. It may be repeated.
const placeholder = "--print"

// loads reports whether the client reads the settings of source: "user", "project" or "local".
func (in *invocation) loads(source string) bool {
	return in.sources == nil || slices.Contains(in.sources, source)
}

// with returns the command line with flags added.
func (in *invocation) with(flags ...string) []string { return slices.Concat(in.words, flags, in.rest) }
