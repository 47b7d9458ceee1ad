package main

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// TestFirstWeekShowsTheRealOutput follows docs/first-week.md with the example server. The transcript's command
// "shown" compares what was last printed with the page's next output, and "! shown" says that the page has no more.
func TestFirstWeekShowsTheRealOutput(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it answers a question in a terminal")
	}
	t.Parallel()
	bin := t.TempDir()
	build := exec.Command("go", "build", "-o", bin, "../../examples/mail/mail-server")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	page := pages(t)["../../docs/first-week.md"]
	outputs := shownOutputs(page)
	_, rule, _ := strings.Cut(page, "```toml\n")
	rule, _, _ = strings.Cut(rule, "```")

	shown := func(ts *testscript.TestScript, atEnd bool, _ []string) {
		if atEnd != (len(outputs) == 0) {
			ts.Fatalf("the page has %d more outputs", len(outputs))
		}
		if atEnd {
			return
		}
		printed := ts.ReadFile("stdout") + ts.ReadFile("stderr")
		if reason := gjson.Get(printed, "hookSpecificOutput.permissionDecisionReason"); reason.Exists() {
			printed = reason.Str
		}
		if !patternOf(outputs[0]).MatchString(strings.TrimSpace(printed)) {
			ts.Fatalf("the page shows:\n%s", outputs[0])
		}
		outputs = outputs[1:]
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/docs",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+bin)
			env.Setenv("RULE", rule)
			return setupScript(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "shown": shown},
	})
}

// shownOutputs returns each text block of a page, and what follows each command in its console blocks.
func shownOutputs(page string) (outputs []string) {
	commandLine := regexp.MustCompile(`(?m)^\$ .*`)
	for _, block := range regexp.MustCompile("(?s)```(?:console|text)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for _, output := range commandLine.Split(block[1], -1) {
			if output != "" {
				outputs = append(outputs, strings.TrimSpace(output))
			}
		}
	}
	return outputs
}

// patternOf matches all of an output. "…" stands for any text, and an answer is typed and not printed.
func patternOf(shown string) *regexp.Regexp {
	loosen := strings.NewReplacer("…", ".*", `\[y/N\] y`+"\n", `\[y/N\] \n?`)
	lineNumber := regexp.MustCompile(`toml:\d+`) // it moves with each comment in the drafted policy
	pattern := lineNumber.ReplaceAllLiteralString(loosen.Replace(regexp.QuoteMeta(shown)), lineNumber.String())
	return regexp.MustCompile("(?s)^" + pattern + "$")
}
