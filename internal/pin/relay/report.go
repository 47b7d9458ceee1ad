package relay

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// statusDenied is the audit log's status for a server that [servers] denies.
const statusDenied = "denied"

// maxStrayLine bounds what goes to stderr of a line that the client does not get, in characters.
const maxStrayLine = 2000

// A reporter tells of what a gate holds: the hook through the record, people
// through stderr and the audit log, and "hookpin pin" through the history.
// None of that can stop the relay.
type reporter struct {
	gate   *gate // only read
	stderr io.Writer
	writer *standing.RelayWriter // nil if the record cannot be kept

	failure     error                       // why the server cannot be reached or read
	published   *standing.RelayRecord       // the last record
	loggedItems map[standing.RelayItem]bool // those of the last record
	listed      bool                        // the server has listed its tools, or offers none
	historyDue  bool                        // something was served that the history does not have
}

// newReporter starts the record of the relay for the client with this process id.
func newReporter(g *gate, client int, stderr io.Writer) *reporter {
	rp := &reporter{gate: g, stderr: stderr}
	writer, err := standing.NewRelayWriter(g.machine, client, g.server.Name)
	if err != nil {
		rp.warn("the hook cannot be told of this relay: %v", err)
	}
	rp.writer = writer
	rp.reportReload()
	return rp
}

func (rp *reporter) warn(format string, args ...any) {
	message := show.Block(fmt.Sprintf(format, args...))
	fmt.Fprintf(rp.stderr, "hookpin: %s: %s\n", show.Line(rp.gate.server.Name), message)
}

// passToStderr shows a line of the server's that the client does not get.
func (rp *reporter) passToStderr(line string) {
	fmt.Fprintln(rp.stderr, show.Line(show.Clip(line, maxStrayLine)))
}

// reportReload tells of the pin and the policy that the gate has just read.
func (rp *reporter) reportReload() {
	if rp.gate.policyErr != nil {
		rp.warn("%v", rp.gate.policyErr)
	}
	rp.publish()
}

// setFailure tells why the server cannot be reached or read, or with nil that it can.
func (rp *reporter) setFailure(err error) {
	rp.failure = err
	rp.publish()
}

// publish reports what has changed since it was last called. It comes before
// the client hears of a listing, so the hook knows of a tool before any call to it.
func (rp *reporter) publish() {
	drift := rp.gate.drift()
	record := rp.newRecord(drift)
	previous := rp.published
	if previous != nil && reflect.DeepEqual(*previous, record) {
		return
	}
	rp.published = &record
	rp.writeRecord(record)

	compared := record.Facts.Status == policy.PinOK || record.Facts.Status == policy.PinChanged
	isNews := previous == nil || previous.Facts.Detail != record.Facts.Detail
	if !compared && isNews {
		rp.reportServer(record.Facts)
	}
	// Without a pin every item differs, which is not worth a line each.
	if rp.gate.pinned != nil && !rp.gate.denied() {
		rp.reportItems(drift, record.Items)
	}
}

func (rp *reporter) newRecord(drift pin.Drift) standing.RelayRecord {
	record := standing.RelayRecord{
		Source: rp.gate.server.Source,
		Facts:  rp.gate.facts(),
		Tools:  rp.gate.served[pin.KindTool].MatchingTools(rp.gate.server.Name, rp.gate.pinned),
	}
	if record.Facts.Status == policy.PinOK && rp.failure != nil {
		record.Facts.Status = policy.PinUnverified
		record.Facts.Detail = mcp.Cause(rp.failure)
	}
	mayServe := record.Facts.Status == policy.PinOK || record.Facts.Status == policy.PinUnpinned
	record.Starting = mayServe && !rp.listed
	for _, change := range drift {
		record.Items = append(record.Items, standing.RelayItem{
			Kind:     change.Item().Kind.String(),
			Name:     change.Item().Name,
			Pinned:   change.Pinned.Hash,
			Served:   change.Served.Hash,
			Withheld: rp.gate.strict(),
		})
	}
	return record
}

func (rp *reporter) writeRecord(record standing.RelayRecord) {
	if rp.writer == nil {
		return
	}
	if err := rp.writer.Write(record); err != nil {
		// A stale record would vouch for too much. With none, the hook checks the server itself.
		rp.warn("the hook cannot be told of this relay: %v", err)
		rp.closeRecord()
	}
}

func (rp *reporter) closeRecord() {
	if rp.writer != nil {
		rp.writer.Close()
		rp.writer = nil
	}
}

// reportServer tells of a server that could not be compared with a pin.
func (rp *reporter) reportServer(facts policy.PinFacts) {
	switch {
	case rp.gate.denied():
		rp.warn("nothing is served: %s", facts.Detail)
	case facts.Status == policy.PinUnverified:
		rp.warn("%v", rp.failure)
	case !rp.gate.strict():
	case facts.Status == policy.PinBroken:
		rp.warn("nothing is served: %v", rp.gate.pinErr)
	default:
		rp.warn("nothing is served: %s\nhint: review it with %q", facts.Detail, rp.gate.slot.Command("pin"))
	}
	rp.logStanding(audit.Entry{Status: facts.Status.String(), Note: facts.Detail})
}

// reportItems tells of the changes that the last record did not have. items has one element for each of drift.
func (rp *reporter) reportItems(drift pin.Drift, items []standing.RelayItem) {
	loggedBefore := rp.loggedItems
	rp.loggedItems = map[standing.RelayItem]bool{}
	anyNew := false
	for i, item := range items {
		rp.loggedItems[item] = true
		if loggedBefore[item] {
			continue
		}
		anyNew = true
		entry := audit.Entry{
			Status: policy.PinChanged.String(),
			Pinned: item.Pinned,
			Served: item.Served,
			Note:   item.Kind + " " + string(drift[i].How),
		}
		if item.Name != "" {
			entry.Tool = claude.ToolName(rp.gate.server.Name, item.Name)
		}
		rp.logStanding(entry)
	}
	if anyNew && rp.gate.strict() {
		rp.warn("withheld, since it differs from the pin: %s\nhint: %q shows the difference, and %q accepts it",
			drift, rp.gate.slot.Command("check"), rp.gate.slot.Command("pin"))
	}
}

// logRefusal logs that the client tried to use something that is withheld.
func (rp *reporter) logRefusal(method, tool string) {
	rp.logStanding(audit.Entry{Tool: tool, Status: rp.gate.statusIfDifferent().String(), Note: method + " refused"})
}

// logFiltered logs what the output rules did to the answer to req, or would have done. size is that of the answer.
func (rp *reporter) logFiltered(req request, filtered policy.Filtered, size int) {
	rules := slices.Compact(slices.Sorted(slices.Values(slices.Concat(filtered.Rules, filtered.AuditOnly))))
	if len(rules) == 0 {
		return
	}
	entry := audit.Entry{Tool: req.call.Tool, Rules: rules, ResultBytes: size, Note: req.method + " answer changed"}
	if len(filtered.Rules) == 0 {
		entry.Note = "audit mode: the result was left as it was"
	}
	rp.logEvent(entry)
}

// logStanding logs an event together with the policy's answer on the server.
func (rp *reporter) logStanding(entry audit.Entry) {
	entry.Decision = rp.gate.ifDifferent.Effect.String()
	entry.Rules = rp.gate.ifDifferent.Rules()
	if rp.gate.denied() {
		entry.Status = statusDenied
	}
	rp.logEvent(entry)
}

func (rp *reporter) logEvent(entry audit.Entry) {
	m := rp.gate.machine
	entry.Event = audit.EventRelay
	entry.Project = m.Root
	entry.Server = rp.gate.server.Name
	entry.Session = m.Env.Get("CLAUDE_CODE_SESSION_ID")
	rp.log(entry)
}

// log adds a complete entry to the audit log.
func (rp *reporter) log(entry audit.Entry) {
	const duplicate = false // no other process sees this connection
	audit.Record(rp.gate.machine, entry, duplicate, func(_ string, err error) {
		rp.warn("the audit log cannot be written: %v", err)
	})
}

// catchUp tells of what was served since the history was last saved, such as a listing that was left half read.
func (rp *reporter) catchUp() {
	if rp.historyDue {
		rp.publish()
		rp.saveHistory()
	}
}

// saveHistory adds what was served to the pin history.
func (rp *reporter) saveHistory() {
	rp.historyDue = false
	if err := rp.gate.slot.Record(pin.Relayed, rp.gate.asServed(), time.Now()); err != nil {
		rp.warn("what the server served cannot be kept for review: %v", err)
	}
}
