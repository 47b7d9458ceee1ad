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

	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

// What says what happened to a server's definitions.
type What string

// The events of a history.
const (
	Listed   What = "listed"  // served to hookpin's own connection
	Relayed  What = "relayed" // served to Claude Code, through the relay
	Approved What = "approved"
	Refused  What = "refused"
)

// An Event is one line of a server's history.
type Event struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	What    What      `json:"what"`
	Hash    string    `json:"hash"` // of the definitions, which Recall returns
	// Pin tells which pin file was in force for a relayed listing: the start of its SHA-256.
	Pin string `json:"pin,omitempty"`
}

// historyDir holds events.jsonl and, in the pin format, each set of definitions that it names.
func (s Slot) historyDir() string {
	scope := s.source
	if s.source == "project" || s.source == "local" {
		scope = filepath.Join(scope, projectName(s.machine))
	}
	return filepath.Join(s.machine.StateDir, "history", scope, FileName(s.Server))
}

func (s Slot) keptPath(hash string) string {
	return filepath.Join(s.historyDir(), fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(hash))))
}

// maxDaily keeps a server that changes all the time from filling the disk.
const maxDaily = 100

// Record adds to the history. Serving the same thing again adds one line a day.
func (s Slot) Record(what What, p *Pin, now time.Time) error {
	event := Event{Version: version, Time: now.Truncate(time.Second), What: what, Hash: p.Hash()}
	if what == Relayed {
		event.Pin = s.digest()
	}
	events, err := s.History()
	if err != nil || event.repeats(events) {
		return err
	}
	if n := len(events) - maxDaily; event.Served() && n >= 0 && events[n].Day() == event.Day() {
		return fmt.Errorf("the history already has %d entries for today", maxDaily)
	}
	if _, err := os.Stat(s.keptPath(event.Hash)); err != nil {
		data, err := (&Pin{Server: s.Server, Items: p.Items}).Encode()
		if err == nil {
			err = files.WritePrivate(s.keptPath(event.Hash), data)
		}
		if err != nil {
			return err
		}
	}
	line, err := json.Marshal(event)
	if err != nil {
		return err
	}
	f, err := files.OpenPrivate(filepath.Join(s.historyDir(), "events.jsonl"), os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	// The line end comes first, so that a line cut short does not take the next with it.
	_, err = f.Write(append([]byte("\n"), line...))
	return errors.Join(err, f.Close())
}

func (e Event) repeats(earlier []Event) bool {
	for _, last := range slices.Backward(earlier) {
		if !last.Served() || last.What == e.What {
			return last.What == e.What && last.Hash == e.Hash && last.Pin == e.Pin && last.Day() == e.Day()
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
	data, err := files.Read(filepath.Join(s.historyDir(), "events.jsonl"), maxFile)
	if files.Missing(err) {
		return nil, nil
	}
	var events []Event
	for line := range strings.Lines(string(data)) {
		var e Event
		damaged := json.Unmarshal([]byte(line), &e) != nil
		if e.Version > version {
			return nil, show.Hint(fmt.Errorf("the history in %s cannot be read: %w", s.historyDir(), ErrNewer), "upgrade hookpin")
		}
		if !damaged && e.Hash != "" {
			events = append(events, e)
		}
	}
	return events, err
}

// Recall returns the definitions that the history keeps under a hash.
func (s Slot) Recall(hash string) (*Pin, error) {
	data, err := files.Read(s.keptPath(hash), maxFile)
	var p *Pin
	if err == nil {
		p, err = Decode(data)
	}
	if err == nil && p.Hash() != hash {
		err = errors.New("it holds other definitions")
	}
	if err != nil {
		return nil, fmt.Errorf("the history's copy %s cannot be read: %w", s.keptPath(hash), err)
	}
	return p, nil
}

// ApprovedHere reports whether this is the launch that the person last approved on this machine.
func (s Slot) ApprovedHere(launch Item) bool {
	events, _ := s.History() // an unreadable history shows no approval
	for _, e := range slices.Backward(events) {
		if e.What == Approved {
			p, _ := s.Recall(e.Hash)
			_, differs := p.Judge(launch)
			return !differs
		}
	}
	return false
}

func (s Slot) digest() string {
	data, _ := files.Read(s.Path, maxFile) // no pin is a state like any other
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
		if e.Pin != s.digest() || listedSince[e.Hash] && len(listedSince) > 1 {
			break
		}
		p, _ := s.Recall(e.Hash)
		return p, e.Time
	}
	return nil, time.Time{}
}
