package scan

import (
	"unicode/utf8"

	"hookpin/internal/parse/spelling"
)

func inIdentifier(c byte) bool {
	return spelling.IsLetter(c) || spelling.IsDigit(c) || c == '-' || c == '_'
}

// isIdentifier reports whether s is made of letters, digits, dashes and underscores.
func isIdentifier(s string) bool {
	for i := range len(s) {
		if !inIdentifier(s[i]) {
			return false
		}
	}
	return s != ""
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func countDigits(s string) int {
	count := 0
	for i := range len(s) {
		if spelling.IsDigit(s[i]) {
			count++
		}
	}
	return count
}
