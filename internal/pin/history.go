package pin

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

// What says what happened to a server's definitions.
type What string

// The events of a history.
const (
	Listed   What = "listed"   // served to hookpin's own connection
	Relayed  What = "relayed"  // served to Claude Code, through the relay
	Accepted What = "approved" // as it is stored, and in JSON
	Refused  What = "refused"
)

// String returns the word that a person reads.
func (w What) String() string {
	if w == Accepted {
		return "accepted"
	}
	return string(w)
}

const eventVersion = 1

// An Event is one line of a server's history.
type Event struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	What    What      `json:"what"`
	Hash    string    `json:"hash"` // of the definitions, which Recall returns
	// Pin tells which pin file was in force for a relayed listing: the start of its SHA-256.
	Pin string `json:"pin,omitempty"`
}

// historyDir holds the events and, in the pin format, a snapshot of each set of definitions that they name.
func (s Slot) historyDir() string {
	scope := s.source
	if s.source == claude.Project || s.source == claude.Local {
		scope = filepath.Join(scope, projectName(s.machine))
	}
	return filepath.Join(s.machine.StateDir, "history", scope, FileName(s.Server))
}

func (s Slot) eventsPath() string { return filepath.Join(s.historyDir(), "events.jsonl") }

func (s Slot) snapshotPath(hash string) string {
	return filepath.Join(s.historyDir(), fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(hash))))
}

// maxDaily keeps a server that changes all the time from filling the disk.
const maxDaily = 100

// Record adds to the history. Serving the same thing again adds one line a day.
func (s Slot) Record(what What, p *Pin, now time.Time) error {
	event := Event{Version: eventVersion, Time: now.Truncate(time.Second), What: what, Hash: p.Hash()}
	if what == Relayed {
		event.Pin = s.pinDigest()
	}
	earlier, err := s.History()
	if err != nil {
		return err
	}
	if event.repeats(earlier) {
		return nil
	}
	dayIsFull := len(earlier) >= maxDaily && earlier[len(earlier)-maxDaily].Day() == event.Day()
	if dayIsFull && event.Served() {
		return fmt.Errorf("the history already has %d entries for today", maxDaily)
	}
	if err := s.saveSnapshot(event.Hash, p.Items); err != nil {
		return err
	}
	return s.appendEvent(event)
}

// saveSnapshot stores the items under their hash, unless they are there already.
func (s Slot) saveSnapshot(hash string, items []Item) error {
	path := s.snapshotPath(hash)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	snapshot := Pin{Server: s.Server, Items: items}
	data, err := snapshot.Encode()
	if err != nil {
		return err
	}
	return files.WritePrivate(path, data)
}

func (s Slot) appendEvent(event Event) error {
	line, err := json.Marshal(event)
	if err != nil {
		return err
	}
	f, err := files.OpenPrivate(s.eventsPath(), os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	// The line end comes first, so that a line that was cut short does not spoil the next.
	_, err = f.Write(append([]byte("\n"), line...))
	return errors.Join(err, f.Close())
}

// repeats reports whether the last event of this sort says the same on the same day, with no person's answer since.
func (e Event) repeats(earlier []Event) bool {
	for _, last := range slices.Backward(earlier) {
		if last.What == e.What {
			return last.Hash == e.Hash && last.Pin == e.Pin && last.Day() == e.Day()
		}
		if !last.Served() {
			return false
		}
	}
	return false
}

// Served reports whether the event is the server's doing, not a person's.
func (e Event) Served() bool { return e.What == Listed || e.What == Relayed }

// Day returns the event's date in local time.
func (e Event) Day() string { return e.Time.Local().Format(time.DateOnly) }

// History returns the events, oldest first. It skips a damaged line.
func (s Slot) History() ([]Event, error) {
	data, err := files.Read(s.eventsPath(), maxFile)
	if files.Missing(err) {
		return nil, nil
	}
	var events []Event
	for line := range strings.Lines(string(data)) {
		var e Event
		damaged := json.Unmarshal([]byte(line), &e) != nil
		if e.Version > eventVersion {
			err := fmt.Errorf("the history in %s cannot be read: %w", s.historyDir(), ErrNewer)
			return nil, show.Hint(err, "upgrade hookpin")
		}
		if !damaged && e.Hash != "" {
			events = append(events, e)
		}
	}
	return events, err
}

// Recall returns the definitions that the history keeps under a hash.
func (s Slot) Recall(hash string) (*Pin, error) {
	path := s.snapshotPath(hash)
	p, err := readPin(path)
	if err == nil && p.Hash() != hash {
		err = errors.New("it holds other definitions")
	}
	if err != nil {
		return nil, fmt.Errorf("the history's copy %s cannot be read: %w", path, err)
	}
	return p, nil
}

// AcceptedHere reports whether this is the launch that the person last accepted on this machine.
func (s Slot) AcceptedHere(launch Item) bool {
	events, _ := s.History() // an unreadable history shows no acceptance
	for _, e := range slices.Backward(events) {
		if e.What == Accepted {
			p, _ := s.Recall(e.Hash) // if it is lost, p is nil and every launch differs
			_, differs := p.Judge(launch)
			if differs || !p.LacksValues() {
				return !differs
			}
			// That acceptance was of names only, so it does not cover values that someone else has pinned since.
			current, _ := s.Load()
			return current.LacksValues()
		}
	}
	return false
}

// pinDigest identifies the content of the pin file.
func (s Slot) pinDigest() string {
	data, _ := files.Read(s.Path, maxFile) // a missing pin gets the digest of an empty file
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// LastRelayed returns what the server last served through the relay, or nil if
// that is out of date: the pin has changed since, or hookpin's own connection
// was served the same and has since been served something else.
func (s Slot) LastRelayed() (*Pin, time.Time) {
	events, _ := s.History() // an unreadable history has nothing to offer
	listedSince := map[string]bool{}
	for _, e := range slices.Backward(events) {
		if e.What == Listed {
			listedSince[e.Hash] = true
		}
		if e.What != Relayed {
			continue
		}
		serverMovedOn := listedSince[e.Hash] && len(listedSince) > 1
		if serverMovedOn || e.Pin != s.pinDigest() {
			break
		}
		p, _ := s.Recall(e.Hash)
		return p, e.Time
	}
	return nil, time.Time{}
}
