package audit

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestLineReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return rapid.StringN(0, 20, -1).Draw(t, "text") }
		number := func() int { return rapid.IntRange(0, 1<<30).Draw(t, "number") }
		flag := func() bool { return rapid.Bool().Draw(t, "flag") }
		want := Entry{
			Time:    time.UnixMilli(int64(number()) * 999).UTC(),
			Session: text(), Agent: text(), Project: text(), Event: text(), Tool: text(), Server: text(),
			CallID: text(), Decision: text(), Rules: []string{text(), text()}, AuditOnly: text(),
			InputSHA256: text(), InputBytes: number(), ResultBytes: number(),
			Shape: Shape{{text(), text()}, {text(), text()}}, Hosts: []string{text()},
			ReadsFiles: flag(), Sends: flag(),
			Status: text(), Pinned: text(), Served: text(), Note: text(),
		}
		line := string(want.AppendLine(nil))
		if !json.Valid([]byte(line)) || strings.Count(line, "\n") != 1 {
			t.Fatalf("not one line of JSON: %q", line)
		}
		if got, err := parseLine([]byte(line)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
		}
	})
}

func TestOddLines(t *testing.T) {
	const at = `"time":"2027-01-02T03:04:05.000Z"`
	for line, wantErr := range map[string]string{
		`{"version":1,` + at + `,"new_key":[1]}`: "",
		`{"version":1,"rules":7,` + at + `}`:     "",
		`{"version":1}`:                          "damaged",
		`{"version":1,"time":"noon"}`:            "damaged",
		`{"version":1,` + at:                     "damaged",
		`[1]`:                                    "damaged",
		`null`:                                   "damaged",
		`{"version":2,"time":7}`:                 "upgrade hookpin",
	} {
		_, err := parseLine([]byte(line))
		if (err == nil) != (wantErr == "") || !strings.Contains(fmt.Sprint(err), wantErr) {
			t.Errorf("%s: got %v, want %q", line, err, wantErr)
		}
	}
}

func TestLineIsBounded(t *testing.T) {
	long := strings.Repeat("\x01", 1<<16)
	many := slices.Repeat([]string{long}, 1000)
	e := Entry{
		Session: long, Agent: long, Project: long, Event: long, Tool: long, Server: long, CallID: long,
		Rules: many, Hosts: many, Note: long,
	}
	for i := range 1000 {
		e.Shape = append(e.Shape, Argument{fmt.Sprint("key", i), "string"})
	}
	e.concealOddNames()
	if n := len(e.AppendLine(nil)); n > maxLine {
		t.Errorf("a line of %d bytes is longer than a reader takes", n)
	}
}

func TestSetInput(t *testing.T) {
	var noise []byte
	for i := range 10 {
		sum := sha256.Sum256([]byte{byte(i)})
		noise = append(noise, sum[:]...)
	}
	blob := base64.StdEncoding.EncodeToString(noise)
	tests := []struct{ value, want string }{
		{`null`, "null"},
		{`true`, "boolean"},
		{`1.5`, "number"},
		{`""`, "string"},
		{`[1]`, "array"},
		{`{"a":"b"}`, "object"},
		{`"/etc/passwd"`, "path"},
		{`"~/.ssh"`, "path"},
		{`"../x"`, "path"},
		{`"C:\\Users\\x"`, "path"},
		{`"file:///x"`, "path"},
		{`"/help"`, "string"},
		{`"// a/b"`, "string"},
		{`"and/or"`, "string"},
		{`"see /etc/passwd"`, "string"},
		{`"https://example.com/a/b"`, "url"},
		{`"https://example.com/?d=` + blob + `"`, "encoded"},
		{`"` + blob + `"`, "encoded"},
		{`"note: ` + hex.EncodeToString(noise) + `"`, "encoded"},
		{`"` + blob[:76] + `\n` + blob[76:152] + `\n` + blob[152:228] + `"`, "encoded"},
		{`"` + hex.EncodeToString(noise[:64]) + `"`, "string"},
		{`"` + strings.Repeat("-", 400) + `"`, "string"},
		{`"` + strings.Repeat("a", 400) + `"`, "string"},
		{`"` + strings.Repeat(hex.EncodeToString(noise[:20])+`\n`, 20) + `"`, "string"},
		{`[{"a":["~/x"]},"` + blob + `"]`, "array+path+encoded"},
	}
	for _, tt := range tests {
		var e Entry
		e.SetInput(`{"k": ` + tt.value + `}`)
		if !slices.Equal(e.Shape, Shape{{"k", tt.want}}) {
			t.Errorf("%.60s: got %v, want %s", tt.value, e.Shape, tt.want)
		}
	}
	var e Entry
	e.SetInput(`{ }`)
	if sum := sha256.Sum256([]byte(`{ }`)); e.InputSHA256 != hex.EncodeToString(sum[:]) || e.InputBytes != 2 {
		t.Errorf("got hash %s and size %d", e.InputSHA256, e.InputBytes)
	}
}

func TestNamesThatCouldBeSecretsAreConcealed(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	for host, want := range map[string]string{
		"api.github.com":                    "api.github.com",
		"raw.githubusercontent.com":         "raw.githubusercontent.com",
		"localhost":                         "localhost",
		"192.0.2.1":                         "192.0.2.1",
		"[2001:db8::1]":                     "2001:db8::1",
		"fe80::1%" + token:                  "fe80::1",
		token + ".example.com":              "*.example.com",
		"my.pass.word.in.parts.example.com": "*.in.parts.example.com",
		strings.ToLower(token) + ".com":     "*.com",
		token:                               "*",
		"pat@example.com":                   "*.com",
	} {
		e := Entry{Hosts: []string{host, host}}
		e.concealOddNames()
		if !slices.Equal(e.Hosts, []string{want}) {
			t.Errorf("host %s: got %q, want %s", host, e.Hosts, want)
		}
	}
	for name, kept := range map[string]bool{
		"file_path":                      true,
		"dangerouslyDisableSandbox":      true,
		"-A":                             true,
		"sha256":                         true,
		"content_base64":                 true,
		token:                            false,
		"AKIA" + strings.Repeat("Q", 16): false,
		"pat@example.com":                false,
		"two words":                      false,
		"4111111111111111":               false,
	} {
		if got := LoggedName(name); (got == name) != kept {
			t.Errorf("name %s: got %s", name, got)
		}
	}
}

func TestPasswordsThatLookLikeWordsAreConcealed(t *testing.T) {
	const password = "correct-horse-battery"
	shape := Shape{{password, "string"}, {"to", "string"}}
	known := Entry{Shape: shape, Hosts: []string{password + ".com"}, Note: "x " + password}
	known.Conceal(func(s string) bool { return strings.Contains(s, password) })
	caught := Entry{Shape: shape, Hosts: []string{password + ".com"}, Rules: []string{"secret.outbound"}}
	caught.concealOddNames()
	for _, e := range []Entry{known, caught} {
		if line := string(e.AppendLine(nil)); strings.Contains(line, password) || !strings.Contains(line, `"to"`) {
			t.Errorf("got %s", line)
		}
	}
}

func TestParsePeriod(t *testing.T) {
	now := time.Date(2027, 1, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for typed, want := range map[string]string{
		"90m":                    "01-10 10:30, 01-10 10:30",
		" 2 H ":                  "01-10 10:00, 01-10 10:00",
		"7d":                     "01-03 12:00, 01-03 12:00",
		"Today":                  "01-10 00:00, 01-11 00:00",
		"yesterday":              "01-09 00:00, 01-10 00:00",
		"2027-01-05":             "01-05 00:00, 01-06 00:00",
		"2027-01-05 14:00":       "01-05 14:00, 01-05 14:00",
		"2027-01-05T14:00:00.5Z": "01-05 15:00, 01-05 15:00",
		"":                       "",
		"7":                      "",
		"-1h":                    "",
		"01/05/2027":             "",
	} {
		got := ""
		if start, end, err := ParsePeriod(typed, now); err == nil {
			got = start.In(now.Location()).Format("01-02 15:04, ") + end.In(now.Location()).Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func FuzzParseLine(f *testing.F) {
	f.Add(`{"version":1,"time":"2027-01-02T03:04:05Z",` +
		`"rules":["a"],"shape":{"a":"path"},"hosts":["a.b"],"sends":true}`)
	f.Fuzz(func(t *testing.T, line string) {
		e, err := parseLine([]byte(line))
		if err != nil {
			return
		}
		e.SetInput(line)
		e.concealOddNames()
		if written := e.AppendLine(nil); !json.Valid(written) || len(written) > maxLine {
			t.Errorf("wrote %q", written)
		}
	})
}
