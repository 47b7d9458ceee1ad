package standing

import (
	"cmp"
	"slices"
	"time"

	"hookpin/internal/pin"
	"hookpin/internal/store/machine"
)

// A Sighting is what a server served to Claude Code, through the relay.
type Sighting struct {
	Served *pin.Pin
	Drift  pin.Drift // from the pin
	Time   time.Time
	// Live is set if a running relay is still being served it. If not, the server may have been restored since.
	Live bool
}

// When returns the sighting's time for a message.
func (s *Sighting) When() string { return s.Time.Local().Format("2006-01-02 15:04") }

// Sighting returns the relay's last sighting of the server, or nil if there is
// none, or it is accepted, or it is what the server served just now.
func (r Result) Sighting(m *machine.Machine) *Sighting {
	seen, when := r.Slot.LastRelayed()
	launch, _ := seen.Find(pin.KindLaunch, "")
	if seen == nil || launch.Hash != r.Launch.Hash {
		return nil
	}
	complete(seen, cmp.Or(r.Served, r.Pinned))
	drift := pin.Compare(r.Pinned, seen)
	if seen.Hash() == r.Served.Hash() || !drift.Unaccepted() {
		return nil
	}
	reported := changesInRunningRelays(m)
	live := slices.ContainsFunc(drift, func(c pin.Change) bool {
		return reported[hashChange{pinned: c.Pinned.Hash, served: c.Served.Hash}]
	})
	return &Sighting{Served: seen, Drift: drift, Time: when, Live: live}
}

// WithSighting returns the result with what the relay saw in place of what the check was served.
func (r Result) WithSighting(s *Sighting) Result {
	r.Relayed = true
	return r.withServed(s.Served)
}

// complete adds to seen, a listing from the history, what only a fresh listing or the pin has.
func complete(seen, known *pin.Pin) {
	if known == nil || known.Script {
		return
	}
	for i, item := range seen.Items {
		// A fresh item knows this machine's folders, which its comparison with the pin needs. A stored one does not.
		fresh, _ := known.Find(item.Kind, item.Name)
		if fresh.Hash == item.Hash {
			seen.Items[i] = fresh
		}
	}
	// The client does not always ask for the prompts, and they must not look removed.
	if len(seen.Of(pin.KindPrompt)) == 0 {
		seen.Items = append(seen.Items, known.Of(pin.KindPrompt)...)
	}
}
