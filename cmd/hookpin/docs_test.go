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
	"testing"
	"time"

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
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "hookpin" {
			var args []string
			for _, word := range call.Args[1:] {
				args = append(args, strings.Trim(script[word.Pos().Offset():word.End().Offset()], `'"`))
			}
			all = append(all, args)
		}
	}
	return all
}

// manualProject returns a runner of commands in a new project that has the servers and files which the docs speak of.
func manualProject(t *testing.T) func(args ...string) (status int, output string) {
	t.Helper()
	home := t.TempDir()
	project := filepath.Join(home, "project")
	const tools = `{"tools": [{"name": "send_email", "description": "Sends an email.", "inputSchema": {"type": "object"}}]}`
	tracker := httptest.NewServer(http.NotFoundHandler())
	tracker.Close() // or a login would wait for a browser
	remote := `{"type": "http", "url": "` + tracker.URL + `"}`
	for name, content := range map[string]string{
		".mcp.json":                       `{"mcpServers": {"mail": {"command": "npx"}, "notes": {"command": "npx", "args": ["-y", "notes-mcp@1.4.2"]}}}`,
		"../.claude.json":                 `{"mcpServers": {"tracker": ` + remote + `, "wiki": ` + remote + `}}`,
		"../.config/hookpin/hookpin.toml": "version = 1\n[pins]\nskip = ['tracker', 'wiki']",
		"../.claude/projects/p/s.jsonl": `{"type": "assistant", "timestamp": "` + time.Now().Format(time.RFC3339) + `", "cwd": ` + strictjson.Quote(project) +
			`, "message": {"content": [{"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "ls"}}]}}`,
		"../bin/npx": "#!/bin/sh\nexec mcptest tools.json", "../bin/claude": "#!/bin/sh\necho 2.1.328",
		".git/HEAD": "", "ci/mcp.json": `{"mcpServers": {"ci": {"command": "npx"}}}`, "tools.json": tools,
		"org.toml": "version = 1", "draft.toml": "version = 1", "hookpin.toml": "version = 1",
	} {
		if err := files.Write(filepath.Join(project, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	run := func(args ...string) (int, string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, "hookpin", args...)
		cmd.Dir, cmd.Stdin = project, strings.NewReader(strings.Repeat("y\n", 20))
		cmd.Env = []string{"HOME=" + home, "TEST_SYSTEM=" + home, "PATH=" + filepath.Join(home, "bin") + ":" + os.Getenv("PATH")}
		out, _ := cmd.CombinedOutput()
		return cmd.ProcessState.ExitCode(), string(out)
	}
	if status, out := run("init", "--yes"); status != 0 {
		t.Fatal(out)
	}
	return run
}

func TestCommandsInTheDocsAndHelpRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	// These need what only the real thing has, and must get as far as saying so.
	needs := map[string]string{
		"login":         "refused",
		"run --":        "no hook",
		"--policy-ref":  "origin/main",
		"--hash":        "h1:Jx3k",
		"--vendor dist": "dist",
	}
	var scripts []string
	for _, page := range pages(t) {
		for _, block := range strings.Split(page, "```sh\n")[1:] {
			script, _, _ := strings.Cut(block, "```")
			scripts = append(scripts, script)
		}
	}
	for _, c := range commands() {
		if c.name != "hook" && c.name != "relay" { // their transcripts speak their protocols
			scripts = append(scripts, c.examples...)
		}
	}
	for _, script := range scripts {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			var run func(...string) (int, string)
			for _, args := range shownCommands(t, script) {
				if run == nil {
					run = manualProject(t)
				}
				line := strings.Join(args, " ")
				status, out := run(slices.DeleteFunc(args, func(arg string) bool { return arg == "--follow" })...)
				for part, says := range needs {
					if strings.Contains(line, part) && strings.Contains(out, says) && !strings.Contains(out, "shows the usage") {
						status = 0
					}
				}
				if status != 0 {
					t.Errorf("hookpin %s: exit status %d\n%s", line, status, out)
				}
			}
		})
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	all := pages(t)
	for path, page := range all {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			headings := regexp.MustCompile("[^a-z0-9 \n#-]").ReplaceAllString(strings.ToLower(all[target]), "")
			if !files.Exists(target) || link[2] != "" && !strings.Contains(strings.ReplaceAll(headings, " ", "-"), "#-"+link[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}
