package policy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
)

// A decoder turns TOML's untyped values into a Policy, keeping the first error.
// The library's own decoding would match keys in any letter case.
type decoder struct {
	policy  *Policy
	sources []*Policy // just policy, for its rules to share
	include Include
	err     *Error
}

// A table is a TOML table and the keys that lead to it. A read of an absent or
// faulty key gives the zero value.
type table struct {
	*decoder
	keys   []string
	values map[string]any
}

func (d *decoder) table(keys []string, value any) table {
	values, ok := value.(map[string]any)
	t := table{d, keys, values}
	if !ok {
		t.fail("", fmt.Sprintf("write [%s] on a line of its own, with single brackets, and its keys below", t.id()), "it must be a table, not %s", typeOf(value))
	}
	return t
}

func (t table) id() string { return strings.Join(t.keys, ".") }

func (t table) fail(key, hint, format string, args ...any) {
	t.failEntry(key, "", hint, fmt.Sprintf(format, args...))
}

func (t table) failEntry(key, entry, hint, message string) {
	if t.err != nil {
		return
	}
	if len(t.keys) > 0 {
		message = t.id() + ": " + message
	}
	line := max(1, t.policy.line(append(slices.Clip(t.keys), key), entry))
	t.err = &Error{t.policy.File, line, show.Line(message), hint}
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "text"
	case int64, float64:
		return "a number"
	case bool:
		return "true or false"
	case []any, []map[string]any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return "a date"
}

func (t table) has(key string) bool {
	_, ok := t.values[key]
	return ok
}

// hasAny reports whether the table has one of keys, which stand between bars, or keys is empty.
func (t table) hasAny(keys string) bool {
	for key := range strings.SplitSeq(keys, "|") {
		if t.has(key) {
			return true
		}
	}
	return keys == ""
}

func hasWord(words, word string) bool {
	for w := range strings.SplitSeq(words, " ") {
		if w == word {
			return true
		}
	}
	return false
}

// only refuses any key but these, which stand between spaces.
func (t table) only(keys string) {
	var unknown []string
	for key := range t.values {
		if !hasWord(keys, key) {
			unknown = append(unknown, key)
		}
	}
	if len(unknown) == 0 {
		return
	}
	known := strings.Fields(keys)
	key := slices.Min(unknown)
	hint := "the keys here are " + strings.Join(known, ", ")
	if nearest, ok := spelling.Nearest(key, known); ok {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	} else if key == "mode" || key == "version" || key == "trust_approvals" {
		hint = "move it to the top of the file, above the first table"
	}
	t.fail(key, hint, "unknown key %.80q", key)
}

func (t table) child(key string) (table, bool) {
	value, ok := t.values[key]
	if !ok {
		return table{}, false
	}
	return t.table(append(slices.Clip(t.keys), key), value), true
}

// tables returns the tables [kind.NAME], by name.
func (t table) tables(kind string) []table {
	group, ok := t.child(kind)
	if !ok {
		return nil
	}
	tables := make([]table, 0, len(group.values))
	for _, name := range slices.Sorted(maps.Keys(group.values)) {
		if _, many := group.values[name].([]map[string]any); !many && typeOf(group.values[name]) != "a table" {
			group.fail(name, fmt.Sprintf("write [%s.NAME], with a name of your choice", kind), "the table has no name")
		}
		named, _ := group.child(name)
		tables = append(tables, named)
	}
	return tables
}

func typed[T any](t table, key, example string) (T, bool) {
	value, present := t.values[key]
	v, ok := value.(T)
	if present && !ok {
		t.fail(key, fmt.Sprintf("write %s = %s", key, example), "%s must be %s, not %s", key, typeOf(v), typeOf(value))
	}
	return v, ok
}

func (t table) text(key string) string {
	s, _ := typed[string](t, key, `"…"`)
	return s
}

func (t table) flag(key string) bool {
	b, _ := typed[bool](t, key, "true, or false")
	return b
}

func (t table) number(key string) *float64 {
	if n, ok := t.values[key].(int64); ok {
		return new(float64(n))
	}
	n, ok := typed[float64](t, key, "1, without quotes")
	if math.IsNaN(n) {
		t.fail(key, "give a number", "%s is not a number", key)
	} else if ok {
		return &n
	}
	return nil
}

// quantity returns a number or text, such as 1500 or "64KiB", as text.
func (t table) quantity(key string) string {
	if typeOf(t.values[key]) == "a number" {
		if n := t.number(key); n != nil {
			return strconv.FormatFloat(*n, 'f', -1, 64)
		}
	}
	return t.text(key)
}

func (t table) oneOf(key string, options ...string) string {
	word := strings.ToLower(strings.TrimSpace(t.text(key)))
	if t.has(key) && !slices.Contains(options, word) {
		t.fail(key, `it is one of "`+strings.Join(options, `", "`)+`"`, "%s cannot be %.80q", key, t.text(key))
	}
	return word
}

func (t table) effect(key string) (e Effect) {
	if t.has(key) {
		_ = e.UnmarshalText([]byte(t.oneOf(key, "deny", "ask", "allow"))) // oneOf reports any other word
	}
	return e
}

// list returns a list of entries. It is nil only if the key is absent.
func (t table) list(key string) []string {
	values, ok := typed[[]any](t, key, `["…"]`)
	if !ok {
		return nil
	}
	return t.entries(key, values)
}

func (t table) entries(key string, values []any) []string {
	entries := make([]string, 0, len(values))
	for _, value := range values {
		entry, ok := value.(string)
		switch entry = strings.TrimSpace(entry); {
		case !ok:
			t.fail(key, "put each entry in quotes", "the entries of %s must be text, not %s", key, typeOf(value))
		case entry == "" || entry == "!":
			t.fail(key, "remove it", "%s has an empty entry", key)
		case hasControl(entry):
			// In double quotes, \b is a backspace and \t a tab.
			t.fail(key, singleQuotes, "the %s entry %.80q holds a control character", key, entry)
		default:
			entries = append(entries, entry)
		}
	}
	return entries
}

func hasControl(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] == 0x7f {
			return true
		}
	}
	return false
}

// inline returns the tables in a list such as [{ name = "x" }].
func (t table) inline(key string) []table {
	values, _ := t.values[key].([]any)
	if many, ok := t.values[key].([]map[string]any); ok {
		for _, value := range many {
			values = append(values, value)
		}
	} else {
		typed[[]any](t, key, "[{ … }]")
	}
	tables := make([]table, 0, len(values))
	for _, value := range values {
		fields, ok := value.(map[string]any)
		if !ok {
			t.fail(key, fmt.Sprintf("write %s = [{ … }]", key), "the entries of %s must be tables, not %s", key, typeOf(value))
		}
		tables = append(tables, table{t.decoder, append(slices.Clip(t.keys), key), fields})
	}
	return tables
}
