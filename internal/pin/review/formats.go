package review

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/policy"
)

const ruleRelayed = "pin-relayed"

// notes returns what is worth saying about a server but fails no check.
func (rp reporter) notes(r *standing.Result) []scan.Finding {
	var notes []scan.Finding
	note := func(rule string, severity scan.Severity, message, advice string) *scan.Finding {
		notes = append(notes, scan.Finding{
			Rule: rule, Severity: severity, Server: r.Server.Name, Message: message, Advice: advice, File: rp.m.Short(r.Slot.Path), Line: 1,
		})
		return &notes[len(notes)-1]
	}
	if r.Overdue(rp.now) {
		message := "its review is overdue since " + r.Pinned.ReviewBy
		if r.Pinned.Owner != "" {
			message += "; the owner is " + show.Line(r.Pinned.Owner)
		}
		note("pin-overdue", scan.Low, message, "vet it again, then: "+r.Slot.Command("pin")+" --review-by DATE")
	}
	if s := r.Sighting(rp.m); s != nil && r.Pinned != nil {
		message := fmt.Sprintf("on %s it served Claude Code something else, through the relay: %s", s.When(), s.Drift)
		note(ruleRelayed, scan.Medium, message, "unless you have restored it since, it answers by who asks; to review that text: "+r.Slot.Command("pin")).Detail = difference(s.Drift)
	}
	if r.Unrecorded != nil {
		note("pin-history", scan.Low, "its history could not be written: "+r.Unrecorded.Error(), "check that "+rp.m.Short(rp.m.StateDir)+" can be written")
	}
	return notes
}

// allFindings returns a check as findings, with one for each changed item or one for each server.
func (rp reporter) allFindings(results []standing.Result, problems []claude.Problem, byItem bool) []scan.Finding {
	var all []scan.Finding
	for _, p := range problems {
		f := scan.Finding{Rule: "configuration", Severity: scan.Low, Server: p.Server, Message: p.Message, Advice: p.Hint, File: rp.m.Short(p.File), Line: p.Line}
		if p.Broken {
			f.Severity = scan.High
		}
		all = append(all, f)
	}
	for i := range results {
		all = append(append(all, rp.verdictFindings(&results[i], byItem)...), rp.notes(&results[i])...)
	}
	return all
}

func (rp reporter) verdictFindings(r *standing.Result, byItem bool) []scan.Finding {
	f := scan.Finding{Rule: "pin-" + status(r), Severity: scan.High, Server: r.Server.Name, File: rp.m.Short(r.Server.File), Line: r.Server.Line}
	f.Message, f.Advice = answer(r)
	if f.Line == 0 || r.Facts.Status == policy.PinBroken || r.Served != nil {
		f.File, f.Line = rp.m.Short(r.Slot.Path), 1
	}
	switch status(r) {
	case "ok", "skipped":
		return nil
	case "unverified":
		f.Severity = scan.Medium
		return []scan.Finding{f}
	case "unpinned", "denied":
		return []scan.Finding{f}
	}
	var found []scan.Finding
	lines := pinLines(r)
	locate := func(f *scan.Finding) {
		if n := lines[subjectOf(*f)]; n > 0 && r.Served != nil {
			f.Line = n
		}
	}
	for i, c := range r.Drift {
		if !byItem {
			f.Detail = difference(r.Drift)
			found = append(found, f)
			break
		}
		one := f
		one.Message, one.Detail = c.Item().String()+" "+string(c.How)+" since it was pinned", difference(r.Drift[i:i+1])
		if it := c.Item(); it.Kind == pin.KindTool {
			one.Tool = it.Name
		} else if it.Kind == pin.KindPrompt {
			one.Prompt = it.Name
		}
		locate(&one)
		found = append(found, one)
	}
	for _, scanned := range scanDrift(r.Pinned, r.Served, r.Drift) {
		scanned.File, scanned.Line = f.File, f.Line
		locate(&scanned)
		found = append(found, scanned)
	}
	return found
}

// pinLines returns the line of each item's hash in the pin file, as hookpin writes it.
func pinLines(r *standing.Result) map[subject]int {
	lines := map[subject]int{}
	if r.Pinned.Script {
		return lines
	}
	data, _ := r.Pinned.Encode() // without it, findings point at line 1
	at := map[string]int{}
	for n, s := range bytes.Split(data, []byte("\n")) {
		if hash, ok := bytes.CutPrefix(bytes.TrimSpace(s), []byte(`"hash": `)); ok {
			at[string(bytes.Trim(hash, `"`))] = n + 1
		}
	}
	for _, it := range r.Pinned.Items {
		lines[subject{it.Kind, it.Name}] = at[it.Hash]
	}
	return lines
}

// difference returns a drift as plain text.
func difference(drift pin.Drift) string {
	var b strings.Builder
	page{&b, show.Style{Width: 100}}.drift(drift, nil)
	return strings.TrimSpace(b.String())
}

type serverReport struct {
	Name     string         `json:"name"`
	Source   string         `json:"source"`
	Status   string         `json:"status"`
	Summary  string         `json:"summary"`
	Pin      string         `json:"pin"`
	Pinned   string         `json:"pinned,omitempty"`
	Served   string         `json:"served,omitempty"`
	Owner    string         `json:"owner,omitempty"`
	ReviewBy string         `json:"review_by,omitempty"`
	Overdue  bool           `json:"overdue,omitempty"`
	Changes  []changeReport `json:"changes,omitempty"`
}

type changeReport struct {
	Kind   string          `json:"kind"`
	Name   string          `json:"name,omitempty"`
	Change pin.How         `json:"change"`
	Pinned json.RawMessage `json:"pinned,omitempty"`
	Served json.RawMessage `json:"served,omitempty"`
}

func (rp reporter) json(results []standing.Result, problems []claude.Problem) error {
	report := struct {
		Servers  []serverReport `json:"servers"`
		Findings []scan.Finding `json:"findings"`
	}{[]serverReport{}, append([]scan.Finding{}, rp.allFindings(results, problems, true)...)}
	for i := range results {
		r := &results[i]
		s := serverReport{
			Name: r.Server.Name, Source: r.Server.Source, Status: status(r), Pin: rp.m.Short(r.Slot.Path),
			Pinned: r.Pinned.Hash(), Served: r.Served.Hash(), Overdue: r.Overdue(rp.now),
		}
		s.Summary, _ = answer(r)
		if r.Pinned != nil {
			s.Owner, s.ReviewBy = r.Pinned.Owner, r.Pinned.ReviewBy
		}
		for _, c := range r.Drift {
			s.Changes = append(s.Changes, changeReport{c.Item().Kind.String(), c.Item().Name, c.How, []byte(c.Pinned.JSON), []byte(c.Served.JSON)})
		}
		report.Servers = append(report.Servers, s)
	}
	encoder := json.NewEncoder(rp.w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
