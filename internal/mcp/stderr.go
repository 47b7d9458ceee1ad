package mcp

import (
	"bytes"
	"strings"
	"sync"
)

// maxStderrTail is how many bytes of a server's stderr are kept.
const maxStderrTail = 8 << 10

// A stderrTail keeps the last of what a server writes to stderr.
type stderrTail struct {
	mu   sync.Mutex
	data []byte
}

func (t *stderrTail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, b...)
	if excess := len(t.data) - maxStderrTail; excess > 0 {
		// The line that is cut is dropped whole, because half a secret would not be recognised and masked.
		_, wholeLines, _ := bytes.Cut(t.data[excess:], []byte("\n"))
		t.data = bytes.Clone(wholeLines)
	}
	return len(b), nil
}

// likelyCause returns the line most likely to say what went wrong: the first
// that speaks of an error, since a stack trace follows it, or else the last.
func (t *stderrTail) likelyCause() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var last string
	for line := range strings.Lines(string(t.data)) {
		lower := strings.ToLower(line)
		// npm gives a code first, the cause next, and in the end the path of its log.
		isNPMCause := strings.HasPrefix(lower, "npm error ") && !strings.HasPrefix(lower, "npm error code ")
		if isNPMCause || strings.Contains(lower, "error:") || strings.Contains(lower, "fatal") {
			return line
		}
		if strings.TrimSpace(line) != "" {
			last = line
		}
	}
	return last
}
