package scan

import "unicode/utf8"

func isASCIILower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isASCIIUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isASCIIDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isASCIILetter(c byte) bool { return isASCIILower(c) || isASCIIUpper(c) }

func inIdentifier(c byte) bool { return isASCIILetter(c) || isASCIIDigit(c) || c == '-' || c == '_' }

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
		if isASCIIDigit(s[i]) {
			count++
		}
	}
	return count
}
