package secret

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestHarmlessSettingsAreShown(t *testing.T) {
	for _, line := range []string{
		"PORT=8080", "PGPORT=5432", "VITE_DEBUG=true", "DEBUG=False", "FEATURE_X=1", "WEB_CONCURRENCY=4", "API_KEY=",
		"LOG_LEVEL=debug", "NODE_ENV=production", "DB_HOST=db", "HOST=0.0.0.0", "REQUEST_TIMEOUT=30s", "TZ=UTC",
		"VITE_API=http://localhost:8080/api", "API_URL=https://api.example.com/v1", "REDIS_URL=redis://redis:6379/0",
		"DATABASE_URL=postgresql://localhost/shop_test", "DATABASE_URL=sqlite:///db.sqlite3", "AWS_REGION=us-east-1",
		"ALLOWED_HOSTS=localhost,127.0.0.1,[::1]", "DJANGO_SETTINGS_MODULE=config.settings.local", "APP_NAME=My App",
		"COMPOSE_PROJECT_NAME=shop", "NEXTAUTH_URL=http://localhost:3000", "AUTH_ENABLED=false", "I18N_LOCALE=en_US",
		"TIME_ZONE=Europe/Paris", "VITE_APP_NAME=${APP_NAME}", "URL=http://${HOST}:${PORT}", "POSTGRES_USER=postgres",
		"MAX_UPLOAD=10485760", "server.port=8080", "logLevel=info", "ENV=", "NODE_VERSION=20.11.1", "E2E_S3_DIR=./tmp",
		"DATABASE_NAME=myapp_test", "DATABASE_URL=file:./dev.db", "PYTHONUNBUFFERED=1", "BYPASS_CACHE=true",
		"VITE_BASE_API=/api", "PORT_HTTP=8080", "LOGGING=verbose", "APP_TITLE=Shop (dev)",
	} {
		if lines, harmless := ViewDotenv(line); !slices.Equal(lines, []string{line}) || !harmless {
			t.Errorf("ViewDotenv(%q) = %q, %v", line, lines, harmless)
		}
	}
}

func TestOtherValuesAreHidden(t *testing.T) {
	for _, line := range []string{
		"PIN=1234", "PIN=12", "DB_PASS=postgres", "SECRET_PORT=1", "ADMIN_CODE=123456", "PGPASSWORD=true", "SENHA=test",
		"ROOTPW=on", "DOOR=4711", "THING=swordfish", "PASSWORD=#abc", "PORT=80#abc", `PORT="80"abc`, "PORT=123456",
		"SLACK_WEBHOOK_URL=https://example.com/", "ALERTS=https://example.com/services/T01/B02/abc",
		"NOTIFY_URL=https://example.com/my-topic", "DATABASE_URL=postgres://app:app@db/app", "DB_HOST=app:pw@db",
		"API_URL=https://example.com/?k=1", "API_URL=https://qzkvwxpjhgtr.example.com", "APP_NAME=k9Tq2wZr",
		"API_URL=http://localhost/4f9a1c77e2", "APP_NAME=a\x1b[2Jb", "APP_NAME=${X:-swordfish}", "DB_USER=jdoe",
		"APP_NAME=" + strings.Repeat("shop ", 30), "ACCOUNT_NAME=shop", "DB_HOST=db:swordfish",
	} {
		name, _, _ := strings.Cut(line, "=")
		if lines, harmless := ViewDotenv(line); !slices.Equal(lines, []string{name + "=[hidden]"}) || harmless {
			t.Errorf("ViewDotenv(%q) = %q, %v", line, lines, harmless)
		}
	}
}

func TestViewLeavesOutWhatIsNoSetting(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffexport PORT = '80' # was swordfish\r\nDEBUG: true\r\n": "PORT=80|DEBUG=true",
		"# TOKEN=abc\nPORT=80":                                  "PORT=80",
		"swordfish\nadmin:swordfish\nPORT=80":                   "PORT=80|(lines not shown: 2)",
		"AQ==\nXk8=\nJBSWY3DPEHPK3PX=\nhunter2=x\nTOM=":         "(lines not shown: 5)",
		"KEY=\"a\nINNER_PORT=1\n\"\nPORT=80":                    "KEY=[hidden]|PORT=80",
		"KEY=-----BEGIN X-----\nENV=\n-----END X-----\nPORT=80": "KEY=[hidden]|PORT=80",
		"KEY={\n port: 1\n}\nPORT=80":                           "KEY=[hidden]|PORT=80",
		"KEY=\"a\nINNER_PORT=1\n":                               "KEY=[hidden]|(lines not shown: 1)",
		"KEY=a\\\nINNER_PORT=1\n":                               "KEY=[hidden]|(lines not shown: 1)",
		"KEY=<<END\nINNER_PORT=1\nEND":                          "KEY=[hidden]|(lines not shown: 2)",
		"k9Tq2wZr='a\nINNER_PORT=1\n'":                          "(lines not shown: 3)",
	} {
		if lines, harmless := ViewDotenv(text); strings.Join(lines, "|") != want || harmless {
			t.Errorf("ViewDotenv(%q) = %q, %v, want %s", text, lines, harmless, want)
		}
	}
}

func TestComments(t *testing.T) {
	for want, comments := range map[bool][]string{
		true: {
			"#", "# ---------", "# Database", "### Feature flags ###", "# PORT=3001", "#DEBUG=true # for tests",
			"# Loaded by Vite in development mode.", "# Do not put secrets in this file; use .env.local instead.",
			"# Note: it's only read when the server starts", "# See https://example.com/docs/env-and-mode",
			"# API_KEY=", "# === S3 storage ===", "# One of: debug, info, warn",
			"# Port of the dev server (default 5173)", "# Committed. Put secrets in .env.local", "# Enable source maps",
		},
		false: {
			"# swordfish", "# the password is swordfish", "# admin / swordfish", "# TOKEN=abc", "# PIN=1234",
			"# use hunter2 for the database", "# the door is 4711", "# for the API use k9Tq2wZr",
			"# do not share these credentials: swordfish", "# see https://app:pw@example.com", "# use p@ss for it",
			"# post to https://example.com/hooks/abc", "# пароль",
			"# PORT=1 # swordfish", "# correct horse battery staple",
		},
	} {
		for _, comment := range comments {
			for _, text := range []string{comment + "\nPORT=80\n", "PORT=80 " + comment} {
				if lines, harmless := ViewDotenv(text); harmless != want || !slices.Equal(lines, []string{"PORT=80"}) {
					t.Errorf("ViewDotenv(%q) = %q, %v", text, lines, harmless)
				}
			}
		}
	}
}

func TestViewIsBounded(t *testing.T) {
	for _, line := range []string{"PORT=80\n", "# Database\n", "A_B={\n", "A_B='\n", "A_B=${"} {
		lines, harmless := ViewDotenv(strings.Repeat(line, 100_000))
		if harmless || len(lines) > mostViewLines+1 {
			t.Errorf("many of %q give %d lines, %v", line, len(lines), harmless)
		}
	}
}

func TestAPlantedSecretIsNeverShown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	encodings := []func([]byte) string{
		hex.EncodeToString, base64.StdEncoding.EncodeToString, base64.URLEncoding.EncodeToString,
		base32.StdEncoding.EncodeToString,
	}
	places := []string{
		"%s", "%s=", "%s=true", "%s: 1", "# %s", "# use %s for the tests", "# APP_NAME=%s", "PORT=80 # %s", "PORT=%s",
		"APP_NAME=%s", "APP_NAME='%s'", "DB_HOST=%s", "DATA_DIR=/var/%s", "TOKEN=%s", "URL=https://%s.example.com",
		"URL=http://localhost/%s", "URL=redis://:%s@db", "URL=%s://db", "APP_NAME=${%s}", "KEY=\"a\n%s\n\"",
		"KEY='\n%s",
	}
	neighbours := []string{"", "PORT=80\n", "# Database\r\n", "A_B=\"\n", "A_B='x'\n", "no setting\n"}
	for range 50_000 {
		raw := make([]byte, 12+random.IntN(30))
		for i := range raw {
			raw[i] = byte(random.Uint32())
		}
		planted := encodings[random.IntN(len(encodings))](raw)
		text := neighbours[random.IntN(len(neighbours))] + fmt.Sprintf(places[random.IntN(len(places))], planted) +
			"\n" + neighbours[random.IntN(len(neighbours))]
		lines, harmless := ViewDotenv(text)
		view := strings.Join(lines, " ")
		if harmless || strings.Contains(view, planted[:8]) || !isPrintableASCII(view) {
			t.Errorf("ViewDotenv(%q) = %q, %v", text, lines, harmless)
		}
	}
}

func TestPlainWordsUnderAWeakNameAreNotLive(t *testing.T) {
	for entry, want := range map[string]bool{
		"QUEUE_KEY=notifications": false, "CACHE_KEY=user-profile-cache": false, "REDIS_KEY=pending_sms_jobs": false,
		"STATE_KEY=dashboard-workflow": false, "PASSWORD=notifications": true, "SECRET=user-profile-cache": true,
		"key=envs/prod/terraform.tfstate": false, "key=eu-1/v2/net.tfstate": false, "S3_KEY=uploads/report.csv": false,
		"TOKEN=notifications": true, "API_KEY=notifications": true, "SECRET_QUEUE_KEY=notifications": true,
		"ENCRYPTION_KEY=purple-monkey-river": true, "QUEUE_KEY=qzkvwxpjhgtr": true, "MAIL_KEY=qzkv-wxpj-hgtr": true,
		"QUEUE_KEY=" + fake(lower, 16): true, "QUEUE_KEY=" + fake(letter, 16): true,
	} {
		name, _, _ := strings.Cut(entry, "=")
		if got := NewLive([]string{entry}).HasVariable(name); got != want {
			t.Errorf("%s: live = %v", entry, got)
		}
	}
}
