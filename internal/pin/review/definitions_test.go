package review

import (
	"encoding/json"
	"slices"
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

// pinOf returns the pin of a server that serves these tools.
func pinOf(t rapid.TB, tools ...string) *pin.Pin {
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
			name:   "words",
			before: []string{`{"name":"a","description":"Sends one mail, at once."}`},
			after:  []string{`{"name":"a","description":"Sends two mails, at once."}`},
			want:   "tool a changed\n~ │ Sends [-one mail-]{+two mails+}, at once.",
		},
		{
			name:   "far context is left out",
			before: []string{`{"name":"a","description":"` + long + `old"}`},
			after:  []string{`{"name":"a","description":"` + long + `new"}`},
			want:   "tool a changed\n~ │ … " + long[:60] + "[-old-]{+new+}",
		},
		{
			name:   "what the model reads comes first, and a shared change once",
			before: []string{`{"name":"a"}`, `{"name":"b","inputSchema":{"required":["x"]}}`, `{"name":"gone"}`},
			after: []string{
				`{"name":"a","annotations":{"safe":true}}`,
				`{"name":"b","annotations":{"safe":true},"inputSchema":{"required":["y"]}}`,
			},
			want: "tool b changed\n~ input  required: [ [-x-]{+y+} ]\n\n" +
				"tool gone removed\n\n" +
				"The model does not read the rest.\n\n" +
				"2 tools changed alike: a, b\n+ annotations  safe: true",
		},
		{
			name:   "one sentence after different texts",
			before: []string{`{"name":"a","description":"One."}`, `{"name":"b","description":"Two."}`},
			after: []string{
				`{"name":"a","description":"One. Ask first."}`,
				`{"name":"b","description":"Two. Ask first."}`,
			},
			want: "2 tools changed alike: a, b\n~ │ …{+ Ask first.+}",
		},
		{
			name:   "a server's own marks",
			before: []string{`{"name":"a","description":"x"}`},
			after:  []string{`{"name":"a","description":"x +}[-y-]"}`},
			want:   "tool a changed\n~ │ x{+ +\\}[\\-y-\\]+}",
		},
		{
			name:   "a number that becomes a string",
			before: []string{`{"name":"a","inputSchema":{"default":1}}`},
			after:  []string{`{"name":"a","inputSchema":{"default":"1"}}`},
			want:   "tool a changed\n~ input  default: [-1-]{+\"1\"+}",
		},
		{
			name: "padding and nested text",
			after: []string{
				`{"name":"a","description":"x` + strings.Repeat(`\n`, 50) + `y",` +
					`"inputSchema":{"properties":{"description":{"items":{"description":"z"}}}}}`,
			},
			want: "tool a added\n+ │ x\n+ │ ⟨49 blank lines⟩\n+ │ y\n+ input.description[]\n+   │ z",
		},
	}
	for _, tt := range tests {
		got := driftText(pin.Compare(pinOf(t, tt.before...), pinOf(t, tt.after...)))
		if got != tt.want {
			t.Errorf("%s: got\n%s\nwant\n%s", tt.name, got, tt.want)
		}
	}
}

// A markedJSON draws random JSON in which every string, and every key that
// it makes up, ends in a mark of its own. The output can then be searched for each mark.
type markedJSON struct {
	t     *rapid.T
	marks []string
}

func (g *markedJSON) drawString() string {
	mark := "M" + strings.Repeat("k", len(g.marks)) + "M"
	g.marks = append(g.marks, mark)
	awkward := rapid.RuneFrom([]rune("a \n\r\t\x1b\u200b\u202e語é"))
	return rapid.StringOfN(awkward, 0, 60, -1).Draw(g.t, "noise") + "é " + mark
}

func (g *markedJSON) drawValue(depth int) any {
	kind := rapid.SampledFrom([]string{"string", "list", "object", "object"}).Draw(g.t, "kind")
	switch {
	case depth == 0 || kind == "string":
		return g.drawString()
	case kind == "list":
		return []any{g.drawValue(depth - 1), g.drawValue(depth - 1)}
	}
	specialKey := rapid.SampledFrom([]string{"description", "properties", "items", "type", "name"}).Draw(g.t, "key")
	return map[string]any{
		g.drawString(): g.drawValue(depth - 1),
		specialKey:     g.drawValue(depth - 1),
	}
}

func TestEveryWordIsShownAsText(t *testing.T) {
	const width = 80
	ownLines := []string{"", "tool a changed", "The model does not read the rest."}
	rapid.Check(t, func(t *rapid.T) {
		g := markedJSON{t: t}
		tool, _ := json.Marshal(map[string]any{
			"name":        "a",
			"description": g.drawValue(1),
			"inputSchema": g.drawValue(3),
			"x":           g.drawValue(2),
		})
		var out strings.Builder
		p := page{w: &out, style: show.Style{Width: width}}
		p.printDrift(pin.Compare(pinOf(t, `{"name":"a"}`), pinOf(t, string(tool))), nil)

		var unwrapped strings.Builder
		for line := range strings.SplitSeq(out.String(), "\n") {
			lacksMargin := !slices.Contains(ownLines, line) && line[0] != '+'
			hasUnprintable := strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) })
			if show.Columns(line) > width || lacksMargin || hasUnprintable {
				t.Fatalf("the line %q", line)
			}
			unwrapped.WriteString(strings.TrimLeft(line, "+ │"))
		}
		for _, mark := range g.marks {
			if !strings.Contains(unwrapped.String(), mark) {
				t.Fatalf("%s of %s is missing from\n%s", mark, tool, out.String())
			}
		}
	})
}
