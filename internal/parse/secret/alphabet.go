package secret

// An alphabet is a set of kinds of ASCII character.
type alphabet uint16

const (
	digit alphabet = 1 << iota
	lowerHex
	lowerRest
	upperHex
	upperRest
	dash
	underscore
	dot
	slash
	plus
	equals

	lower        = lowerHex | lowerRest
	upper        = upperHex | upperRest
	letter       = lower | upper
	alphanumeric = letter | digit
	hexadecimal  = digit | lowerHex | upperHex
	base64URL    = alphanumeric | dash | underscore
	base64Std    = alphanumeric | slash | plus | equals
	anyToken     = base64URL | base64Std | dot
)

// kinds gives the kind of each byte. An entry without a key is for the character after the one before it.
var kinds = [256]alphabet{
	'+': plus, '-': dash, '.': dot, '/': slash, '=': equals, '_': underscore,
	'0': digit, digit, digit, digit, digit, digit, digit, digit, digit, digit,
	'A': upperHex, upperHex, upperHex, upperHex, upperHex, upperHex,
	upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest,
	upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest,
	'a': lowerHex, lowerHex, lowerHex, lowerHex, lowerHex, lowerHex,
	lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest,
	lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest,
}

func (a alphabet) has(c byte) bool { return kinds[c]&a != 0 }

// span returns how many bytes at the start of s are in a.
func (a alphabet) span(s string) int {
	for i := range len(s) {
		if !a.has(s[i]) {
			return i
		}
	}
	return len(s)
}

// spells reports whether all of s is in a.
func (a alphabet) spells(s string) bool { return a.span(s) == len(s) }

// looksGenerated reports whether s changes between letters, digits and capitals more often than names and words do.
func looksGenerated(s string) bool {
	const fewestChanges, oneIn = 3, 10
	changes := 0
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		switch {
		case lower.has(a) && upper.has(b), letter.has(a) && digit.has(b), digit.has(a) && letter.has(b):
			changes++
		}
	}
	return changes >= max(fewestChanges, len(s)/oneIn)
}
