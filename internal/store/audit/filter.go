package audit

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gobwas/glob"
)

// A Filter picks entries. A zero field picks all.
type Filter struct {
	Session   string // the id, or its start
	Project   string
	Server    string
	Tool      *glob.Pattern
	Rule      *glob.Pattern
	Event     string
	Decisions []string // also picks what audit mode would have decided
	Since     time.Time
	Until     time.Time // not included
}

// Match reports whether f picks e.
func (f *Filter) Match(e *Entry) bool {
	return strings.HasPrefix(e.Session, f.Session) &&
		(f.Project == "" || e.Project == f.Project) &&
		(f.Server == "" || e.Server == f.Server) &&
		(f.Tool == nil || f.Tool.Match(e.Tool)) &&
		(f.Rule == nil || slices.ContainsFunc(e.Rules, f.Rule.Match)) &&
		(f.Event == "" || strings.EqualFold(f.Event, e.Event)) &&
		(f.Decisions == nil || slices.Contains(f.Decisions, e.Decision) || slices.Contains(f.Decisions, e.AuditOnly)) &&
		!e.Time.Before(f.Since) && (f.Until.IsZero() || e.Time.Before(f.Until))
}

// ParsePeriod reads a time as people type it, in now's zone, and returns the
// period that it names: a whole day for a date, else one instant. An age such
// as "90m" or "7d" counts back from now.
func ParsePeriod(s string, now time.Time) (start, end time.Time, err error) {
	s = strings.ToLower(strings.TrimSpace(s))
	switch s {
	case "today":
		s = now.Format(time.DateOnly)
	case "yesterday":
		s = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	if day, err := time.ParseInLocation(time.DateOnly, s, now.Location()); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, strings.ToUpper(strings.Replace(s, " ", "t", 1)), now.Location()); err == nil {
			return t, t, nil
		}
	}
	age := strings.ReplaceAll(s, " ", "")
	if days, ok := strings.CutSuffix(age, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			t := now.AddDate(0, 0, -int(n))
			return t, t, nil
		}
	}
	if d, err := time.ParseDuration(age); err == nil && d >= 0 {
		return now.Add(-d), now.Add(-d), nil
	}
	return start, end, errors.New(`write an age (30m, 12h, 7d), "today", a date (2027-01-31) or a time (2027-01-31T14:00)`)
}
