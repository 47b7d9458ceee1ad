package weburl

import "testing"

func TestParse(t *testing.T) {
	for s, want := range map[string]URL{
		"HTTPS://Example.COM./A/../b/?q#f": {"https", "example.com", "443", "b"},
		"example.com:08080/a.git":          {"https", "example.com", "8080", "a"},
		"example.com/.git/a.git/.GIT":      {"https", "example.com", "443", ".git/a/.git"},
		"ssh://git@example.com/a":          {"ssh", "example.com", "", "a"},
		"http://[::ffff:127.0.0.1]/":       {"http", "127.0.0.1", "80", ""},
		"https://ＥＸＡＭＰＬＥ。com":              {"https", "example.com", "443", ""},
		`https://a.example\@b.example`:     {},
		"https:a.example":                  {},
		"https:///a.example":               {},
		"http://0x7f.1":                    {},
		"http://127.1":                     {},
		"http://0177.0.0.1":                {},
		"https://a.example/b/..%2Fc":       {},
	} {
		if got, err := Parse(s); got != want || (err != nil) != (want == URL{}) {
			t.Errorf("%q: got %+v, %v", s, got, err)
		}
	}
}

func TestLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "app.localhost": true, "127.0.0.2": true, "::1": true,
		"localhost.example.com": false, "192.0.2.1": false, "": false,
	} {
		if got := Loopback(host); got != want {
			t.Errorf("%q: got %v", host, got)
		}
	}
}

func TestFilePath(t *testing.T) {
	for s, want := range map[string]string{
		"file://host/a/%2eenv?q":  "/a/.env",
		"file:///a/%zz/../%2eenv": "/a/%zz/../.env",
		"\x01 file:///a/.env\x01": "/a/.env",
		"https://example.com/a":   "",
	} {
		if got, ok := FilePath(s, false); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v", s, got, ok)
		}
	}
}
