package pin

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"hookpin/internal/claude"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

func project(t *testing.T, home, name string) *machine.Machine {
	t.Helper()
	home, _ = filepath.EvalSymlinks(home) // the project may not exist yet, so its name must need no resolving
	m, err := machine.Find(machine.Env{"HOME=" + home, "USERPROFILE=" + home}, filepath.Join(home, name), home)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLoad(t *testing.T) {
	slot := SlotOf(project(t, t.TempDir(), "shop"), "mail", "project")
	if p, err := slot.Load(); p != nil || err != nil || slot.Stamp() != "" {
		t.Fatalf("with no file: %v, %v", p, err)
	}
	served := serve(t, listing(`{"name":"send","description":"Größe <b>\u200b\ufe0f\u001b"}`), nil)
	served.ReviewBy = "2030-01-31"
	data, err := served.Encode()
	if err != nil || !strings.Contains(string(data), `"Größe <b>\u200b\ufe0f\u001b"`) {
		t.Fatalf("%v in\n%s", err, data)
	}
	for _, tt := range []struct{ old, new, wantErr string }{
		{"\n", "\r\n", ""},
		{"{\n  \"launch\"", "\ufeff{\"launch\"", ""},
		{"Größe", "Size", "tool send: its text and its hash disagree"},
		{"mail-mcp", "other", "launch: its text and its hash disagree"},
		{`"send": {`, `"read": {`, "another name"},
		{`"send": {`, `"send": {"definition": {},`, "twice"},
		{`"version": 1`, `"version": 3`, "upgrade hookpin"},
		{`"server": "mail"`, `"server": "Mail"`, `the pin of the server "Mail"`},
		{`"tools"`, `"tool"`, "unknown key"},
		{`"server"`, `"Server"`, "unknown key"},
		{`"server"`, `"server": "mail", "server"`, "twice"},
		{`"hash"`, `"Hash"`, "its text and its hash disagree"},
		{`"server"`, `"owner": 5, "server"`, ""},
		{`"2030-01-31"`, "2030", "not a date"},
		{"2030-01-31", "soon", "not a date"},
		{`  "tools"`, "<<<<<<< HEAD\n\"tools\"", "merge conflict"},
		{string(data), "", "empty"},
		{string(data), `{"send": "abc"}`, "no version"},
	} {
		edited := strings.ReplaceAll(string(data), tt.old, tt.new)
		if err := files.Write(slot.Path, []byte(edited), 0o644); err != nil {
			t.Fatal(err)
		}
		p, err := slot.Load()
		asExpected := p.Hash() == served.Hash()
		if tt.wantErr != "" {
			asExpected = p == nil && err != nil && strings.Contains(err.Error(), tt.wantErr)
		}
		if !asExpected {
			t.Errorf("with %q: %v", tt.new, err)
		}
	}
}

func TestSaveWritesThroughNoForeignLink(t *testing.T) {
	home := t.TempDir()
	slot := SlotOf(project(t, home, "shop"), "mail", "project")
	other := filepath.Join(home, "notes")
	_ = files.Write(other, []byte("mine"), 0o644)
	_ = os.MkdirAll(filepath.Dir(slot.Path), 0o755)
	if err := os.Symlink(other, slot.Path); err != nil {
		t.Skip(err)
	}
	err := slot.Save(serve(t, listing(), nil))
	if data, _ := os.ReadFile(other); err == nil || string(data) != "mine" {
		t.Errorf("%v, and the file holds %s", err, data)
	}
}

func TestSlotsDoNotClash(t *testing.T) {
	home := t.TempDir()
	a, b := project(t, home, "a/shop"), project(t, home, "b/shop")
	seen := map[string]bool{}
	for _, slot := range []Slot{
		SlotOf(a, "db", "local"), SlotOf(b, "db", "local"), SlotOf(a, "db", "project"), SlotOf(b, "db", "project"),
		SlotOf(a, "db", "user"), SlotOf(a, "db", "managed"), SlotOf(a, "db", "plugin"),
	} {
		if seen[slot.Path] || seen[slot.historyDir()] {
			t.Errorf("%s or its history is shared", slot.Path)
		}
		seen[slot.Path], seen[slot.historyDir()] = true, true
	}
	if SlotOf(a, "db", "user").Path != SlotOf(b, "db", "user").Path {
		t.Error("a user's server has two pins")
	}
}

func TestFileName(t *testing.T) {
	for name, want := range map[string]string{
		"mail":       "mail",
		"My Docs.v2": "My Docs.v2",
		"../x":       "%2E.%2Fx",
		"plugin:a:b": "plugin%3Aa%3Ab",
		"nul":        "%6Eul",
		"COM1.x":     "%43OM1.x",
		"a.":         "a%2E",
	} {
		if got := FileName(name); got != want {
			t.Errorf("FileName(%q) = %q, want %q", name, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.String().Draw(t, "a")
		b := a + rapid.StringN(1, 300, -1).Draw(t, "b")
		name := FileName(b)
		isHarmless := len(name) <= 200 && filepath.IsLocal(name) && !strings.ContainsAny(name, `/\:*?"<>|`)
		if !isHarmless || name == FileName(a) {
			t.Fatal(name)
		}
	})
}

func TestHistory(t *testing.T) {
	slot := SlotOf(project(t, t.TempDir(), "shop"), "mail", "project")
	first := serve(t, listing(`{"name":"a"}`), nil)
	second := serve(t, listing(`{"name":"a"}`, `{"name":"a","title":"x"}`), nil)
	now := time.Date(2030, 1, 31, 12, 0, 0, 0, time.Local)
	record := func(what What, p *Pin, wantEvents int, wantRelayed *Pin) {
		t.Helper()
		if err := slot.Record(what, p, now); err != nil {
			t.Fatal(err)
		}
		events, _ := slot.History()
		if relayed, _ := slot.LastRelayed(); len(events) != wantEvents || relayed.Hash() != wantRelayed.Hash() {
			t.Fatalf("events %v, relayed %v", events, relayed)
		}
	}
	record(Listed, first, 1, nil)
	record(Relayed, second, 2, second)
	record(Listed, first, 2, second)
	record(Refused, second, 3, second)
	_ = slot.Save(first)
	record(Accepted, first, 4, nil)
	record(Relayed, second, 5, second)
	now = now.AddDate(0, 0, 1)
	// A killed writer leaves half a line.
	log, _ := os.OpenFile(slot.eventsPath(), os.O_WRONLY|os.O_APPEND, 0)
	_, _ = log.WriteString("\n{\"version\":1,\"ti")
	_ = log.Close()
	record(Relayed, second, 6, second)
	record(Listed, second, 7, second)
	record(Listed, first, 8, nil) // it went back for everyone
	var err error
	for i := range maxDaily {
		err = slot.Record(Listed, []*Pin{second, first}[i%2], now)
	}
	if events, _ := slot.History(); err == nil || len(events) != 5+maxDaily {
		t.Errorf("%d events, %v", len(events), err)
	}
}

func TestDeepLongListIsNotIndented(t *testing.T) {
	longList := "[" + strings.Repeat("1,", 1e6) + "1]"
	deep := `{"name":"a","x":` + strings.Repeat(`{"a":`, 150) + longList + strings.Repeat("}", 151)
	p := &Pin{Items: []Item{Launch(&machine.Machine{}, claude.Launch{}), {Kind: KindTool, Name: "a", JSON: deep}}}
	if _, err := p.Encode(); !errors.Is(err, files.ErrTooLarge) {
		t.Error(err)
	}
}

func TestIndentationSizeIsWhatIndentAdds(t *testing.T) {
	const compact = `{"a":[1,{"b":"[,:{\"","c":[[2,3]]}],"d":null}`
	var out bytes.Buffer
	if err := json.Indent(&out, []byte(compact), "", indent); err != nil {
		t.Fatal(err)
	}
	if got, want := indentationSize(gjson.Parse(compact), 0), int64(out.Len()-len(compact)); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func FuzzDecode(f *testing.F) {
	data, _ := serve(f, listing(`{"name":"a","x":{"enum":[1.0,"\ud800"],"k":1,"k":2}}`), nil).Encode()
	f.Add(data)
	f.Add([]byte(`{"name":"a","x":[1e400,-0.0,1e21,{"type":["b","é"]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = Decode(data)
		if _, err := Definition(KindTool, data, nil); err != nil {
			return
		}
		served := serve(t, listing(string(data)), nil)
		file, err := served.Encode()
		if err != nil {
			return // too deep once it is inside the file
		}
		if p, err := Decode(file); err != nil || p.Hash() != served.Hash() {
			t.Fatalf("%v in\n%s", err, file)
		}
	})
}
