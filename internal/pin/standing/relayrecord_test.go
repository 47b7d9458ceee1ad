package standing

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// startRelay writes r as the record of a relay for the server mail.
func startRelay(t *testing.T, m *machine.Machine, client int, r RelayRecord) *RelayWriter {
	t.Helper()
	w, err := NewRelayWriter(m, client, "mail")
	if err != nil {
		t.Fatal(err)
	}
	if err := w.Write(r); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestARecordIsForOneClientServerAndPolicy(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir(), Start: "/a", ConfigDir: "/c"}
	want := RelayRecord{
		Source: "project",
		Facts:  policy.PinFacts{Status: policy.PinChanged, Detail: "why", Basis: policy.ByRecord},
		Items:  []RelayItem{{Kind: "tool", Name: "send", Pinned: "h1:a", Served: "h1:b", Withheld: true}},
	}
	defer startRelay(t, m, 7, want).Close()
	if got, err := ReadRelayRecord(m, 7, "mail"); err != nil || !reflect.DeepEqual(got, &want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, c := range []struct {
		start, config, server string
		client                int
	}{
		{start: "/a", config: "/c", server: "mail", client: 8},
		{start: "/a", config: "/c", server: "Mail", client: 7},
		{start: "/b", config: "/c", server: "mail", client: 7},
		{start: "/a", config: "/d", server: "mail", client: 7},
	} {
		other := &machine.Machine{StateDir: m.StateDir, Start: c.start, ConfigDir: c.config}
		if got, err := ReadRelayRecord(other, c.client, c.server); got != nil || err != nil {
			t.Errorf("%v: got %+v, %v", c, got, err)
		}
	}
}

func TestEveryStatusSurvivesTheRecord(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	for status := policy.PinOK; status <= policy.PinBroken; status++ {
		w := startRelay(t, m, 7, RelayRecord{Facts: policy.PinFacts{Status: status}})
		if got, err := ReadRelayRecord(m, 7, "mail"); err != nil || got.Facts.Status != status {
			t.Errorf("status %d: got %+v, %v", status, got, err)
		}
		w.Close()
	}
}

func TestAnotherReleasesRelayIsNotTrustedMore(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	w := startRelay(t, m, 7, RelayRecord{})
	defer w.Close()
	for word, want := range map[string]policy.PinStatus{
		"":           policy.PinOK,
		"unpinned":   policy.PinUnpinned,
		"changed":    policy.PinChanged,
		"denied":     policy.PinUnverified,
		"unverified": policy.PinBroken, // the first release's word for a broken pin too
		"new-word":   policy.PinBroken,
	} {
		text := fmt.Sprintf(`{"version":1,"lock":%q,"source":"project","status":%q}`, filepath.Base(w.lockPath), word)
		if err := os.WriteFile(w.path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadRelayRecord(m, 7, "mail"); err != nil || got.Facts.Status != want {
			t.Errorf("%q: got %+v, %v", word, got, err)
		}
	}
}

func TestARecordDiesWithItsRelay(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	defer startRelay(t, m, 6, RelayRecord{}).Close()
	startRelay(t, m, 7, RelayRecord{}).unlock() // as the system does for a killed process
	if got, err := ReadRelayRecord(m, 7, "mail"); got != nil || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	all := filepath.Join(m.StateDir, "relays", "*")
	paths, _ := filepath.Glob(all)
	for _, path := range paths {
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour))
	}
	startRelay(t, m, 8, RelayRecord{}).Close()
	paths, _ = filepath.Glob(all)
	if running, _ := ReadRelayRecord(m, 6, "mail"); running == nil || len(paths) != 2 {
		t.Errorf("the sweep left %q", paths)
	}
}

func TestAReconnectKeepsTheNewerRecord(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	old := startRelay(t, m, 7, RelayRecord{Source: "old"})
	defer startRelay(t, m, 7, RelayRecord{Source: "new"}).Close()
	old.Close()
	if got, _ := ReadRelayRecord(m, 7, "mail"); got == nil || got.Source != "new" {
		t.Errorf("got %+v", got)
	}
}

func TestANewerVersionIsAnError(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	w := startRelay(t, m, 7, RelayRecord{})
	defer w.Close()
	_ = os.WriteFile(w.path, []byte(`{"version":2}`), 0o600)
	if _, err := ReadRelayRecord(m, 7, "mail"); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Error(err)
	}
}
