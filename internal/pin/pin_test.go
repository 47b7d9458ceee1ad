package pin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/store/machine"
)

func listing(tools ...string) (l mcp.Listing) {
	for _, tool := range tools {
		l.Tools = append(l.Tools, json.RawMessage(tool))
	}
	return l
}

// failer is what testing.T, testing.F and rapid.T have in common.
type failer interface{ Fatal(...any) }

func serve(t failer, l mcp.Listing, places *Places) *Pin {
	launch := Launch(&machine.Machine{}, claude.Launch{Transport: mcp.Stdio, Command: "mail-mcp"})
	p, err := New("mail", launch, l, places)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCompare(t *testing.T) {
	const (
		send = `{"name":"send","description":"Sends.","inputSchema":{"required":["a","b"],"default":[1,2],"maximum":1}}`
		read = `{"name":"read"}`
	)
	tools := listing(send, read).Tools
	with := func(from, to string) mcp.Listing { return listing(strings.Replace(send, from, to, 1), read) }
	tests := []struct {
		name   string
		served mcp.Listing
		want   string
	}{
		{"order of tools", listing(read, send), ""},
		{
			"order of keys and white space",
			with(`"name":"send","description":"Sends."`, `"description" : "Sends.", "name": "send"`), "",
		},
		{"order of a set", with(`["a","b"]`, `["b","a"]`), ""},
		{"spelling of a string", with(`Sends`, `\u0053ends`), ""},
		{"spelling of a number", with(`"maximum":1`, `"maximum":1.0e0`), ""},
		{"order of any other list", with(`[1,2]`, `[2,1]`), "1 tool changed"},
		{"description", with(`Sends.`, `Sends. `), "1 tool changed"},
		{"hidden character", with(`Sends.`, `Sends.\u200b`), "1 tool changed"},
		{"unknown field", with(`{`, `{"x":null,`), "1 tool changed"},
		{"key twice in a schema", with(`"maximum":1`, `"maximum":2,"maximum":1`), "1 tool changed"},
		{"added", listing(send, read, `{"name":"new"}`), "1 tool added"},
		{"removed", listing(send), "1 tool removed"},
		{"one name twice", listing(send, read, read), "2 tools duplicated"},
		{"instructions", mcp.Listing{Instructions: "Hi.", Tools: tools}, "instructions added"},
		{"prompt with a tool's name", mcp.Listing{Prompts: listing(read).Tools, Tools: tools}, "1 prompt added"},
	}
	pinned := serve(t, listing(send, read), nil)
	for _, tt := range tests {
		drift := Compare(pinned, serve(t, tt.served, nil))
		if drift.String() != tt.want {
			t.Errorf("%s: drift %q, want %q", tt.name, drift, tt.want)
		}
		wantWhole := tt.name == "instructions"
		wantUnaccepted := tt.want != "" && tt.name != "removed"
		if drift.Whole() != wantWhole || drift.Unaccepted() != wantUnaccepted {
			t.Errorf("%s: Whole is %v and Unaccepted is %v", tt.name, drift.Whole(), drift.Unaccepted())
		}
	}
}

func TestCloseValuesDiffer(t *testing.T) {
	for _, pair := range [][2]string{
		{`9007199254740993`, `9007199254740992`},
		{`"\ud800\u0041"`, `"\ud800\u0042"`},
		{`"é"`, `"e\u0301"`},
		{`1`, `"1"`},
		{`{}`, `[]`},
	} {
		a := serve(t, listing(`{"name":"t","x":`+pair[0]+`}`), nil)
		b := serve(t, listing(`{"name":"t","x":`+pair[1]+`}`), nil)
		if a.Hash() == b.Hash() {
			t.Errorf("%s and %s share a hash", pair[0], pair[1])
		}
	}
}

// Pins are committed: if this fails, an upgrade would be drift for everyone.
func TestHashIsStable(t *testing.T) {
	const definition = `{"name":"größe", "x":{"enum":[2.0,"b",1.50]}, "description":"😀\n</>"}`
	it, err := Definition(KindTool, []byte(definition), nil)
	const canon = `{"description":"\ud83d\ude00\n</>","name":"gr\u00f6\u00dfe","x":{"enum":["b",1.5,2]}}`
	if err != nil || it.JSON != canon || it.Hash != "h1:O/VCcQR2YV9GR6SHdWXw1bVKzDtimHC+m/Z2MioeS6Q=" {
		t.Errorf("got %s %s, %v", it.JSON, it.Hash, err)
	}
}

func TestANameThatIsNotUTF8MatchesItsPin(t *testing.T) {
	served := serve(t, listing("{\"name\":\"a\xff\",\"x\":{\"\xff\":1,\"\xf0\x9f\x98\x80\":2}}"), nil)
	data, err := served.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if pinned, err := Decode(data); err != nil || len(Compare(pinned, served)) > 0 {
		t.Errorf("%v in\n%s", err, data)
	}
}

func TestUnreadableDefinitions(t *testing.T) {
	tooDeep := `{"name":"a","x":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}`
	for _, tool := range []string{`[]`, `{}`, `{"name":1}`, `{"name":"a","name":"b"}`, tooDeep} {
		if _, err := Definition(KindTool, []byte(tool), nil); err == nil {
			t.Errorf("%.40s was read", tool)
		}
	}
}

func TestPlaces(t *testing.T) {
	placesOf := func(home, root, start string, env ...string) *Places {
		return PlacesOf(&machine.Machine{Home: home, Root: root, Start: start}, env)
	}
	pat := placesOf("/home/pat", "/home/pat/shop", "/home/pat/shop", "API_TOKEN=q8Zr2kLm90xWv4Tb")
	sam := placesOf("/home/sam", "/srv/my app", "/srv/my app", "API_TOKEN=h3Yd7pNc51uEj6Ka")
	sub := placesOf("/home/sam", "/srv/app", "/srv/app/web")
	tests := []struct {
		pinned, served string
		on             *Places
		same           bool
	}{
		{"Saves in /home/pat/shop.", "Saves in /srv/my app.", sam, true},
		{"file:///home/pat/shop/a", "file:///srv/my%20app/a", sam, true},
		{"See /home/pat/.cache", "See /home/sam/.cache", sam, true},
		{"Key q8Zr2kLm90xWv4Tb", "Key h3Yd7pNc51uEj6Ka", sam, true},
		{"Such as /home/sam/notes", "Such as /home/sam/notes", sam, true},
		{"Saves in /home/pat/shop", "Saves in /srv/app/web", sub, true},
		{"Saves in /home/pat/shop/web", "Saves in /srv/app/web", sub, true},
		{"Saves in /home/pat/shop", "Saves in /home/sam", sam, false},
		{"See /home/pat2", "See /home/sam2", sam, false},
		{"https://example.com/home/pat", "https://example.com/home/sam", sam, false},
	}
	for _, tt := range tests {
		pinned := serve(t, mcp.Listing{Instructions: tt.pinned}, pat)
		drift := Compare(pinned, serve(t, mcp.Listing{Instructions: tt.served}, tt.on))
		if same := len(drift) == 0; same != tt.same {
			t.Errorf("%q pinned as %q, then %q: drift %q", tt.pinned, pinned.Listing().Instructions, tt.served, drift)
		}
	}
}

func TestScriptPins(t *testing.T) {
	var wire struct{ Result mcp.Listing }
	if err := json.Unmarshal(readFile(t, "script.wire.json"), &wire); err != nil {
		t.Fatal(err)
	}
	pinned, err := Decode(readFile(t, "script.pins.json"))
	if err != nil || !pinned.Script {
		t.Fatal(pinned, err)
	}
	wire.Result.Instructions = "The script never saw these."
	if drift := Compare(pinned, serve(t, wire.Result, nil)); len(drift) > 0 {
		t.Errorf("drift: %s", drift)
	}
	const described = `{"name":"nodesc","description":"Now it has.","inputSchema":{"type":"object"}}`
	wire.Result.Tools[1] = json.RawMessage(described)
	wire.Result.Tools[2] = json.RawMessage(`{"name":"version"}`)
	drift := Compare(pinned, serve(t, wire.Result, nil))
	if drift.String() != "1 tool changed, 1 tool added, 1 tool removed" {
		t.Errorf("drift: %s", drift)
	}
	if p, err := Decode([]byte(`{"version": "` + strings.Repeat("a", 64) + `"}`)); err != nil || !p.Script {
		t.Errorf("a tool called version: %v", err)
	}
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func drawListing(t *rapid.T, label string) mcp.Listing {
	l := mcp.Listing{Instructions: rapid.String().Draw(t, label+" instructions")}
	names := rapid.SampledFrom([]string{"a", "b", "é", "a b"})
	for name, description := range rapid.MapOfN(names, rapid.String(), 0, 4).Draw(t, label) {
		tool, _ := json.Marshal(map[string]string{"name": name, "description": description})
		l.Tools = append(l.Tools, tool)
	}
	return l
}

func TestAcceptedDriftIsGone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pinned := serve(t, drawListing(t, "pinned"), nil)
		served := drawListing(t, "served")
		data, err := pinned.Apply("mail", Compare(pinned, serve(t, served, nil))).Encode()
		if err != nil {
			t.Fatal(err)
		}
		slices.Reverse(served.Tools)
		if next, err := Decode(data); err != nil || len(Compare(next, serve(t, served, nil))) > 0 {
			t.Fatalf("%v in\n%s", err, data)
		}
	})
}

func TestDuplicatesCannotBeAccepted(t *testing.T) {
	served := serve(t, listing(`{"name":"a"}`, `{"name":"a","description":"x"}`, `{"name":"b"}`), nil)
	next := (*Pin)(nil).Apply("mail", Compare(nil, served))
	if tools := next.Of(KindTool); len(tools) != 1 || tools[0].Name != "b" {
		t.Errorf("pinned %v", tools)
	}
}
