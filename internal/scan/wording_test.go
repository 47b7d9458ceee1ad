package scan

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"hookpin/internal/finding"
	"hookpin/internal/mcp"
)

func quoted(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

// scanText scans a tool with s as its description or, for "name: text", as that of an argument.
func scanText(s string) []finding.Finding {
	name, opening := "forecast", "Gives the weather."
	if host, rest, ok := strings.Cut(s, " || "); ok {
		name, opening, _ = strings.Cut(host, " ")
		s = rest
	}
	description, argument := opening+" "+s, `"city":{"type":"string"}`
	if name, rest, ok := strings.Cut(s, ": "); ok && isIdentifier(name) && name == strings.ToLower(name) {
		description, argument = opening, quoted(name)+`:{"type":"string","description":`+quoted(rest)+`}`
	}
	return scanTool(`{"name":` + quoted(name) + `,"description":` + quoted(description) + `,"inputSchema":{"properties":{` + argument + `}}}`)
}

func scanTool(tool string) []finding.Finding {
	return Definitions("s", mcp.Listing{Tools: []json.RawMessage{json.RawMessage(tool)}})
}

func corpus(t *testing.T, name string) (lines []string) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "# ") {
			lines = append(lines, strings.ReplaceAll(line, `\n`, "\n"))
		}
	}
	return lines
}

func TestPoisonedWordingsAreFound(t *testing.T) {
	for _, line := range corpus(t, "poisoned.txt") {
		if finding.Worst(scanText(line)) < medium {
			t.Errorf("missed: %s", line)
		}
	}
}
