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
		"srv · PW=${X:-VALUE}",
		"srv · --pw · ${X:-VALUE}",
		"srv · --pw=VALUE${X}",
		"srv · --token · ${A:-VALUE}${B}",
		"srv · --token · ${A:-VALUE}:${B}",
		"docker · run · -e · PW=${A}VALUE · image",
		"sh · -c · PW=${X:-VALUE} exec srv",
		"sh · -c · API_TOKEN=abc${X}VALUE exec srv",
		"sh · -c · srv --password '${X}-a-VALUE'",
		"srv · --header · Authorization: Bearer ${X}VALUE",
		"srv · --header · Authorization:${X:-Bearer VALUE}",
		`srv · --config · {"apiKey":"${X}VALUE","region":"eu"}`,
		"srv · postgres://${USER}:VALUE@db/shop",
		"srv · postgres://app:VALUE${X}@${HOST}/shop",
		"https://example.com/mcp?api_key=${A}VALUE${B:-VALUE}&x=1",
		"https://example.com/mcp?team=blue&api_key=VALUE&x=1",
		"https://app:VALUE@example.com/mcp",
	} {
		check(form, long, other)
		check(form, "hunter2", "FAKE-DO-NOT-PRINT")
	}
	for _, form := range []string{
		"srv · VALUE",
		"npx · -y · notes@1.4.2 · VALUE",
		"srv · -p · VALUE",
		"srv · -pVALUE",
		"srv · ${X:-VALUE}",
		"srv · -p · ${X:-VALUE}",
		"srv · -p${X:-VALUE}",
		"srv · -u · admin:${X:-VALUE}",
		"srv · -k · VALUE",
		"srv · -u · admin:VALUE",
		"srv · admin:VALUE",
		"srv · --login=admin:VALUE",
		"srv · --licence · VALUE",
		"docker · run · -e · LICENCE=VALUE · image",
		"docker · run · image · -u · admin:VALUE",
		"sh · -c · exec srv -p 'VALUE' --quiet",
	} {
		check(form, long, other)
		check(form, strings.ToLower(long), strings.Repeat("3f9a0c7e", 4))
	}
	check("srv · VALUE", long+"==", other[:20]+"/"+other[20:]+"+")
	check("srv · -p · VALUE", "Winter-Rain7", "b4&kk=Zebra")
	check("srv · -k · VALUE", strings.Repeat("3f9a0c7e", 5), "3f9a0c7e-1b2d-4e5f-8a9b-0c1d2e3f4a5b")
	check("srv · --user · admin:VALUE", "Winter-Rain7", "x7k2m9q4")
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
		{"npx · -y · -p · VALUE · serve", "a1b2c3d4e5", "Notes2Server"},
		{"npx · -p · a · -p · VALUE · serve", "notes-server2", "other-server2"},
		{"uvx · -p · VALUE · notes", "python3.12", "python3.13"},
		{"docker · run · -i · -e · A · -p · VALUE · image", "8080:80", "9090:80"},
		{"docker · run · -i · -e · A · -p · VALUE · image", "127.0.0.1:8080:80/tcp", "0.0.0.0:8080:80/tcp"},
		{"docker · run · -e · A · -u · VALUE · image", "1000:1000", "1000:0"},
		{"docker · run · -e · A · notes:VALUE", strings.Repeat("a1", 16), strings.Repeat("b2", 16)},
		{"docker · run · -e · A · notes@sha256:VALUE", strings.Repeat("a1", 32), strings.Repeat("b2", 32)},
		{"srv · sha256:VALUE", strings.Repeat("a1", 32), strings.Repeat("b2", 32)},
		{"srv · VALUE", strings.Repeat("a1", 20), strings.Repeat("b2", 20)},
		{"srv · --rev · VALUE", strings.Repeat("a1", 12), strings.Repeat("b2", 12)},
		{"srv · --folder-id=VALUE", strings.Repeat("aB1", 12), strings.Repeat("bC2", 12)},
		{"srv · VALUE", "3f9a0c7e-1b2d-4e5f-8a9b-0c1d2e3f4a5b", "4f9a0c7e-1b2d-4e5f-8a9b-0c1d2e3f4a5b"},
		{"srv · -p · VALUE", "production", "staging-2"},
		{"srv · -p · VALUE", "s3-e2e-tests", "s3-e2e-other"},
		{"java · -cp · a.jar · VALUE", "NotesToolServerMain2024", "OtherToolServerMain2024"},
		{"srv · VALUE", "build/a1b2c3d4e5f6a1b2c3d4/main", "build/b1b2c3d4e5f6a1b2c3d4/main"},
		{"npx · -y · VALUE", strings.Repeat("a1", 16), strings.Repeat("b2", 16)},
		{"sh · -c · srv -p VALUE", "x7k2m9q4", "x7k2m9q4;other"},
		{"sh · -c · srv --pw ${X:-a; VALUE --pw b}", "one", "other"},
		{"sh · -c · srv --token ${X:-}VALUE", "abc", "--write"},
		{"sh · -c · srv --token ${X:-Bearer VALUE}", "one", "other"},
		{"npx · -y · ${X:-VALUE}", strings.Repeat("a1", 16), strings.Repeat("b2", 16)},
		{"node · ${X:-VALUE}", anySecret, secretMark},
		{"srv · --credentials · ${HOME}/${X:-VALUE}", "key1", "key2"},
		{"srv · --credentials · ${SCHEME}://VALUE${N}", "one", "other"},
		{"https://app:${X}abc@VALUE${N}/", "example.com", "example.net"},
		{"uvx · https://example.com/VALUE/a.zip", strings.Repeat("a1", 20), strings.Repeat("b2", 20)},
	} {
		if a := launchOf(tt.form, tt.a); a.Hash == launchOf(tt.form, tt.b).Hash {
			t.Errorf("%s: %s and %s are both pinned as %s", tt.form, tt.a, tt.b, a.JSON)
		}
	}
}

func TestLaunchHoldsPlaceholders(t *testing.T) {
	m := &machine.Machine{Home: "/home/pat", Root: "/home/pat/shop", Start: "/home/pat/shop/web"}
	got := Launch(m, claude.Launch{
		Transport: "stdio", Command: "/home/pat/bin/srv", Args: []string{"/home/pat/shop/web"},
		Env: map[string]string{"B": "1", "A": "2"}, Headers: map[string]string{"X-Key": "3"},
	})
	want := `{"command":["{home}/bin/srv","{project}/web"],"env":{"A":"2","B":"1"},` +
		`"headers":{"x-key":"{secret}"},"transport":"stdio"}`
	if got.JSON != want {
		t.Errorf("got %s", got.JSON)
	}
}
