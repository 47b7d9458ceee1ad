package sessions

import (
	"slices"

	"hookpin/policy"
)

// A Memory is a history that is never saved, for calls that do not really happen.
type Memory map[string][]policy.Mark

// NewMemory returns an empty history.
func NewMemory() Memory { return Memory{} }

// Record remembers a decided call as if it ran, after a yes if it was asked about.
// The decision about a denied call has no marks.
func (m Memory) Record(d policy.Decision) {
	for _, mark := range slices.Concat(d.Marks, d.Consents) {
		m[mark.Key] = append(m[mark.Key], mark)
	}
}

// Recent returns the nth latest mark under key.
func (m Memory) Recent(key string, n int) (policy.Mark, bool, error) {
	if marks := m[key]; len(marks) >= n {
		return marks[len(marks)-n], true, nil
	}
	return policy.Mark{}, false, nil
}
