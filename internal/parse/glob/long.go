package glob

import (
	"strings"
	"unicode/utf8"

	"github.com/gobwas/glob"
	"github.com/gobwas/glob/syntax"
)

// longText is the most bytes that the library matches against a whole pattern. Any tool name, host or file name fits.
//
// The library retries a star at each later place in the text. A retry may search all the rest again, and takes memory
// until the match ends: "*DROP*TABLE*" takes 1.3 s on 1 MB of "DROP", and "*[0-9][0-9][0-9][0-9]-*" takes 64 MB on
// 1 MB of digits. A pattern that has a star only at its end needs no retry, so a longer text is matched with those.
const longText = 256

// A piece is the part of a pattern before, between or after its stars. It matches a fixed number of characters.
type piece struct {
	atStart *glob.Pattern // the piece and a star: it matches a text that starts with the piece
	lead    string        // the plain text that the piece starts with, if any
	width   int           // in characters
}

// splitAtStars returns the pieces of a pattern that compiles and has no braces. There is one more than it has stars.
func splitAtStars(source string) []piece {
	var pieces []piece
	lexer := syntax.NewLexer(source)
	for {
		next, isLast := readPiece(lexer, source)
		pieces = append(pieces, next)
		if isLast {
			return pieces
		}
	}
}

// readPiece reads up to and including the next star.
func readPiece(lexer *syntax.Lexer, source string) (p piece, isLast bool) {
	start := lexer.Offset()
	inClass := false
	for {
		end := lexer.Offset()
		token := lexer.Next()
		switch token.Type {
		case syntax.Any, syntax.Super, syntax.EOF:
			p.atStart = glob.MustCompile(source[start:end] + "*")
			p.lead, _ = Ends(source[start:end])
			return p, token.Type == syntax.EOF
		case syntax.RangeOpen:
			inClass = true
		case syntax.RangeClose, syntax.Single:
			inClass = false
			p.width++
		case syntax.Text:
			if !inClass {
				p.width += utf8.RuneCountInString(token.Data)
			}
		default: // the parts of a class add no width
		}
	}
}

// matchPieces reports whether s starts with the first piece, ends with the last, and has the others in order between
// them. Each of those is taken at its first place, which leaves the most text for the rest, so nothing is retried.
func matchPieces(pieces []piece, s string) bool {
	rest, found := pieces[0].cutPrefix(s)
	if !found {
		return false
	}
	if len(pieces) == 1 {
		return rest == ""
	}
	last := len(pieces) - 1
	for _, middle := range pieces[1:last] {
		rest, found = middle.cutFirst(rest)
		if !found {
			return false
		}
	}
	return pieces[last].isSuffixOf(rest)
}

// cutPrefix returns what follows p, if s starts with it.
func (p piece) cutPrefix(s string) (rest string, found bool) {
	if !p.atStart.Match(s) {
		return "", false
	}
	for range p.width {
		s = withoutFirstRune(s)
	}
	return s, true
}

// cutFirst returns what follows the first match of p in s.
func (p piece) cutFirst(s string) (rest string, found bool) {
	for {
		candidate := strings.Index(s, p.lead)
		if candidate < 0 {
			return "", false
		}
		s = s[candidate:]
		rest, found = p.cutPrefix(s)
		if found || s == "" {
			return rest, found
		}
		s = withoutFirstRune(s)
	}
}

func (p piece) isSuffixOf(s string) bool {
	start := len(s)
	for range p.width {
		_, size := utf8.DecodeLastRuneInString(s[:start])
		start -= size
	}
	return p.atStart.Match(s[start:])
}

func withoutFirstRune(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[size:]
}
