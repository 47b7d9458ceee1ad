package mcp

import (
	"errors"
	"strings"

	"hookpin/internal/show"
)

// maxQuoted is how much of a server's text an error shows.
const maxQuoted = 600

// errTooLarge spells out MaxMessage.
var errTooLarge = errors.New("a message is larger than the limit of 64 MiB")

// A quotingError is an error in hookpin's words, followed by the server's.
type quotingError struct {
	err  error
	said string
}

// withQuote adds what the server said to err, if it said anything.
func withQuote(err error, said string) error {
	said = strings.TrimSpace(said)
	if said == "" {
		return err
	}
	return &quotingError{err: err, said: said}
}

func (e *quotingError) Error() string { return e.err.Error() + e.quote() }
func (e *quotingError) Unwrap() error { return e.err }

func (e *quotingError) quote() string { return "; it said: " + show.Line(show.Clip(e.said, maxQuoted)) }

// Cause returns err's message without what it quotes from the server, fit for the model to read.
func Cause(err error) string { return withoutQuote(err.Error(), err) }

// SplitCause is Cause with err's hint, if it has one, given apart.
func SplitCause(err error) (cause, hint string) {
	problem, hint := show.SplitHint(err)
	return withoutQuote(problem, err), withoutQuote(hint, err)
}

// withoutQuote removes from a part of err's message what err quotes from the server.
func withoutQuote(message string, err error) string {
	if quoting, ok := errors.AsType[*quotingError](err); ok {
		return strings.Replace(message, quoting.quote(), "", 1)
	}
	return message
}

// ConcealQuote masks e's secrets in what err quotes, since servers repeat what they were sent.
func (e Endpoint) ConcealQuote(err error) error {
	quoting, ok := errors.AsType[*quotingError](err)
	if !ok {
		return err
	}
	// The errors that wrap the quote have already copied it into their messages.
	message := err.Error()
	plainQuote := quoting.quote()
	quoting.said = e.Conceal(quoting.said)
	return rewordedError{err: err, message: strings.Replace(message, plainQuote, quoting.quote(), 1)}
}

// A rewordedError has its own message, and keeps the original for errors.Is and errors.As.
type rewordedError struct {
	err     error
	message string
}

func (r rewordedError) Error() string { return r.message }
func (r rewordedError) Unwrap() error { return r.err }
