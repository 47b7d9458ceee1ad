package mcp

import (
	"bufio"
	"io"
	"strings"
)

// A LineReader reads the frames of the stdio transport.
//
// It is no bufio.Scanner, which searches a line from its start again after each read (1.4 s in place of 0.06 s for
// 64 MiB from a pipe), and would keep a buffer the size of the longest line for as long as a relay runs.
type LineReader struct {
	limited  *io.LimitedReader // the limit is set anew for each line
	buffered *bufio.Reader
}

// NewLineReader returns a LineReader that reads from r.
func NewLineReader(r io.Reader) LineReader {
	const pipeCapacity = 64 << 10
	limited := &io.LimitedReader{R: r}
	return LineReader{limited: limited, buffered: bufio.NewReaderSize(limited, pipeCapacity)}
}

// Next returns the next line that is not blank, without its line end.
func (l LineReader) Next() (string, error) {
	for {
		l.limited.N = maxMessage + int64(len("\r\n"))
		line, err := l.buffered.ReadString('\n')
		line = strings.TrimRight(line, "\r\n")
		cutAtLimit := err != nil && l.limited.N == 0
		switch {
		case cutAtLimit || len(line) > maxMessage:
			return "", errTooLarge
		case strings.TrimSpace(line) != "":
			return line, nil
		case err != nil:
			return "", err
		}
	}
}

// WriteLine writes one frame of the stdio transport. Two goroutines must not call it at once for one writer.
func WriteLine(w *bufio.Writer, frame string) error {
	_, _ = w.WriteString(frame) // Flush reports the first error
	_ = w.WriteByte('\n')
	return w.Flush()
}
