package replay

import (
	"os"
	"path/filepath"
	"strings"
)

// A session is one conversation with Claude Code.
type session struct {
	paths []string // its own transcript, then those of its subagents
	head
}

func (s *session) id() string { return strings.TrimSuffix(filepath.Base(s.paths[0]), extension) }

// readHead sets s.head. It returns io.EOF if nothing was said in the session.
func (s *session) readHead() error {
	f, err := os.Open(s.paths[0])
	if err != nil {
		return err
	}
	defer f.Close()
	s.head, err = newTranscript(f.Name(), f).readHead()
	return err
}

// eachEvent visits the session's events in the order of their times, with its subagents' calls among the others,
// as rules over a session's history would have seen them. It returns how many lines it could not read.
func (s *session) eachEvent(visit func(event)) (damaged int, err error) {
	var transcripts []*transcript
	for _, path := range s.paths {
		f, err := os.Open(path)
		if err != nil {
			return 0, err
		}
		defer f.Close()
		transcripts = append(transcripts, newTranscript(path, f))
	}
	for {
		t, err := withEarliestEvent(transcripts)
		if err != nil {
			return 0, err
		}
		if t == nil {
			break
		}
		visit(t.take())
	}
	for _, t := range transcripts {
		damaged += t.damaged
	}
	return damaged, nil
}

// withEarliestEvent returns the transcript whose next event is the earliest, or nil if all are at their end.
func withEarliestEvent(transcripts []*transcript) (*transcript, error) {
	var earliest *transcript
	for _, t := range transcripts {
		if err := t.fillQueue(); err != nil {
			return nil, err
		}
		if len(t.queue) == 0 {
			continue
		}
		if earliest == nil || t.queue[0].isBefore(earliest.queue[0]) {
			earliest = t
		}
	}
	return earliest, nil
}

// isBefore orders events by time. A subagent's own line comes before the report of it, which lacks its folder.
func (e event) isBefore(other event) bool {
	if e.time.Equal(other.time) {
		return other.isReport && !e.isReport
	}
	return e.time.Before(other.time)
}
