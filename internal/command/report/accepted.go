package report

import (
	"time"

	"hookpin/internal/pin"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
)

// Acceptances tell the drift that a person has since accepted from the rest. They go by hashes, since the
// acceptance of an upgrade must not cover a poisoned text that came and went before it. The zero value has none.
type Acceptances struct {
	current  map[string]bool      // the hashes of the pins in force, and of their items
	lastTime map[string]time.Time // when each item was last accepted on this machine
	listings map[string][]string  // the hashes of the items of each listing in the history
}

// ReadAcceptances reads the pins and their histories. What cannot be read accepts nothing.
func ReadAcceptances(m *machine.Machine) Acceptances {
	a := Acceptances{current: map[string]bool{}, lastTime: map[string]time.Time{}, listings: map[string][]string{}}
	for _, slot := range allSlots(m) {
		pinned, _ := slot.Load()
		for _, hash := range append(itemHashes(pinned), pinned.Hash()) {
			a.current[hash] = true
		}
		events, _ := slot.History()
		for _, event := range events {
			if _, known := a.listings[event.Hash]; !known {
				listing, _ := slot.Recall(event.Hash)
				a.listings[event.Hash] = itemHashes(listing)
			}
			if event.What != pin.Accepted {
				continue
			}
			for _, hash := range a.listings[event.Hash] {
				a.lastTime[hash] = event.Time
			}
		}
	}
	return a
}

func itemHashes(p *pin.Pin) (hashes []string) {
	if p == nil {
		return nil
	}
	for _, item := range p.Items {
		hashes = append(hashes, item.Hashes()...)
	}
	return hashes
}

// cover reports whether what an entry found to differ has been accepted since. root is the project that was read.
func (a Acceptances) cover(e *audit.Entry, root string) bool {
	if e.Served == "" {
		// Something was removed, or the launch differed. A later pin has settled that.
		return e.Project == root && len(a.current) > 0 && !a.current[e.Pinned]
	}
	served := a.listings[e.Served] // a check logs a whole listing
	if served == nil {
		served = []string{e.Served} // and a relay one item
	}
	// A relay that outlives an upgrade finds at once that the old text, which it is still served, has left the pin.
	const noticeWithin = time.Minute
	justReplaced := e.Time.Sub(a.lastTime[e.Pinned]).Abs() < noticeWithin
	for _, hash := range served {
		when, wasAccepted := a.lastTime[hash]
		inTime := justReplaced || !when.Before(e.Time.Truncate(time.Second))
		accepted := wasAccepted && inTime
		if !a.current[hash] && !accepted {
			return false
		}
	}
	return true
}
