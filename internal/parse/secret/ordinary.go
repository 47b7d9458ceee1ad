package secret

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"hookpin/internal/parse/spelling"
)

// shortestValue is the least number of characters in a live secret. Shorter
// values turn up in ordinary text too often.
const shortestValue = 12

// isPlausible reports whether the value of a secret-named variable could be a
// secret: it is not short, a placeholder, a path, a plain URL or a public key.
func isPlausible(value string) bool {
	if utf8.RuneCountInString(value) < shortestValue {
		return false
	}
	return !isPlaceholder(value) && !isLocator(value) && !isPublicKey(value)
}

// azuriteKey starts the one key of the emulator of Azure's storage, which is in its manual.
const azuriteKey = "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1"

// isExampleToken reports whether the part of a token after its prefix was typed by a person.
func isExampleToken(body string) bool {
	if isMarkedFake(body) || strings.HasPrefix(body, azuriteKey) {
		return true
	}
	counts := spelling.Contains(strings.ToLower(body), "12345678", "abcdefgh", "00000000000")
	isLowerCaseWords := (lower | dash | underscore | dot).spells(body)
	isUpperCaseWords := (upper | dash | underscore).spells(body) && strings.ContainsAny(body, "-_")
	return counts || isLowerCaseWords || isUpperCaseWords
}

var (
	// omissionMarks stand for what was left out.
	omissionMarks = []string{"xxxx", "XXXX", "****", "...", "…", maskOpen}
	// fakeMarks count in any letter case.
	fakeMarks = []string{
		"example", "placeholder", "changeme", "change-me", "change_me", "changethis", "change-this", "change_this",
		"replaceme", "replace-", "replace_", "redacted", "your-", "your_", "your ", "dummy", "notreal", "not-a-real",
	}
)

// isMarkedFake reports whether s says that it is not the real thing.
func isMarkedFake(s string) bool {
	return isMonotonous(s) ||
		spelling.Contains(s, omissionMarks...) ||
		spelling.Contains(strings.ToLower(s), fakeMarks...)
}

// isMonotonous reports whether s is made of only a few different bytes.
func isMonotonous(s string) bool {
	const few = 3
	seen := make([]byte, 0, few)
	for i := range len(s) {
		if slices.Contains(seen, s[i]) {
			continue
		}
		if len(seen) == few {
			return false
		}
		seen = append(seen, s[i])
	}
	return true
}

// isPlaceholder reports whether value, which is not empty, stands where a secret is still to be put.
func isPlaceholder(value string) bool {
	first, last := value[0], value[len(value)-1]
	switch {
	case isMarkedFake(value), spelling.Contains(value, "${", "$(", "{{"):
		return true
	case first == '<' && last == '>', first == '%' && last == '%':
		return true
	case first == '[' && last == ']' && !looksGenerated(value):
		return true
	case first == '$' && (upper | digit | underscore).spells(value[1:]):
		return true
	case strings.HasPrefix(value, "1234567890") && hexadecimal.spells(value):
		return true
	}
	const longestPhrase = 100
	if len(value) > longestPhrase || digit.spells(value) {
		return false
	}
	return isStockPhrase(value) || namesTrial(value)
}

// stockWords are what people put in place of a secret on their own machine.
var stockWords = []string{
	"a", "access", "admin", "api", "app", "at", "auth", "be", "change", "characters", "chars", "client", "database",
	"db", "default", "dev", "development", "do", "enter", "fake", "false", "for", "generate", "goes", "here", "in",
	"insecure", "insert", "is", "it", "jwt", "key", "keyboard", "cat", "least", "local", "localhost", "long", "me",
	"minio", "mock", "must", "my", "mysql", "no", "none", "not", "of", "only", "pass", "password", "paste", "please",
	"postgres", "postgresql", "prod", "production", "put", "rabbitmq", "random", "really", "redis", "root", "safe",
	"sample", "secret", "secure", "session", "set", "sk", "some", "staging", "string", "strong", "super", "test",
	"testing", "the", "this", "to", "todo", "token", "top", "true", "undefined", "unsafe", "use", "user", "value",
	"very", "with", "authentication", "authorization", "configuration", "environment", "information",
}

// isStockPhrase reports whether value is only stock words and numbers, such as "SuperSecretKey123".
func isStockPhrase(value string) bool {
	const longestByChance = 2 // a random value may well fall into words as short as "a" and "db"
	longest := 0
	for word := range words(value) {
		if !isStockCompound(word) {
			return false
		}
		longest = max(longest, len(word))
	}
	return longest > longestByChance
}

// isStockCompound reports whether word is stock words run together.
func isStockCompound(word string) bool {
	reached := make([]bool, len(word)+1) // reached[n] says that word[:n] is such a compound
	reached[0] = true
	for start := range len(word) {
		if !reached[start] {
			continue
		}
		for _, stock := range stockWords {
			if strings.HasPrefix(word[start:], stock) {
				reached[start+len(stock)] = true
			}
		}
	}
	return reached[len(word)]
}

var trialWords = []string{"dev", "development", "test", "testing", "local"}

// namesTrial reports whether value is plain words, with at most a year after them, that name a trial: "shop_dev_db".
func namesTrial(value string) bool {
	const digits, mostDigits = "0123456789", 4
	text := strings.TrimRight(value, digits)
	if len(value)-len(text) > mostDigits || strings.ContainsAny(text, digits) || looksGenerated(value) {
		return false
	}
	return hasWord(value, trialWords)
}

var (
	locatorStarts = []string{"~/", "./", "../", `.\`, `\\`, "$HOME/", "arn:", "projects/"}
	// locatorEndings are those of files and hosts.
	locatorEndings = []string{
		".json", ".pem", ".key", ".p8", ".p12", ".pfx", ".jks", ".txt", ".yml", ".yaml", ".toml", ".env", ".com",
		".org", ".net", ".local", ".tfstate",
	}
)

// isLocator reports whether value, which is not empty, says where a secret is kept.
func isLocator(value string) bool {
	scheme, _, hasScheme := strings.Cut(value, "://")
	if hasScheme && (alphanumeric | plus | dash).spells(scheme) {
		return true
	}
	hasDrive := letter.has(value[0]) && spelling.HasPrefix(value[1:], `:\`, ":/")
	if hasDrive || spelling.HasPrefix(value, locatorStarts...) || slices.Contains(locatorEndings, path.Ext(value)) {
		return true
	}
	return isAbsolutePath(value)
}

// isAbsolutePath takes more than a slash at the start, since one base64 secret in 64 has that.
func isAbsolutePath(value string) bool {
	rest, ok := strings.CutPrefix(value, "/")
	if !ok {
		return false
	}
	if !looksGenerated(value) {
		return true
	}
	// A path may have a generated part, as /tmp/tmp.a8B3kQ9z/token has. Its first folder is still a word.
	const shortestFolder = 3
	folder, _, isNested := strings.Cut(rest, "/")
	startsWithWord := isNested && len(folder) >= shortestFolder && (lower | dot).spells(folder[1:])
	return startsWithWord && !base64Std.spells(value)
}

var publicKeyStarts = []string{
	"ssh-", "ecdsa-sha2-", "age1", "pk_live_", "pk_test_", "pk.eyJ", "phc_", "sb_publishable_",
}

func isPublicKey(value string) bool {
	isPublicPEM := strings.HasPrefix(value, "-----BEGIN ") && !strings.Contains(value, "PRIVATE KEY")
	return isPublicPEM || spelling.HasPrefix(value, publicKeyStarts...)
}
