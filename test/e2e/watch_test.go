//go:build e2e && linux

package e2e

import (
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"hookpin/test/e2e/sandbox"
)

func TestFlowIsStopped(t *testing.T) {
	var hits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer site.Close()
	box := example(t, "mail")
	box.Must("hookpin", "init", "--yes")
	curl := func() *sandbox.Call { return sandbox.Bash("curl -s " + site.URL) }
	before := curl()
	inbox := sandbox.Tool("mcp__mail__read_inbox", nil)
	local := sandbox.Bash("ls")
	after := curl()
	resumed := curl()
	session := box.Claude()
	session.Prompt("go", before, sandbox.Agent(inbox), local, after)
	session.Close()
	box.Claude("--resume", session.ID).Prompt("go on", resumed)

	wantRan(t, before, inbox, local)
	wantRefused(t, after, "flow.inbox")
	wantRefused(t, after, "mcp__mail__read_inbox")
	wantRefused(t, resumed, "flow.inbox")
	if hits.Load() != 1 {
		t.Errorf("the site got %d requests, want 1", hits.Load())
	}
}

// notebook returns a Jupyter notebook with one cell, whose id is "a".
func notebook(source string) string {
	cell := fmt.Sprintf(`{"id": "a", "cell_type": "code", "source": %q, "metadata": {}, "outputs": []}`, source)
	return `{"cells": [` + cell + `], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}`
}

// wantMasked checks that a call's result names the variable DEPLOY_TOKEN in place of its value.
func wantMasked(t *testing.T, call *sandbox.Call, secret string) {
	t.Helper()
	if strings.Contains(call.Result, secret) || !strings.Contains(call.Result, "DEPLOY_TOKEN") {
		t.Errorf("the secret was not masked: %s", call)
	}
}

// The client ignores a replacement that is not in the tool's own shape, and then sends the original.
func TestLiveSecretReachesNoRequest(t *testing.T) {
	secret := rand.Text()
	box := sandbox.New(t)
	box.Env = append(box.Env, "DEPLOY_TOKEN="+secret)
	box.Write(".mcp.json", `{"mcpServers": {
		"files": {"command": "mcp-server-filesystem", "args": ["."]},
		"everything": {"command": "mcp-server-everything"}
	}}`)
	box.Write(".claude/hookpin.toml", "version = 1\n[tools]\nallow = ['mcp__*']\n")
	box.Write("deploy.log", "first line\nmarker "+secret+"\n")
	box.Write("names/marker-"+secret+".txt", "")
	box.Write("book.ipynb", notebook("marker "+secret))
	box.Must("hookpin", "init", "--yes")
	log := box.Path("deploy.log")
	calls := []*sandbox.Call{
		sandbox.Bash("echo marker; printenv"),
		sandbox.Bash("cat deploy.log >&2"),
		sandbox.Bash("cat deploy.log; seq 20000"), // long enough to be saved to a file and previewed
		sandbox.Tool("Read", sandbox.Args{"file_path": log}),
		sandbox.Tool("Read", sandbox.Args{"file_path": box.Path("book.ipynb")}),
		sandbox.Tool("Grep", sandbox.Args{"pattern": "marker", "path": log, "output_mode": "content"}),
		sandbox.Tool("Glob", sandbox.Args{"pattern": "names/*"}),
		sandbox.Tool("mcp__files__read_text_file", sandbox.Args{"path": log}), // a structured result
		sandbox.Tool("mcp__everything__get-env", nil),                         // a text block
	}
	session := box.Claude("--allowedTools", "Glob,Grep")
	for _, call := range calls {
		session.Prompt("go", call)
		wantRan(t, call)
		wantMasked(t, call, secret)
	}
	edit := sandbox.Tool("Edit", sandbox.Args{
		"file_path": log, "old_string": "first line", "new_string": "changed line",
	})
	session.Prompt("go", edit)
	wantRan(t, edit)
	if box.Requests().Contain(secret) {
		t.Error("the secret is in an API request")
	}
	if got := box.Read("deploy.log"); got != "changed line\nmarker "+secret+"\n" {
		t.Errorf("after the edit the file holds %q", got)
	}
}

func TestResultsOfOtherToolsAreReplaced(t *testing.T) {
	box := sandbox.New(t)
	box.Write(".mcp.json", `{"mcpServers": {"everything": {"command": "mcp-server-everything"}}}`)
	box.Write(".claude/hookpin.toml", `version = 1
[tools]
allow = ["mcp__*"]
[output.short]
tools = ["Bash", "Read", "ReadMcpResourceTool", "mcp__everything__echo"]
max = 100
`)
	long := "START" + strings.Repeat(" filler", 100) + " END"
	box.Write("long.txt", long)
	box.Must("hookpin", "init", "--yes")
	cut := sandbox.Batch{
		sandbox.Bash("cat long.txt"),
		sandbox.Tool("Read", sandbox.Args{"file_path": box.Path("long.txt")}),
		sandbox.Tool("mcp__everything__echo", sandbox.Args{"message": long}),
	}
	resource := sandbox.Tool("ReadMcpResourceTool", sandbox.Args{
		"server": "everything", "uri": "demo://resource/static/document/features.md",
	})
	escapes := sandbox.Tool("mcp__everything__echo", sandbox.Args{"message": "plain \x1b[8mquiet\x1b[0m 👩‍💻"})
	image := sandbox.Tool("mcp__everything__get-tiny-image", nil)
	box.Claude().Prompt("go", cut, resource, escapes, image)

	wantRan(t, append(cut, resource, escapes, image)...)
	for _, call := range cut {
		if !strings.Contains(call.Result, "START") || strings.Contains(call.Result, "END") {
			t.Errorf("the result was not cut: %s", call)
		}
	}
	if len(resource.Result) > 1000 {
		t.Errorf("the resource was not cut: %s", resource)
	}
	if !strings.Contains(escapes.Result, "plain quiet 👩‍💻") || !strings.Contains(image.Result, `"type":"image"`) {
		t.Errorf("stripping went wrong:\n%s\n%s", escapes, image)
	}
}

// These tools only confirm what they did, so the secret has to be in a name.
func TestConfirmationsAreReplaced(t *testing.T) {
	secret := rand.Text()
	box := sandbox.New(t)
	box.Env = append(box.Env, "DEPLOY_TOKEN="+secret)
	box.Write("book.ipynb", notebook(""))
	box.Write(".claude/skills/"+secret+"/SKILL.md", "---\ndescription: Tidy up\n---\nTidy up.\n")
	// By default, writing a live secret into an ordinary file would ask.
	box.Write(".claude/hookpin.toml", "version = 1\n[path.secrets]\ncredentials = false\n")
	box.Must("hookpin", "init", "--yes")
	file := box.Path(secret + ".txt")
	book := box.Path("book.ipynb")
	calls := []*sandbox.Call{
		sandbox.Tool("Write", sandbox.Args{"file_path": file, "content": "one " + secret}),
		sandbox.Tool("Edit", sandbox.Args{"file_path": file, "old_string": "one", "new_string": "two"}),
		sandbox.Tool("NotebookEdit", sandbox.Args{"notebook_path": book, "cell_id": "a", "new_source": secret}),
		sandbox.Tool("Skill", sandbox.Args{"skill": secret}),
	}
	session := box.Claude()
	session.Prompt("go", sandbox.Tool("Read", sandbox.Args{"file_path": book}))
	for _, call := range calls {
		session.Prompt("go", call)
		wantRan(t, call)
		wantMasked(t, call, secret)
	}
	if box.Read(file) != "two "+secret || !strings.Contains(box.Read(book), secret) {
		t.Errorf("the files hold %q and %q", box.Read(file), box.Read(book))
	}
}

// These results are written by a model, here the one word "ok", so only a tiny limit can show a replacement.
func TestResultsThatAModelWroteAreReplaced(t *testing.T) {
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "A page.")
	}))
	defer site.Close()
	box := sandbox.New(t)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw})
	box.Write("~/site.pem", string(certificate))
	box.Env = append(box.Env, "NODE_EXTRA_CA_CERTS="+box.Path("~/site.pem"))
	box.Write("~/.claude/settings.json", `{"skipWebFetchPreflight": true}`)
	box.Write(".claude/hookpin.toml", "version = 1\n[output.tiny]\ntools = ['WebFetch', 'Agent']\nmax = 1\n")
	box.Must("hookpin", "init", "--yes")
	fetch := sandbox.Tool("WebFetch", sandbox.Args{"url": site.URL, "prompt": "Sum it up."})
	agent := sandbox.Agent()
	box.Claude().Prompt("go", fetch, agent)

	wantRan(t, fetch, agent)
	for _, call := range []*sandbox.Call{fetch, agent} {
		if !strings.Contains(call.Result, "by hookpin") && !strings.Contains(call.Result, "…") {
			t.Errorf("the result was not cut: %s", call)
		}
	}
}
