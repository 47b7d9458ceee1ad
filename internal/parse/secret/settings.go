package secret

import (
	"iter"
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// A File is a file of settings, with its text. Its name, with slashes, says how it is read.
type File struct{ Name, Text string }

// exampleEndings make a name that of a file which only shows the form: .env.example, sample.env.
var exampleEndings = []string{
	"example", "examples", "sample", "template", "dist", "defaults", "schema", "tmpl", "tpl", "md",
	"ts", "js", "mjs", "cjs", // these are programs
	"enc", "gpg", "age", "swp", // these are no text
}

// HoldsSettings reports whether a file of this name, without its folder, may hold an environment's real values.
func HoldsSettings(name string) bool {
	name = strings.ToLower(name)
	stem, isNamedByEnding := cutEnding(name, ".env", ".tfvars", ".tfvars.json")
	isVariantOf := func(base string) bool { return name == base || spelling.HasPrefix(name, base+".", base+"-") }
	isSettings := isNamedByEnding || name == ".npmrc" || name == ".mcp.json" ||
		slices.ContainsFunc([]string{".env", ".envrc", ".dev.vars"}, isVariantOf)
	lastWord := stem[strings.LastIndexAny(stem, ".-_")+1:]
	return isSettings && !slices.Contains(exampleEndings, lastWord)
}

// MentionsSettings reports whether text may have a name for which HoldsSettings is true.
func MentionsSettings(text string) bool {
	return spelling.Contains(text, ".env", ".tfvars", ".dev.vars", ".npmrc", ".mcp.json")
}

func cutEnding(name string, endings ...string) (stem string, found bool) {
	for _, ending := range endings {
		if stem, found := strings.CutSuffix(name, ending); found {
			return stem, true
		}
	}
	return name, false
}

// A syntax is one way in which a file writes its settings.
type syntax int

const (
	dotenvSyntax syntax = iota
	shellSyntax         // as dotenvSyntax, among other commands
	npmSyntax
	gitSyntax
	quotedSyntax // JSON, and Terraform's variables
)

func (f File) syntax() syntax {
	name := strings.ToLower(path.Base(f.Name))
	switch {
	case name == ".npmrc":
		return npmSyntax
	case name == "config":
		return gitSyntax
	case strings.HasPrefix(name, ".envrc"):
		return shellSyntax
	case spelling.HasSuffix(name, ".json", ".tfvars"):
		return quotedSyntax
	}
	return dotenvSyntax
}

// settings yields the names and values in the file.
func (f File) settings() iter.Seq2[string, string] {
	switch f.syntax() {
	case npmSyntax:
		return assignments(withoutRegistries(f.Text))
	case gitSyntax:
		return gitSettings(f.Text)
	case quotedSyntax:
		return quotedSettings(f.Text)
	}
	return assignments(f.Text)
}

// secrets yields each secret in the file, with the name of its setting.
func (f File) secrets() iter.Seq2[string, string] {
	isForTests := hasWord(f.Name, testFileWords)
	return func(yield func(name, held string) bool) {
		for name, value := range f.settings() {
			value = withoutFallbackSyntax(value)
			for _, held := range append(Held(name, value), urlTokens(name, value)...) {
				// The tests' own code repeats a value such as test-jwt-signing-key-32-bytes.
				isFixture := isForTests && hasWord(held, testValueWords) && Formats(held) == nil
				if !isFixture && !yield(name, held) {
					return
				}
			}
		}
	}
}

var (
	testFileWords  = []string{"test", "tests", "testing", "spec", "ci", "example", "examples"}
	testValueWords = []string{"test", "testing", "fake", "mock", "local", "secret", "password", "token", "key"}
)

// withoutFallbackSyntax returns the value in ${NAME:-value}, which counts whenever the variable is not set.
func withoutFallbackSyntax(value string) string {
	before, rest, _ := strings.Cut(value, "${")
	inside, after, isClosed := strings.Cut(rest, "}")
	_, fallback, hasFallback := strings.Cut(inside, ":-")
	if !isClosed || !hasFallback {
		return value
	}
	return before + fallback + after
}

// urlTokens returns the tokens that a URL holds without a name: https://TOKEN@host, and https://host/TOKEN/mcp.
func urlTokens(name, value string) (held []string) {
	const shortest = 20
	_, address, isURL := strings.Cut(value, "://")
	if !isURL || isNamedPublic(name) {
		return nil
	}
	authority, rest, _ := strings.Cut(spelling.Before(address, " ?#"), "/")
	var pieces []string
	if userinfo, _, hasUser := strings.Cut(authority, "@"); hasUser {
		pieces = append(pieces, strings.TrimSuffix(userinfo, ":x-oauth-basic"))
	}
	if name == "url" { // an MCP server's, which is often a secret link
		pieces = append(pieces, strings.Split(rest, "/")...)
	}
	return slices.DeleteFunc(pieces, func(piece string) bool {
		isToken := len(piece) >= shortest && base64URL.spells(strings.TrimRight(piece, "="))
		return !isToken || !isSecretAlone(piece) || isPlainWords(piece)
	})
}

// withoutRegistries turns each "//host/:_authToken=…" of an .npmrc into "_authToken=…".
func withoutRegistries(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		key := spelling.Before(line, "=")
		b.WriteString(line[strings.LastIndexByte(key, ':')+1:])
	}
	return b.String()
}

// gitSettings yields the URLs in a repository's config, and the header that a CI job's checkout leaves there.
func gitSettings(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for line := range strings.Lines(text) {
			key, value, _ := strings.Cut(line, "=")
			name := "git remote"
			if strings.EqualFold(strings.TrimSpace(key), "extraheader") {
				name, value, _ = strings.Cut(strings.Trim(value, " \t\r\n\""), ":")
			} else if !strings.Contains(value, "://") {
				value = key // as in [url "https://user:password@host"]
			}
			if !yield(name, strings.Trim(value, " \t\r\n\"")) {
				return
			}
		}
	}
}
