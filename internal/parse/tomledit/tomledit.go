// Package tomledit adds entries to a list in a TOML document, and leaves every other byte as it is.
//
// The TOML library decodes a document but keeps neither comments nor positions, so scan.go finds those. Each edit is
// decoded again, and refused unless the new entries are the only difference.
package tomledit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// Append returns text with entries at the end of the list that keys lead to. It creates the list and its table if they
// are missing. The caller bounds how deeply text nests.
func Append(text string, keys []string, entries ...string) (string, error) {
	if len(entries) == 0 {
		return text, nil
	}
	var want, got map[string]any
	if _, err := toml.Decode(text, &want); err != nil {
		return "", err
	}
	var quoted []string
	for _, entry := range entries {
		if !appendDecoded(want, keys, entry) {
			return "", fmt.Errorf("%s is not a list", toml.Key(keys))
		}
		quoted = append(quoted, Quote(entry))
	}
	edited := scan(text).append(keys, quoted)
	_, err := toml.Decode(edited, &got)
	if err != nil || !reflect.DeepEqual(got, want) {
		return "", errors.New("the entry cannot be added without changing something else")
	}
	return edited, nil
}

// appendDecoded makes Append's change in a decoded table, and reports whether its values have the types for that.
func appendDecoded(table map[string]any, keys []string, entry string) bool {
	value, present := table[keys[0]]
	if len(keys) == 1 {
		list, isList := value.([]any)
		table[keys[0]] = append(list, entry)
		return isList || !present
	}
	if !present {
		value = map[string]any{}
		table[keys[0]] = value
	}
	inner, isTable := value.(map[string]any)
	return isTable && appendDecoded(inner, keys[1:], entry)
}

// Quote returns s as a TOML string. One with backslashes or double quotes is easier to read in single quotes.
func Quote(s string) string {
	isControl := func(r rune) bool { return r < ' ' || r == '\x7f' }
	fitsSingleQuotes := !strings.Contains(s, "'") && !strings.ContainsFunc(s, isControl)
	if strings.ContainsAny(s, `\"`) && fitsSingleQuotes {
		return "'" + s + "'"
	}
	quoted, _ := toml.Marshal(s) // any string can be encoded
	return string(quoted)
}

func (d *document) append(keys []string, quoted []string) string {
	inline := strings.Join(quoted, ", ")
	tableKeys := keys[:len(keys)-1]
	t := d.nearestTable(tableKeys)
	for _, p := range t.pairs {
		if slices.Equal(p.keys, keys) {
			return d.appendToList(p.value, quoted)
		}
	}
	assignment := fmt.Sprintf("%s = [%s]", toml.Key(keys[len(t.keys):]), inline)
	if t.inline != nil {
		return d.appendInline(*t.inline, assignment)
	}
	// The new key follows the table's last one, which may be dotted: writes.allow under [path].
	for _, p := range slices.Backward(t.pairs) {
		if startsWith(p.keys, tableKeys) {
			return d.insertLineAfter(p.value.end, d.indentAt(p.start)+assignment)
		}
	}
	if len(t.keys) > 0 && slices.Equal(t.keys, tableKeys) {
		return d.insertLineAfter(t.headerEnd, assignment)
	}
	return d.appendTable(keys, inline)
}

// nearestTable returns the table with these keys if it has a header or braces, or else the nearest such table above.
func (d *document) nearestTable(keys []string) *table {
	nearest := d.tables[0]
	for _, t := range d.tables {
		if startsWith(keys, t.keys) && len(t.keys) > len(nearest.keys) {
			nearest = t
		}
	}
	return nearest
}

func startsWith(keys, first []string) bool {
	return len(keys) >= len(first) && slices.Equal(keys[:len(first)], first)
}

// appendToList gives each entry a line of its own if the closing bracket has one.
func (d *document) appendToList(list value, quoted []string) string {
	bracket := list.end - 1
	line := d.lineStart(bracket)
	indent := d.indentAt(bracket)
	if line+len(indent) != bracket {
		return d.appendInline(list, strings.Join(quoted, ", "))
	}
	indent += "  "
	if !list.isEmpty() && d.lineStart(list.lastStart) > list.start {
		indent = d.indentAt(list.lastStart)
	}
	lines := indent + strings.Join(quoted, ","+d.newline+indent)
	if list.isEmpty() || list.endsInComma {
		return insert(d.text, line, lines+","+d.newline)
	}
	withLine := insert(d.text, line, lines+d.newline)
	return insert(withLine, list.lastEnd, ",")
}

// appendInline puts item directly after the last one in a list or an inline table.
func (d *document) appendInline(v value, item string) string {
	if v.isEmpty() {
		return insert(d.text, v.start+1, item)
	}
	return insert(d.text, v.lastEnd, ", "+item)
}

// insertLineAfter adds a line below the one that holds the offset at.
func (d *document) insertLineAfter(at int, line string) string {
	length := strings.IndexByte(d.text[at:], '\n')
	if length < 0 {
		return d.text + d.newline + line + d.newline
	}
	return insert(d.text, at+length+1, line+d.newline)
}

// appendTable ends the document with a blank line and a new table.
func (d *document) appendTable(keys []string, quoted string) string {
	text := d.text
	for text != "" && !strings.HasSuffix(text, d.newline+d.newline) {
		text += d.newline
	}
	last := len(keys) - 1
	header := "[" + toml.Key(keys[:last]).String() + "]"
	assignment := toml.Key(keys[last:]).String() + " = [" + quoted + "]"
	return text + header + d.newline + assignment + d.newline
}

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

// indentAt returns the blanks that start the line which holds the offset at.
func (d *document) indentAt(at int) string {
	line := d.text[d.lineStart(at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func insert(text string, at int, addition string) string { return text[:at] + addition + text[at:] }
