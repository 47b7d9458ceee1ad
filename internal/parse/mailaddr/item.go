package mailaddr

import (
	"errors"
	"strings"
	"unicode"

	"hookpin/internal/parse/spelling"
)

// An item is what stands between two separators of a list: commas, semicolons or line ends.
type item struct {
	words       []string // outside angle brackets
	bracketed   []string // inside them
	endsInComma bool
}

// splitItems divides a list at its separators.
func splitItems(s string) ([]item, error) {
	var items []item
	var current item
	for s = trimBlanks(s); s != ""; s = trimBlanks(s) {
		switch s[0] {
		case ',', ';', '\n', '\r':
			current.endsInComma = s[0] == ','
			if current.words != nil || current.bracketed != nil {
				items = append(items, current)
			}
			current = item{}
			s = s[1:]
		case '<':
			inside, rest, closed := strings.Cut(s[1:], ">")
			if !closed {
				return nil, errors.New("a < is not closed")
			}
			current.bracketed = append(current.bracketed, strings.TrimSpace(inside))
			s = rest
		case '"':
			end := spelling.ClosingQuote(s) + 1
			quoted, rest := s[:end], s[end:]
			if quoted == "" || strings.ContainsAny(quoted, "\r\n") {
				return nil, errors.New("a quote is not closed")
			}
			isDisplayName := strings.HasPrefix(trimBlanks(rest), "<")
			if !isDisplayName {
				current.words = append(current.words, quoted)
			}
			s = rest
		default:
			word, rest := cutWord(s)
			current.words = append(current.words, word)
			s = rest
		}
	}
	return append(items, current), nil
}

// trimBlanks drops leading white space, but not a line end, which is a separator.
func trimBlanks(s string) string {
	return strings.TrimLeftFunc(s, func(r rune) bool { return unicode.IsSpace(r) && r != '\n' && r != '\r' })
}

func cutWord(s string) (word, rest string) {
	end := strings.IndexFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;<"`, r) })
	if end < 0 {
		return s, ""
	}
	return s[:end], s[end:]
}

// isSurnameOf reports whether it is the "Doe" of "Doe, Pat <pat@example.com>".
func (it item) isSurnameOf(next item) bool {
	isBareName := len(it.bracketed) == 0 && !it.hasSign()
	nextIsNameAndAddress := len(next.words) > 0 && !next.hasSign() && len(next.bracketed) > 0
	return it.endsInComma && isBareName && nextIsNameAndAddress
}

// hasSign reports whether a word could be an address or a channel, rather than part of a person's name.
func (it item) hasSign() bool { return strings.ContainsAny(strings.Join(it.words, ""), "@＠#") }

// recipients drops an item's display name, comments and group label.
func (it item) recipients() []string {
	found := it.bracketed
	for i, word := range it.words {
		switch {
		case Mentioned(word):
			found = append(found, strings.Trim(word, "()"))
		case len(it.bracketed) > 0:
			// The word is part of a display name.
		case it.hasSpaceBesideAt(i):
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

// hasSpaceBesideAt reports whether word i is half of an address such as "pat@ example.com" or "pat @example.com",
// which mail allows. "@pat @sam" are two names.
func (it item) hasSpaceBesideAt(i int) bool {
	word := it.words[i]
	followsName := i > 0 && !strings.HasPrefix(it.words[i-1], "@")
	isDomainHalf := followsName && strings.HasPrefix(word, "@")
	return isDomainHalf || strings.HasSuffix(word, "@")
}
