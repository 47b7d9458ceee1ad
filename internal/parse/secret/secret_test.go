package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// fake returns n worthless characters of an alphabet, the same on every run.
func fake(a alphabet, n int) string {
	random := rand.New(rand.NewPCG(uint64(a), uint64(n)))
	var b []byte
	for len(b) < n {
		c := byte(random.IntN(utf8.RuneSelf))
		isFullStop := c == '.' && len(b) == n-1
		if a.has(c) && !isFullStop {
			b = append(b, c)
		}
	}
	return string(b)
}

func found(s string, matches []Match) []string {
	var texts []string
	for _, m := range matches {
		texts = append(texts, s[m.Start:m.End])
	}
	return texts
}

func TestEveryFormat(t *testing.T) {
	surroundings := []string{"%s", "use %s, please", `{"a":"x\n%s"}`, "https://example.com/?q=a%%20%s&b", "KEY=%s\n"}
	for _, f := range formats {
		for _, prefix := range f.prefixes {
			if len(prefix)+f.min < shortestToken {
				t.Errorf("%s is shorter than shortestToken", prefix)
			}
			for _, n := range []int{f.min, f.max} {
				token := prefix + fake(f.body, n)
				for _, around := range surroundings {
					s := fmt.Sprintf(around, token)
					got := Formats(s)
					if !slices.Equal(found(s, got), []string{token}) || got[0].Name != f.name {
						t.Errorf("Formats(%q) = %v, want one %s", s, got, f.name)
					}
				}
			}
			tooShort := fake(f.body, f.min-1)
			for _, body := range []string{tooShort, strings.Repeat("x", f.min), strings.Repeat("0", f.min)} {
				if got := Formats(prefix + body); got != nil {
					t.Errorf("Formats(%q) = %v", prefix+body, got)
				}
			}
		}
	}
}

func TestOrdinaryTextHasNoFormat(t *testing.T) {
	for _, s := range []string{
		"AKIA" + "IOSFODNN7EXAMPLE",
		"ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
		"xoxb-" + "your-bot-token-goes-right-here",
		"glpat-" + "put_the_token_of_the_bot_here",
		"sk-ant-" + "api03-" + strings.Repeat("X", 40),
		"git switch task-" + fake(alphanumeric, 48),
		"npm_package_devDependencies_typescript_eslint_parser=1",
		"https://example.com/f?X-Amz-Credential=AKIA" + fake(upper|digit, 16) + "%2F2030",
		"pk_live_" + fake(alphanumeric, 24),
		"A key starts with -----BEGIN RSA PRIVATE KEY----- and ends with -----END RSA PRIVATE KEY-----.",
		"-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBg...\n-----END PRIVATE KEY-----",
		"-----BEGIN PUBLIC KEY-----\n" + fake(base64Std, 64) + "\n-----END PUBLIC KEY-----",
		fake(base64URL, 1<<20), fake(base64Std, 1<<20),
	} {
		if got := Formats(s); got != nil {
			t.Errorf("Formats(%.80q) = %v", s, got)
		}
	}
}

func TestPrivateKeysAreMatchedWhole(t *testing.T) {
	line := fake(alphanumeric, 64)
	pem := func(label, separator string) string {
		lines := []string{"-----BEGIN " + label + "-----", line, line, "AQ==", "-----END " + label + "-----"}
		return strings.Join(lines, separator)
	}
	for _, key := range []string{
		pem("PRIVATE KEY", "\n"),
		pem("RSA PRIVATE KEY", "\r\n"),
		pem("OPENSSH PRIVATE KEY", `\n`),
		pem("EC PRIVATE KEY", " "),
		pem("PGP PRIVATE KEY BLOCK", "\n\n"),
		pem("PRIVATE KEY", "\\n\" +\n\t\""),
		pem("PRIVATE KEY", "\nkeys/a.pem:12:"),
		url.QueryEscape(pem("PRIVATE KEY", "\n")),
		"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n" + line + "\n" + line,
		"Private-Lines: 1\n" + line + "\nPrivate-MAC: " + fake(hexadecimal, 40),
	} {
		s := "before " + key + " after"
		if got := found(s, Formats(s)); !slices.Equal(got, []string{key}) {
			t.Errorf("Formats(%q) found %q", s, got)
		}
	}
}

func TestNamed(t *testing.T) {
	for _, name := range []string{
		"DEPLOY_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "MYSQL_PWD", "DB_PASS", "apiKey", "X-API-Key",
		"APIKey", "Authorization", "SECRET_KEY_BASE", "npm_config__authToken", "GH_PAT", "OPENAI_KEY",
		"REDISCLI_AUTH", "JWT_SECRET", "AUTH_SECRET", "API_KEYS", "TOKEN_2", "GITHUB_TOKEN_PROD", "AUTH_HEADER",
	} {
		if !Named(name) {
			t.Errorf("Named(%q) = false", name)
		}
	}
	for _, name := range []string{
		"SSH_AUTH_SOCK", "PWD", "OLDPWD", "GIT_AUTHOR_NAME", "TOKENIZERS_PARALLELISM", "PATH", "XAUTHORITY",
		"GIT_ASKPASS", "KEYBOARD", "MAX_THINKING_TOKENS", "TOKEN_URL", "PASSWORD_FILE", "AWS_ACCESS_KEY_ID",
		"NEXT_PUBLIC_API_KEY", "STRIPE_PUBLISHABLE_KEY", "GPG_KEY", "CACHE_KEY", "AUTH_PROVIDER",
		"PASSWORD_STORE_DIR", "COOKIE_DOMAIN", "GNOME_KEYRING_CONTROL", "MONKEY", "COMPASS", "AUTH0_CLIENT_ID",
		"S3_KEY", "JWT_ISSUER", "SECRET_NAME",
	} {
		if Named(name) {
			t.Errorf("Named(%q) = true", name)
		}
	}
}

func TestOrdinaryValuesAreNotLive(t *testing.T) {
	for _, value := range []string{
		"short1A",
		"changeme-please",
		"your-api-key-here",
		"xxxxxxxxxxxxxxxx",
		"<paste the token>",
		"${OTHER_SECRET}",
		"$OTHER_SECRET_2",
		"SuperSecretKey123",
		"mysecretpassword",
		"shop_development",
		"/run/secrets/db",
		"/Users/pat/Keys/AuthKey_2X9R4HXF34.p8",
		"~/.keys/deploy",
		`C:\keys\deploy`,
		"service-account.json",
		"https://example.com/oauth/token",
		"op://vault/item/field",
		"ssh-ed25519 " + fake(base64Std, 68),
		"postgres://postgres:postgres@localhost/db",
		"postgres://app:password@db:5432/app",
		"https://example.com:8443/users/a1b2c3d4@example.com",
		"000000000000",
		"pk_test_" + fake(alphanumeric, 24),
		"/tmp/tmp.a8B3kQ9z/token"} {
		if got := Held("API_SECRET", value); got != nil {
			t.Errorf("Held(%q) = %q", value, got)
		}
	}
}

func TestLiveValues(t *testing.T) {
	value := fake(alphanumeric, 24)
	for _, c := range []struct{ entry, want string }{
		{"TOKEN=" + value, value},
		{"TOKEN=" + value + "\n", value},
		{"SECRET=/" + value, "/" + value},
		{"PASSWORD=correct horse battery staple", "correct horse battery staple"},
		{"AUTH_HEADER=Bearer " + value, value},
		{"API_KEYS=" + fake(alphanumeric, 20) + "," + value, value},
		{"DATABASE_URL=postgres://app:" + value + "@db.example.com/app?user=a@b", value},
		{"REDIS_URL=redis://:k9#Tq@2wZr7x4Lm@db", "k9#Tq@2wZr7x4Lm"},
		{"DATABASE_URL=mysql://app:k9Tq%402wZr7x@db", "k9Tq@2wZr7x"},
		{"DATABASE_URL=mysql://app:k9Tq2wZr@db", "k9Tq2wZr"},
		{"DSN=app:" + value + "@tcp(db:3306)/app", value},
		{"CONNECTION=Server=db;User Id=sa;Password=" + value + ";", value},
		{"FEED=https://example.com/?api_key=" + value + "&x=1", value},
		{"ALERT_WEBHOOK_URL=https://example.com/hooks/" + value, value},
		{"ANYTHING=ghp_" + fake(alphanumeric, 36), "ghp_" + fake(alphanumeric, 36)},
	} {
		name, _, _ := strings.Cut(c.entry, "=")
		live := NewLive([]string{c.entry})
		s := "say " + c.want + " now"
		if got := found(s, live.Find(s)); !slices.Equal(got, []string{c.want}) || !live.HasVariable(name) {
			t.Errorf("%s: found %q, want %q", c.entry, got, c.want)
		}
	}
}

func TestDotenvAsPeopleWriteIt(t *testing.T) {
	value := fake(alphanumeric, 20)
	for _, form := range []string{
		"TOKEN=%s",
		"\ufeffTOKEN=%s\r\n",
		"A=1\rTOKEN=%s\r",
		"export TOKEN=%s",
		"  TOKEN = %s  ",
		"TOKEN=%s # the bot's",
		"TOKEN=%s#note",
		`TOKEN="%s"`,
		"TOKEN='%s' # note",
		"TOKEN=`%s`",
		"TOKEN: %s",
		"token=%s;",
		"# TOKEN=%s",
		"TOKEN=\"%s\nB=\"2\"",
		"A=\"never closed\nTOKEN=%s\nB=\"\"",
		"not a line\n=\n'\nTOKEN=%s",
		"export\tTOKEN=\t%s\u00a0\n",
		"TOKEN=old\nTOKEN=%s", "KEY=\"-----BEGIN PRIVATE KEY-----\r\n" + fake(alphanumeric, 64) +
			"\r\n%s\r\n-----END PRIVATE KEY-----\"",
	} {
		live := NewLive(nil, File{Text: fmt.Sprintf(form, value)})
		if got := found(value, live.Find(value)); !slices.Equal(got, []string{value}) {
			t.Errorf("%q: found %q", form, got)
		}
	}
	live := NewLive(nil, File{
		Text: "TOKEN= # ask the team for one\nLOG_LEVEL=information\n# The token: ask somebody about it\n",
	})
	if live.HasVariable("TOKEN") || live.needles.all != nil {
		t.Errorf("comments gave the secrets %v", live.needles)
	}
}

func TestLiveInEveryEncoding(t *testing.T) {
	wrap := func(s string) string {
		var lines []string
		for line := range slices.Chunk([]byte(s), 60) {
			lines = append(lines, string(line))
		}
		return strings.Join(lines, "\n")
	}
	encodings := []func([]byte) string{
		func(b []byte) string { return string(b) },
		base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString, hex.EncodeToString,
		func(b []byte) string { return fmt.Sprintf("%X", b) },
		func(b []byte) string { return url.QueryEscape(string(b)) },
		func(b []byte) string { return url.PathEscape(string(b)) },
		func(b []byte) string { return "%" + strings.ReplaceAll(fmt.Sprintf("% x", b), " ", "%") },
		func(b []byte) string { return url.QueryEscape(base64.StdEncoding.EncodeToString(b)) },
		func(b []byte) string { return wrap(base64.StdEncoding.EncodeToString(b)) },
		func(b []byte) string { return wrap(hex.EncodeToString(b)) },
		func(b []byte) string { quoted, _ := json.Marshal(string(b)); return string(quoted) },
	}
	rapid.Check(t, func(t *rapid.T) {
		value := "Zq7" + rapid.StringMatching(`[a-w0-9&<"/+? é😀\\]{8,30}`).Draw(t, "value") + "k4W"
		around := rapid.StringMatching(`[a-z =]{0,70}`)
		plain := around.Draw(t, "before") + value + around.Draw(t, "after")
		live := NewLive([]string{"TOKEN=" + value})
		for i, encode := range encodings {
			s := encode([]byte(plain))
			matches := live.Find(s)
			if masked := Mask(s, matches); len(matches) != 1 || live.Find(masked) != nil {
				t.Fatalf("encoding %d: %q is masked as %q", i, s, masked)
			}
		}
	})
}

func TestMask(t *testing.T) {
	got := Mask("a 123456 b 78", []Match{
		{Start: 11, End: 13, Name: "B", Live: true},
		{Start: 4, End: 8, Name: "X"},
		{Start: 2, End: 6, Name: "A", Live: true},
	})
	if want := "a [masked by hookpin: A] b [masked by hookpin: B]"; got != want {
		t.Errorf("Mask = %q, want %q", got, want)
	}
	masks := Masks(maskOpen + got)
	if !slices.Equal(masks, []string{"[masked by hookpin: A]", "[masked by hookpin: B]"}) {
		t.Errorf("Masks = %q", masks)
	}
}

func TestShortStringsAllocateNothing(t *testing.T) {
	live := NewLive([]string{"TOKEN=" + fake(alphanumeric, 24)})
	const s = "see https://example.com/docs/getting-started for more"
	if n := testing.AllocsPerRun(10, func() { Formats(s); live.Find(s) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// A search that went back over its text would not finish on these.
func TestHostileInput(t *testing.T) {
	for _, unit := range []string{
		"sk-", "glpat-", "-----BEGIN PRIVATE KEY-----", "%", `\u`, "A=\"\n", "KEY='\\'\n", maskOpen, "://a:", "AKIA/",
	} {
		s := strings.Repeat(unit, 1<<20/len(unit))
		got := append(Formats(s), NewLive([]string{"A=" + s}, File{Text: s}).Find(s)...)
		if len(got) > 0 || Masks(s) != nil {
			t.Errorf("%q repeated holds a secret", unit)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("TOKEN=\"k9Tq2wZr7x4Lm\\n\"\nURL=a://b:k9Tq2wZr@c", `%6b9Tq2wZr7x4Lm\ud83d\ude00`)
	f.Fuzz(func(t *testing.T, dotenv, s string) {
		for _, matches := range [][]Match{Formats(s), NewLive(nil, File{Text: dotenv}).Find(s)} {
			end := 0
			for _, m := range matches {
				if m.Start < end || m.End <= m.Start || m.End > len(s) {
					t.Fatalf("matches %v in %d bytes", matches, len(s))
				}
				end = m.End
			}
		}
	})
}

func BenchmarkMegabyte(b *testing.B) {
	var env []string
	for i := range 12 {
		env = append(env, fmt.Sprintf("TOKEN_%d=%s", i, fake(alphanumeric, 20+i)))
	}
	for name, s := range map[string]string{
		"prose":  strings.Repeat("The report at https://example.com/a%20b/reports/latest says \"fine\".\n", 1<<14),
		"base64": fake(base64Std, 1<<20),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(s)))
			for b.Loop() {
				Formats(s)
				NewLive(env).Find(s)
			}
		})
	}
}
