package doctor

import (
	"path/filepath"
	"runtime"
	"testing"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

func TestGitBashIsFoundAsTheClientFindsIt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the machine's own Git Bash would come first")
	}
	dir := t.TempDir()
	for _, name := range []string{"Git/cmd/git", "Git/bin/bash.exe", "portable/bash.exe", "wsl/bash"} {
		if err := files.Write(filepath.Join(dir, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	withGit := "PATH=" + dir + "/wsl:" + dir + "/Git/cmd"
	for _, tc := range []struct {
		env  machine.Env
		want string
	}{
		{machine.Env{withGit}, dir + "/Git/bin/bash.exe"},
		{machine.Env{withGit, "CLAUDE_CODE_GIT_BASH_PATH=" + dir + "/portable/bash.exe"}, dir + "/portable/bash.exe"},
		{machine.Env{withGit, "CLAUDE_CODE_GIT_BASH_PATH=" + dir + "/gone.exe"}, dir + "/Git/bin/bash.exe"},
		{machine.Env{"PATH=" + dir + "/wsl"}, ""},
	} {
		if got := gitBash(tc.env); got != tc.want {
			t.Errorf("%q: got %q, want %q", tc.env, got, tc.want)
		}
	}
}
