package shell

// Analyze reports what script may do.
func Analyze(script string, env Env) Analysis {
	return Analysis{Unreadable: []string{"shell scripts are not analysed yet"}}
}

type trait uint32
type arg struct{}

// Match is how surely a pattern fits a command.
type Match uint8

// The answers of Pattern.Match.
const (
	No Match = iota
	Maybe
	Yes
)

// Pattern is an entry of a command rule.
type Pattern struct{ program string }

func ParsePattern(s string) (Pattern, error) { return Pattern{s}, nil }
func (p Pattern) Program() string            { return p.program }
func (p Pattern) Match(c Command) Match      { return No }
func (p Pattern) Allows(c Command) bool      { return false }
func (p Pattern) Approves(c Command) bool    { return false }
func (p Pattern) Covers(q Pattern) bool      { return false }
