package policy

import (
	"errors"
	"strings"
)

// An Include returns the text of the file that allow_file names.
type Include func(name string) (string, error)

// readAllowFile returns the tool names in the file that [tools] names.
func readAllowFile(t table, include Include) (entries []string) {
	s := t.source
	s.allowName = strings.ReplaceAll(t.text("allow_file"), `\`, "/")
	// The name must do as a path pattern, since a rule will guard the file.
	_, err := parsePathPattern("./" + s.allowName)
	switch {
	case include == nil:
		err = errors.New("files cannot be included here")
	case err == nil:
		s.allowText, err = include(s.allowName)
	}
	if err != nil {
		t.fail("allow_file", "create the file, with one tool name a line, or remove allow_file", "allow_file: %v", err)
	}
	for i, line := range strings.Split(s.allowText, "\n") {
		name := allowFileEntry(line)
		if strings.ContainsAny(name, " \t\r\"'=") {
			// The line is not shown, since the file may be any file.
			t.keepFirst(&Error{
				File:    s.allowName,
				Line:    i + 1,
				Message: "the line is not one tool name",
				Hint:    "write one name a line, without quotes; # starts a comment",
			})
		}
		// A name that no tool can have allows nothing, so it is no error.
		if _, err := parseToolPattern(name); name != "" && err == nil {
			entries = append(entries, name)
		}
	}
	return entries
}

func allowFileEntry(line string) string {
	name, _, _ := strings.Cut(line, "#")
	return strings.TrimSpace(name)
}

// findInAllowFile returns the line of the allow_file that has an entry.
func (s *source) findInAllowFile(entry string) (Place, bool) {
	for i, line := range strings.Split(s.allowText, "\n") {
		if entry != "" && allowFileEntry(line) == entry {
			return Place{s.allowName, i + 1}, true
		}
	}
	return Place{}, false
}

// guardTable returns what a rule with guards_policy gains in p's layer, or nil:
// a question about each allow_file, which lies in the project root or beside the policy.
func (p *Policy) guardTable() *Rule {
	var files []string
	for _, s := range p.sources {
		if s.allowName != "" {
			files = append(files, "./"+s.allowName, "./.claude/"+s.allowName)
		}
	}
	if files == nil {
		return nil
	}
	return &Rule{Ask: files, file: p.sources[0]}
}
