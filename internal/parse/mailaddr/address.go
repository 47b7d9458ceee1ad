// Package mailaddr reads recipients as people and models type them, which
// net/mail refuses: lists with semicolons or line ends, "Doe, Pat <…>", mailto:
// links and names such as #general.
//
// Whatever a mail server might take for a recipient is reported as one, or as unreadable.
package mailaddr

import (
	"errors"
	"iter"
	"net/url"
	"strings"
	"unicode"

	"hookpin/internal/parse/weburl"
)

// A Recipient is an address, or a name without a domain.
type Recipient struct {
	Name, Domain string // in lower case
	Written      string
}

// Split divides s at its last "@". One at the start belongs to the name, as in @pat.
func Split(s string) Recipient {
	at := strings.LastIndexByte(s, '@')
	if at <= 0 || at == len(s)-1 {
		return Recipient{Name: lower(s), Written: s}
	}
	return Recipient{Name: lower(s[:at]), Domain: weburl.FoldHost(s[at+1:]), Written: s}
}

// Mentioned reports whether s has an "@" with text on both sides.
func Mentioned(s string) bool {
	for word := range strings.FieldsSeq(s) {
		if strings.Contains(strings.Trim(word, "@()"), "@") {
			return true
		}
	}
	return false
}

// lower folds ASCII only: Unicode's folding would turn the Kelvin sign into a k.
func lower(s string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		return r
	}, s)
}

// List yields each recipient in s, with an error if servers would disagree on it.
func List(s string) iter.Seq2[Recipient, error] {
	return func(yield func(Recipient, error) bool) {
		items, err := splitItems(s)
		if err != nil {
			yield(Recipient{Name: s, Written: s}, err)
			return
		}
		for i, it := range items {
			if i+1 < len(items) && it.isSurnameOf(items[i+1]) {
				continue
			}
			for _, spelling := range it.recipients() {
				for _, address := range expandMailto(spelling) {
					if !yield(readRecipient(address)) {
						return
					}
				}
			}
		}
	}
}

// expandMailto returns the addresses of a mailto: link, those in its query included. Any other text is one address.
func expandMailto(s string) []string {
	scheme, link, hasScheme := strings.Cut(s, ":")
	if !hasScheme || lower(scheme) != "mailto" {
		return []string{s}
	}
	to, query, _ := strings.Cut(link, "?")
	var addresses []string
	for field := range strings.SplitSeq("to="+to+"&"+query, "&") {
		key, value, _ := strings.Cut(field, "=")
		isProse := lower(key) == "subject" || lower(key) == "body"
		if value == "" || isProse {
			continue
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		addresses = append(addresses, value)
	}
	return addresses
}

// readRecipient is Split, with an error if servers would disagree on who is meant.
func readRecipient(s string) (Recipient, error) {
	r := Split(s)
	isUnusual := func(r rune) bool { return !unicode.IsGraphic(r) || strings.ContainsRune(`"<>[]{}\,;`, r) }
	// Servers may route a%b@c, a!b@c and encoded words (=?…?=) somewhere else.
	nameMayRoute := strings.ContainsAny(r.Name, "@%!: ()") || strings.Contains(r.Name, "=?")
	hasDomainPart := s == "@" || strings.LastIndexByte(s, '@') > 0
	domainIsEmpty := hasDomainPart && r.Domain == ""
	switch {
	case s == "":
		return r, errors.New("it is empty")
	case strings.ContainsFunc(s, isUnusual):
		return r, errors.New("it holds quotes, brackets or hidden characters")
	case r.Domain != "" && nameMayRoute:
		return r, errors.New("its name could hold another address")
	case domainIsEmpty || strings.ContainsAny(r.Domain, " ():/?#%"):
		return r, errors.New("its domain is malformed")
	}
	return r, nil
}
