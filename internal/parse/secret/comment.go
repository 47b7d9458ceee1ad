package secret

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

var (
	// commentWords are common in headings and sentences. "swordfish" alone in a comment may be a password.
	commentWords = []string{
		"analytics", "and", "application", "are", "backend", "build", "cache", "celery", "compose", "config", "cors",
		"defaults", "disable", "docker", "email", "enable", "feature", "features", "flags", "from", "frontend",
		"general", "if", "into", "limits", "logging", "mail", "misc", "mocks", "next", "on", "optional", "options",
		"or", "overrides", "proxy", "rails", "required", "see", "services", "settings", "shared", "sidekiq", "source",
		"storage", "tests", "urls", "used", "variables", "vite", "web", "when", "you",
	}
	// accessWords in a comment often stand beside a password: "sign in as admin with swordfish".
	accessWords = []string{"admin", "root", "user", "username", "sign", "signin", "wifi", "old", "was"}
	// pluralSecrets are what a warning speaks of: "Do not put secrets here".
	pluralSecrets = []string{"secrets", "credentials", "passwords", "keys", "tokens"}
	warningWords  = []string{"no", "not", "never", "don", "non", "without", "belong", "go", "keep", "local"}
)

// isHarmlessComment reports whether the text after a "#" is a harmless setting, plain prose, or only a ruler.
func isHarmlessComment(text string) bool {
	const longestComment = 200
	text = strings.Trim(strings.ReplaceAll(text, "\t", " "), " #")
	if len(text) > longestComment {
		return false
	}
	if s, ok := parseSetting(text); ok && text[s.valueStart-1] == '=' {
		return s.isHarmless() && isHarmlessComment(s.comment)
	}
	text = strings.Trim(text, " -=*─━═")
	if text == "" {
		return true
	}
	speaksOfPort := slices.Contains(slices.Collect(words(text)), "port")
	for piece := range strings.FieldsSeq(text) {
		piece = strings.Trim(piece, "()[]\"'`.,:;!?&—–")
		isItsNumber := speaksOfPort && isPort(piece)
		if !isItsNumber && !isProsePiece(piece) {
			return false
		}
	}
	return hasKnownWord(text) && !speaksOfAccess(text)
}

// isProsePiece reports whether piece, which has no blank, is a word, a link, or a file's name.
func isProsePiece(piece string) bool {
	piece = strings.NewReplacer("'", "", "’", "").Replace(piece)
	if spelling.HasPrefix(piece, "http://", "https://") {
		// A link to a manual has a longer path than a service's base address has.
		if spelling.Contains(piece, "//docs.", "/docs/", "/guide/") {
			return isPlainText(strings.Replace(piece, ":", "", 1))
		}
		return isPlainURL(piece)
	}
	endsInDigit := piece != "" && digit.has(piece[len(piece)-1])
	const longestCode = 3 // "S3" and "v10", but not "hunter2"
	mayBePassword := endsInDigit && len(piece) > longestCode
	return isPlainText(piece) && !mayBePassword
}

// speaksOfAccess reports whether a comment names a secret or a login, other than to warn against putting any there.
func speaksOfAccess(text string) bool {
	all := slices.Collect(words(strings.ReplaceAll(text, "source code", "source")))
	warns := func(word string) bool { return slices.Contains(warningWords, word) }
	isWarning := slices.ContainsFunc(all, warns) && !strings.Contains(text, ":")
	return slices.ContainsFunc(all, func(word string) bool {
		if isWarning && slices.Contains(pluralSecrets, word) {
			return false
		}
		return isSensitiveWord(word) || slices.Contains(accessWords, word)
	})
}
