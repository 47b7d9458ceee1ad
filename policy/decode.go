package policy

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
)

// A decoder gives types to the values that the TOML library has parsed, and keeps the first error.
// The library's own decoding into structs would match keys in any letter case.
type decoder struct {
	source *source
	err    *Error
}

func (d *decoder) keepFirst(err *Error) {
	if d.err == nil {
		d.err = err
	}
}

// A table is a TOML table and the keys that lead to it. Reading an absent or
// faulty key gives the zero value.
type table struct {
	*decoder
	keys   []string
	values map[string]any
	names  []string // of the values; sorted, so that the same fault is always the one reported
}

func (d *decoder) table(keys []string, values map[string]any) table {
	names := make([]string, 0, len(values))
	for name := range values {
		names = append(names, name)
	}
	slices.Sort(names)
	return table{d, keys, values, names}
}

func (t table) id() string { return strings.Join(t.keys, ".") }

func (t table) keysTo(key string) []string { return append(slices.Clip(t.keys), key) }

// fail reports a fault in a key, or with no key in the table itself.
func (t table) fail(key, hint, format string, args ...any) {
	t.report(&keyError{key: key, message: fmt.Sprintf(format, args...), hint: hint})
}

// report keeps a *keyError, with its line, if it is the first.
func (t table) report(err error) {
	fault, ok := errors.AsType[*keyError](err)
	if !ok || t.err != nil {
		return
	}
	message := fault.message
	if len(t.keys) > 0 {
		message = t.id() + ": " + message
	}
	place := t.source.place(t.keysTo(fault.key), fault.entry)
	t.keepFirst(&Error{File: place.File, Line: max(1, place.Line), Message: show.Line(message), Hint: fault.hint})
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

// only refuses any key but these.
func (t table) only(known ...string) {
	unknown := slices.IndexFunc(t.names, func(name string) bool { return !slices.Contains(known, name) })
	if unknown < 0 {
		return
	}
	key := t.names[unknown]
	hint := "the keys here are " + strings.Join(known, ", ")
	if nearest, ok := spelling.Nearest(key, known); ok {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	} else if slices.Contains(settingKeys, key) {
		hint = "move it to the top of the file, above the first table"
	}
	t.fail(key, hint, "unknown key %.80q", key)
}

// child returns the table under key, if there is such a key.
func (t table) child(key string) (table, bool) {
	value, ok := t.values[key]
	if !ok {
		return table{}, false
	}
	values, isTable := value.(map[string]any)
	child := t.table(t.keysTo(key), values)
	if !isTable {
		hint := fmt.Sprintf("write [%s] on a line of its own, with single brackets, and its keys below", child.id())
		child.fail("", hint, "it must be a table, not %s", typeOf(value))
	}
	return child, true
}

// tables returns the tables [kind.NAME], by name.
func (t table) tables(kind string) []table {
	group, ok := t.child(kind)
	if !ok {
		return nil
	}
	tables := make([]table, 0, len(group.values))
	for _, name := range group.names {
		switch group.values[name].(type) {
		case map[string]any, []map[string]any: // child reports the second
		default:
			group.fail(name, fmt.Sprintf("write [%s.NAME], with a name of your choice", kind), "the table has no name")
		}
		named, _ := group.child(name)
		tables = append(tables, named)
	}
	return tables
}

// inlineTables returns the tables in a list such as [{ name = "x" }].
func (t table) inlineTables(key string) (tables []table) {
	if written, ok := t.values[key].([]map[string]any); ok { // as [[key]]
		for _, values := range written {
			tables = append(tables, t.table(t.keysTo(key), values))
		}
		return tables
	}
	elements, _ := typed[[]any](t, key, "[{ … }]")
	for _, element := range elements {
		values, ok := element.(map[string]any)
		if !ok {
			hint := fmt.Sprintf("write %s = [{ … }]", key)
			t.fail(key, hint, "the entries of %s must be tables, not %s", key, typeOf(element))
		}
		tables = append(tables, t.table(t.keysTo(key), values))
	}
	return tables
}

// typed returns a key's value if it has this type. example shows a right one in the hint.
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

func (t table) optionalFlag(key string) *bool {
	if flag, ok := typed[bool](t, key, "true, or false"); ok {
		return new(flag)
	}
	return nil
}

func (t table) number(key string) *float64 {
	if n, ok := t.values[key].(int64); ok {
		return new(float64(n))
	}
	n, ok := typed[float64](t, key, "1, without quotes")
	if !ok {
		return nil
	}
	if math.IsNaN(n) {
		t.fail(key, "give a number", "%s is not a number", key)
		return nil
	}
	return new(n)
}

// quantity returns a number or text, such as 1500 or "64KiB", as text.
func (t table) quantity(key string) string {
	switch t.values[key].(type) {
	case int64, float64:
		if n := t.number(key); n != nil {
			return formatNumber(*n)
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

func (t table) effect(key string) Effect { return effectNamed(t.oneOf(key, "deny", "ask", "allow")) }

// effectNamed returns the effect of this name, and zero for any other word.
func effectNamed(name string) (e Effect) {
	if name != "" {
		_ = e.UnmarshalText([]byte(name))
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

// filledList is list for a key that would silence its rule by being empty.
func (t table) filledList(key string) []string {
	entries := t.list(key)
	if t.has(key) && len(entries) == 0 {
		t.fail(key, "name at least one, or remove the key", "%s is empty, so the rule would never speak", key)
	}
	return entries
}

func (t table) entries(key string, values []any) []string {
	entries := make([]string, 0, len(values))
	for _, value := range values {
		written, isText := value.(string)
		entry := strings.TrimSpace(written)
		switch {
		case !isText:
			t.fail(key, "put each entry in quotes", "the entries of %s must be text, not %s", key, typeOf(value))
		case entry == "" || entry == "!":
			t.fail(key, "remove it", "%s has an empty entry", key)
		case strings.ContainsFunc(entry, isASCIIControl):
			// In double quotes, \b is a backspace and \t a tab.
			t.fail(key, singleQuotesHint, "the %s entry %.80q holds a control character", key, entry)
		default:
			entries = append(entries, entry)
		}
	}
	return entries
}

func isASCIIControl(r rune) bool { return r < ' ' || r == '\x7f' }
