package audit

import (
	"slices"
	"strings"
	"time"

	"hookpin/internal/parse/glob"
)

// A Filter picks entries. A zero field picks all.
type Filter struct {
	Session   string // the id, or its start
	Project   string
	Server    string
	Tool      *glob.Pattern
	Rule      *glob.Pattern
	Event     string
	Decisions []string // also picks what audit mode would have decided, and a review's Answer
	Since     time.Time
	Until     time.Time // not included
}

// Match reports whether f picks e.
func (f *Filter) Match(e *Entry) bool {
	return f.matchOrigin(e) && f.MatchTool(e.Server, e.Tool) && f.matchOutcome(e) && f.matchTime(e.Time)
}

func (f *Filter) matchOrigin(e *Entry) bool {
	session := strings.HasPrefix(e.Session, f.Session)
	project := f.Project == "" || e.Project == f.Project
	event := f.Event == "" || strings.EqualFold(f.Event, e.Event)
	return session && project && event
}

// MatchTool reports whether f's Server and Tool pick this tool of this server.
func (f *Filter) MatchTool(server, tool string) bool {
	if f.Server != "" && f.Server != server {
		return false
	}
	return f.Tool == nil || f.Tool.Match(tool)
}

func (f *Filter) matchOutcome(e *Entry) bool {
	if f.Rule != nil && !slices.ContainsFunc(e.Rules, f.Rule.Match) {
		return false
	}
	picks := func(word string) bool { return slices.Contains(f.Decisions, word) }
	return f.Decisions == nil || picks(e.Decision) || picks(e.AuditOnly) || picks(e.Answer())
}

func (f *Filter) matchTime(t time.Time) bool {
	if t.Before(f.Since) {
		return false
	}
	return f.Until.IsZero() || t.Before(f.Until)
}
