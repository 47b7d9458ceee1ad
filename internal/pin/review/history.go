package review

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// shortHashLength is how much of a hash the list of events shows.
const shortHashLength = 15

// A HistoryQuery narrows a history. With either field set, definitions are shown in full.
type HistoryQuery struct {
	Day  string // what was served on this date, or else last before it
	Hash string // the start of a hash, with or without "h1:"
}

// A History is the part of a server's history that a HistoryQuery asked for.
type History struct {
	Server string      `json:"server"`
	Events []pin.Event `json:"events"`
	// Definitions holds, by hash and in the pin format, those that are shown in full.
	Definitions map[string]json.RawMessage `json:"definitions,omitempty"`
	Withheld    string                     `json:"withheld,omitempty"` // why Definitions is left out

	slot   pin.Slot
	query  HistoryQuery
	inFull []*pin.Pin // the same as Definitions, in the order of Events
}

// ReadHistory reads the history of a server, also one that is no longer configured.
func ReadHistory(m *machine.Machine, config claude.Config, server string, query HistoryQuery) (*History, error) {
	// Where a history is kept depends on the server's source. The configured source is tried first.
	sources := []string{claude.Project, claude.Local, claude.User, claude.Plugin, claude.Managed}
	if s, ok := config.Find(server); ok {
		sources = slices.Insert(sources, 0, s.Source)
	}
	for _, source := range sources {
		slot := pin.SlotOf(m, server, source)
		events, err := slot.History()
		if err != nil {
			return nil, err
		}
		if len(events) == 0 {
			continue
		}
		history := &History{Server: server, Events: query.filter(events), slot: slot, query: query}
		if query != (HistoryQuery{}) {
			err = history.loadDefinitions()
		}
		return history, err
	}
	err := fmt.Errorf("this machine has no history of a server called %q", server)
	return nil, show.Hint(err, "a history starts when a server is first pinned, checked or relayed")
}

// filter returns the events that q asks for. The result is never nil, so that JSON has [] and not null.
func (q HistoryQuery) filter(events []pin.Event) []pin.Event {
	var matching []pin.Event
	lastBeforeDay := []pin.Event{}
	for _, e := range events {
		hashMatches := strings.HasPrefix(e.Hash, q.Hash) || strings.HasPrefix(e.Hash, "h1:"+q.Hash)
		if !hashMatches {
			continue
		}
		switch {
		case q.Day == "":
			matching = append(matching, e)
		case e.Served() && e.Day() == q.Day:
			matching = append(matching, e)
		case e.Served() && e.Day() < q.Day:
			lastBeforeDay = []pin.Event{e}
		}
	}
	if len(matching) == 0 {
		return lastBeforeDay
	}
	return matching
}

// loadDefinitions reads the definitions that the events name, each once.
func (h *History) loadDefinitions() error {
	h.Definitions = map[string]json.RawMessage{}
	for _, e := range h.Events {
		if h.Definitions[e.Hash] != nil {
			continue
		}
		definitions, err := h.slot.Recall(e.Hash)
		if err != nil {
			return err
		}
		encoded, err := definitions.Encode()
		if err != nil {
			return err
		}
		h.Definitions[e.Hash] = encoded
		h.inFull = append(h.inFull, definitions)
	}
	return nil
}

// PrintJSON prints the history as JSON.
func (h *History) PrintJSON(w io.Writer, style show.Style) error {
	shown := *h
	if style.NamesOnly && len(h.Definitions) > 0 {
		shown.Definitions = nil
		shown.Withheld = show.Withheld
	}
	return strictjson.WriteIndented(w, shown)
}

// Print shows each event, with how its definitions differ from those before, then any in full.
func (h *History) Print(w io.Writer, style show.Style) {
	p := page{w: w, style: style}
	name := show.Line(h.Server)
	day := h.query.Day
	switch {
	case len(h.Events) == 0:
		p.say("", plain, "The history of %s holds nothing like that.", name)
	case day != "" && h.Events[0].Day() != day:
		p.say("", show.Yellow, "%s was not seen on %s. This is the last sighting before that day.", name, day)
	}

	var previous *pin.Pin // the last definitions that could be read
	for _, e := range h.Events {
		var summary string
		summary, previous = h.summarizeEvent(e, previous)
		when := e.Time.Local().Format(time.DateTime)
		label := show.Line(fmt.Sprintf("%s  %-8s  %.*s  ", when, e.What, shortHashLength, e.Hash))
		p.printLabelled(span{text: label}, span{text: summary})
	}

	for _, definitions := range h.inFull {
		p.blank()
		p.say("", show.Bold, "%s as %s: %s", name, definitions.Hash(), countItems(definitions))
		if style.NamesOnly {
			p.printWithheld()
			continue
		}
		for _, item := range definitions.Items {
			p.printItem(item, everyField(item, signNone))
		}
	}
}

// summarizeEvent says how an event's definitions differ from the previous ones.
// It also returns the definitions to compare the next event with.
func (h *History) summarizeEvent(e pin.Event, previous *pin.Pin) (summary string, latest *pin.Pin) {
	if e.Hash == previous.Hash() {
		return "", previous
	}
	current, err := h.slot.Recall(e.Hash)
	switch {
	case err != nil:
		return "its text is lost", previous
	case previous == nil:
		return countItems(current), current
	}
	return pin.Compare(previous, current).String(), current
}
