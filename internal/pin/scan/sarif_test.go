package scan

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// scratchProject returns a project in the folder "app" of a repository that has the file of sample.
func scratchProject(t *testing.T) *machine.Machine {
	t.Helper()
	top := t.TempDir()
	for name, text := range map[string]string{
		"app/.claude/hookpin.toml": "version = 1\n",
		"my pins/mail.json":        strings.Repeat("\r\n", 11) + "a😀\r\n",
	} {
		if err := files.Write(filepath.Join(top, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return (&machine.Machine{GitRoot: top, Home: top + "-home"}).WithRoot(filepath.Join(top, "app"))
}

func TestSARIF(t *testing.T) {
	low := Finding{Rule: "padding", Severity: Low, Message: "See [this](1) {0}.", File: "../b.json", Line: 3}
	run := gjson.Get(written(t, "sarif", sample(), low, sample()), "runs.0")
	const (
		location = `locations.0.physicalLocation.[artifactLocation.uri,region.@values]`
		inPin    = `[0,"error",["my%20pins/mail.json",[12,1,12,4]]]`
	)
	for query, want := range map[string]string{
		`tool.driver.[name,version]`:                            `["hookpin","1.2.3"]`,
		`tool.driver.rules.#.[id,properties.security-severity]`: `[["concealment","8.0"],["padding","2.0"]]`,
		`results.#.[ruleIndex,level,` + location + `]`: `[` + inPin + `,` + inPin +
			`,[1,"note",["app/.claude/hookpin.toml",[1,1,1,12]]]]`,
		`results.2.message.text`: `"../b.json:3: See \\[this\\](1) {{0}}."`,
	} {
		if got := run.Get(query + "|@ugly").Raw; got != want {
			t.Errorf("%s is %s, want %s", query, got, want)
		}
	}
	hashes := run.Get("results.#.partialFingerprints.primaryLocationLineHash").Array()
	if first := hashes[0].Str; hashes[1].Str != strings.TrimSuffix(first, ":1")+":2" {
		t.Errorf("equal findings have the fingerprints %v", hashes)
	}
}

func TestSARIFKeepsWithinGitHubsLimits(t *testing.T) {
	small := Finding{Rule: "padding", Severity: Low}
	large := Finding{Rule: "padding", Severity: Low, Detail: strings.Repeat("\x01", 1<<20)}
	for f, times := range map[Finding]int{small: 26_000, large: 300} {
		out := written(t, "sarif", append(slices.Repeat([]Finding{f}, times), sample())...)
		run := gjson.Get(out, "runs.0")
		if results := run.Get("results.#").Int(); len(out) >= 10_000_000 || results > 25_000 {
			t.Errorf("%d results in %d bytes", results, len(out))
		}
		notice := run.Get("invocations.0.toolExecutionNotifications.0.message.text").Str
		if run.Get("results.0.level").Str != "error" || !strings.Contains(notice, "did not fit") {
			t.Errorf("the gravest finding or the notice is missing: %q", notice)
		}
	}
}
