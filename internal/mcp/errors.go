package mcp

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"strings"

	"hookpin/internal/show"
)

// maxQuoted is how much of a server's text an error shows.
const maxQuoted = 600

// errTooLarge spells out maxMessage.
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

// quoteTransport treats an error of net/http as a quote, since it may repeat a status line, a header or the names
// in a certificate. An error of the connection itself, or of this package, holds no word of the server's.
func quoteTransport(err error) error {
	_, isConnection := errors.AsType[*net.OpError](err)
	_, isOwn := errors.AsType[show.HintedError](err)
	isErr := func(target error) bool { return errors.Is(err, target) }
	plain := []error{context.Canceled, context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF, errTooLarge}
	if isConnection || isOwn || slices.ContainsFunc(plain, isErr) {
		return err
	}
	message := "its answer is not valid HTTP"
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		message = "its certificate is not trusted"
	}
	return withQuote(rewordedError{err: err, message: message}, err.Error())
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
