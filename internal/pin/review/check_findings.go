package review

import (
	"fmt"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/policy"
)

// ruleRelayed is the rule of the note that the relay has seen other text than the check did.
const ruleRelayed = "pin-relayed"

// A granularity says how many findings a changed server gets.
type granularity int

const (
	perServer granularity = iota // one, with the whole difference
	perItem                      // one for each item that differs, at that item's line in the pin
)

// findings returns the whole check as findings, for the formats other than text.
func (cp checkPrinter) findings(g granularity) []scan.Finding {
	var all []scan.Finding
	for _, problem := range cp.problems {
		all = append(all, problemFinding(problem))
	}
	for _, r := range cp.results {
		switch statusOf(r) {
		case statusOK, statusSkipped:
			// There is no fault to report.
		case statusChanged:
			all = append(all, cp.driftFindings(r, cp.statusFinding(r), g)...)
		default:
			all = append(all, cp.statusFinding(r))
		}
		all = append(all, cp.notes(r)...)
	}
	return all
}

func problemFinding(problem claude.Problem) scan.Finding {
	f := scan.Finding{
		Rule:     "configuration",
		Severity: scan.Low,
		Server:   problem.Server,
		Message:  problem.Message,
		Advice:   problem.Hint,
		File:     problem.File,
		Line:     problem.Line,
	}
	if problem.Broken {
		f.Severity = scan.High
	}
	return f
}

// statusFinding returns the finding for a server that failed its check.
// It points at the pin if the fault is there or in what was served, and otherwise at the server's entry.
func (cp checkPrinter) statusFinding(r standing.Result) scan.Finding {
	status := statusOf(r)
	summary, hint := summarize(r)
	f := scan.Finding{
		Rule:     "pin-" + string(status),
		Severity: scan.High,
		Server:   r.Server.Name,
		Message:  summary,
		Advice:   hint,
		File:     cp.machine.Short(r.Slot.Path),
		Line:     1,
	}
	if status == statusUnverified {
		f.Severity = scan.Medium
	}
	isAboutPin := r.Facts.Status == policy.PinBroken || r.Served != nil
	entryIsInFile := r.Server.Line != 0
	if entryIsInFile && !isAboutPin {
		f.File = cp.machine.Short(r.Server.File)
		f.Line = r.Server.Line
	}
	return f
}

// driftFindings returns the findings for a changed server: copies of base
// that show the difference, and then what the scanner finds in the new text.
func (cp checkPrinter) driftFindings(r standing.Result, base scan.Finding, g granularity) []scan.Finding {
	inText := scanDrift(r.Pinned, r.Served, r.Drift)
	base.Advice = withAddHint(base.Advice, r, inText)
	var lines map[itemID]int
	if r.Served != nil { // Otherwise only the launch differs, and base may point at the server's entry.
		lines = hashLines(r.Pinned)
	}
	located := func(f scan.Finding) scan.Finding {
		f.File = base.File
		f.Line = base.Line
		id := itemOfFinding(f)
		_, f.NamePinned = r.Pinned.Find(id.kind, id.name)
		if line := lines[id]; line > 0 {
			f.Line = line
		}
		return f
	}

	var found []scan.Finding
	if g == perServer {
		whole := base
		whole.Detail = driftText(r.Drift)
		found = append(found, whole)
	} else {
		for _, c := range r.Drift {
			found = append(found, located(cp.changeFinding(base, c)))
		}
	}
	for _, f := range inText {
		found = append(found, located(f))
	}
	return found
}

// changeFinding returns f, narrowed from a server to one of its changes.
func (cp checkPrinter) changeFinding(f scan.Finding, c pin.Change) scan.Finding {
	item := c.Item()
	f.Message = fmt.Sprintf("%s %s since it was pinned", cp.itemToShow(c), c.How)
	f.Detail = driftText(pin.Drift{c})
	switch item.Kind {
	case pin.KindTool:
		f.Tool = item.Name
	case pin.KindPrompt:
		f.Prompt = item.Name
	}
	return f
}

// hashLines returns the line of each item's hash in the pin file, as hookpin writes it.
func hashLines(p *pin.Pin) map[itemID]int {
	if p.Script {
		return nil
	}
	data, _ := p.Encode() // If this fails, findings point at line 1.
	lineOfHash := map[string]int{}
	for i, line := range strings.Split(string(data), "\n") {
		if quoted, ok := strings.CutPrefix(strings.TrimSpace(line), `"hash": `); ok {
			lineOfHash[strings.Trim(quoted, `",`)] = i + 1
		}
	}
	lines := map[itemID]int{}
	for _, item := range p.Items {
		lines[idOf(item)] = lineOfHash[item.Hash]
	}
	return lines
}

// notes returns what is worth saying about a server but fails no check.
func (cp checkPrinter) notes(r standing.Result) []scan.Finding {
	pinCommand := r.Slot.Command("pin")
	var notes []scan.Finding
	if r.Overdue(cp.now) {
		message := "its review is overdue since " + r.Pinned.ReviewBy
		if r.Pinned.Owner != "" {
			message += "; the owner is " + show.Line(r.Pinned.Owner)
		}
		notes = append(notes, scan.Finding{
			Rule:     "pin-overdue",
			Severity: scan.Low,
			Message:  message,
			Advice:   "vet it again, then: " + pinCommand + " --review-by DATE",
		})
	}
	if r.NeedsRelay() && r.Served != nil && cp.machine.RunDir == "" {
		notes = append(notes, scan.Finding{
			Rule:     "pin-not-held",
			Severity: scan.Low,
			Message:  "the check ran the pinned release, but Claude Code runs the newest, because it is not relayed",
			Advice:   r.Slot.Command("wrap"),
		})
	}
	sighting := r.Sighting(cp.machine)
	if sighting != nil && r.Pinned != nil {
		message := fmt.Sprintf("on %s it served Claude Code something else, through the relay: %s",
			sighting.When(), sighting.Drift)
		notes = append(notes, scan.Finding{
			Rule:     ruleRelayed,
			Severity: scan.Medium,
			Message:  message,
			Detail:   driftText(sighting.Drift),
			Advice:   "unless you have restored it since, it answers by who asks; to review that text: " + pinCommand,
		})
	}
	if r.Unrecorded != nil {
		notes = append(notes, scan.Finding{
			Rule:     "pin-history",
			Severity: scan.Low,
			Message:  "its history could not be written: " + r.Unrecorded.Error(),
			Advice:   "check that " + cp.machine.Short(cp.machine.StateDir) + " can be written",
		})
	}

	for i := range notes {
		notes[i].Server = r.Server.Name
		notes[i].File = cp.machine.Short(r.Slot.Path)
		notes[i].Line = 1
	}
	return notes
}
