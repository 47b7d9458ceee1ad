package report

import (
	"slices"
	"time"

	"hookpin/internal/show"
)

// The timeline's drawing, in SVG units from its top left corner: a row of dots for anomalies, the bars, then the times.
const (
	viewWidth  = 1000
	viewHeight = 210

	dotY      = 14
	dotRadius = 6

	chartLeft   = 50.0
	chartWidth  = 940.0
	chartTop    = 34.0
	chartHeight = 150.0
	chartBottom = chartTop + chartHeight

	countLabelX    = chartLeft - 6
	countLabelDrop = 4 // from a grid line to the foot of its label
	tickLength     = 6
	timeLabelY     = chartBottom + 20

	barGap       = 0.1 // of a slot, on each side
	barWidth     = 1 - 2*barGap
	minBarHeight = 3 // so that one denied call among thousands can be seen
)

const (
	minSlots        = 24 // so that a log of one period is not one very wide bar
	maxTimeLabels   = 6
	labelledPercent = 90 // of the width; a label further right would run off the drawing
)

// A chart draws a timeline on a page. It has one slot for each period, the empty ones included.
type chart struct {
	page     *page
	timeline *Timeline
	slots    int
	tallest  int // the most calls in a period
}

// addTimeline draws a timeline that has at least one period.
func (p *page) addTimeline(t *Timeline, anomalies []*Anomaly) {
	busiest := slices.MaxFunc(t.Periods, func(a, b Period) int { return a.Calls - b.Calls })
	c := chart{page: p, timeline: t, slots: max(t.span(), minSlots), tallest: busiest.Calls}

	p.add(`<h2>Timeline</h2><div class="scroll"><svg viewBox="0 0 %s %s" aria-label="Calls over time">`,
		viewWidth, viewHeight)
	c.addGridLine(chartBottom, 0)
	c.addGridLine(chartTop, c.tallest)
	c.addTimeLabels()
	for _, period := range t.Periods {
		c.addBar(period)
	}
	for i, anomaly := range slices.Backward(anomalies) { // the gravest are drawn last, on top
		c.addDot(i, anomaly)
	}
	p.add(`</svg></div><p class="legend">` +
		`<span class="passed">passed</span><span class="ask">asked</span><span class="deny">denied</span>`)
	p.add(`Each bar is %s. A dot marks the first time of an anomaly.</p>`, describeSeconds(int(t.Seconds)))
}

func (c chart) slotWidth() float64 { return chartWidth / float64(c.slots) }

func (c chart) slotLeft(slot int) float64 { return chartLeft + float64(slot)*c.slotWidth() }

// coordinate drops the digits that no screen could show.
func coordinate(x float64) float32 { return float32(x) }

func (c chart) addGridLine(y float64, calls int) {
	c.page.add(`<path d="M%s %sh%s"/><text x="%s" y="%s" text-anchor="end">%s</text>`,
		chartLeft, y, chartWidth, countLabelX, y+countLabelDrop, calls)
}

func (c chart) addTimeLabels() {
	start := c.timeline.Periods[0].Start.Unix()
	slotsPerLabel := (c.slots + maxTimeLabels - 1) / maxTimeLabels // rounded up
	for slot := 0; slot < c.slots*labelledPercent/100; slot += slotsPerLabel {
		moment := time.Unix(start+int64(slot)*c.timeline.Seconds, 0)
		x := coordinate(c.slotLeft(slot))
		c.page.add(`<path d="M%s %sv%s"/><text x="%s" y="%s">%s</text>`,
			x, chartBottom, tickLength, x, timeLabelY, c.timeLabel(moment))
	}
}

func (c chart) timeLabel(moment time.Time) string {
	if c.timeline.Seconds < secondsPerMinute {
		return moment.Local().Format(time.TimeOnly)
	}
	return clock(moment)
}

// addBar stacks a period's calls, with the denied ones at the bottom.
func (c chart) addBar(period Period) {
	c.page.add(`<g><title>%s: %s, %s asked, %s denied</title>`,
		c.timeLabel(period.Start), show.Count(period.Calls, "call"), period.Ask, period.Deny)
	x := c.slotLeft(c.timeline.index(period.Start)) + c.slotWidth()*barGap
	y := chartBottom
	stack := func(class string, calls int) {
		if calls <= 0 {
			return
		}
		height := max(minBarHeight, chartHeight*float64(calls)/float64(c.tallest))
		y -= height
		c.page.add(`<rect class="%s" x="%s" y="%s" width="%s" height="%s"/>`,
			class, coordinate(x), coordinate(y), coordinate(c.slotWidth()*barWidth), coordinate(height))
	}
	stack("deny", period.Deny)
	stack("ask", period.Ask)
	stack("passed", period.Calls-period.Ask-period.Deny)
	c.page.add(`</g>`)
}

// addDot marks an anomaly, with a link to its row in the table.
func (c chart) addDot(row int, anomaly *Anomaly) {
	// An anomaly in a line that is no call may lie before the first call or after the last.
	slot := min(max(c.timeline.index(anomaly.First), 0), c.slots-1)
	x := c.slotLeft(slot) + c.slotWidth()/2
	c.page.add(`<a href="#anomaly-%s"><circle class="%s" cx="%s" cy="%s" r="%s"><title>%s: %s</title></circle></a>`,
		row, anomaly.Severity, coordinate(x), dotY, dotRadius, anomaly.Kind, anomaly.Subject)
}

func describeSeconds(seconds int) string {
	switch {
	case seconds < secondsPerMinute:
		return show.Count(seconds, "second")
	case seconds < secondsPerHour:
		return show.Count(seconds/secondsPerMinute, "minute")
	case seconds < secondsPerDay:
		return show.Count(seconds/secondsPerHour, "hour")
	}
	return show.Count(seconds/secondsPerDay, "day")
}
