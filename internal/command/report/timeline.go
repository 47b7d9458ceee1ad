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

const maxPeriods = 120 // from the first to the last

func (t *Timeline) add(e *audit.Entry) {
	t.Seconds = max(t.Seconds, 1)
	t.at(e.Time).count(e)
	for t.index(t.Periods[len(t.Periods)-1].Start) >= maxPeriods {
		t.widen()
	}
}

// index returns how many periods after the first one a moment lies.
func (t *Timeline) index(moment time.Time) int {
	return int((moment.Unix() - t.Periods[0].Start.Unix()) / t.Seconds)
}

func (t *Timeline) at(moment time.Time) *Period {
	start := time.Unix(moment.Unix()/t.Seconds*t.Seconds, 0).UTC()
	i, found := slices.BinarySearchFunc(t.Periods, start, func(p Period, start time.Time) int { return p.Start.Compare(start) })
	if !found {
		t.Periods = slices.Insert(t.Periods, i, Period{Start: start})
	}
	return &t.Periods[i]
}

// widen moves to the next round length. Each is a multiple of the last, so periods merge whole.
func (t *Timeline) widen() {
	const minute, hour = 60, 3600
	narrow, lengths := t.Periods, []int64{5, 15, minute, 5 * minute, 15 * minute, hour, 3 * hour, 6 * hour}
	if i, _ := slices.BinarySearch(lengths, t.Seconds+1); i < len(lengths) {
		t.Seconds = lengths[i]
	} else {
		t.Seconds *= 2
	}
	t.Periods = nil
	for _, p := range narrow {
		t.at(p.Start).merge(p.Counts)
	}
}

// finish makes an empty timeline an empty JSON array.
func (t *Timeline) finish() { t.Periods = append([]Period{}, t.Periods...) }
