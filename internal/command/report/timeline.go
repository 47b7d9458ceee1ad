package report

import (
	"slices"
	"time"

	"hookpin/internal/store/audit"
)

// A Timeline counts calls in periods of one length. Empty periods are left out.
type Timeline struct {
	Seconds int64    `json:"seconds"`
	Periods []Period `json:"periods"`
}

// A Period is one bar of the timeline.
type Period struct {
	Start time.Time `json:"start"`
	Counts
}

const (
	secondsPerMinute = 60
	secondsPerHour   = 60 * secondsPerMinute
	secondsPerDay    = 24 * secondsPerHour
)

// maxPeriods bounds a timeline's span.
const maxPeriods = 120

// periodLengths are the round lengths of a period, in seconds. After the last, the length doubles.
// Each is a multiple of the one before, so that periods merge whole.
var periodLengths = []int64{
	1, 5, 15,
	secondsPerMinute, 5 * secondsPerMinute, 15 * secondsPerMinute,
	secondsPerHour, 3 * secondsPerHour, 6 * secondsPerHour,
}

func (t *Timeline) add(e *audit.Entry) {
	if t.Seconds == 0 {
		t.Seconds = periodLengths[0]
	}
	t.periodAt(e.Time).count(e)
	for t.span() > maxPeriods {
		t.widen()
	}
}

// span returns the number of periods from the first to the last, the empty ones included.
func (t *Timeline) span() int { return t.index(t.Periods[len(t.Periods)-1].Start) + 1 }

// index returns how many periods after the first one a moment lies.
func (t *Timeline) index(moment time.Time) int {
	return int((moment.Unix() - t.Periods[0].Start.Unix()) / t.Seconds)
}

// periodAt returns the period that holds a moment, adding it if need be.
func (t *Timeline) periodAt(moment time.Time) *Period {
	start := time.Unix(moment.Unix()/t.Seconds*t.Seconds, 0).UTC()
	byStart := func(p Period, start time.Time) int { return p.Start.Compare(start) }
	i, found := slices.BinarySearchFunc(t.Periods, start, byStart)
	if !found {
		t.Periods = slices.Insert(t.Periods, i, Period{Start: start})
	}
	return &t.Periods[i]
}

// widen merges the periods into ones of the next length.
func (t *Timeline) widen() {
	narrow := t.Periods
	t.Periods = nil
	t.Seconds = nextLength(t.Seconds)
	for _, period := range narrow {
		t.periodAt(period.Start).merge(period.Counts)
	}
}

func nextLength(seconds int64) int64 {
	for _, length := range periodLengths {
		if length > seconds {
			return length
		}
	}
	return 2 * seconds
}
