package secret

import (
	"strings"
	"testing"
	"unicode/utf16"
)

func TestHoldsSettings(t *testing.T) {
	const live = ".env .ENV .env.local .env-prod .env.test .env.example.local db.env .dev.vars .dev.vars.production " +
		".envrc .envrc.local .npmrc prod.tfvars a.auto.tfvars.json .mcp.json"
	const other = ".env.example .env.local.sample .env-template .env.d.ts example.env .envrc.example .environment " +
		"terraform.tfvars.example example.tfvars .env.gpg env mcp.json main.tf config"
	for name := range strings.FieldsSeq(live) {
		if !HoldsSettings(name) || !MentionsSettings(strings.ToLower(name)) {
			t.Errorf("%s holds settings", name)
		}
	}
	for name := range strings.FieldsSeq(other) {
		if HoldsSettings(name) {
			t.Errorf("%s holds none", name)
		}
	}
}

func TestSecretsOfEachKindOfFile(t *testing.T) {
	value := fake(alphanumeric, 28)
	for name, forms := range map[string][]string{
		".env": {
			"TOKEN=“@”", "TOKEN=@\u200b", "A=1\n\ufeffTOKEN=@", "TOKEN=${OTHER:-@}", `TOKEN="${OTHER:-@}"`,
			"SENTRY_DSN=https://@\x40o1.example.com/2",
		},
		".env.test": {"API_KEY=@"},
		".envrc":    {"use flake\nexport API_TOKEN='@'\n"},
		".npmrc": {
			"//registry.example.com/:_authToken=@", "//example.com:8443/a/:_password = \"@\"\r\n", "_auth=@",
			"registry=https://me:@\x40example.com/",
		},
		"a.tfvars": {
			`db_password = "@" # note`, `db = { user = "me", password = "@" }`, "api_keys = [\n  \"x\",\n  \"@\",\n]",
			"token = <<-EOT\n  @\nEOT\n", "# a lost \" quote\nsecret = \"@\"", `"api_key" : "@"`,
		},
		"a.tfvars.json": {`{"db":{"password":"@"}}`},
		".mcp.json": {
			`{"env": {"API_KEY": "@"}}`, `{"headers": {"Authorization": "Bearer @"}}`, `{"args": ["--token", "@"]}`,
			`{"args": ["--api-key=@"]}`, `{"args": ["-e", "API_KEY=@"]}`, `{"env": {"API_KEY": "${KEY:-@}"}}`,
			`{"args": ["--header", "Authorization: Bearer @"]}`, `{"args": ["postgres://me:@` + "\x40" + `db/x"]}`,
			`{"url": "https://example.com/mcp?token=@"}`, `{"url": "https://example.com/s/@/mcp"}`,
			"{ // it's a comment\n\"env\": {\"TOKEN\": \"@\",},}",
		},
		".git/config": {
			"[remote \"origin\"]\n\turl = https://me:@\x40example.com/a.git", "\turl = https://@\x40example.com/a.git",
			"[url \"https://me:@\x40example.com/\"]", "\textraheader = AUTHORIZATION: basic @",
		},
	} {
		for _, form := range forms {
			file := File{Name: name, Text: strings.Replace(form, "@", value, 1)}
			if found := NewLive(nil, file).Find("see " + value + "."); len(found) == 0 || file.UnreadLine() != 0 {
				t.Errorf("%s: %q: found %v, unread line %d", name, form, found, file.UnreadLine())
			}
		}
	}
}

func TestOrdinarySettingsAreNoSecrets(t *testing.T) {
	for name, text := range map[string]string{
		".env.test":      "API_KEY=test-api-key-123\nJWT_SECRET=test-jwt-signing-secret-32-bytes-wide\n",
		"tests/web/.env": "STRIPE_WEBHOOK_SECRET=whsec_fake_value_4_webhooks\n",
		".env": "# 数据库的密码放在这里不要提交\nTITLE=数据库管理平台系统\n" +
			"NEXT_PUBLIC_DSN=https://" + fake(alphanumeric, 32) + "@a/1",
		".envrc": "source_url \"https://example.com/rc\" \"sha256-" + fake(alphanumeric, 43) + "=\"\n" +
			"export TOKEN=$(op read x)",
		".npmrc": "//registry.example.com/:_authToken=${NPM_TOKEN}\n" +
			"@shop:registry=https://registry.example.com/\n",
		"a.tfvars": "ssh_key = \"deploy-europe-west\"\ndb_secret = \"shop/orders/database\"\n" +
			"ami = \"ami-0a1b2c3d4e5f6a7b8\"",
		".mcp.json": `{"url": "https://example.com/organisation-documentation/mcp", "env": {"TOKEN": "${GITHUB_TOKEN}"},
			"args": ["--auth", "--transport-streamable", "@modelcontextprotocol/server-filesystem"]}`,
		".git/config": "[user]\n\tsigningkey = 3AA5C34371567BD2\n" +
			"[remote \"o\"]\n\turl = https://organisation@example.com/a",
	} {
		file := File{Name: name, Text: text}
		if found := NewLive(nil, file).Find(text); found != nil || file.UnreadLine() != 0 {
			t.Errorf("%s: found %v, unread line %d", name, found, file.UnreadLine())
		}
	}
}

func TestUnreadLine(t *testing.T) {
	value := fake(alphanumeric, 28)
	setting := "TOKEN=" + value
	var asUTF16 []uint16 // the bytes of the setting, taken two at a time
	for i := 0; i+1 < len(setting); i += 2 {
		asUTF16 = append(asUTF16, uint16(setting[i])|uint16(setting[i+1])<<8)
	}
	for line, want := range map[string]int{
		strings.Join(strings.Split(setting, ""), "\x00"): 2,
		string(utf16.Decode(asUTF16)):                    2,
		`$env:TOKEN="` + value + `"`:                     2,
		`set "` + setting + `"`:                          2,
		setting + "\xe9":                                 2,
		value:                                            2,
		setting:                                          0,
		"[section]":                                      0,
		"# caf\xe9":                                      0,
		"CERT=\"-----BEGIN CERTIFICATE-----\n" + value + "\n-----END CERTIFICATE-----\"": 0,
	} {
		if got := (File{Name: ".env", Text: "PORT=1\n" + line + "\n"}).UnreadLine(); got != want {
			t.Errorf("%q: got %d, want %d", line, got, want)
		}
	}
}
