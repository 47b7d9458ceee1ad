package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"hookpin/internal/show"
)

// answers is the one reader of stdin for all questions, since it may read ahead of the answer that it returns.
var answers = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

// ask puts a yes-or-no question to the person. Any answer but "y" or "yes" is a no.
func ask(question string) (bool, error) {
	fmt.Printf("%s [y/N] ", question)
	line, err := answers().ReadString('\n')
	terminalEchoedNewline := isTerminal(os.Stdin) && err == nil
	if !terminalEchoedNewline {
		fmt.Println()
	}
	if errors.Is(err, io.EOF) && line == "" {
		return false, show.Hint(errors.New("nobody answered the question"), "run this in a terminal")
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes", nil
}

// agree stands in for ask under --yes.
func agree(string) (bool, error) { return true, nil }

// askUnlessNoInput is ask, except that it agrees without a question if stdin is at its end.
func askUnlessNoInput(question string) (bool, error) {
	_, err := answers().Peek(1)
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return ask(question)
}
