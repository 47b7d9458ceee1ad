package mcp

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"

	"hookpin/internal/parse/secret"
	"hookpin/internal/show"
)

// A quotingError is an error in hookpin's words, followed by the server's.
type quotingError struct {
	error
	said string
}

func quoting(err error, said string) error {
	if said = strings.TrimSpace(said); said == "" {
		return err
	}
	return &quotingError{err, said}
}

func (e *quotingError) Error() string { return e.error.Error() + e.quote() }
func (e *quotingError) Unwrap() error { return e.error }

func (e *quotingError) quote() string { return "; it said: " + show.Line(show.Clip(e.said, 600)) }

// Cause returns err's message without what it quotes from the server, fit for the model to read.
func Cause(err error) string {
	message := err.Error()
	if e, ok := errors.AsType[*quotingError](err); ok {
		return strings.Replace(message, e.quote(), "", 1)
	}
	return message
}

// ConcealQuote masks e's secrets in what err quotes, since servers repeat what they were sent.
func (e Endpoint) ConcealQuote(err error) error {
	quoted, ok := errors.AsType[*quotingError](err)
	if !ok {
		return err
	}
	before, message := quoted.quote(), err.Error()
	quoted.said = e.Conceal(quoted.said)
	return reworded{err, strings.Replace(message, before, quoted.quote(), 1)}
}

// Conceal masks in s whatever could be a secret of e's.
func (e Endpoint) Conceal(s string) string {
	parts := e.secrets()
	slices.SortFunc(parts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, part := range parts {
		// Shorter words, such as "mcp" or "Bearer", would mask ordinary text.
		if len(part) >= 8 {
			s = strings.ReplaceAll(s, part, "[hidden]")
		}
	}
	return secret.Mask(s, append(secret.NewLive(e.Env).Find(s), secret.Formats(s)...))
}

// secrets returns every part of e that might be one.
func (e Endpoint) secrets() (parts []string) {
	for i := 1; i < len(e.Command); i++ {
		name, value, joined := strings.Cut(e.Command[i], "=")
		if !joined {
			name, value = e.Command[i-1], e.Command[i]
		}
		parts = append(parts, secret.Held(name, value)...)
	}
	if e.Tokens != nil {
		ended, cancel := context.WithCancel(context.Background())
		cancel() // the token as it is stored, not a renewed one
		token, _ := e.Tokens(ended, "")
		parts = append(parts, token)
	}
	for _, value := range e.Header {
		parts = append(parts, strings.Fields(value)...)
	}
	if u, err := url.Parse(e.URL); err == nil {
		rest := u.User.String() + "/" + u.EscapedPath() + "/" + u.RawQuery
		for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return strings.ContainsRune(":/&=", r) }) {
			plain, _ := url.PathUnescape(part)
			parts = append(parts, part, plain)
		}
	}
	return parts
}

type reworded struct {
	error
	message string
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.error }

// A tail keeps the last of what a server writes to stderr.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(b []byte) (int, error) {
	const size = 8 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, b...); len(t.data) > size {
		// The cut line goes whole: half a secret would not be recognised.
		_, rest, _ := strings.Cut(string(t.data[len(t.data)-size:]), "\n")
		t.data = []byte(rest)
	}
	return len(b), nil
}

// cause returns the line most likely to say what went wrong: the first that
// speaks of an error, since a stack trace follows it, or else the last.
func (t *tail) cause() (last string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for line := range strings.Lines(string(t.data)) {
		if lower := strings.ToLower(line); strings.Contains(lower, "error:") || strings.Contains(lower, "fatal") {
			return line
		}
		if strings.TrimSpace(line) != "" {
			last = line
		}
	}
	return last
}
