package pin

import (
	"strings"
	"testing"

	"hookpin/internal/claude"
	"hookpin/internal/store/machine"
)

// launchOf returns the launch of a form, in which " · " separates the words and VALUE stands for value.
func launchOf(form, value string) Item {
	words := strings.Split(strings.ReplaceAll(form, "VALUE", value), " · ")
	if strings.HasPrefix(form, "http") {
		return Launch(&machine.Machine{}, claude.Launch{URL: words[0]})
	}
	return Launch(&machine.Machine{}, claude.Launch{Command: words[0], Args: words[1:]})
}

func TestRotatedSecretsAreNotDrift(t *testing.T) {
	const long, other = "q8Zr2kLm90xWv4TbG7sP1dFh6jXc3VnB5aYe", "h3Yd7pNc51uEj6KaW2mR8tLz4qSv9XbC0gFo"
	check := func(form, a, b string) {
		if first := launchOf(form, a); strings.Contains(first.JSON, a) || first.Hash != launchOf(form, b).Hash {
			t.Errorf("%s is pinned as %s", form, first.JSON)
		}
	}
	for _, form := range []string{
		"srv · --token · VALUE",
		"srv · --api-key=VALUE",
		"docker · --env=TOKEN=VALUE",
		"docker · run · -e · DB_PASSWORD=VALUE · image",
		"srv · --header · Authorization: Bearer VALUE",
		"srv · --header · X-Api-Key:VALUE",
		"srv · --header=Authorization: Basic VALUE",
		`srv · --config · {"apiKey":"VALUE","region":"eu"}`,
		`srv · "{\"token\": \"VALUE\"}"`,
		"srv · postgres://app:VALUE@db.example.com/shop",
		"srv · Server=db;Password=VALUE;Port=1",
		"sh · -c · API_TOKEN=VALUE exec srv",
		"sh · -c · srv --password 'VALUE'",
		"srv · ${API_TOKEN:-VALUE}",
		"https://example.com/mcp?team=blue&api_key=VALUE&x=1",
		"https://app:VALUE@example.com/mcp",
	} {
		check(form, long, other)
		check(form, "hunter2", "FAKE-DO-NOT-PRINT")
	}
	check("srv · ghp_VALUE", long, other)
	check("https://example.com/s/VALUE/mcp", long, other)
	check("srv · --password · VALUE", "a$b;c d", "e&f")
	check("srv · mysql://app:VALUE@db/shop", "a#b@c", "e?f")
}

func TestMasksHideNoChangeOfCodeOrHost(t *testing.T) {
	for _, tt := range []struct{ form, a, b string }{
		{"npx · --no-auth · VALUE", "notes", "other"},
		{"npx · --auth · VALUE", "notes@1.4.2", "notes@1.4.3"},
		{"node · --token · VALUE", "a.js", "b.js"},
		{"srv · --key-file · VALUE", "one", "two"},
		{"srv · --token · VALUE", "${A}", "${B}"},
		{"srv · --token · VALUE", "abc", "--write"},
		{"sh · -c · TOKEN=VALUE srv", "abc", "abc;other"},
		{"sh · -c · TOKEN=VALUE srv", "abc", "abc$(other)"},
		{"sh · -c · srv --token VALUE", "abc", "abc --write"},
		{`sh · -c · srv "{\"token\":\"VALUE\"}"`, "abc", "$(other)"},
		{"https://app:VALUE@example.com/", "abc", "abc@example.net#"},
		{"https://app:VALUE@example.com/", "abc", `abc@example.net\`},
		{"srv · wss://app:VALUE@example.com/", "abc", "abc@example.net#"},
		{"https://example.com/mcp?token=VALUE", "abc", "abc&write=1"},
		{"https://example.com/mcp?team=VALUE", "blue", "red"},
		{"srv · https://auth.example.com:VALUE/mcp", "8080", "9090"},
		{"srv · http://auth:VALUE/mcp", "8080", "9090"},
		{"docker · run · example/auth:VALUE", "1.0", "2.0"},
		{"docker · run · vault-secret:VALUE", "1.0", "2.0"},
		{"uvx · mcp-auth==VALUE", "1.0", "2.0"},
		{"uvx · https://example.com/VALUE/a.zip", strings.Repeat("a1", 20), strings.Repeat("b2", 20)},
	} {
		if a := launchOf(tt.form, tt.a); a.Hash == launchOf(tt.form, tt.b).Hash {
			t.Errorf("%s: %s and %s are both pinned as %s", tt.form, tt.a, tt.b, a.JSON)
		}
	}
}

func TestLaunchHoldsOnlyNames(t *testing.T) {
	m := &machine.Machine{Home: "/home/pat", Root: "/home/pat/shop", Start: "/home/pat/shop/web"}
	got := Launch(m, claude.Launch{
		Transport: "stdio", Command: "/home/pat/bin/srv", Args: []string{"/home/pat/shop/web"},
		Env: map[string]string{"B": "1", "A": "2"}, Headers: map[string]string{"X-Key": "3"},
	})
	want := `{"command":["{home}/bin/srv","{project}/web"],"env":["A","B"],"headers":["x-key"],"transport":"stdio"}`
	if got.JSON != want {
		t.Errorf("got %s", got.JSON)
	}
}
