// Package mailaddr reads recipients as people and models type them, which
// net/mail refuses: lists with semicolons or line ends, "Doe, Pat <…>", mailto:
// links and names such as #general.
//
// Whatever a mail server might take for a recipient is reported as one, or as unreadable.
package mailaddr

import (
	"errors"
	"iter"
	"net/url"
	"strings"
	"unicode"

	"hookpin/internal/parse/weburl"
)

// A Recipient is an address, or a name without a domain.
type Recipient struct {
	Name, Domain string // in lower case
	Written      string
}

// Split divides s at its last "@". One at the start belongs to the name, as in @pat.
func Split(s string) Recipient {
	at := strings.LastIndexByte(s, '@')
	if at <= 0 || at == len(s)-1 {
		return Recipient{Name: lower(s), Written: s}
	}
	return Recipient{lower(s[:at]), weburl.FoldHost(s[at+1:]), s}
}

// Mentioned reports whether s has an "@" with text on both sides.
func Mentioned(s string) bool {
	for word := range strings.FieldsSeq(s) {
		if strings.Contains(strings.Trim(word, "@()"), "@") {
			return true
		}
	}
	return false
}

// lower folds ASCII only: Unicode's folding would turn the Kelvin sign into a k.
func lower(s string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		return r
	}, s)
}

// An item is what stands between two separators.
type item struct {
	words     []string // outside quotes and angle brackets
	bracketed []string
	comma     bool // a comma ends it
}

// List yields each recipient in s, with an error if servers would disagree on it.
func List(s string) iter.Seq2[Recipient, error] {
	return func(yield func(Recipient, error) bool) {
		items, err := split(s)
		if err != nil {
			yield(Recipient{Name: s, Written: s}, err)
			return
		}
		for i, it := range items {
			if i+1 < len(items) && it.isSurnameOf(items[i+1]) {
				continue
			}
			for _, spelling := range it.recipients() {
				for _, one := range expandMailto(spelling) {
					if !yield(read(one)) {
						return
					}
				}
			}
		}
	}
}

// isSurnameOf reports whether it is the "Doe" of "Doe, Pat <pat@example.com>".
func (it item) isSurnameOf(next item) bool {
	hasSign := func(it item) bool { return strings.ContainsAny(strings.Join(it.words, ""), "@＠#") }
	return it.comma && len(it.bracketed) == 0 && !hasSign(it) && len(next.bracketed) > 0 && len(next.words) > 0 && !hasSign(next)
}

// recipients drops an item's display name, comments and group label.
func (it item) recipients() []string {
	found := it.bracketed
	for i, word := range it.words {
		switch {
		case Mentioned(word):
			found = append(found, strings.Trim(word, "()"))
		case len(it.bracketed) > 0:
		case strings.HasSuffix(word, "@") || word[0] == '@' && i > 0 && it.words[i-1][0] != '@':
			// Mail allows spaces around the "@".
			found = append(found, strings.Join(it.words, " "))
		case strings.Contains(word, "@") || word[0] == '#':
			found = append(found, word)
		}
	}
	if len(found) == 0 && len(it.words) > 0 {
		return []string{strings.Join(it.words, " ")}
	}
	return found
}

func split(s string) (items []item, err error) {
	var it item
	for s = strings.TrimLeftFunc(s, isBlank); s != ""; s = strings.TrimLeftFunc(s, isBlank) {
		switch s[0] {
		case ',', ';', '\n', '\r':
			if it.comma = s[0] == ','; it.words != nil || it.bracketed != nil {
				items = append(items, it)
			}
			it, s = item{}, s[1:]
		case '<':
			inside, rest, closed := strings.Cut(s[1:], ">")
			if !closed {
				return nil, errors.New("a < is not closed")
			}
			it.bracketed, s = append(it.bracketed, strings.TrimSpace(inside)), rest
		case '"':
			end := quoteEnd(s)
			if end < 0 || strings.ContainsAny(s[:end], "\r\n") {
				return nil, errors.New("a quote is not closed")
			}
			// Quoted text is a display name only if an address in brackets follows.
			if rest := strings.TrimLeftFunc(s[end+1:], isBlank); !strings.HasPrefix(rest, "<") {
				it.words = append(it.words, s[:end+1])
			}
			s = s[end+1:]
		default:
			end := wordEnd(s)
			it.words, s = append(it.words, s[:end]), s[end:]
		}
	}
	return append(items, it), nil
}

func isBlank(r rune) bool { return unicode.IsSpace(r) && r != '\n' && r != '\r' }

func wordEnd(s string) int {
	if end := strings.IndexFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;<"`, r) }); end >= 0 {
		return end
	}
	return len(s)
}

func quoteEnd(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return -1
}

// expandMailto returns the addresses of a mailto: link, those in its query included.
func expandMailto(s string) []string {
	if len(s) < 7 || !strings.EqualFold(s[:7], "mailto:") {
		return []string{s}
	}
	to, query, _ := strings.Cut(s[7:], "?")
	var all []string
	for field := range strings.SplitSeq("to="+to+"&"+query, "&") {
		key, value, _ := strings.Cut(field, "=")
		if key = lower(key); value != "" && key != "subject" && key != "body" {
			if plain, err := url.PathUnescape(value); err == nil {
				value = plain
			}
			all = append(all, value)
		}
	}
	return all
}

func read(s string) (Recipient, error) {
	r := Split(s)
	unusual := func(r rune) bool { return !unicode.IsGraphic(r) || strings.ContainsRune(`"<>[]{}\,;`, r) }
	switch {
	case s == "":
		return r, errors.New("it is empty")
	case strings.ContainsFunc(s, unusual):
		return r, errors.New("it holds quotes, brackets or hidden characters")
	case r.Domain != "" && (strings.ContainsAny(r.Name, "@%!: ()") || strings.Contains(r.Name, "=?")):
		// Servers may route a%b@c, a!b@c and encoded words somewhere else.
		return r, errors.New("its name could hold another address")
	case strings.ContainsAny(r.Domain, " ():/?#%") || r.Domain == "" && (s == "@" || strings.LastIndexByte(s, '@') > 0):
		return r, errors.New("its domain is malformed")
	}
	return r, nil
}
