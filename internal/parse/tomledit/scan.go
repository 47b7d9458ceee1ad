package tomledit

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// A document is valid TOML, and where its tables and values stand. Offsets are in bytes, and an end is exclusive.
type document struct {
	text    string
	newline string   // as the first line ends
	tables  []*table // the top level first
}

// A table is the top level, what follows a header, or an inline table.
type table struct {
	keys      []string
	pairs     []pair
	headerEnd int
	inline    *value
}

// A pair is a key and its value.
type pair struct {
	keys  []string // from the top level
	start int
	value value
}

// A value is the text of one. A list or an inline table also knows its last item.
type value struct {
	start, end         int
	lastStart, lastEnd int
	endsInComma        bool
}

func (v value) isEmpty() bool { return v.lastEnd == 0 }

// A scanner reads a document once, from start to end. It checks nothing, since the library has accepted the text.
type scanner struct {
	document
	at int
}

func scan(text string) *document {
	s := scanner{document: document{text: text, newline: "\n"}}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		s.newline = "\r\n"
	}
	current := s.addTable(nil)
	s.skipAny("\ufeff\xff\xfe") // the library passes over a byte order mark
	s.skipSpace()
	for !s.atEnd() {
		if s.sees("[") {
			current = s.header()
		} else {
			s.pair(current)
		}
		s.skipSpace()
	}
	return &s.document
}

func (s *scanner) addTable(keys []string) *table {
	t := &table{keys: keys}
	s.tables = append(s.tables, t)
	return t
}

// header reads [a.b] or [[a.b]].
func (s *scanner) header() *table {
	s.skipAny("[")
	t := s.addTable(s.keys("]"))
	s.skipAny("]")
	t.headerEnd = s.at
	return t
}

func (s *scanner) pair(t *table) {
	p := pair{start: s.at}
	p.keys = slices.Concat(t.keys, s.keys("="))
	s.advance(len("="))
	s.skipSpace()
	p.value = s.value(p.keys)
	t.pairs = append(t.pairs, p)
}

// keys reads a dotted key up to the text end. The library takes its quotes and escapes off.
func (s *scanner) keys(end string) []string {
	start := s.at
	for !s.atEnd() && !s.sees(end) {
		if s.seesAny(quotes) {
			s.skipString()
		} else {
			s.advance(1)
		}
	}
	meta, err := toml.Decode(s.text[start:s.at]+"= 0", new(struct{}))
	if err != nil {
		return nil // Append notices if an edit goes astray
	}
	return meta.Keys()[0]
}

// value reads the value that keys lead to.
func (s *scanner) value(keys []string) value {
	v := value{start: s.at}
	switch {
	case s.seesAny(quotes):
		s.skipString()
	case s.sees("["):
		s.items(&v, "]", func() { s.value(keys) })
	case s.sees("{"):
		t := s.addTable(keys)
		t.inline = &v
		s.items(&v, "}", func() { s.pair(t) })
	default:
		s.skipPlainValue()
	}
	v.end = s.at
	return v
}

// items reads a list or an inline table, up to and including its closing bracket.
func (s *scanner) items(v *value, closing string, readItem func()) {
	s.advance(1)
	s.skipSpace()
	for !s.atEnd() && !s.sees(closing) {
		v.endsInComma = s.sees(",")
		if v.endsInComma {
			s.advance(1)
		} else {
			v.lastStart = s.at
			readItem()
			v.lastEnd = s.at
		}
		s.skipSpace()
	}
	s.advance(1)
}

// skipPlainValue passes a number, a boolean or a date, which may have a blank in it.
func (s *scanner) skipPlainValue() {
	start := s.at
	s.advance(1)
	for !s.atEnd() && !s.seesAny(",]}#\r\n") {
		s.advance(1)
	}
	s.at = start + len(strings.TrimRight(s.text[start:s.at], " \t"))
}

const quotes = `"'`

func (s *scanner) skipString() {
	quote := s.text[s.at : s.at+1]
	delimiter := quote
	if triple := strings.Repeat(quote, 3); s.sees(triple) {
		delimiter = triple
	}
	s.advance(len(delimiter))
	for !s.atEnd() && !s.sees(delimiter) {
		if quote == `"` && s.sees(`\`) {
			s.advance(1)
		}
		s.advance(1)
	}
	s.skipAny(quote) // the text of """a"""" ends in a quote
}

// skipSpace passes blanks, line ends and comments.
func (s *scanner) skipSpace() {
	const space = " \t\r\n"
	s.skipAny(space)
	for s.sees("#") {
		comment, _, _ := strings.Cut(s.text[s.at:], "\n")
		s.advance(len(comment))
		s.skipAny(space)
	}
}

func (s *scanner) skipAny(characters string) {
	for s.seesAny(characters) {
		s.advance(1)
	}
}

func (s *scanner) advance(n int)         { s.at = min(s.at+n, len(s.text)) }
func (s *scanner) atEnd() bool           { return s.at == len(s.text) }
func (s *scanner) sees(text string) bool { return strings.HasPrefix(s.text[s.at:], text) }

func (s *scanner) seesAny(characters string) bool {
	return !s.atEnd() && strings.IndexByte(characters, s.text[s.at]) >= 0
}
