package report

import (
	_ "embed"
	"fmt"
	"html"
	"strings"

	"hookpin/internal/show"
)

//go:embed page.css
var css string

const htmlRows = 500

// A page builds HTML. It stands in for html/template, which makes the linker keep
// every exported method, and so would add 0.2 ms to the start of every hook.
type page struct{ strings.Builder }

// markup is HTML written in this package. Only a constant becomes markup without a
// conversion, so the compiler keeps text from the log out of a format.
type markup string

// add appends a line: format, with each %s replaced by one of values, escaped.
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
		p.addTimeline(&r.Timeline, r.Anomalies[:len(anomalies.rows)])
	}
	p.addTable(anomalies)
	for _, t := range r.tables(htmlRows) {
		p.addTable(t)
	}
	p.add(`</main></body></html>`)
	return p.String()
}

func (p *page) addTable(t table) {
	if len(t.rows) == 0 {
		return
	}
	p.add(`<h2>%s</h2><div class="scroll"><table class="%s"><thead><tr>`, t.title, t.holds)
	for _, column := range t.columns {
		p.add(`<th scope="col">%s</th>`, column)
	}
	p.add(`</tr></thead><tbody>`)
	for i, row := range t.rows {
		if t.holds == holdsAnomalies {
			severity := row[0]
			p.add(`<tr id="anomaly-%s" class="%s">`, i, severity)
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
