package main

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// mostLinesUnpaged is half of a small screen. Text up to that length is easier to read in place.
const mostLinesUnpaged = 12

// reviewPager returns what takes the long text of a review off the screen, or nil if all is to be printed.
func reviewPager(m *machine.Machine, unattended bool) show.Pager {
	if !isTerminal(os.Stdout) || underAgent() {
		return nil
	}
	return func(heading, text string) bool {
		switch {
		case strings.Count(text, "\n") <= mostLinesUnpaged:
			return false
		case unattended:
			return true // nobody is going to read it
		case !isTerminal(os.Stdin), isDumbTerminal():
			return false
		}
		return runPager(m, findPager(m), heading+text)
	}
}

// findPager returns the command of the person's pager, or else of a usual one, or nil.
// No shell reads it, and one that names a file of the project is passed over.
func findPager(m *machine.Machine) []string {
	chosen := os.Getenv("PAGER")
	candidates := [][]string{
		{chosen}, // a path may hold spaces
		strings.Fields(chosen),
		{"less", "-PsSpace shows more, and q goes on to the question"},
		{"more"},
	}
	for _, words := range candidates {
		if len(words) == 0 {
			continue
		}
		program, err := exec.LookPath(words[0])
		command := slices.Concat([]string{program}, words[1:])
		inProject := slices.ContainsFunc(command, m.LeadsIntoProject)
		if err == nil && filepath.IsAbs(program) && !inProject {
			return command
		}
	}
	return nil
}

// runPager reports whether the pager has shown text. If it fails, the caller prints the text.
func runPager(m *machine.Machine, command []string, text string) bool {
	if command == nil {
		return false
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = m.Home // so that no relative argument or search path leads into the project
	// less is to show colours and UTF-8, and to run no input filter.
	cmd.Env = append(os.Environ(), "LESS=-R "+os.Getenv("LESS"), "LESSCHARSET=utf-8", "LESSSECURE=1")
	cmd.Stdin = strings.NewReader(text)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr

	// Ctrl-C is the pager's. If it ended this process, the pager would fight the shell for the terminal.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	return cmd.Run() == nil
}
