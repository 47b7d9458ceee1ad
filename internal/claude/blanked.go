package claude

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"unicode"

	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/store/machine"
)

// In a remote server's URL and headers, Claude Code reads some variables as empty, whether they are set or not.
// So a repository's entry cannot collect "${AWS_SECRET_ACCESS_KEY}". hookpin reaches those servers too, and must
// send them no more. The names are those of Claude Code 2.1.328, and test/e2e compares them with the real client.

// blankedNames are patterns for path.Match, in upper case.
//
//go:embed blanked.txt
var blankedNames string

const (
	// inputPrefix starts the inputs of a GitHub action. INPUT_NPM_TOKEN is blanked as NPM_TOKEN is.
	inputPrefix = "INPUT_"
	// scrubVariable has the client blank all that looks like a credential, but for keptWhenScrubbing.
	scrubVariable = "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB"
)

var (
	// openPrefixes start names that people choose. Those that name a credential or a user are blanked.
	openPrefixes      = []string{"ORG_GRADLE_PROJECT_", "CARGO_REGISTRIES_"}
	keptWhenScrubbing = []string{"GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}

	credentialWords = []string{
		"KEY", "KEYS", "SECRETS", "PASSWORDS", "AUTH", "COOKIE", "PAT", "DSN", "WEBHOOK", "CREDENTIAL", "CREDENTIALS",
		"CREDS", "PWD", "PASS", "SSHPASS", "JWT", "APIKEY", "ACCESSKEY", "SECRETKEY", "ACCOUNTKEY", "PRIVATEKEY",
		"AUTHKEY", "SSHKEY", "SIGNINGKEY", "MASTERKEY", "DEPLOYKEY", "ENCRYPTIONKEY",
	}
	credentialEndings = []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE"}
	connectionStrings = []string{"CONNSTR", "CONNECTSTR", "CONNECTIONSTR"}
)

// AlwaysBlanked reports whether the client sends no remote server the variable of this name, on any machine.
func AlwaysBlanked(name string) bool {
	upper := strings.TrimPrefix(strings.ToUpper(name), inputPrefix)
	namesUser := spelling.HasSuffix(strings.TrimRight(upper, "_0123456789"), "USER", "USERNAME", "USER_NAME")
	isOpen := spelling.HasPrefix(upper, openPrefixes...)
	if isListed(upper) {
		return true
	}
	namesLogin := namesUser || hasCredentialWord(name)
	return isOpen && namesLogin
}

// isBlanked is AlwaysBlanked, and what the client blanks only in an environment such as env.
func isBlanked(env machine.Env, name string) bool {
	upper := strings.ToUpper(name)
	isClientsAddress := spelling.HasPrefix(upper, "ANTHROPIC_", "CLAUDE_") && strings.HasSuffix(upper, "_BASE_URL")
	holdsClientsLogin := isClientsAddress && strings.Contains(env.Get(name), "@")
	if AlwaysBlanked(name) || holdsClientsLogin {
		return true
	}
	if !isOn(env, scrubVariable) || slices.Contains(keptWhenScrubbing, upper) {
		return false
	}
	return hasCredentialWord(name) || secret.Held("", env.Get(name)) != nil // such as a URL's password
}

func isListed(upper string) bool {
	for pattern := range strings.FieldsSeq(blankedNames) {
		if matches, _ := path.Match(pattern, upper); matches {
			return true
		}
	}
	return false
}

// hasCredentialWord is wider than secret.Named, as the client's test is: TOKEN_URL and CACHE_KEY count.
func hasCredentialWord(name string) bool {
	startsWord := func(before, r rune, _ string) bool { return spelling.IsHump(before, r) }
	for word := range spelling.Split(name, unicode.IsLetter, startsWord) {
		word = strings.ToUpper(word)
		if slices.Contains(credentialWords, word) || spelling.HasSuffix(word, credentialEndings...) {
			return true
		}
	}
	return spelling.Contains(strings.ToUpper(strings.ReplaceAll(name, "_", "")), connectionStrings...)
}

// WithoutBlankedSecrets takes the secrets of blanked variables out of a URL that the client has already filled in.
// It fills in a relay's arguments as those of any stdio server, where it blanks next to nothing.
func WithoutBlankedSecrets(env machine.Env, url string) string {
	blanked := slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !isBlanked(env, name)
	})
	return secret.Replace(url, secret.NewLive(blanked).Find(url), func(secret.Match) string { return "" })
}
