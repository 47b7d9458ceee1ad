package runner

import (
	"slices"
	"strings"
)

// WithSpecs returns the line with each spec changed. It leaves a spec alone unless its place is certain.
func (c Command) WithSpecs(change func(spec string) string) []string {
	line := slices.Clone(c.line)
	if c.unsure {
		return line
	}
	for i, spec := range c.Specs {
		switch {
		case c.script == 0:
			at := c.specs[i]
			line[at] = strings.TrimSuffix(line[at], spec) + change(spec)
		case strings.Count(c.line[c.script], spec) == 1:
			line[c.script] = strings.Replace(line[c.script], spec, change(spec), 1)
		}
	}
	return line
}

// WithArguments returns a line that gives the runner these arguments and none of its own.
func (c Command) WithArguments(arguments ...string) []string {
	start := c.words[:c.arguments]
	if c.script > 0 {
		start = strings.Fields(c.Name) // the rest of a script is not to run again
	}
	return slices.Concat(start, arguments)
}

// WithProgram returns a line that fetches the same, but runs another program of what it fetched.
// It returns nil if that cannot be done with certainty.
func (c Command) WithProgram(program ...string) []string {
	if c.unsure || c.script > 0 || c.operand == 0 {
		return nil
	}
	start := slices.DeleteFunc(slices.Clone(c.words[:c.operand]), func(word string) bool { return word == "--" })
	if slices.Contains(c.specs, c.operand) {
		start = append(start, c.packageOptions[0], c.words[c.operand])
	}
	return append(start, program...)
}
