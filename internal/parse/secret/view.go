package secret

import (
	"fmt"
	"strings"

	"hookpin/internal/parse/spelling"
)

// hiddenValue stands for every value that a view does not show, so it tells nothing of the value's length or kind.
const hiddenValue = "[hidden]"

const (
	mostViewLines = 200
	mostViewBytes = 64 << 10 // of the file
)

// ViewDotenv returns what may be shown of a .env file, in short lines of printable ASCII: NAME=value where both
// are known to be harmless, and otherwise the name with a fixed mark. Comments are left out. So is any line that is
// no setting, and a last line counts those. harmless reports that the file could be shown whole, comments included.
func ViewDotenv(text string) (lines []string, harmless bool) {
	harmless = true
	leftOut := 0
	rest := strings.TrimPrefix(text, byteOrderMark)
	for rest != "" && len(lines) < mostViewLines && len(text)-len(rest) < mostViewBytes {
		line := firstLine(rest)
		trimmed := strings.TrimSpace(line)
		length, ends := entryLength(rest)
		s, isSetting := parseSetting(line)
		switch {
		case trimmed == "":
		case trimmed[0] == '#':
			harmless = harmless && isHarmlessComment(trimmed)
		case !isSetting:
			leftOut += countLines(rest[:length])
		case ends && length == len(line) && s.isHarmless():
			lines = append(lines, s.name+"="+s.value)
			harmless = harmless && isHarmlessComment(s.comment)
		default:
			lines = append(lines, s.name+"="+hiddenValue)
			harmless = false
		}
		rest = rest[min(length+1, len(rest)):]
		if !ends { // any line below may be part of this value
			break
		}
	}
	leftOut += countLines(rest)
	if leftOut > 0 {
		lines = append(lines, fmt.Sprintf("(lines not shown: %d)", leftOut))
	}
	return lines, harmless && leftOut == 0
}

// countLines counts the lines of s that are not blank.
func countLines(s string) int {
	n := 0
	for line := range fields(s, "\r\n") {
		if strings.TrimSpace(line) != "" {
			n++
		}
	}
	return n
}

// blockMarks open and close a value that goes on over several lines without quotes.
var blockMarks = [][2]string{{"-----BEGIN ", "-----END "}, {"={", "}"}, {"=[", "]"}, {"=(", ")"}, {"=$(", ")"}}

// entryLength returns the length of the first line of s, with the lines that continue its value.
// If it cannot tell where the value ends, it returns the first line's length and false.
func entryLength(s string) (length int, ends bool) {
	line := firstLine(s)
	value := line[min(len(spelling.Before(line, "=:"))+1, len(line)):]
	value = strings.TrimLeft(value, " \t")
	throughLineAt := func(i int) int { return i + len(firstLine(s[i:])) }
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return len(line), true
	}
	if spelling.HasPrefix(value, quotes...) {
		start := len(line) - len(value)
		if _, ok := quotedValue(s[start:], len(value)); !ok {
			return len(line), false
		}
		end := start + spelling.ClosingQuote(s[start:])
		// After 'it'\''s, a shell goes on with the same value.
		if after := firstLine(s[end+1:]); !endsLine(after) && strings.ContainsAny(after, `"'\`) {
			return len(line), false
		}
		return throughLineAt(end), true
	}
	for _, marks := range blockMarks {
		if strings.Contains(line, marks[0]) && !strings.Contains(line, marks[1]) {
			end := strings.Index(s, "\n"+marks[1])
			if end < 0 {
				return len(line), false
			}
			return throughLineAt(end + 1), true
		}
	}
	value = withoutComment(strings.TrimSpace(value))
	opensQuote := strings.Count(value, `"`)%2 == 1
	goesOn := strings.HasSuffix(value, `\`) || spelling.HasPrefix(value, "<<", "|", ">")
	return len(line), !opensQuote && !goesOn
}

// A setting is one line of the form NAME=value.
type setting struct {
	name, value, comment string
	valueStart           int
}

// parseSetting reads a line whose name can be shown. A value that programs may read
// in several ways, such as a#b or "a"b, is kept as it is written, and so is never harmless.
func parseSetting(line string) (setting, bool) {
	name, valueStart, ok := assignedName(line)
	if !ok || !isPlainName(name) || isEncodedLine(name, line[valueStart-1:]) {
		return setting{}, false
	}
	written := strings.TrimSpace(line[valueStart:])
	s := setting{name: name, value: written, valueStart: valueStart}
	switch {
	case spelling.HasPrefix(written, quotes...):
		end := spelling.ClosingQuote(written)
		if end > 0 && endsLine(written[end+1:]) {
			s.value, s.comment = written[1:end], written[end+1:]
		}
	case !strings.HasPrefix(line[valueStart:], "#"): // PASSWORD=#abc has a value for most programs
		s.value = withoutComment(written)
		s.comment = written[len(s.value):]
	}
	return s, true
}

func (s setting) isHarmless() bool { return isHarmlessSetting(s.name, s.value) }

// isEncodedLine reports whether a name and what follows it may be the padded end of base64, or user:password.
func isEncodedLine(name, after string) bool {
	const groupLength = 4
	after = strings.TrimSpace(after)
	if after[0] == ':' {
		return len(after) > 1 && after[1] != ' '
	}
	if after != "=" {
		return strings.HasPrefix(after, "==")
	}
	isUsualName := strings.Contains(name, "_") || hasKnownWord(name)
	return (len(name)+len(after))%groupLength == 0 && !isUsualName
}
