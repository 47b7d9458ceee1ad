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

// Plausible reports whether the value of a secret-named variable could be a
// secret: it is not short, a placeholder, a path, a plain URL or a public key.
func Plausible(value string) bool {
	return utf8.RuneCountInString(value) >= shortestValue && !placeholder(value) && !locator(value) && !publicKey(value)
}

// exampleToken reports whether the part of a token after its prefix was typed by a person.
func exampleToken(body string) bool {
	if marked(body) || spelling.Contains(strings.ToLower(body), "12345678", "abcdefgh", "00000000000") {
		return true
	}
	// The emulator of Azure's storage has one key, which is in its manual.
	if strings.HasPrefix(body, "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1") {
		return true
	}
	return (lower | dash | underscore | dot).spells(body) || (upper|dash|underscore).spells(body) && strings.ContainsAny(body, "-_")
}

// marked reports whether s says that it is not the real thing.
func marked(s string) bool {
	return monotonous(s) || spelling.Contains(s, "xxxx", "XXXX", "****", "...", "…", maskOpen) ||
		spelling.Contains(strings.ToLower(s), "example", "placeholder", "changeme", "change-me", "change_me", "changethis", "change-this",
			"change_this", "replaceme", "replace-", "replace_", "redacted", "your-", "your_", "your ", "dummy", "notreal", "not-a-real")
}

// monotonous reports whether s is made of three different bytes at most.
func monotonous(s string) bool {
	seen := make([]byte, 0, 4)
	for i := 0; i < len(s) && len(seen) < 4; i++ {
		if !slices.Contains(seen, s[i]) {
			seen = append(seen, s[i])
		}
	}
	return len(seen) < 4
}

func placeholder(value string) bool {
	first, last := value[0], value[len(value)-1]
	switch {
	case marked(value), spelling.Contains(value, "${", "$(", "{{"):
		return true
	case first == '<' && last == '>', first == '[' && last == ']' && !generated(value), first == '%' && last == '%':
		return true
	case first == '$' && (upper | digit | underscore).spells(value[1:]):
		return true
	case strings.HasPrefix(value, "1234567890") && hexadecimal.spells(value):
		return true
	}
	return stockPhrase(value)
}

// stockWords are what people put in place of a secret on their own machine.
const stockWords = " a access admin api app at auth be change characters chars client database db default dev development do enter " +
	"fake false for generate goes here in insecure insert is it jwt key keyboard cat least local localhost long me minio mock must my mysql " +
	"no none not of only pass password paste please postgres postgresql prod production put rabbitmq random really redis root " +
	"safe sample secret secure session set sk some staging string strong super test testing the this to todo token top true " +
	"undefined unsafe use user value very with authentication authorization configuration environment information "

// stockPhrase reports whether value is only stock words and numbers, such as
// "SuperSecretKey123", or plain words that name a trial, such as "shop_dev_db".
func stockPhrase(value string) bool {
	if len(value) > 100 || digit.spells(value) {
		return false
	}
	stock, trial, longest := true, false, 0
	for word := range words(value) {
		stock = stock && compound(word)
		trial = trial || slices.Contains([]string{"dev", "development", "test", "testing", "local"}, word)
		longest = max(longest, len(word))
	}
	digits := len(value) - len(strings.TrimRight(value, "0123456789"))
	plain := !strings.ContainsAny(value[:len(value)-digits], "0123456789")
	return stock && longest > 2 || trial && plain && digits < 5 && !generated(value)
}

// compound reports whether word is stock words run together.
func compound(word string) bool {
	reached := make([]bool, len(word)+1)
	reached[0] = true
	for start := range len(word) {
		if !reached[start] {
			continue
		}
		for stock := range strings.FieldsSeq(stockWords) {
			if strings.HasPrefix(word[start:], stock) {
				reached[start+len(stock)] = true
			}
		}
	}
	return reached[len(word)]
}

// locator reports whether value says where a secret is kept.
func locator(value string) bool {
	if scheme, _, ok := strings.Cut(value, "://"); ok && (alphanumeric | plus | dash).spells(scheme) {
		return true
	}
	if spelling.HasPrefix(value, "~/", "./", "../", `.\`, `\\`, "$HOME/", "arn:", "projects/") || letter.has(value[0]) && spelling.HasPrefix(value[1:], `:\`, ":/") {
		return true
	}
	switch path.Ext(value) {
	case ".json", ".pem", ".key", ".p8", ".p12", ".pfx", ".jks", ".txt", ".yml", ".yaml", ".toml", ".env", ".com", ".org", ".net", ".local":
		return true
	}
	// One base64 secret in 64 starts with a slash.
	top, _, nested := strings.Cut(value[1:], "/")
	return value[0] == '/' && (!generated(value) || nested && len(top) > 2 && (lower|dot).spells(top[1:]) && !base64Std.spells(value))
}

func publicKey(value string) bool {
	return spelling.HasPrefix(value, "ssh-", "ecdsa-sha2-", "age1", "pk_live_", "pk_test_", "pk.eyJ", "phc_", "sb_publishable_") ||
		strings.HasPrefix(value, "-----BEGIN ") && !strings.Contains(value, "PRIVATE KEY")
}
