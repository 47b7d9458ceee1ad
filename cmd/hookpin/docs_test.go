package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/files"
)

// pages returns the text of each page of the manual, by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md", "examples/*/*.md", "plugin/*.md"} {
		paths, _ := filepath.Glob("../../" + pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			found[path] = string(data)
		}
	}
	return found
}

// shownCommands returns the arguments of each hookpin command in a script.
func shownCommands(t *testing.T, script string) (all [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%v in\n%s", err, script)
	}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) < 2 || call.Args[0].Lit() != "hookpin" {
			continue
		}
		var args []string
		for _, word := range call.Args[1:] {
			asWritten := script[word.Pos().Offset():word.End().Offset()]
			args = append(args, strings.Trim(asWritten, `'"`))
		}
		all = append(all, args)
	}
	return all
}

// shownScripts returns the shell blocks of the manual and the examples of "hookpin help".
func shownScripts(t *testing.T) []string {
	t.Helper()
	var scripts []string
	for _, page := range pages(t) {
		for _, block := range strings.Split(page, "```sh\n")[1:] {
			script, _, _ := strings.Cut(block, "```")
			scripts = append(scripts, script)
		}
	}
	for _, c := range commands() {
		// These two need a client to talk to. They have transcripts in testdata.
		if c.name != "hook" && c.name != "relay" {
			scripts = append(scripts, c.examples...)
		}
	}
	return scripts
}

// A manualProject is a scratch project that has the servers and files which the docs speak of.
type manualProject struct {
	home string
	dir  string
}

func newManualProject(t *testing.T) manualProject {
	t.Helper()
	home, _ := filepath.EvalSymlinks(t.TempDir()) // on macOS it is behind a link, and a transcript has the real path
	project := manualProject{home: home, dir: filepath.Join(home, "project")}

	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close() // If it answered, a login would wait for a browser.
	remote := `{"type": "http", "url": "` + closed.URL + `"}`
	transcript := `{"type": "assistant", "timestamp": "` + time.Now().Format(time.RFC3339) + `", ` +
		`"cwd": ` + strictjson.Quote(project.dir) + `, ` +
		`"message": {"content": [{"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "ls"}}]}}`
	const (
		servers = `{"mcpServers": {"mail": {"command": "npx"}, ` +
			`"notes": {"command": "npx", "args": ["-y", "notes-mcp@1.4.2"]}}}`
		tools = `{"tools": [{"name": "send_email", "description": "Sends an email.", ` +
			`"inputSchema": {"type": "object"}}]}`
	)
	contents := map[string]string{
		".claude.json":                 `{"mcpServers": {"tracker": ` + remote + `, "wiki": ` + remote + `}}`,
		".claude/projects/p/s.jsonl":   transcript,
		".config/hookpin/hookpin.toml": "version = 1\n[pins]\nskip = ['tracker', 'wiki']",
		"bin/claude":                   "#!/bin/sh\necho 2.1.358",
		"bin/npx":                      "#!/bin/sh\nexec mcptest tools.json",
		"project/.git/HEAD":            "",
		"project/.mcp.json":            servers,
		"project/ci/mcp.json":          `{"mcpServers": {"ci": {"command": "npx"}}}`,
		"baseline.toml":                "version = 1",
		"project/draft.toml":           "version = 1",
		"project/hookpin.toml":         "version = 1",
		"project/org.toml":             "version = 1",
		"project/tools.json":           tools,
	}
	for name, content := range contents {
		writeRunnable(t, filepath.Join(home, name), content)
	}
	status, out := project.run(t, "init", "--yes")
	if status != 0 {
		t.Fatal(out)
	}
	return project
}

// writeRunnable writes a file that a test may run. If a parallel test forked meanwhile,
// its child would hold the file open for a moment, and running it would fail with "text file busy".
func writeRunnable(t *testing.T, path, content string) {
	t.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := files.Write(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

// run runs hookpin in the project, and answers yes to its questions.
func (p manualProject) run(t *testing.T, args ...string) (status int, output string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "hookpin", args...)
	cmd.Dir = p.dir
	cmd.Stdin = strings.NewReader(strings.Repeat("y\n", 20))
	cmd.Env = []string{
		"HOME=" + p.home,
		"TEST_SYSTEM=" + p.home,
		"PATH=" + filepath.Join(p.home, "bin") + ":" + os.Getenv("PATH"),
	}
	out, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(out)
}

// failsAsExpected reports whether a command line needs something that
// the scratch project lacks, and its output shows that it got as far as saying so.
func failsAsExpected(line, output string) bool {
	if strings.Contains(output, "shows the usage") {
		return false
	}
	expected := []struct{ inLine, inOutput string }{
		{"login", "refused"},
		{"run --", "no hook"},
		{"--policy-ref", "origin/main"},
		{"diff", "origin/main"},
		{"--hash", "h1:Jx3k"},
		{"--vendor dist", "dist"},
	}
	for _, e := range expected {
		if strings.Contains(line, e.inLine) && strings.Contains(output, e.inOutput) {
			return true
		}
	}
	return false
}

func TestCommandsInTheDocsAndHelpRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	for _, script := range shownScripts(t) {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			shown := shownCommands(t, script)
			if len(shown) == 0 {
				return
			}
			project := newManualProject(t)
			for _, args := range shown {
				line := strings.Join(args, " ")
				args = slices.DeleteFunc(args, func(arg string) bool { return arg == "--follow" }) // It never ends.
				status, out := project.run(t, args...)
				if status != 0 && !failsAsExpected(line, out) {
					t.Errorf("hookpin %s: exit status %d\n%s", line, status, out)
				}
			}
		})
	}
}

func TestHelpFitsATerminal(t *testing.T) {
	topics := [][]string{{"help"}}
	for _, c := range commands() {
		topics = append(topics, []string{"help", c.name})
	}
	for _, args := range topics {
		out, err := exec.Command("hookpin", args...).Output()
		if err != nil {
			t.Fatal(err)
		}
		text, _, _ := strings.Cut(string(out), "Examples:") // an example stays on one line, to be copied
		for line := range strings.SplitSeq(text, "\n") {
			if utf8.RuneCountInString(line) > defaultWidth {
				t.Errorf("hookpin %s: this line wraps: %s", strings.Join(args, " "), line)
			}
		}
	}
}

// hasAnchor reports whether a Markdown page has a heading to which GitHub gives this anchor.
func hasAnchor(page, anchor string) bool {
	punctuation := regexp.MustCompile("[^a-z0-9 \n#-]")
	page = punctuation.ReplaceAllString(strings.ToLower(page), "")
	page = strings.ReplaceAll(page, " ", "-")
	return strings.Contains(page, "#-"+anchor+"\n")
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	relativeLink := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`) // ](FILE#ANCHOR), where both are optional
	all := pages(t)
	for path, page := range all {
		for _, match := range relativeLink.FindAllStringSubmatch(page, -1) {
			link, file, anchor := match[0], match[1], match[2]
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			anchorIsMissing := anchor != "" && !hasAnchor(all[target], anchor)
			if !files.Exists(target) || anchorIsMissing {
				t.Errorf("%s: %s leads nowhere", path, link)
			}
		}
	}
}
