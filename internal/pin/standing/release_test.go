package standing

import (
	"strings"
	"testing"

	"hookpin/internal/parse/runner"
)

func TestWhichLaunchesCanBeHeld(t *testing.T) {
	const held, nothingToSay = "held", ""
	commit := strings.Repeat("a1", 20)
	for line, want := range map[string]string{
		"npx -y notes@latest":                       held,
		"cmd /c npx notes":                          held,
		"uvx --from notes==1.0 serve":               held,
		"npx github:example/notes#" + commit:        held,
		"node server.js":                            nothingToSay,
		"npx ./server":                              nothingToSay,
		"go run example.com/notes@v1.2.3":           nothingToSay,
		"docker run -i notes@sha256:" + commit:      nothingToSay,
		"docker run -i notes:1.4":                   "a tag",
		"bunx notes@1.4.2":                          "bunx takes no cut-off",
		"pnpm dlx notes":                            "pnpm dlx takes no cut-off",
		"npx --no-install notes":                    "already installed",
		"npx --before=2099-01-01 notes":             "--before",
		"npx --cache /tmp/npm notes":                "--cache",
		"uvx --exclude-newer-package a=false notes": "--exclude-newer-package",
		"npx github:example/notes":                  "has no date",
		"uvx --from git+https://example.com/a a":    "has no date",
	} {
		r := Result{fetch: runner.Find(strings.Fields(line))}
		got := r.WhyNoCutOff()
		if r.TakesCutOff() {
			got += held
		}
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
