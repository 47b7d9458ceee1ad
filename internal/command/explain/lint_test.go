package explain

import (
	"fmt"
	"slices"
	"testing"

	"hookpin/internal/store/policyfile"
)

// warnings returns the place and hint of each warning about the scratch project.
func (s scratch) warnings() []string {
	s.Helper()
	layers, err := policyfile.Layers(s.machine)
	if err != nil {
		s.Error(err)
		return nil
	}
	var all []string
	for _, layer := range layers {
		for _, w := range lint(s.machine, layer) {
			all = append(all, fmt.Sprintf("%s %s", w.Place, w.Hint))
		}
	}
	return all
}

func TestEntriesThatCanNeverMatch(t *testing.T) {
	const (
		command = "[command.x]\ndeny = [\n'%s']"
		path    = "[path.x]\ndeny = [\n'%s']"
		value   = "[value.x]\ntools = ['Bash']\ndeny = ['%s']\nargs = ['a']"
	)
	for _, c := range []struct{ table, entry, want string }{
		{command, "git\u00a0push", "git push"},
		{command, "git push –force", "git push --force"},
		{command, "git push\u00a0—force-with-lease", "git push --force-with-lease"},
		{command, "rm –rf", "rm -rf"},
		{command, "find –delete", "find -delete"},
		{command, "docker‑compose down", "docker-compose down"},
		{command, "git pu\u200bsh", "git push"},
		{command, "“git push”", "git push"},
		{command, "psql -c “drop*”", `psql -c "drop*"`},
		{command, "echo café", ""},
		{command, "git push\u00a0", ""},
		{path, "./cus\u200btomers/**", "./customers/**"},
		{path, "./prod–data", "./prod-data"},
		{path, "./old\u00a0data", "./old data"},
		{path, "/customers", "./customers"},
		{path, "/customers/**/*.csv", "./customers/**/*.csv"},
		{path, "/\ufeffcustomers", "./customers"},
		{path, "/elsewhere", ""},
		{path, "./données/顧客\u3000一覧", ""},
		{path, "./Pat’s notes/**", ""},
		{path, "./می\u200cخواهم", ""},
		{"[path.x]\ndeny = ['./**',\n'%s']", "!/customers", "!./customers"},
		{"[url.x]\ndeny = [\n'%s']", "my–shop.example.com", "my-shop.example.com"},
		{"[url.x]\ndeny = [\n'%s']", "example.com/a\u200bb", "example.com/ab"},
		{"[url.x]\ndeny = [\n'%s']", "bücher.example", ""},
		{"[recipient.x]\ntools = ['mcp__*']\ndeny = ['%s']", "pat\u200b@example.com", "pat@example.com"},
		{"[recipient.x]\ntools = ['mcp__*']\ndeny = ['%s']", "*@my–shop.example", "*@my-shop.example"},
		{"[recipient.x]\ntools = ['mcp__*']\ndeny = ['%s']", "o’hara@example.com", "o'hara@example.com"},
		{value, "prod–db", "prod-db"},
		{value, "*—*", ""},
		{value, "*Q3 – plan*", ""},
		{"[flow.x]\noutbound = ['Bash']\nprivate_paths = ['%s']", "/customers", "./customers"},
		{"[flow.x]\noutbound = ['Bash']\nprivate = ['%s']", "mcp__db__\u200bt", "mcp__db__t"},
		{"\n[pins]\nskip = ['%s']", "my–db", "my-db"},
		{"\n[servers]\ndeny = [{ name = '%s' }]", "my–db", "my-db"},
		{"\n\ndeny = ['%s']", "Task", ""},
		{"\n\ndeny = ['%s']", "Agent", ""},
	} {
		s := newScratch(t, fmt.Sprintf(c.table, c.entry))
		s.write("customers/a.csv", "")
		s.write("Pat’s notes/a.txt", "")
		var want []string
		if c.want != "" {
			want = []string{".claude/hookpin.toml:6 " + didYouMean(c.want)}
		}
		if got := s.warnings(); !slices.Equal(got, want) {
			t.Errorf("%+q: got %q, want %q", c.entry, got, want)
		}
	}
}

func TestAllowFileLinesThatAllowNothing(t *testing.T) {
	s := newScratch(t, "allow_file = 'tools.txt'")
	s.write("tools.txt", "\ufeffmcp__db__t\r\nmcp__web__t, # why\r\nmcp__db\nhunter2:x\nmcp__web__\u200bt\n")
	want := []string{
		`tools.txt:5 did you mean "mcp__web__t"?`,
		`tools.txt:2 did you mean "mcp__web__t"?`,
		`tools.txt:3 did you mean "mcp__db__*"?`,
		"tools.txt:4 write one tool name a line, with no comma",
	}
	if got := s.warnings(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
