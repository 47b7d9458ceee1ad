package mailaddr

import (
	"net/mail"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func list(s string) (found []string, unreadable bool) {
	for r, err := range List(s) {
		found = append(found, strings.TrimSuffix(r.Name+"@"+r.Domain, "@"))
		unreadable = unreadable || err != nil
	}
	return found, unreadable
}

func TestList(t *testing.T) {
	for s, want := range map[string]string{
		"":                              "",
		" A@Example.COM. ,":             "a@example.com",
		"a@example.com; b@example.net":  "a@example.com b@example.net",
		"Doe, Pat <p@example.com>":      "p@example.com",
		"staff, <p@example.com>":        "staff p@example.com",
		"#eng, Pat <p@example.com>":     "#eng p@example.com",
		`"a@example.net" <p@x.example>`: "p@x.example",
		"a@example.net <p@x.example>":   "p@x.example a@example.net",
		"mailto:a@x.example?cc=b%40y.example&body=c@z.example": "a@x.example b@y.example",
		"@pat":                            "@pat",
		"@pat @sam.doe":                   "@pat @sam.doe",
		"a@example.com\u00a0":             "a@example.com",
		"a@example.com (Dr. A. Doe)":      "a@example.com",
		"Pat J. Doe p@example.com":        "p@example.com",
		"Pat Doe Jr. <p@example.com>":     "p@example.com",
		"a@example.com and b@example.net": "a@example.com b@example.net",
	} {
		if got, unreadable := list(s); strings.Join(got, " ") != want || unreadable {
			t.Errorf("%q: got %q (unreadable: %v), want %q", s, got, unreadable, want)
		}
	}
}

func TestAddressInPiecesIsUnreadable(t *testing.T) {
	for _, s := range []string{
		"pat@ example.com",
		"pat @example.com",
		"pat@example.com .example.net",
		"pat@example.com. example",
		"pat@example.com example.net",
		"pat@example.com\u2000.example.net",
		"pat@example.com (Pat).example.net",
		"pat@example.com. (Pat) example",
		`pat@example.com (\() .example.net (\))`,
		`"(" pat@example.com .example.net`,
		"pat@example.com .example.net <sam@example.com>",
		"doe. pat@example.com",
		"doe .pat@example.com",
	} {
		if got, unreadable := list(s); !unreadable {
			t.Errorf("%q: got %q, want it to be unreadable", s, got)
		}
	}
}

func TestListGrowsWithItsInput(t *testing.T) {
	s := strings.Repeat("pat@ ", 1000)
	got, _ := list(s)
	if size := len(strings.Join(got, "")); size > 2*len(s) {
		t.Errorf("got %d bytes of recipients from %d", size, len(s))
	}
}

// FuzzList checks that no address which net/mail finds goes unreported.
func FuzzList(f *testing.F) {
	for _, seed := range []string{
		`"Doe, Pat" <p@example.com>, b@example.net (B)`,
		"team: a@b.example;",
		"0@0\u2000",
		"0@0\u20000",
		`a(")@b.example, c@d.example(")`,
		"mailto:a@b.example?cc=c@d.example",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got, unreadable := list(s)
		want, err := mail.ParseAddressList(s)
		if unreadable || err != nil {
			return
		}
		for _, a := range want {
			// net/mail takes a space outside ASCII for part of the domain, and no such domain exists.
			address := strings.TrimRightFunc(a.Address, unicode.IsSpace)
			domain := "@" + Split(address).Domain
			if !slices.ContainsFunc(got, func(r string) bool { return strings.HasSuffix(r, domain) }) {
				t.Errorf("%q: got %q, without %s", s, got, a.Address)
			}
		}
	})
}
