package secret

import (
	"slices"
	"strings"
)

// followers gives, for each of a to z, the letters that often come next in English and in the names of software.
// That is about half of all pairs, so a random string soon has a pair that is not here.
var followers = [26]string{
	"bcdfgiklmnprstuvwxyz", "abehijlorsuy", "acehiklorstuy", "abdegilmoprsuvy", // a to d
	"abcdefghijlmnopqrstuvwxy", "aefilortuy", "aeghilmnorstu", "abeiorstuy", // e to h
	"abcdefgklmnopqrstuvxz", "aeosu", "aefgilnosu", "abdefhiklopstuvy", // i to l
	"abeilmnopsuy", "abcdefgiklmnoprstuvy", "abcdefgijklmnoprstuvwxy", "adehilmoprstuy", // m to p
	"lu", "abcdefgiklmnoprstuvwy", "acefhiklmnopqstuwy", "abcefhilmoprstuwy", // q to t
	"abcdefgilmnoprst", "aeio", "aehinors", "aceipty", // u to x
	"eilmnopstw", "aeiou", // y to z
}

const vowels = "aeiouy"

// longestAbbreviation is the length of "smtp" and "http", which are not spelled as words are.
const longestAbbreviation = 4

// isWordLike reports whether word is lower-case letters in an order that a language could have.
func isWordLike(word string) bool {
	const longestWord, mostConsonants = 20, 4
	if len(word) > longestWord || !lower.spells(word) {
		return false
	}
	for i := 1; i < len(word); i++ {
		if strings.IndexByte(followers[word[i-1]-'a'], word[i]) < 0 {
			return false
		}
	}
	isTooLong := func(consonants string) bool { return len(consonants) > mostConsonants }
	return !slices.ContainsFunc(slices.Collect(fields(word, vowels)), isTooLong)
}

// isShortCompound reports whether word is two short words run together, as the names of projects are: "myapp".
func isShortCompound(word string) bool {
	const longest = 9
	if len(word) <= longestAbbreviation || len(word) > longest {
		return false
	}
	isPart := func(part string) bool { return isWordLike(part) && strings.ContainsAny(part, vowels) }
	for i := 2; i < len(word)-2; i++ {
		if isPart(word[:i]) && isPart(word[i:]) {
			return true
		}
	}
	return false
}

// isPlainWords reports whether s reads as words, such as "user-profile-cache", "My App" or "us-east-1".
// It may hold abbreviations and small numbers, but not mostly those: "qzkv-wxpj-hgtr" is a password.
func isPlainWords(s string) bool {
	const longestNumber, mostInAbbreviations = 2, 9
	const shortestWord = 3 // random capitals and small letters fall into words of one or two
	if looksGenerated(s) {
		return false
	}
	for number := range strings.FieldsFuncSeq(s, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(number) > longestNumber {
			return false
		}
	}
	inWords, inAbbreviations := 0, 0
	for word := range words(s) {
		isWord := len(word) >= shortestWord && isWordLike(word)
		switch {
		case isWord, isShortCompound(word), slices.Contains(technicalWords, word):
			inWords += len(word)
		case len(word) <= longestAbbreviation:
			inAbbreviations += len(word)
		default:
			return false
		}
	}
	// "EmailBackend" is words, but base64 falls into abbreviations wherever its letter case changes.
	if len(s) >= shortestValue && hasHump(s) {
		return inAbbreviations < shortestWord
	}
	return inAbbreviations <= longestAbbreviation || inAbbreviations <= min(inWords, mostInAbbreviations)
}

func hasHump(s string) bool {
	for i := 1; i < len(s); i++ {
		if lower.has(s[i-1]) && upper.has(s[i]) {
			return true
		}
	}
	return false
}

// technicalWords are common in settings, and are not spelled as words are.
var technicalWords = []string{
	"amazonaws", "aws", "db", "django", "graphql", "http", "https", "jwt", "mysql", "nextjs", "nginx", "pgsql",
	"postgres", "postgresql", "rabbitmq", "smtp", "sqlite", "ssl", "tls", "uvicorn", "webpack",
}
