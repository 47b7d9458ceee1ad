package claude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/store/files"
)

func TestRewriteKeepsWhatAJobAddsMeanwhile(t *testing.T) {
	for _, mask := range []string{"*", "a mask that is longer"} {
		path := filepath.Join(t.TempDir(), "tasks", "b1.output")
		shell, err := files.OpenPrivate(path, os.O_WRONLY|os.O_APPEND)
		if err != nil {
			t.Fatal(err)
		}
		defer shell.Close()
		_, _ = shell.WriteString("one secret\n")
		output, err := OpenOutput(shell)
		if err != nil {
			t.Fatal(err)
		}
		defer output.Close()
		late := "two\n"
		err = output.Rewrite(func(text string) (string, error) {
			_, _ = shell.WriteString(late)
			late = ""
			return strings.ReplaceAll(text, "secret", mask), nil
		})
		data, _ := os.ReadFile(path)
		if got := strings.Join(strings.Fields(string(data)), " "); err != nil || got != "one "+mask+" two" {
			t.Errorf("got %q, %v", data, err)
		}
	}
}
