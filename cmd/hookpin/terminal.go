package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"hookpin/internal/show"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// stdoutStyle describes where a command's report goes.
func stdoutStyle() show.Style {
	style := show.Style{Width: 80}
	if isTerminal(os.Stdout) {
		style.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
			style.Width = min(width, 120)
		}
	}
	return style
}

var answers = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

// confirmer returns a function that puts a yes-or-no question to the person,
// or that agrees to everything if yes is set.
func confirmer(yes bool) func(question string) (bool, error) {
	return func(question string) (bool, error) {
		if yes {
			return true, nil
		}
		fmt.Printf("%s [y/N] ", question)
		line, err := answers().ReadString('\n')
		if !isTerminal(os.Stdin) || err != nil {
			fmt.Println()
		}
		if errors.Is(err, io.EOF) && line == "" {
			return false, show.Hint(errors.New("nobody answered the question"), "run this in a terminal, or pass --yes")
		}
		answer := strings.ToLower(strings.TrimSpace(line))
		return answer == "y" || answer == "yes", nil
	}
}

// printJSON prints a report for --format json.
func printJSON[T any](report T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
