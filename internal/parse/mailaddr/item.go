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

// cutWord returns the first word of s. A space outside ASCII does not end one, as it does not for a server.
func cutWord(s string) (word, rest string) {
	end := strings.IndexAny(s, " \t\n\v\f\r,;<\"")
	if end < 0 {
		end = len(s)
	}
	return strings.TrimSpace(s[:end]), s[end:]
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
	for _, word := range it.words {
		switch {
		case Mentioned(word):
			found = append(found, strings.Trim(word, "()"))
		case len(it.bracketed) > 0:
			// The word is part of a display name.
		case strings.Contains(word, "@") || word[0] == '#':
			found = append(found, word)
		}
	}
	whole := strings.Join(it.words, " ")
	if len(found) == 0 && whole != "" {
		return []string{whole}
	}
	if it.hasSpaceBesideAt() || hasSpaceBesideDot(whole) {
		return append([]string{whole}, found...)
	}
	return found
}

// hasSpaceBesideAt reports whether two words are the halves of an address such as "pat@ example.com" or
// "pat @example.com", which mail allows. "@pat @sam" are two names.
func (it item) hasSpaceBesideAt() bool {
	if len(it.bracketed) > 0 {
		return false
	}
	for i, word := range it.words {
		followsName := i > 0 && !strings.HasPrefix(it.words[i-1], "@")
		isDomainHalf := followsName && strings.HasPrefix(word, "@")
		if isDomainHalf || strings.HasSuffix(word, "@") {
			return true
		}
	}
	return false
}

// hasSpaceBesideDot reports whether a server could join an address with the words around it. Mail allows spaces and
// comments beside a dot, so "pat@example.com .example.net" goes to example.com.example.net.
func hasSpaceBesideDot(s string) bool {
	words := strings.Fields(blankComments(s))
	followsAddress := false
	for i, word := range words {
		isAddress := Mentioned(word)
		followsDot := i > 0 && strings.HasSuffix(words[i-1], ".")
		continuesWithDot := i > 0 && strings.HasPrefix(word, ".")
		dotAtGap := followsDot || continuesWithDot
		hasDot := dotAtGap || strings.Contains(word, ".")
		switch {
		case isAddress && dotAtGap:
			return true
		case isAddress:
			followsAddress = true
		case followsAddress && hasDot:
			return true
		}
	}
	return false
}

// blankComments replaces each (comment) by spaces. A quote makes it unclear where one starts, so s is then kept whole.
func blankComments(s string) string {
	if strings.Contains(s, `"`) {
		return s
	}
	inComment := false
	return strings.Map(func(r rune) rune {
		if inComment || r == '(' {
			inComment = r != ')'
			return ' '
		}
		return r
	}, s)
}
