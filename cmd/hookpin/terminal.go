package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

const (
	defaultWidth = 80  // of help, and of output that does not go to a terminal
	maxWidth     = 120 // of output on a wide terminal

	eraseLine = "\r\x1b[K" // moves the cursor to the start of its line, and clears that line
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// isDumbTerminal reports whether the terminal is one that understands no escape sequences.
func isDumbTerminal() bool { return os.Getenv("TERM") == "dumb" }

// underAgent reports whether a coding agent started this process, so that a model reads
// its output. That is also so for a command that the person types there after "!".
func underAgent() bool {
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	if isSet("CLAUDE_CODE_CHILD_SESSION") || isSet("COPILOT_CLI") || isSet("GEMINI_CLI") {
		return true
	}
	// An older Claude Code sets only this one. But its IDE extensions also set it in the person's own terminals.
	return isSet("CLAUDECODE") && !slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout, os.Stderr}, isTerminal)
}

// stdoutStyle returns the style that suits stdout and its reader.
func stdoutStyle() show.Style {
	style := show.Style{Width: defaultWidth, NamesOnly: underAgent()}
	if !isTerminal(os.Stdout) {
		return style
	}
	style.Colour = os.Getenv("NO_COLOR") == "" && !isDumbTerminal()
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err == nil && width > 0 {
		style.Width = min(width, maxWidth)
	}
	return style
}

// reviewStyle is stdoutStyle, but wraps only for a terminal, so that a saved review can be searched.
func reviewStyle() show.Style {
	style := stdoutStyle()
	if !isTerminal(os.Stdout) {
		style.Width = 0
	}
	return style
}

// progressPrinter returns printProgress if stderr can redraw a line, and otherwise nil.
func progressPrinter() func(waiting []string) {
	if !isTerminal(os.Stderr) || isDumbTerminal() {
		return nil
	}
	return printProgress
}

// printProgress redraws the line that names the servers which are still awaited. With none left, it clears it.
func printProgress(waiting []string) {
	line := ""
	if len(waiting) > 0 {
		names := show.Line(strings.Join(waiting, ", "))
		line = fmt.Sprintf("Waiting for %s: %s", show.Count(len(waiting), "server"), names)
	}
	// A line that wrapped could not be erased, so this leaves a column for an ellipsis and one for the cursor.
	const reservedColumns = 2
	fmt.Fprint(os.Stderr, eraseLine, show.Clip(line, stdoutStyle().Width-reservedColumns))
}

// printJSON prints a report for --format json.
func printJSON[T any](report T) error { return strictjson.WriteIndented(os.Stdout, report) }
