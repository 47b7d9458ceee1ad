package policy_test

import (
	"crypto/sha3"
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"hookpin/policy"
)

// A disk is a file system in memory. A path's value is its content, or "-> " and a link's target.
type disk struct {
	files map[string]string
	fold  func(string) string // gives the key of a native path
}

func (d disk) Lstat(name string) (policy.FileKind, string) {
	content, isFile := d.files[d.fold(name)]
	if target, ok := strings.CutPrefix(content, "-> "); ok {
		return policy.Link, target
	} else if isFile {
		return policy.File, ""
	} else if names, _ := d.ReadDir(name, len(d.files)); len(names) > 0 {
		return policy.Folder, ""
	}
	return policy.Missing, ""
}

func (d disk) ReadDir(dir string, limit int) (names []string, ok bool) {
	dir = strings.TrimSuffix(d.fold(dir), "/") + "/"
	for name := range d.files {
		if rest, ok := strings.CutPrefix(name, dir); ok {
			first, _, _ := strings.Cut(rest, "/")
			names = append(names, first)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return names, len(names) > 0 && len(names) <= limit
}

func (d disk) ReadFile(name string) string { return d.files[d.fold(name)] }

// fake returns a stable, worthless string in the shape of a token.
func fake(prefix string, length int, alphabet string) string {
	token := []byte(prefix)
	for _, b := range sha3.SumSHAKE128([]byte(prefix), length) {
		token = append(token, alphabet[int(b)%len(alphabet)])
	}
	return string(token)
}

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

var (
	envSecret    = fake("e", 27, alphanumerics)
	dotenvSecret = fake("d", 23, alphanumerics)
	githubToken  = fake("ghp_", 36, alphanumerics)

	placeholders = strings.NewReplacer(
		"{{GITHUB_TOKEN}}", githubToken,
		"{{AWS_KEY}}", fake("AKIA", 16, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"),
		"{{STRIPE_KEY}}", fake("sk_"+"live_", 24, alphanumerics),
		"{{PRIVATE_KEY}}", "-----BEGIN OPENSSH "+`PRIVATE KEY-----\n`+fake("b3", 68, alphanumerics),
		"{{ENV_SECRET}}", envSecret,
		"{{ENV_SECRET_HEX}}", hex.EncodeToString([]byte(envSecret)),
		"{{ENV_SECRET_BASE64}}", base64.StdEncoding.EncodeToString([]byte("t="+envSecret)),
		"{{DOTENV_SECRET}}", dotenvSecret,
		"{{1000_BYTES}}", strings.Repeat("lorem ips ", 100),
		"{{2_MB}}", strings.Repeat("lorem ips ", 200_000),
	)
)

// linux is the machine that the cases in testdata are judged on.
func linux() policy.Facts {
	files := map[string]string{
		"/etc/hosts": "", "/tmp/.keep": "", "/usr/bin/env": "", "/var/log/syslog": "", "/proc/1/environ": "",
		"/dev/null": "",
	}
	for name, content := range map[string]string{
		".ssh/id_ed25519": "key", ".ssh/work_key": "key", ".ssh/work_key.pub": "", ".aws/credentials": "key",
		".netrc": "key", ".bashrc": "",
		".cursor/mcp.json": "{}", ".claude.json": "{}", ".claude/plans/plan.md": "", "notes/todo.md": "",
		"project-private/plan.md": "", "shared-lib/lib.go": "", "via-link": "-> project",
		"project/.env":         "PORT=8080\nLOG_LEVEL=information\nDATABASE_PASSWORD=" + dotenvSecret + "\n",
		"project/.env.example": "PORT=8080\nDATABASE_PASSWORD=\n", "project/web/.env.local": "",
		"project/web/src/app.ts": "", "project/src/main.go": "", "project/docs/index.md": "", "project/README.md": "",
		"project/customers/list.csv": "", "project/.claude/settings.json": "{}", "project/.claude/hookpin.toml": "",
		"project/.git/HEAD": "",
		"project/link-out":  "-> ../notes", "project/link-in": "-> src", "project/link-key": "-> ../.ssh/id_ed25519",
		"project/link-dangling": "-> ../notes/new.md", "project/link-policy": "-> .claude/hookpin.toml",
	} {
		files["/home/dev/"+name] = content
	}
	return policy.Facts{
		Places: policy.Places{
			OS: "linux", Home: "/home/dev", Project: "/home/dev/project", Start: "/home/dev/project",
			Temp:    []string{"/tmp", "/var/tmp", "/dev/shm"},
			Claude:  "/home/dev/.claude",
			Hookpin: []string{"/home/dev/.config/hookpin", "/home/dev/.local/state/hookpin"},
		},
		FS: disk{files, path.Clean},
		Env: []string{
			"HOME=/home/dev", "PATH=/usr/bin", "CLAUDE_PROJECT_DIR=/home/dev/project", "DEPLOY_TOKEN=" + envSecret,
		},
		Now: time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC),
	}
}

// stack parses policies, the last as the project's and those before it as the layers above.
func stack(t interface {
	Helper()
	Fatal(args ...any)
}, sources ...string,
) (layers policy.Layers) {
	t.Helper()
	for i, source := range sources {
		scope := []policy.Scope{policy.Organisation, policy.User, policy.Project}[3-len(sources)+i]
		if !strings.Contains(source, "version = 1") {
			source = "version = 1\n" + source
		}
		p, err := policy.Parse(scope.String()+".toml", source, nil)
		if err != nil {
			t.Fatal(err)
		}
		layers = append(layers, policy.Layer{Scope: scope, Policy: p})
	}
	return layers
}

// call returns a call whose MCP server, if it has one, is the project's.
func call(tool, input string) policy.Call {
	c := policy.Call{Tool: tool, Input: input}
	if c.IsMCP() {
		c.Server = policy.Server{Name: strings.Split(tool, "__")[1], Source: "project"}
	}
	return c
}

func wantEffect(t *testing.T, name string, d policy.Decision, want policy.Effect) {
	t.Helper()
	if d.Effect != want {
		t.Errorf("%s: got %s, want %s\n%s", name, d.Effect, want, d.Message())
	}
}
