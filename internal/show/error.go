package show

// hinted is an error together with the next step that repairs it.
type hinted struct {
	error
	hint string
}

// Hint adds the next step to err, as a "hint:" line of its message.
func Hint(err error, hint string) error { return hinted{err, hint} }

func (h hinted) Error() string { return h.error.Error() + "\nhint: " + h.hint }
func (h hinted) Unwrap() error { return h.error }
