package machine

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// printer returns a batch file that passes its arguments on, as npx.cmd does, to a program that prints them.
func printer(t *testing.T) string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(t.TempDir(), "Program Files (x86)")
	path := filepath.Join(folder, "print.CMD")
	script := `@"` + self + `" -test.run=TestPrintArguments -- %*` + "\r\n"
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// TestPrintArguments is that program.
func TestPrintArguments(t *testing.T) {
	if i := slices.Index(os.Args, "--"); i >= 0 {
		_ = json.NewEncoder(os.Stdout).Encode(os.Args[i+1:])
		os.Exit(0)
	}
	t.Skip("other tests start it")
}

func wantArguments(t *testing.T, cmd *exec.Cmd, want ...string) {
	t.Helper()
	output, err := cmd.CombinedOutput()
	var got []string
	if json.Unmarshal(output, &got) != nil || !slices.Equal(got, want) {
		t.Errorf("got %s, %v, want %q", output, err, want)
	}
}

func TestABatchFileGetsItsArgumentsWhole(t *testing.T) {
	program := printer(t)
	for _, args := range [][]string{
		{"-y", "@scope/server@1.0.0", "postgres://localhost/shop?ssl=1&ver"},
		{"", "two words", `C:\My Files\`, `C:\plain\`, "a|b", "a>b", "a^b", "(a)", "a,b;c=d", "é", "!OS!"},
	} {
		cmd := exec.CommandContext(t.Context(), program, args...)
		KeepArguments(cmd)
		wantArguments(t, cmd, args...)
	}

	cmd := exec.CommandContext(t.Context(), program, "one\ntwo")
	KeepArguments(cmd)
	if err := cmd.Run(); err == nil || !strings.Contains(err.Error(), "line break") {
		t.Errorf("with a line break: %v", err)
	}
}

func TestABatchFileGetsPercentSigns(t *testing.T) {
	args := []string{"%OS%", "100%", "a%20b%20c", `C:\%OS%\`}
	cmd := exec.CommandContext(t.Context(), printer(t), args...)
	KeepArguments(cmd)
	wantArguments(t, cmd, args...)
}

// Node and Python read "" inside quotes as a quote. Go does not, so no program here can show that it arrives.
func TestQuotesAreDoubledForABatchFile(t *testing.T) {
	for arg, want := range map[string]string{`{"a":"b&c"}`: `"{""a"":""b&c""}"`, `a\"b`: `"a\\""b"`} {
		if got := quoteForBatch(arg); got != want {
			t.Errorf("%s: got %s, want %s", arg, got, want)
		}
	}
}

func TestTheShellGetsAScriptWithItsQuotes(t *testing.T) {
	wantArguments(t, ShellCommand(t.Context(), `"`+printer(t)+`" "two words" three`), "two words", "three")
}
