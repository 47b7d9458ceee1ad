package policy

import "fmt"

// An Effect is an answer to a call. A greater one is stricter, except that
// Approve only outranks Allow. The zero Effect is invalid and grants nothing.
type Effect uint8

// The effects.
const (
	Allow   Effect = iota + 1 // no objection
	Approve                   // no objection, and Claude Code's own prompt is skipped
	Ask                       // the person decides
	Deny
)

func (e Effect) String() string {
	switch e {
	case Allow:
		return "allow"
	case Approve:
		return "approve"
	case Ask:
		return "ask"
	default:
		return "deny"
	}
}

// Passes reports whether a call with this answer runs without a question.
func (e Effect) Passes() bool { return e == Allow || e == Approve }

// MarshalText returns the effect's name.
func (e Effect) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads an effect's name.
func (e *Effect) UnmarshalText(name []byte) error { return readName(e, Allow, Deny, string(name)) }

// readName sets v to the value from first to last that has this name.
func readName[T interface {
	~uint8
	fmt.Stringer
}](v *T, first, last T, name string) error {
	for candidate := first; candidate <= last; candidate++ {
		if candidate.String() == name {
			*v = candidate
			return nil
		}
	}
	return fmt.Errorf("unknown name %.40q", name)
}
