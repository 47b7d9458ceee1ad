package report

import (
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"hookpin/internal/show"
)

//go:embed page.css
var css string

const htmlRows = 500

// A page builds HTML. It stands in for html/template, which makes the linker
// keep every exported method, and so would slow the start of every hook.
type page struct{ strings.Builder }

// markup is HTML written in this file. A variable of type string does not convert to it unasked.
type markup string

// add appends format, with each of values escaped.
func (p *page) add(format markup, values ...any) {
	for i, value := range values {
		values[i] = html.EscapeString(show.Line(fmt.Sprint(value)))
	}
	fmt.Fprintf(p, string(format)+"\n", values...)
}

// HTML returns the report as one page that loads nothing and runs no script.
func (r *Report) HTML() string {
	var p page
	p.add(`<!doctype html><html lang="en"><head><meta charset="utf-8">`)
	p.add(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`)
	p.add(`<meta name="viewport" content="width=device-width, initial-scale=1"><title>%s</title>`, title)
	p.WriteString("<style>\n" + css + "</style>")
	p.add(`</head><body><main><h1>%s</h1><p>%s</p>`, title, strings.Join(r.summary(), " "))
	anomalies := r.anomalyTable(htmlRows)
	if len(r.Timeline.Periods) > 0 {
		p.timeline(&r.Timeline, r.Anomalies[:len(anomalies.rows)])
	}
	p.table(anomalies, true)
	for _, t := range r.tables(htmlRows) {
		p.table(t, false)
	}
	p.add(`</main></body></html>`)
	return p.String()
}

func (p *page) table(t table, anomalies bool) {
	if len(t.rows) == 0 {
		return
	}
	class := "names"
	if anomalies {
		class = "anomalies"
	} else if t.numbers {
		class = "numbers"
	}
	p.add(`<h2>%s</h2><div class="scroll"><table class="%s"><thead><tr>`, t.title, class)
	for _, column := range t.columns {
		p.add(`<th scope="col">%s</th>`, column)
	}
	p.add(`</tr></thead><tbody>`)
	for i, row := range t.rows {
		if anomalies {
			p.add(`<tr id="anomaly-%s" class="%s">`, i, row[0])
		} else {
			p.add(`<tr>`)
		}
		for _, cell := range row {
			p.add(`<td>%s</td>`, cell)
		}
		p.add(`</tr>`)
	}
	p.add(`</tbody></table></div>`)
	if t.more > 0 {
		p.add(`<p>%s</p>`, t.footnote())
	}
}

// The timeline's drawing, in SVG units: a row of anomalies, the bars, then the times.
const (
	chartLeft, chartWidth = 50.0, 940.0
	chartTop, chartHeight = 34.0, 150.0
	chartBottom           = chartTop + chartHeight
)

func (p *page) timeline(t *Timeline, anomalies []*Anomaly) {
	slots := max(t.index(t.Periods[len(t.Periods)-1].Start)+1, 24)
	step := chartWidth / float64(slots)
	left := func(slot int) float64 { return chartLeft + float64(slot)*step }
	tallest := slices.MaxFunc(t.Periods, func(a, b Period) int { return a.Calls - b.Calls }).Calls
	p.add(`<h2>Timeline</h2><div class="scroll"><svg viewBox="0 0 1000 210" aria-label="Calls over time">`)
	for _, tick := range [...]struct {
		calls int
		y     float64
	}{{0, chartBottom}, {tallest, chartTop}} {
		p.add(`<path d="M%s %sh%s"/><text x="%s" y="%s" text-anchor="end">%s</text>`, chartLeft, tick.y, chartWidth, chartLeft-6, tick.y+4, tick.calls)
	}
	for slot := 0; slot < slots*9/10; slot += (slots + 5) / 6 {
		moment := time.Unix(t.Periods[0].Start.Unix()+int64(slot)*t.Seconds, 0)
		p.add(`<path d="M%s %sv6"/><text x="%s" y="%s">%s</text>`, float32(left(slot)), chartBottom, float32(left(slot)), chartBottom+20, t.label(moment))
	}
	for _, period := range t.Periods {
		p.add(`<g><title>%s: %s, %s asked, %s denied</title>`, t.label(period.Start), show.Count(period.Calls, "call"), period.Ask, period.Deny)
		p.bar(period.Counts, left(t.index(period.Start)), step, tallest)
		p.add(`</g>`)
	}
	for i, a := range slices.Backward(anomalies) { // The gravest are drawn last, on top.
		x := left(min(max(t.index(a.First), 0), slots-1)) + step/2
		p.add(`<a href="#anomaly-%s"><circle class="%s" cx="%s" cy="14" r="6"><title>%s: %s</title></circle></a>`, i, a.Severity, float32(x), a.Kind, a.Subject)
	}
	p.add(`</svg></div><p class="legend"><span class="passed">passed</span><span class="ask">asked</span><span class="deny">denied</span>`)
	p.add(`Each bar is %s. A dot marks the first time of an anomaly.</p>`, t.length())
}

// bar stacks the denied calls at the bottom, and draws even one of them tall enough to see.
func (p *page) bar(c Counts, x, width float64, tallest int) {
	y := chartBottom
	for _, part := range [...]struct {
		class string
		calls int
	}{{"deny", c.Deny}, {"ask", c.Ask}, {"passed", c.Calls - c.Ask - c.Deny}} {
		if part.calls > 0 {
			height := max(3, chartHeight*float64(part.calls)/float64(tallest))
			y -= height
			p.add(`<rect class="%s" x="%s" y="%s" width="%s" height="%s"/>`, part.class, float32(x+width*0.1), float32(y), float32(width*0.8), float32(height))
		}
	}
}

func (t *Timeline) label(moment time.Time) string {
	if t.Seconds < 60 {
		return moment.Local().Format(time.TimeOnly)
	}
	return clock(moment)
}

func (t *Timeline) length() string {
	switch seconds := int(t.Seconds); {
	case seconds < 60:
		return show.Count(seconds, "second")
	case seconds < 3600:
		return show.Count(seconds/60, "minute")
	case seconds < 86400:
		return show.Count(seconds/3600, "hour")
	default:
		return show.Count(seconds/86400, "day")
	}
}
