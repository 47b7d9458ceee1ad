package audit

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// ParsePeriod reads a time as people type it, in now's zone, and returns the
// period that it names: a whole day for a date, else one instant. An age such
// as "90m" or "7d" counts back from now.
func ParsePeriod(s string, now time.Time) (start, end time.Time, err error) {
	s = strings.ToLower(strings.TrimSpace(s))
	if day, ok := parseDay(s, now); ok {
		return day, day.AddDate(0, 0, 1), nil
	}
	if moment, ok := parseMoment(s, now.Location()); ok {
		return moment, moment, nil
	}
	if moment, ok := parseAge(s, now); ok {
		return moment, moment, nil
	}
	err = errors.New(`write an age (30m, 12h, 7d), "today", a date (2027-01-31) or a time (2027-01-31T14:00)`)
	return time.Time{}, time.Time{}, err
}

func parseDay(s string, now time.Time) (time.Time, bool) {
	switch s {
	case "today":
		s = now.Format(time.DateOnly)
	case "yesterday":
		s = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	day, err := time.ParseInLocation(time.DateOnly, s, now.Location())
	return day, err == nil
}

func parseMoment(s string, zone *time.Location) (time.Time, bool) {
	s = strings.ToUpper(strings.Replace(s, " ", "T", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, s, zone); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}

func parseAge(s string, now time.Time) (time.Time, bool) {
	s = strings.ReplaceAll(s, " ", "")
	if number, inDays := strings.CutSuffix(s, "d"); inDays {
		days, err := strconv.ParseUint(number, 10, 16)
		return now.AddDate(0, 0, -int(days)), err == nil
	}
	age, err := time.ParseDuration(s)
	return now.Add(-age), err == nil && age >= 0
}
