package show

import (
	"errors"
	"strings"
)

// hintLabel stands between an error's problem and its hint.
const hintLabel = "\nhint: "

// A HintedError knows the next step that repairs it. Its message ends with a line "hint: " and that step.
type HintedError interface {
	error
	NextStep() string
}

// Hint adds the next step to err, as a "hint:" line of its message.
func Hint(err error, hint string) error { return hinted{err, hint} }

// OwnFault is the hint after a panic.
const OwnFault = `this is a fault in hookpin; upgrade it, or report it with the output of "hookpin version"`

type hinted struct {
	cause error
	hint  string
}

func (h hinted) Error() string    { return h.cause.Error() + hintLabel + h.hint }
func (h hinted) Unwrap() error    { return h.cause }
func (h hinted) NextStep() string { return h.hint }

// SplitHint returns err's message without its hint, and the hint. Only a HintedError in err's chain has one,
// so a server that writes "hint:" in its own error text cannot pose as hookpin's advice.
//
// The hint is known from that value. The problem has to be taken from the message, because an
// error that wraps another, as with fmt.Errorf, keeps its own words only as part of the whole text.
//
// Of joined errors the first hint is taken, and the errors after it follow it on lines of their own.
func SplitHint(err error) (problem, hint string) {
	message := err.Error()
	withHint, ok := errors.AsType[HintedError](err)
	if !ok {
		return message, ""
	}
	at := strings.LastIndex(message, hintLabel+withHint.NextStep())
	if at < 0 {
		return message, "" // an error further out has reworded it
	}
	return message[:at], message[at+len(hintLabel):]
}
