package review

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// A Query narrows a history. With either field set, definitions are shown in full.
type Query struct {
	Day  string // what was served on this date, or else last before it
	Hash string // the start of a hash
}

// A Past is the part of a server's history that a Query asked for.
type Past struct {
	Server string      `json:"server"`
	Events []pin.Event `json:"events"`
	// Definitions holds, by hash and in the pin format, those that are shown in full.
	Definitions map[string]json.RawMessage `json:"definitions,omitempty"`

	slot  pin.Slot
	query Query
	full  []*pin.Pin
}

// Recall reads the history of a server, also one that is no longer configured.
func Recall(m *machine.Machine, config claude.Config, server string, query Query) (*Past, error) {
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
		if len(events) > 0 {
			past := &Past{Server: server, Events: query.choose(events), slot: slot, query: query}
			return past, past.load()
		}
	}
	return nil, show.Hint(fmt.Errorf("this machine has no history of a server called %q", server), "a history starts when a server is first pinned, checked or relayed")
}

func (q Query) choose(events []pin.Event) []pin.Event {
	chosen, before := []pin.Event{}, []pin.Event{}
	for _, e := range events {
		switch {
		case !strings.HasPrefix(e.Hash, q.Hash) && !strings.HasPrefix(e.Hash, "h1:"+q.Hash):
		case q.Day == "", e.Served() && e.Day() == q.Day:
			chosen = append(chosen, e)
		case e.Served() && e.Day() < q.Day:
			before = append(before[:0], e)
		}
	}
	if len(chosen) == 0 {
		return before
	}
	return chosen
}

func (past *Past) load() error {
	if past.query == (Query{}) {
		return nil
	}
	past.Definitions = map[string]json.RawMessage{}
	for _, e := range past.Events {
		if past.Definitions[e.Hash] != nil {
			continue
		}
		p, err := past.slot.Recall(e.Hash)
		if err == nil {
			past.Definitions[e.Hash], err = p.Encode()
		}
		if err != nil {
			return err
		}
		past.full = append(past.full, p)
	}
	return nil
}

// Print shows each event, with how its definitions differ from those before, then any in full.
func (past *Past) Print(w io.Writer, style show.Style) {
	p, name := page{w, style}, show.Line(past.Server)
	switch day := past.query.Day; {
	case len(past.Events) == 0:
		p.say("", "", "The history of %s holds nothing like that.", name)
	case day != "" && past.Events[0].Day() != day:
		p.say("", show.Yellow, "%s was not seen on %s. This is the last sighting before that day.", name, day)
	}
	var last *pin.Pin
	for _, e := range past.Events {
		summary := ""
		if e.Hash != last.Hash() {
			switch next, err := past.slot.Recall(e.Hash); {
			case err != nil:
				summary = "its text is lost"
			case last == nil:
				summary, last = contents(next), next
			default:
				summary, last = pin.Compare(last, next).String(), next
			}
		}
		head := show.Line(fmt.Sprintf("%s  %-8s  %.15s  ", e.Time.Local().Format(time.DateTime), e.What, e.Hash))
		p.wrap(span{text: head}, span{text: strings.Repeat(" ", len(head))}, span{text: summary})
	}
	for _, definitions := range past.full {
		p.blank()
		p.say("", show.Bold, "%s as %s: %s", name, definitions.Hash(), contents(definitions))
		p.full(definitions.Items, nil)
	}
}
