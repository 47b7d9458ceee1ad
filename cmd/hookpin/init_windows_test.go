package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/files"
)

// A windowsUser has a project whose server is a batch file, and has neither hookpin nor sh on PATH.
type windowsUser struct {
	*testing.T
	home string
}

func (u windowsUser) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u windowsUser) read(path string) string {
	u.Helper()
	data, err := os.ReadFile(path)
	u.check(err)
	return string(data)
}

func (u windowsUser) write(name, content string) string {
	u.Helper()
	path := filepath.Join(u.home, name)
	u.check(files.Write(path, []byte(content), 0o755))
	return path
}

func (u windowsUser) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), program, args...)
	cmd.Dir = u.home + `\shop`
	cmd.Env = []string{
		"USERPROFILE=" + u.home, "TEST_SYSTEM=" + u.home, "TMP=" + u.home, "PATH=" + u.home + `\my tools`,
	}
	return cmd
}

func (u windowsUser) run(program string, args ...string) {
	u.Helper()
	if output, err := u.command(program, args...).CombinedOutput(); err != nil {
		u.Fatalf("%q: %v\n%s", args, err, output)
	}
}

// startRelay starts the project's entry as the client would, and returns a function that sends it a request.
func (u windowsUser) startRelay(program string) (ask func(method string) string) {
	var args []string
	for _, arg := range gjson.Get(u.read(u.home+`\shop\.mcp.json`), "mcpServers.mail.args").Array() {
		args = append(args, arg.Str)
	}
	relay := u.command(program, args...)
	relay.Cancel = nil // it ends with its input, once its server has
	in, _ := relay.StdinPipe()
	out, _ := relay.StdoutPipe()
	u.check(relay.Start())
	u.Cleanup(func() {
		_ = in.Close()
		_ = relay.Wait()
	})
	lines := bufio.NewReader(out)
	return func(method string) string {
		fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":{"protocolVersion":"2025-06-18"}}`+"\n", method)
		line, _ := lines.ReadString('\n')
		return line
	}
}

func TestUpgradeAndUninstallWhileARelayRuns(t *testing.T) {
	u := windowsUser{t, t.TempDir()}
	self, err := os.Executable()
	u.check(err)
	server, err := exec.LookPath("mcptest")
	u.check(err)
	older, newer := u.write(`older\hookpin.exe`, u.read(self)), u.write(`newer\hookpin.exe`, u.read(self)+"newer")
	u.write(`my tools\npx.cmd`, `@"`+server+`" %*`)
	u.write(`shop\.git\HEAD`, "")
	u.write(`shop\a&b.json`, `{"tools": [{"name": "read_email"}]}`)
	const servers = `{"mcpServers": {"mail": {"command": "npx", "args": ["a&b.json", "/api/v1"]}}}`
	serversPath := u.write(`shop\.mcp.json`, servers)

	u.run(older, "init", "--yes")
	copied := gjson.Get(u.read(u.home+`\.claude\settings.json`), "env.HOOKPIN_RELAY").Str
	ask := u.startRelay(copied)
	ask("initialize")

	u.run(newer, "init", "--yes")
	if !strings.HasSuffix(u.read(copied), "newer") {
		t.Error("the copy was not upgraded")
	}
	u.run(u.home+`\shop\.claude\hooks\hookpin-local\hookpin.exe`, "uninstall", "--yes")
	u.run(copied, "uninstall", "--user", "--yes")
	if files.Exists(copied) || files.Exists(u.home+`\shop\.claude\hooks`) || u.read(serversPath) != servers {
		t.Error("uninstall left something behind")
	}
	if tools := ask("tools/list"); !strings.Contains(tools, "read_email") {
		t.Errorf("the relay answers %s", tools)
	}
}
