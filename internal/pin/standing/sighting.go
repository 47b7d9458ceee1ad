package standing

import (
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
// none, or it is approved, or it is what the server served just now.
func (r *Result) Sighting(m *machine.Machine) *Sighting {
	seen, when := r.Slot.LastRelayed()
	if launch, _ := seen.Find(pin.KindLaunch, ""); launch.Hash != r.Launch.Hash {
		return nil
	}
	r.complete(seen)
	drift := pin.Compare(r.Pinned, seen)
	if seen.Hash() == r.Served.Hash() || !drift.Unapproved() {
		return nil
	}
	differing := Differing(m)
	live := slices.ContainsFunc(drift, func(c pin.Change) bool { return differing[[2]string{c.Pinned.Hash, c.Served.Hash}] })
	return &Sighting{seen, drift, when, live}
}

// complete gives a listing from the history what only the check or the pin has.
func (r *Result) complete(seen *pin.Pin) {
	known := r.Served
	if known == nil {
		known = r.Pinned
	}
	if known == nil || known.Script {
		return
	}
	for i, it := range seen.Items {
		// A fresh item knows this machine's places, which a stored one does not.
		if fresh, _ := known.Find(it.Kind, it.Name); fresh.Hash == it.Hash {
			seen.Items[i] = fresh
		}
	}
	if len(seen.Of(pin.KindPrompt)) == 0 { // the client does not always ask for them
		seen.Items = append(seen.Items, known.Of(pin.KindPrompt)...)
	}
}
