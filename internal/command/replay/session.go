package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

const extension = ".jsonl"

// A session is the transcript ID.jsonl and its subagents' transcripts, which lie under ID/.
type session struct {
	paths  []string
	began  time.Time
	folder string // where it was started
}

func (s *session) id() string { return strings.TrimSuffix(filepath.Base(s.paths[0]), extension) }

// findSessions returns the sessions in the files and folders named, oldest
// first. With none named, it returns those of h's project.
func findSessions(m *machine.Machine, named []string) ([]*session, error) {
	projects := filepath.Join(m.ClaudeDir, "projects")
	var paths []string
	for _, path := range orElse(named, projects) {
		found, err := transcriptsUnder(path)
		if err != nil && (len(named) > 0 || !files.Missing(err)) {
			return nil, err
		}
		paths = append(paths, found...)
	}
	var sessions []*session
	for _, s := range group(paths) {
		switch err := s.readHead(); {
		case errors.Is(err, io.EOF) && len(paths) == 1 && len(named) == 1:
			return nil, show.Hint(fmt.Errorf("%s is not a Claude Code transcript", s.paths[0]), "they are the "+extension+" files under "+m.Short(projects))
		case errors.Is(err, io.EOF): // A session in which nothing was said.
		case err != nil:
			return nil, err
		case len(named) > 0 || inProject(m, s.folder):
			s.folder = cmp.Or(s.folder, m.Start)
			sessions = append(sessions, s)
		}
	}
	if len(sessions) == 0 {
		return nil, show.Hint(errors.New("found no transcripts of "+m.Root+" in "+strings.Join(orElse(named, projects), ", ")), "name transcripts or a folder of them")
	}
	slices.SortStableFunc(sessions, func(a, b *session) int { return a.began.Compare(b.began) })
	return sessions, nil
}

func orElse(named []string, fallback string) []string {
	if len(named) == 0 {
		return []string{fallback}
	}
	return named
}

// transcriptsUnder returns a file with its subagents' files, or every transcript in a folder.
func transcriptsUnder(path string) ([]string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	var found []string
	if !info.IsDir() {
		if !info.Mode().IsRegular() {
			return nil, show.Hint(fmt.Errorf("%s is not a regular file", path), "save the transcript to a file")
		}
		found, path = []string{path}, filepath.Join(strings.TrimSuffix(path, extension), "subagents")
	}
	// The separator makes the walk enter a folder that is a symbolic link.
	err = filepath.WalkDir(path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, extension) {
			found = append(found, path)
		}
		return err
	})
	if files.Missing(err) {
		err = nil
	}
	return found, err
}

// group puts each subagent's transcript with its session's.
func group(paths []string) []*session {
	const marker = string(filepath.Separator) + "subagents" + string(filepath.Separator)
	slices.Sort(paths) // "ID.jsonl" comes before "ID/".
	var sessions []*session
	byPath := map[string]*session{}
	for _, path := range slices.Compact(paths) {
		if parent := byPath[path[:max(0, strings.LastIndex(path, marker))]+extension]; parent != nil {
			parent.paths = append(parent.paths, path)
		} else {
			byPath[path] = &session{paths: []string{path}}
			sessions = append(sessions, byPath[path])
		}
	}
	return sessions
}

func (s *session) readHead() error {
	f, err := os.Open(s.paths[0])
	if err != nil {
		return err
	}
	defer f.Close()
	s.began, s.folder, err = newTranscript(f.Name(), f).head()
	return err
}

// each visits the session's calls in the order of their times, subagents'
// among the others, as rules over a session's history would have seen them.
func (s *session) each(visit func(use)) (damaged int, err error) {
	var all []*transcript
	for _, path := range s.paths {
		f, err := os.Open(path)
		if err != nil {
			return 0, err
		}
		defer f.Close()
		all = append(all, newTranscript(path, f))
	}
	for {
		var earliest *transcript
		damaged = 0
		for _, t := range all {
			if err := t.fill(); err != nil {
				return 0, err
			}
			damaged += t.damaged
			if len(t.queue) > 0 && (earliest == nil || t.queue[0].time.Before(earliest.queue[0].time)) {
				earliest = t
			}
		}
		if earliest == nil {
			return damaged, nil
		}
		visit(earliest.queue[0])
		earliest.queue = earliest.queue[1:]
	}
}
