//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	minRounds = 3
	// What "no slower" and "ten times as long" allow for noise.
	noSlower = 1.05
	linear   = 11
)

// A row is one thing that is timed.
type row struct {
	name   string
	sample func() time.Duration // does it once
	peakMB func() float64       // nil if it cannot be told

	base *row // what it is compared with, besides the empty program

	// Targets; zero is none.
	maxRatio float64 // to base, or without one to the empty program
	maxAdded time.Duration
	maxTime  time.Duration
	maxMB    float64

	samples []time.Duration
}

func (r *row) within(ratio float64) *row { r.maxRatio = ratio; return r }
func (r *row) beside(base *row) *row     { r.base = base; return r }
func (r *row) underMB(mb float64) *row   { r.maxMB = mb; return r }

func interleave(rows []*row, budget time.Duration) {
	for _, r := range rows {
		r.sample() // Warms the caches.
	}
	for round, start := 0, time.Now(); round < minRounds || time.Since(start) < budget; round++ {
		for _, i := range rand.Perm(len(rows)) {
			rows[i].samples = append(rows[i].samples, rows[i].sample())
		}
	}
}

// percentile is in milliseconds.
func (r *row) percentile(p int) float64 {
	return milliseconds(slices.Sorted(slices.Values(r.samples))[len(r.samples)*p/100])
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// printRows takes the first row for the empty program.
func printRows(rows []*row) {
	const layout = "  %-26s %10s %10s %8s %8s  %s\n"
	fmt.Printf(layout, fmt.Sprint(len(rows[0].samples), " rounds"), "median ms", "p90 ms", "× empty", "peak MB", "")
	for _, r := range rows {
		median, mb, memory := r.percentile(50), 0.0, "-"
		if r.peakMB != nil {
			mb = r.peakMB()
			memory = fmt.Sprintf("%.1f", mb)
		}
		ratio := median / rows[0].percentile(50)
		fmt.Printf(layout, r.name, fmt.Sprintf("%.3f", median), fmt.Sprintf("%.3f", r.percentile(90)), fmt.Sprintf("%.2f", ratio), memory, r.verdicts(ratio, mb))
	}
}

func (r *row) verdicts(ratio, mb float64) string {
	var notes []string
	median, added := r.percentile(50), 0.0
	if r.base != nil {
		ratio, added = median/r.base.percentile(50), median-r.base.percentile(50)
		notes = append(notes, fmt.Sprintf("%.2f× (%+.3f ms) of %q", ratio, added, r.base.name))
	}
	for _, target := range []struct {
		got, limit float64
		unit       string
	}{{ratio, r.maxRatio, "×"}, {added, milliseconds(r.maxAdded), " ms added"}, {median / 1000, r.maxTime.Seconds(), " s"}, {mb, r.maxMB, " MB"}} {
		if target.limit == 0 {
			continue
		}
		verdict := "meets"
		if target.got > target.limit {
			verdict = "MISSES"
		}
		notes = append(notes, fmt.Sprintf("%s %g%s", verdict, target.limit, target.unit))
	}
	return strings.Join(notes, ", ")
}
