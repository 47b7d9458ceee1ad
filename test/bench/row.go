//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const minRounds = 3

// The ratios that count as "no slower" and as "ten times as long", with room for noise.
const (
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

func (r *row) within(ratio float64) *row {
	r.maxRatio = ratio
	return r
}

func (r *row) beside(base *row) *row {
	r.base = base
	return r
}

func (r *row) underMB(mb float64) *row {
	r.maxMB = mb
	return r
}

// interleave samples the rows in rounds, each in a new order, until the budget is spent.
func interleave(rows []*row, budget time.Duration) {
	for _, r := range rows {
		r.sample() // Warms the caches.
	}
	start := time.Now()
	for round := 0; round < minRounds || time.Since(start) < budget; round++ {
		for _, i := range rand.Perm(len(rows)) {
			rows[i].samples = append(rows[i].samples, rows[i].sample())
		}
	}
}

// percentile is in milliseconds.
func (r *row) percentile(p int) float64 {
	sorted := slices.Sorted(slices.Values(r.samples))
	return milliseconds(sorted[len(sorted)*p/100])
}

func (r *row) median() float64 { return r.percentile(50) }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// printRows prints a case's table. The first row must be the empty program.
func printRows(rows []*row) {
	const layout = "  %-26s %10s %10s %8s %8s  %s\n"
	empty := rows[0]
	fmt.Printf(layout, fmt.Sprint(len(empty.samples), " rounds"), "median ms", "p90 ms", "× empty", "peak MB", "")
	for _, r := range rows {
		var mb float64
		memory := "-"
		if r.peakMB != nil {
			mb = r.peakMB()
			memory = fmt.Sprintf("%.1f", mb)
		}
		ratio := r.median() / empty.median()
		fmt.Printf(layout, r.name,
			fmt.Sprintf("%.3f", r.median()),
			fmt.Sprintf("%.3f", r.percentile(90)),
			fmt.Sprintf("%.2f", ratio),
			memory,
			r.notes(ratio, mb))
	}
}

// notes compares the row with its base, and says which targets it meets. ratio is that to the empty program.
func (r *row) notes(ratio, mb float64) string {
	var notes []string
	var added float64
	if r.base != nil {
		ratio = r.median() / r.base.median()
		added = r.median() - r.base.median()
		notes = append(notes, fmt.Sprintf("%.2f× (%+.3f ms) of %q", ratio, added, r.base.name))
	}
	targets := []struct {
		got, limit float64
		unit       string
	}{
		{ratio, r.maxRatio, "×"},
		{added, milliseconds(r.maxAdded), " ms added"},
		{r.median() / 1000, r.maxTime.Seconds(), " s"},
		{mb, r.maxMB, " MB"},
	}
	for _, target := range targets {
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
