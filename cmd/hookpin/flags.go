package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// splitAtDash returns the operands before "--" and those after it.
func splitAtDash(flags *pflag.FlagSet) (before, after []string) {
	if n := flags.ArgsLenAtDash(); n >= 0 {
		return flags.Args()[:n], flags.Args()[n:]
	}
	return flags.Args(), nil
}

// isDate reports whether s is a date such as 2030-06-30.
func isDate(s string) bool {
	_, err := time.Parse(time.DateOnly, s)
	return err == nil
}

// formatFlag declares --format, which is "text" by default, or one of others.
func formatFlag(flags *pflag.FlagSet, others ...string) *string {
	format := &choice{value: "text", options: append([]string{"text"}, others...)}
	flags.Var(format, "format", "print as "+strings.Join(format.options, ", "))
	return &format.value
}

// A choice is a pflag.Value that is one of a few words, in any letter case.
type choice struct {
	value   string
	options []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	c.value = strings.ToLower(value)
	if !slices.Contains(c.options, c.value) {
		return fmt.Errorf("it is one of %s", strings.Join(c.options, ", "))
	}
	return nil
}
