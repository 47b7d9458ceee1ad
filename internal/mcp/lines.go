package mcp

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

type tooLargeError struct{}

func (tooLargeError) Error() string {
	return fmt.Sprintf("a message is larger than the limit of %d MiB", MaxMessage>>20)
}

var errTooLarge error = tooLargeError{}

// A LineReader reads the frames of the stdio transport.
type LineReader struct{ r *bufio.Reader }

// NewLineReader returns a LineReader that reads from r.
func NewLineReader(r io.Reader) LineReader { return LineReader{bufio.NewReaderSize(r, 64<<10)} }

// Next returns the next line that is not blank, without its line end.
func (l LineReader) Next() (string, error) {
	for {
		line, err := l.line()
		if strings.TrimSpace(line) != "" {
			return line, nil
		}
		if err != nil {
			return "", err
		}
	}
}

func (l LineReader) line() (string, error) {
	var chunks []string
	for size := 0; size <= MaxMessage+len("\r"); {
		chunk, err := l.r.ReadSlice('\n')
		chunks, size = append(chunks, string(chunk)), size+len(chunk)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if line := strings.TrimRight(strings.Join(chunks, ""), "\r\n"); len(line) <= MaxMessage {
			return line, err
		}
		break
	}
	return "", errTooLarge
}

// WriteLine writes one frame of the stdio transport. Callers take turns.
func WriteLine(w *bufio.Writer, frame string) error {
	_, _ = w.WriteString(frame) // Flush reports the first error
	_ = w.WriteByte('\n')
	return w.Flush()
}
