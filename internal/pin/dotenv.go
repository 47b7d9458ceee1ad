package pin

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hookpin/internal/parse/secret"
	"hookpin/internal/store/files"
)

// A pin holds {secret} for a value of the project's .env files. A colleague may lack those files and be served
// the same text, in which they cannot find that value. So such an item also keeps the hash that it has for them.

const (
	maxDotenv = 16 << 20 // bytes of a .env file
	maxListed = 10_000   // names of a folder; beyond them, only .env itself is found
)

// readDotenvs returns the secrets of the .env files in some folders.
func readDotenvs(folders ...string) *secret.Live {
	var settings []secret.File
	for _, folder := range slices.Compact(folders) {
		for _, name := range dotenvNames(folder) {
			data, _ := files.Read(filepath.Join(folder, name), maxDotenv) // one that cannot be read holds none
			text, _ := files.Decode(data)
			settings = append(settings, secret.File{Name: name, Text: text})
		}
	}
	return secret.NewLive(nil, settings...)
}

// dotenvNames returns ".env", and the other files of settings in a folder, such as .env.local and .npmrc.
func dotenvNames(folder string) []string {
	found := []string{".env"}
	f, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(maxListed)
	for _, name := range names {
		if secret.HoldsSettings(name) && name != ".env" {
			found = append(found, name)
		}
	}
	return found
}

// dotenvValues finds the secrets of .env files in s. One with a space in it does
// not count, or a repository's own .env could hide a server's sentence from review.
func dotenvValues(dotenv *secret.Live, s string) []secret.Match {
	return slices.DeleteFunc(dotenv.Find(s), func(m secret.Match) bool {
		return strings.ContainsAny(s[m.Start:m.End], whiteSpace)
	})
}

// withPlainForm returns the item with the hash of plain, its canonical form without .env files, if that differs.
func (it Item) withPlainForm(plain string) Item {
	if plain != it.JSON {
		it.withoutDotenv = hash(plain)
	}
	return it
}

// isPlainForm reports whether canon is what this pinned item is to someone without the .env files.
// The hash alone will not do: a reviewer cannot tell which text it is of, so the rest must be as the pin shows it.
func (it Item) isPlainForm(canon string) bool {
	if it.withoutDotenv == "" || hash(canon) != it.withoutDotenv {
		return false
	}
	const oneWord = `(?:[^ "\\]|\\["\\])+`
	pattern := strings.ReplaceAll(regexp.QuoteMeta(it.JSON), regexp.QuoteMeta(secretMark), oneWord)
	fits, _ := regexp.MatchString("^"+pattern+"$", canon) // a pattern that is too large fits nothing
	return fits
}
