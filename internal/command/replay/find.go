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

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// Claude Code keeps a session as projects/PROJECT/ID.jsonl, and its subagents under projects/PROJECT/ID/subagents/.
const (
	projectsName  = "projects"
	extension     = ".jsonl"
	subagentsName = "subagents"
	separator     = string(filepath.Separator)
)

// findSessions returns the sessions in the files and folders named, oldest
// first. With none named, it returns all that Claude Code keeps for this user.
func findSessions(m *machine.Machine, named []string) ([]*session, error) {
	noneNamed := len(named) == 0

	var paths []string
	for _, place := range placesToSearch(m, named) {
		found, err := transcriptsAt(place)
		claudeNeverRan := noneNamed && files.Missing(err)
		if err != nil && !claudeNeverRan {
			return nil, err
		}
		paths = append(paths, found...)
	}
	oneFileNamed := len(named) == 1 && len(paths) == 1

	var sessions []*session
	for _, s := range groupBySession(paths) {
		err := s.readHead()
		switch {
		case errors.Is(err, io.EOF) && oneFileNamed:
			err := fmt.Errorf("%s is not a Claude Code transcript", s.paths[0])
			return nil, show.Hint(err, "they are the "+extension+" files under "+m.Short(projectsDir(m)))
		case errors.Is(err, io.EOF):
			continue // Nothing was said in this session.
		case err != nil:
			return nil, err
		case noneNamed && s.folder == "":
			continue // It may be any project's.
		}
		s.folder = cmp.Or(s.folder, slashed(m.Start))
		sessions = append(sessions, s)
	}
	sessions = withSubagentsBeside(sessions)
	slices.SortStableFunc(sessions, func(a, b *session) int { return a.began.Compare(b.began) })
	return sessions, nil
}

func projectsDir(m *machine.Machine) string { return filepath.Join(m.ClaudeDir, projectsName) }

func placesToSearch(m *machine.Machine, named []string) []string {
	if len(named) == 0 {
		return []string{projectsDir(m)}
	}
	return named
}

// withSubagentsBeside gives each session the files agent-ID.jsonl beside it, where Claude Code 2.0 kept its subagents.
func withSubagentsBeside(sessions []*session) []*session {
	byPath := map[string]*session{}
	for _, s := range sessions {
		byPath[s.paths[0]] = s
	}
	var kept []*session
	for _, s := range sessions {
		parent := byPath[filepath.Join(filepath.Dir(s.paths[0]), s.sessionID+extension)]
		if parent != nil && parent != s && strings.HasPrefix(s.id(), "agent-") {
			parent.paths = append(parent.paths, s.paths...)
		} else {
			kept = append(kept, s)
		}
	}
	return kept
}

// transcriptsAt returns a file with its subagents' files, or every transcript under a folder.
func transcriptsAt(path string) ([]string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, show.Hint(err, "name a transcript or a folder of them, or nothing for this project's sessions")
	}
	if info.IsDir() {
		return transcriptsUnder(path)
	}
	if !info.Mode().IsRegular() {
		return nil, show.Hint(fmt.Errorf("%s is not a regular file", path), "save the transcript to a file")
	}
	ofSubagents, err := transcriptsUnder(filepath.Join(strings.TrimSuffix(path, extension), subagentsName))
	return append([]string{path}, ofSubagents...), err
}

// transcriptsUnder returns every transcript under dir. A missing folder has none.
func transcriptsUnder(dir string) ([]string, error) {
	var found []string
	// The separator makes the walk enter a dir that is a symbolic link.
	err := filepath.WalkDir(dir+separator, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Type().IsRegular() && strings.HasSuffix(path, extension) {
			found = append(found, path)
		}
		return nil
	})
	if files.Missing(err) {
		return found, nil
	}
	return found, err
}

// groupBySession puts each subagent's transcript with its session's. Any other transcript is a session of its own.
func groupBySession(paths []string) []*session {
	slices.Sort(paths) // "ID.jsonl" sorts before "ID/", so a session comes before its subagents.
	var sessions []*session
	byPath := map[string]*session{}
	for _, path := range slices.Compact(paths) {
		if parent := byPath[parentTranscript(path)]; parent != nil {
			parent.paths = append(parent.paths, path)
			continue
		}
		s := &session{paths: []string{path}}
		byPath[path] = s
		sessions = append(sessions, s)
	}
	return sessions
}

// parentTranscript returns "ID.jsonl" for a path under "ID/subagents/", and "" for any other.
func parentTranscript(path string) string {
	end := strings.LastIndex(path, separator+subagentsName+separator)
	if end < 0 {
		return ""
	}
	return path[:end] + extension
}
