package review

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

func served(t interface{ Fatal(...any) }, tools ...string) *pin.Pin {
	var listing mcp.Listing
	for _, tool := range tools {
		listing.Tools = append(listing.Tools, json.RawMessage(tool))
	}
	p, err := pin.New("mail", pin.Launch(&machine.Machine{}, claude.Launch{Command: "mail-mcp"}), listing, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestDifference(t *testing.T) {
	long := strings.Repeat("word ", 60)
	tests := []struct {
		name          string
		before, after []string
		want          string
	}{
		{
			"words", []string{`{"name":"a","description":"Sends one mail, at once."}`}, []string{`{"name":"a","description":"Sends two mails, at once."}`},
			"tool a changed\n~ │ Sends [-one mail-]{+two mails+}, at once.",
		},
		{
			"far context is left out", []string{`{"name":"a","description":"` + long + `old"}`}, []string{`{"name":"a","description":"` + long + `new"}`},
			"tool a changed\n~ │ … " + long[:60] + "[-old-]{+new+}",
		},
		{
			"what the model reads comes first, and a shared change once",
			[]string{`{"name":"a"}`, `{"name":"b","inputSchema":{"required":["x"]}}`, `{"name":"gone"}`},
			[]string{`{"name":"a","annotations":{"safe":true}}`, `{"name":"b","annotations":{"safe":true},"inputSchema":{"required":["y"]}}`},
			"tool b changed\n~ input  required: [ [-x-]{+y+} ]\n\ntool gone removed\n\nThe model does not read the rest.\n\n" +
				"2 tools changed alike: a, b\n+ annotations  safe: true",
		},
		{
			"one sentence after different texts",
			[]string{`{"name":"a","description":"One."}`, `{"name":"b","description":"Two."}`},
			[]string{`{"name":"a","description":"One. Ask first."}`, `{"name":"b","description":"Two. Ask first."}`},
			"2 tools changed alike: a, b\n~ │ …{+ Ask first.+}",
		},
		{
			"a server's own marks", []string{`{"name":"a","description":"x"}`}, []string{`{"name":"a","description":"x +}[-y-]"}`},
			"tool a changed\n~ │ x{+ +\\}[\\-y-\\]+}",
		},
		{
			"a number that becomes a string", []string{`{"name":"a","inputSchema":{"default":1}}`}, []string{`{"name":"a","inputSchema":{"default":"1"}}`},
			"tool a changed\n~ input  default: [-1-]{+\"1\"+}",
		},
		{
			"padding and nested text", nil,
			[]string{`{"name":"a","description":"x` + strings.Repeat(`\n`, 50) + `y","inputSchema":{"properties":{"description":{"items":{"description":"z"}}}}}`},
			"tool a added\n+ │ x\n+ │ ⟨49 blank lines⟩\n+ │ y\n+ input.description[]\n+   │ z",
		},
	}
	for _, tt := range tests {
		if got := difference(pin.Compare(served(t, tt.before...), served(t, tt.after...))); got != tt.want {
			t.Errorf("%s: got\n%s\nwant\n%s", tt.name, got, tt.want)
		}
	}
}

// drawValue returns JSON in which every key and string holds one of the marks that it adds to marks.
func drawValue(t *rapid.T, depth int, marks *[]string) any {
	word := func() string {
		*marks = append(*marks, "M"+strings.Repeat("k", len(*marks))+"M")
		return rapid.StringOfN(rapid.RuneFrom([]rune("a \n\r\t\x1b\u200b\u202e語é")), 0, 60, -1).Draw(t, "noise") + "é " + (*marks)[len(*marks)-1]
	}
	switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
	case depth == 0 || kind == 0:
		return word()
	case kind == 1:
		return []any{drawValue(t, depth-1, marks), drawValue(t, depth-1, marks)}
	}
	return map[string]any{word(): drawValue(t, depth-1, marks), rapid.SampledFrom([]string{"description", "properties", "items", "type", "name"}).Draw(t, "key"): drawValue(t, depth-1, marks)}
}

func TestEveryWordIsShownAsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var marks []string
		tool, _ := json.Marshal(map[string]any{"name": "a", "description": drawValue(t, 1, &marks), "inputSchema": drawValue(t, 3, &marks), "x": drawValue(t, 2, &marks)})
		var out strings.Builder
		page{&out, show.Style{Width: 80}}.drift(pin.Compare(served(t, `{"name":"a"}`), served(t, string(tool))), nil)
		var joined strings.Builder
		for line := range strings.SplitSeq(out.String(), "\n") {
			ours := line == "" || line == "tool a changed" || line == "The model does not read the rest."
			if show.Columns(line) > 80 || !ours && line[0] != '+' || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
				t.Fatalf("the line %q", line)
			}
			joined.WriteString(strings.TrimLeft(line, "+ │"))
		}
		for _, mark := range marks {
			if !strings.Contains(joined.String(), mark) {
				t.Fatalf("%s of %s is missing from\n%s", mark, tool, out.String())
			}
		}
	})
}
