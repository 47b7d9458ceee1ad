package sessions

import "strings"

// An empty file "scheduled-DIGEST" stands for each prompt that the model has scheduled for itself.
func scheduledName(prompt string) string { return "scheduled-" + digestOf(strings.TrimSpace(prompt)) }

// Schedule remembers a prompt that the model has scheduled.
func (s *Session) Schedule(prompt string) error { return s.Write(scheduledName(prompt), nil) }

// WasScheduled reports whether Schedule was given this prompt.
func (s *Session) WasScheduled(prompt string) bool { return s.Has(scheduledName(prompt)) }
