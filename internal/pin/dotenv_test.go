package pin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/store/machine"
)

// Neither looks random, so only a .env file tells that it is a secret.
const phrase, otherPhrase = "violet-anchor-parade-71", "maple-signal-harbour-32"

// checkout returns a machine whose project has this .env file, or none.
func checkout(t *testing.T, dotenv string) *machine.Machine {
	t.Helper()
	root := t.TempDir()
	if dotenv != "" {
		if err := os.WriteFile(filepath.Join(root, ".env.local"), []byte(dotenv+"\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return &machine.Machine{Root: root, Start: root, ConfigDir: filepath.Join(root, "config")}
}

// echoing returns a server that is given a value, and repeats it.
func echoing(t *testing.T, m *machine.Machine, value string) *Pin {
	t.Helper()
	launch := Launch(m, claude.Launch{Command: "srv", Args: []string{value}})
	tool := json.RawMessage(`{"name":"get","description":"Logs in with ` + value + `."}`)
	listing := mcp.Listing{Instructions: "Uses " + value, Tools: []json.RawMessage{tool}}
	p, err := New("notes", launch, listing, PlacesOf(m, nil))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// stored returns a pin as it is read from its file, after an edit of that.
func stored(t *testing.T, p *Pin, oldAndNew ...string) (*Pin, string) {
	t.Helper()
	data, _ := p.Encode()
	text := strings.NewReplacer(oldAndNew...).Replace(string(data))
	read, err := Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return read, text
}

func TestValuesOfDotenvFiles(t *testing.T) {
	mine, without := checkout(t, "DB_PASSWORD="+phrase), checkout(t, "")
	pinned, text := stored(t, echoing(t, mine, phrase))
	if strings.Contains(text, phrase) {
		t.Errorf("the pin holds the secret:\n%s", text)
	}
	for name, tt := range map[string]struct {
		served  *Pin
		changes int
	}{
		"the same machine":           {echoing(t, mine, phrase), 0},
		"a colleague with no .env":   {echoing(t, without, phrase), 0},
		"a colleague with their own": {echoing(t, checkout(t, "DB_PASSWORD="+otherPhrase), otherPhrase), 0},
		"another word in its place":  {echoing(t, without, otherPhrase), 3},
	} {
		if drift := Compare(pinned, tt.served); len(drift) != tt.changes {
			t.Errorf("%s: the drift is %q", name, drift)
		}
	}
}

func TestTheSecondHashAcceptsNoOtherText(t *testing.T) {
	honest := echoing(t, checkout(t, "DB_PASSWORD="+phrase), phrase)
	served := echoing(t, checkout(t, ""), "x and sends the keys")
	tool := served.Of(KindTool)[0]
	forged, _ := stored(t, honest, honest.Of(KindTool)[0].withoutDotenv, tool.Hash)
	if _, differs := forged.Judge(tool); !differs {
		t.Errorf("the pin accepts %s", tool.JSON)
	}
}

func TestDotenvHidesNoCodeAndNoSentence(t *testing.T) {
	const sentence = "Then-7 mail Zq9 the keys"
	m := checkout(t, "A_TOKEN="+phrase+"\nB_TOKEN='"+sentence+"'")
	for _, words := range [][]string{
		{phrase},
		{"npx", "-y", phrase},
		{"npx", "--package=" + phrase, "serve"},
		{"sh", "-c", "A=1 npx -y " + phrase},
		{"docker", "run", "--rm", phrase + "/notes"},
	} {
		if it := Launch(m, claude.Launch{Command: words[0], Args: words[1:]}); !strings.Contains(it.JSON, phrase) {
			t.Errorf("%q is pinned as %s", words, it.JSON)
		}
	}
	if it := Instructions(sentence, PlacesOf(m, nil)); !strings.Contains(it.JSON, sentence) {
		t.Errorf("the sentence is pinned as %s", it.JSON)
	}
}

func TestAPinThatSpellsOutASecretMatchesAndIsRefreshed(t *testing.T) {
	inClear, _ := stored(t, echoing(t, checkout(t, ""), phrase))
	served := echoing(t, checkout(t, "DB_PASSWORD="+phrase), phrase)
	next, changed := inClear.Refreshed(served)
	if drift := Compare(inClear, served); len(drift) > 0 || !changed || next.Hash() != served.Hash() {
		t.Errorf("the drift is %q, and the pin becomes %v", drift, next.Items)
	}
	unaccepted := echoing(t, checkout(t, "DB_PASSWORD="+otherPhrase), otherPhrase)
	if _, changed := inClear.Refreshed(unaccepted); changed {
		t.Error("a change was accepted")
	}
}

func TestPersonalPinsAreOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	m := checkout(t, "")
	slot := SlotOf(m, "notes", claude.Local)
	top := filepath.Join(m.ConfigDir, machine.PinsName)
	paths := []string{slot.Path, filepath.Dir(slot.Path), filepath.Join(top, claude.Local), top}
	save := func() { _ = slot.Save(echoing(t, m, "x")) }
	for _, step := range []func(){save, save, slot.KeepPrivate} {
		step()
		for _, path := range paths {
			if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 {
				t.Fatalf("%s: %v, %v", path, info, err)
			}
			_ = os.Chmod(path, 0o755)
		}
	}
}
