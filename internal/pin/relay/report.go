package relay

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// A reporter tells of what a gate holds: the hook through the record, people
// through stderr and the audit log, and "hookpin pin" through the history.
// None of that can stop the relay.
type reporter struct {
	*gate
	stderr io.Writer
	writer *standing.Writer // nil if the record cannot be kept

	last   *standing.Record
	logged map[standing.Item]bool // of the last record
	unkept bool                   // something was served that the history does not have
}

func (r *reporter) warn(format string, args ...any) {
	fmt.Fprintf(r.stderr, "hookpin: %s: %s\n", show.Line(r.server.Name), show.Block(fmt.Sprintf(format, args...)))
}

func (r *reporter) record(drift pin.Drift) standing.Record {
	record := standing.Record{Source: r.server.Source}
	if why := r.why(); why != "" {
		record.Status, record.Cause = r.status(), why
	} else if r.failure != nil {
		record.Status, record.Cause = standing.Unverified, mcp.Cause(r.failure)
	}
	strict := r.strict()
	for _, c := range drift {
		record.Items = append(record.Items, standing.Item{
			Kind: c.Item().Kind.String(), Name: c.Item().Name, Pinned: c.Pinned.Hash, Served: c.Served.Hash, Withheld: strict,
		})
	}
	return record
}

// publish reports what has changed since it was last called. It comes before
// the client hears of a listing, so the hook knows of a tool before any call to it.
func (r *reporter) publish() {
	drift := r.drift()
	record := r.record(drift)
	if r.last != nil && reflect.DeepEqual(*r.last, record) {
		return
	}
	if r.writer != nil {
		if err := r.writer.Write(record); err != nil {
			// A stale record would vouch for too much. With none, the hook checks the server itself.
			r.warn("the hook cannot be told of this relay: %v", err)
			r.closeRecord()
		}
	}
	if record.Status != standing.Changed && record.Status != "" && (r.last == nil || r.last.Cause != record.Cause) {
		r.reportServer(record)
	}
	r.last = &record
	if r.status() == standing.Changed {
		r.reportItems(drift, record.Items)
	}
}

func (r *reporter) reportServer(record standing.Record) {
	switch {
	case r.why() == "":
		r.warn("%v", r.failure)
	case record.Status == standing.Denied:
		r.warn("nothing is served: %s", record.Cause)
	case !r.strict():
	case r.pinErr != nil:
		r.warn("nothing is served: %v", r.pinErr)
	default:
		r.warn("nothing is served: %s\nhint: review it with %q", record.Cause, r.slot.Command("pin"))
	}
	r.log(audit.Entry{Status: string(record.Status), Note: record.Cause})
}

func (r *reporter) reportItems(drift pin.Drift, items []standing.Item) {
	logged, fresh := map[standing.Item]bool{}, false
	for i, item := range items {
		if logged[item] = true; r.logged[item] {
			continue
		}
		entry := audit.Entry{Status: string(standing.Changed), Pinned: item.Pinned, Served: item.Served, Note: item.Kind + " " + string(drift[i].How)}
		if item.Name != "" {
			entry.Tool = claude.ToolName(r.server.Name, item.Name)
		}
		r.log(entry)
		fresh = true
	}
	if r.logged = logged; fresh && r.strict() {
		r.warn("withheld, since it differs from the pin: %s\nhint: %q shows the difference, and %q approves it",
			drift, r.slot.Command("check"), r.slot.Command("pin"))
	}
}

func (r *reporter) log(entry audit.Entry) {
	entry.Event, entry.Project, entry.Server = audit.EventRelay, r.machine.Root, r.server.Name
	entry.Session, entry.Decision = r.machine.Env.Get("CLAUDE_CODE_SESSION_ID"), r.effect().String()
	if entry.Status == string(standing.Denied) {
		entry.Rules = []string{"servers"}
	} else if r.effect() > policy.Approve {
		entry.Rules = []string{"pins"}
	}
	err := audit.Append(r.machine.StateDir, entry)
	if r.machine.RunDir != "" {
		err = cmp.Or(audit.Append(r.machine.RunDir, entry), err)
	}
	if err != nil {
		r.warn("the audit log cannot be written: %v", err)
	}
}

// keep adds what was served to the pin history.
func (r *reporter) keep() {
	if !r.unkept {
		return
	}
	r.unkept = false
	r.publish() // a listing may have been left half read
	if err := r.slot.Record(pin.Relayed, r.asServed(), time.Now()); err != nil {
		r.warn("what the server served cannot be kept for review: %v", err)
	}
}

func (r *reporter) closeRecord() {
	if r.writer != nil {
		r.writer.Close()
		r.writer = nil
	}
}
