package mailaddr

import (
	"net/mail"
	"slices"
	"strings"
	"testing"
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
		"@pat": "@pat",
	} {
		if got, unreadable := list(s); strings.Join(got, " ") != want || unreadable {
			t.Errorf("%q: got %q (unreadable: %v), want %q", s, got, unreadable, want)
		}
	}
}

// FuzzList checks that no address which net/mail finds goes unreported.
func FuzzList(f *testing.F) {
	for _, seed := range []string{
		`"Doe, Pat" <p@example.com>, b@example.net (B)`,
		"team: a@b.example;",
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
			domain := "@" + Split(a.Address).Domain
			if !slices.ContainsFunc(got, func(r string) bool { return strings.HasSuffix(r, domain) }) {
				t.Errorf("%q: got %q, without %s", s, got, a.Address)
			}
		}
	})
}
