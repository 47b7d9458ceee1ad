package replay

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"hookpin/internal/store/files"
)

// A session is one conversation with Claude Code.
type session struct {
	paths  []string // its own transcript, then those of its subagents
	began  time.Time
	folder string // where it was started
}

func (s *session) id() string { return strings.TrimSuffix(filepath.Base(s.paths[0]), extension) }

func (s *session) startedInside(dir string) bool {
	_, inside := files.Inside(dir, s.folder)
	return inside
}

// readHead sets s.began and s.folder. It returns io.EOF if nothing was said in the session.
func (s *session) readHead() error {
	f, err := os.Open(s.paths[0])
	if err != nil {
		return err
	}
	defer f.Close()
	s.began, s.folder, err = newTranscript(f.Name(), f).head()
	return err
}

// eachUse visits the session's calls in the order of their times, with its subagents' calls among the others,
// as rules over a session's history would have seen them. It returns how many lines it could not read.
func (s *session) eachUse(visit func(toolUse)) (damaged int, err error) {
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
		t, err := withEarliestUse(transcripts)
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

// withEarliestUse returns the transcript whose next call is the earliest, or nil if all are at their end.
func withEarliestUse(transcripts []*transcript) (*transcript, error) {
	var earliest *transcript
	for _, t := range transcripts {
		if err := t.fillQueue(); err != nil {
			return nil, err
		}
		if len(t.queue) == 0 {
			continue
		}
		if earliest == nil || t.queue[0].time.Before(earliest.queue[0].time) {
			earliest = t
		}
	}
	return earliest, nil
}
