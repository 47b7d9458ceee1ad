//go:build unix

package gather

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
)

func findMachine(t *testing.T, home string, variables ...string) *machine.Machine {
	t.Helper()
	m, err := machine.Find(append(machine.Env{"HOME=" + home}, variables...), home+"/project", home)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func wantFolders(t *testing.T, m *machine.Machine, session *sessions.Session, want string) {
	t.Helper()
	got := strings.ReplaceAll(strings.Join(addedFolders(m, session), " "), m.Home, "~")
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFoldersComeOnlyFromThePersonsOwnSettings(t *testing.T) {
	home := scratch(t)
	settings := func(path, list string) {
		write(t, home+path, "\ufeff{\"permissions\": {\"additionalDirectories\": ["+list+"]}}\r\n")
	}
	settings("/.claude/settings.json", `"~/user/", "", "../relative"`)
	settings("/project/.claude/settings.json", `"../shared"`)
	settings("/project/.claude/settings.local.json", `"/srv/local"`)
	m := findMachine(t, home)
	wantFolders(t, m, nil, "~/user ~/relative /srv/local")

	git := exec.CommandContext(t.Context(), "sh", "-c", "git init -q && git add -A")
	git.Dir = m.Start
	git.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	wantFolders(t, m, nil, "~/user ~/relative")
}

func TestFoldersOnTheClientsCommandLine(t *testing.T) {
	if !slices.Contains([]string{"linux", "darwin"}, runtime.GOOS) {
		t.Skip("the system does not show a command line")
	}
	for line, want := range map[string]string{
		"--add-dir ../a ~/b -p go --add-dir=/c prompt":        "~/a ~/b /c",
		"--append-system-prompt --add-dir /a -- --add-dir /b": "",
		"--add-dir": "",
	} {
		args := append([]string{"-c", "echo; read line", "claude"}, strings.Fields(line)...)
		client := exec.CommandContext(t.Context(), "sh", args...)
		stdin, _ := client.StdinPipe()
		stdout, _ := client.StdoutPipe()
		if err := client.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = stdout.Read(make([]byte, 1)) // it is running
		wantFolders(t, findMachine(t, scratch(t), "CLAUDE_PID="+strconv.Itoa(client.Process.Pid)), nil, want)
		stdin.Close()
		_ = client.Wait()
	}
}

func TestClaudesTempFolderCountsAsTMPDIRDoes(t *testing.T) {
	home := scratch(t)
	write(t, home+"/scratch/a", "")
	write(t, home+"/Documents/a", "")
	for dir, want := range map[string]bool{home + "/scratch": true, home + "/Documents": false, home: false} {
		folders := tempFolders(findMachine(t, home, "CLAUDE_CODE_TMPDIR="+dir))
		if slices.Contains(folders, dir) != want || folders[0] != "/tmp" {
			t.Errorf("%s: got %q", dir, folders)
		}
	}
}
