package review

import (
	"encoding/json"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
)

// checkJSON is what "hookpin check --format json" prints.
type checkJSON struct {
	Servers  []serverJSON   `json:"servers"`
	Findings []scan.Finding `json:"findings"`
}

type serverJSON struct {
	Name     string       `json:"name"`
	Source   string       `json:"source"`
	Status   checkStatus  `json:"status"`
	Summary  string       `json:"summary"`
	Pin      string       `json:"pin"`              // the pin's file
	Pinned   string       `json:"pinned,omitempty"` // a hash
	Served   string       `json:"served,omitempty"` // a hash
	Owner    string       `json:"owner,omitempty"`
	ReviewBy string       `json:"review_by,omitempty"`
	Overdue  bool         `json:"overdue,omitempty"`
	Changes  []changeJSON `json:"changes,omitempty"`
}

type changeJSON struct {
	Kind   string          `json:"kind"`
	Name   string          `json:"name,omitempty"`
	Change pin.How         `json:"change"`
	Pinned json.RawMessage `json:"pinned,omitempty"` // the definition
	Served json.RawMessage `json:"served,omitempty"` // the definition
}

func (cp checkPrinter) printJSON() error {
	// The lists start out empty and not nil, so that they print as [] and not as null.
	out := checkJSON{Servers: []serverJSON{}, Findings: []scan.Finding{}}
	for _, r := range cp.results {
		out.Servers = append(out.Servers, cp.serverAsJSON(r))
	}
	out.Findings = append(out.Findings, scan.Fit(cp.style, cp.findings(perItem))...)
	return strictjson.WriteIndented(cp.w, out)
}

func (cp checkPrinter) serverAsJSON(r standing.Result) serverJSON {
	summary, _ := summarize(r)
	server := serverJSON{
		Name:    r.Server.Name,
		Source:  r.Server.Source,
		Status:  statusOf(r),
		Summary: summary,
		Pin:     cp.machine.Short(r.Slot.Path),
		Pinned:  r.Pinned.Hash(),
		Served:  r.Served.Hash(),
		Overdue: r.Overdue(cp.now),
	}
	if r.Pinned != nil {
		server.Owner = r.Pinned.Owner
		server.ReviewBy = r.Pinned.ReviewBy
	}
	for _, c := range r.Drift {
		change := changeJSON{Kind: c.Item().Kind.String(), Name: cp.itemToShow(c).Name, Change: c.How}
		if !cp.style.NamesOnly {
			change.Pinned = json.RawMessage(c.Pinned.JSON)
			change.Served = json.RawMessage(c.Served.JSON)
		}
		server.Changes = append(server.Changes, change)
	}
	return server
}
