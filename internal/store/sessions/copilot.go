package sessions

import (
	"slices"
	"strings"

	"hookpin/internal/store/files"
)

// This file keeps what GitHub Copilot CLI does not tell the hook: which call a result belongs to,
// and which session a subagent works for.

// The file "questions-DIGEST" has the calls with one content that the person was asked about, and that have not run.
// Its first line is the timestamp of their batch, and each further line the id of one of them.
func questionsName(content string) string { return "questions-" + digestOf(content) }

// NoteCall keeps the id of a call if the person is asked about it. It forgets those of earlier batches
// with the same content: they were refused, and this call's result must not pass for a yes to them.
func (s *Session) NoteCall(content, batch, useID string, isAsked bool) error {
	if !isAsked && !s.Has(questionsName(content)) {
		return nil
	}
	return s.editQuestions(content, func(lines []string) []string {
		if lines[0] != batch {
			lines = []string{batch}
		}
		if isAsked {
			return append(lines, useID)
		}
		return lines
	})
}

// TakeQuestion returns the id of a call with this content that the person was asked about, or "", and forgets it.
func (s *Session) TakeQuestion(content string) (useID string, err error) {
	if !s.Has(questionsName(content)) {
		return "", nil
	}
	err = s.editQuestions(content, func(lines []string) []string {
		if len(lines) == 1 {
			return lines
		}
		useID = lines[1]
		return slices.Delete(lines, 1, 2)
	})
	return useID, err
}

// editQuestions gives edit at least one line.
func (s *Session) editQuestions(content string, edit func(lines []string) []string) error {
	unlock, err := s.Lock("questions")
	if err != nil {
		return err
	}
	defer unlock()
	data, err := s.Read(questionsName(content))
	if err != nil && !files.Missing(err) {
		return err
	}
	lines := edit(strings.Split(string(data), "\n"))
	return s.Write(questionsName(content), []byte(strings.Join(lines, "\n")))
}

const mainName = "main-session"

// SetMain notes that s is a subagent's, and works for the session with this id.
func (s *Session) SetMain(id string) error { return s.Write(mainName, []byte(id)) }

// Main returns the id that SetMain was given, or "".
func (s *Session) Main() (string, error) {
	id, err := s.Read(mainName)
	if files.Missing(err) {
		return "", nil
	}
	return string(id), err
}
