package copilot

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
	"hookpin/policy"
)

// The lines that give a patch its form. Each of the last four is followed by a path.
const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	endOfFile  = "*** End of File"

	addFile    = "*** Add File: "
	updateFile = "*** Update File: "
	deleteFile = "*** Delete File: "
	moveTo     = "*** Move to: "
)

// A change is what a patch does to one file.
type change struct {
	header         string // addFile, updateFile or deleteFile
	path, movedTo  string
	removed, added strings.Builder
}

// patchCalls returns the calls that would make the changes of a patch.
func patchCalls(patch, cwd string) (calls []policy.Call, err error) {
	changes, err := parsePatch(patch)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		calls = append(calls, c.calls(cwd)...)
	}
	return calls, nil
}

func (c *change) calls(cwd string) []policy.Call {
	call := func(tool, path string, more ...string) policy.Call {
		members := slices.Insert(more, 0, textMember("file_path", path))
		return policy.Call{Tool: tool, Input: object(members...), Cwd: cwd}
	}
	added := c.added.String()
	if c.header == addFile {
		return []policy.Call{call("Write", c.path, textMember("content", added))}
	}
	removal := call("Write", c.path, textMember("content", ""))
	removal.Removes = true
	if c.header == deleteFile {
		return []policy.Call{removal}
	}
	edit := call("Edit", c.path, textMember("old_string", c.removed.String()), textMember("new_string", added))
	if c.movedTo == "" {
		return []policy.Call{edit}
	}
	// A move counts as reading, since it takes all of the content to a name that may not be protected.
	return []policy.Call{edit, call("Read", c.path), removal, call("Write", c.movedTo, textMember("content", added))}
}

// parsePatch is stricter than Copilot. It refuses a line that Copilot could take otherwise than it does itself.
func parsePatch(patch string) (changes []*change, err error) {
	patch = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(patch) // to Copilot a CR alone ends a line too
	body, begins := strings.CutPrefix(trim(patch), beginPatch)
	body, ends := strings.CutSuffix(body, "\n"+endPatch)
	if !begins || !ends {
		return nil, badPatch(fmt.Errorf("it must start with %q and end with %q", beginPatch, endPatch))
	}
	number := 0
	for line := range strings.SplitSeq(body, "\n") {
		number++
		changes, err = addLine(changes, line)
		if err != nil {
			return nil, badPatch(fmt.Errorf("line %d %w", number, err))
		}
		if err := checkCount(len(changes)); err != nil {
			return nil, err
		}
	}
	if len(changes) == 0 {
		return nil, badPatch(errors.New("it names no file"))
	}
	return changes, nil
}

func badPatch(cause error) error {
	return show.Hint(fmt.Errorf("the patch cannot be read: %w", cause), "correct the patch, and send it again")
}

// addLine returns changes with one more line of the patch in them.
func addLine(changes []*change, line string) ([]*change, error) {
	header, path := cutHeader(line)
	indentedHeader, _ := cutHeader(trim(line))
	switch {
	case header == "" && indentedHeader != "":
		// Copilot takes it for a header or for a line of context, depending on what came before.
		return nil, errors.New("is an indented header; if it is meant as context, leave it out")
	case header != "" && path == "":
		return nil, errors.New("has no path")
	case header != "" && header != moveTo:
		return append(changes, &change{header: header, path: path}), nil
	case trim(line) == "":
		return changes, nil
	case len(changes) == 0:
		return nil, errors.New("comes before the first file")
	}

	c := changes[len(changes)-1]
	isUpdate := c.header == updateFile
	switch {
	case line[0] == '+' && c.header != deleteFile:
		c.added.WriteString(line[1:] + "\n")
	case isUpdate && line[0] == '-':
		c.removed.WriteString(line[1:] + "\n")
	case isUpdate && header == moveTo && c.movedTo == "":
		c.movedTo = path
	case isUpdate && spelling.HasPrefix(line, " ", "@@", endOfFile):
	default:
		return nil, errors.New("is neither a header nor a part of the change above it")
	}
	return changes, nil
}

// cutHeader returns no header for a line that names no file.
func cutHeader(line string) (header, path string) {
	for _, header := range []string{addFile, updateFile, deleteFile, moveTo} {
		if path, found := strings.CutPrefix(line, header); found {
			return header, trim(path)
		}
	}
	return "", ""
}

// trim takes off what Copilot does, which is JavaScript's white space.
func trim(text string) string {
	const nextLine, byteOrderMark = '\u0085', '\ufeff'
	return strings.TrimFunc(text, func(r rune) bool {
		if r == nextLine {
			return false
		}
		return unicode.IsSpace(r) || r == byteOrderMark
	})
}
