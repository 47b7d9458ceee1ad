package ci

import (
	"slices"
	"strings"
	"testing"

	"hookpin/internal/claude"
)

func TestCommandLine(t *testing.T) {
	tests := []struct {
		line, want           string
		settings, mcpConfigs []string
	}{
		{line: "claude -p go", want: "claude -p go ADDED"},
		{line: "claude -p -- --bare", want: "claude -p ADDED -- --bare"},
		{line: "npm exec -- claude --print go", want: "npm exec -- claude --print go ADDED"},
		{
			line:     "claude -p --allowedTools Bash --settings a go",
			want:     "claude -p --allowedTools Bash --print go ADDED",
			settings: []string{"a"},
		},
		{
			line:     "claude --settings=a --settings b -p",
			want:     "claude --print --print -p ADDED",
			settings: []string{"a", "b"},
		},
		{
			line:       "claude --mcp-config a b -p --mcp-config=c go",
			want:       "claude --print -p --print go ADDED",
			mcpConfigs: []string{"a", "b", "c"},
		},
		{
			line: "claude -p --append-system-prompt --settings=a go",
			want: "claude -p --append-system-prompt --settings=a go ADDED",
		},
		{line: "claude -cp go", want: "claude -cp go ADDED"},
	}
	for _, c := range tests {
		in, err := parseCommandLine(strings.Fields(c.line))
		if err != nil {
			t.Errorf("%s: %v", c.line, err)
			continue
		}
		got := strings.Join(in.withFlags("ADDED"), " ")
		if got != c.want || !slices.Equal(in.settings, c.settings) || !slices.Equal(in.mcpConfigs, c.mcpConfigs) {
			t.Errorf("%s: got %q with settings %q and servers %q", c.line, got, in.settings, in.mcpConfigs)
		}
	}
}

func TestCommandLineRefused(t *testing.T) {
	for line, want := range map[string]string{
		"claude go":                 "does not have -p",
		"claude -p go --bare":       "switches hooks off",
		"claude --safe-mode -p":     "switches hooks off",
		"claude -p --cloud=task":    "another process",
		"claude -p go --mcp-config": "needs a value",
	} {
		if _, err := parseCommandLine(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestEmptySettingSourcesLoadNothing(t *testing.T) {
	in, err := parseCommandLine([]string{"claude", "-p", "--setting-sources", ""})
	if err != nil || in.loads(claude.User) || in.loads(claude.Project) {
		t.Errorf("got %+v, %v", in, err)
	}
}
