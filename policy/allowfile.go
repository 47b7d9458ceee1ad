package policy

import (
	"strings"
)

// readAllowFile returns the tool names in the file that [tools] names.
func readAllowFile(t table, read Reader) (entries []string) {
	s := t.source
	s.allowName = strings.ReplaceAll(t.text("allow_file"), `\`, "/")
	// The name must do as a path pattern, since a rule will guard the file.
	_, err := parsePathPattern("./" + s.allowName)
	if err == nil {
		s.allowFile, err = read(s.Document, KeyAllowFile, s.allowName)
	}
	if err != nil {
		t.fail("allow_file", "create the file, with one tool name a line, or remove allow_file", "allow_file: %v", err)
	}
	for i, line := range strings.Split(s.allowFile.Text, "\n") {
		name := allowFileEntry(line)
		// The line is not shown, since the file may be any file.
		fail := func(message, hint string) {
			t.keepFirst(&Error{File: s.allowFile.Name, Line: i + 1, Message: message, Hint: hint})
		}
		switch {
		case strings.ContainsAny(strings.TrimSpace(line), "\r\x00"):
			fail("the line ends in CR alone, or is in UTF-16 without a byte order mark", lineEndsHint)
		case strings.ContainsAny(name, " \t\"'="):
			fail("the line is not one tool name", "write one name a line, without quotes; # starts a comment")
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
	for i, line := range strings.Split(s.allowFile.Text, "\n") {
		if entry != "" && allowFileEntry(line) == entry {
			return Place{s.allowFile.Name, i + 1}, true
		}
	}
	return Place{}, false
}
