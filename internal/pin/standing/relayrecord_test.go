package standing

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"hookpin/internal/store/machine"
)

func create(t *testing.T, m *machine.Machine, client int, r Record) *Writer {
	t.Helper()
	w, err := Create(m, client, "mail")
	if err == nil {
		err = w.Write(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestARecordIsForOneClientServerAndPolicy(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir(), Start: "/a", ConfigDir: "/c"}
	want := Record{Source: "project", Status: Changed, Cause: "why", Items: []Item{{"tool", "send", "h1:a", "h1:b", true}}}
	defer create(t, m, 7, want).Close()
	if got, err := Read(m, 7, "mail"); err != nil || !reflect.DeepEqual(got, &want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, c := range []struct {
		start, config, server string
		client                int
	}{{"/a", "/c", "mail", 8}, {"/a", "/c", "Mail", 7}, {"/b", "/c", "mail", 7}, {"/a", "/d", "mail", 7}} {
		if got, err := Read(&machine.Machine{StateDir: m.StateDir, Start: c.start, ConfigDir: c.config}, c.client, c.server); got != nil || err != nil {
			t.Errorf("%v: got %+v, %v", c, got, err)
		}
	}
}

func TestARecordDiesWithItsRelay(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	defer create(t, m, 6, Record{}).Close()
	create(t, m, 7, Record{}).unlock() // as the system does for a killed process
	if got, err := Read(m, 7, "mail"); got != nil || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	all := filepath.Join(m.StateDir, "relays", "*")
	paths, _ := filepath.Glob(all)
	for _, path := range paths {
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour))
	}
	create(t, m, 8, Record{}).Close()
	paths, _ = filepath.Glob(all)
	if running, _ := Read(m, 6, "mail"); running == nil || len(paths) != 2 {
		t.Errorf("the sweep left %q", paths)
	}
}

func TestAReconnectKeepsTheNewerRecord(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	old := create(t, m, 7, Record{Source: "old"})
	defer create(t, m, 7, Record{Source: "new"}).Close()
	old.Close()
	if got, _ := Read(m, 7, "mail"); got == nil || got.Source != "new" {
		t.Errorf("got %+v", got)
	}
}

func TestANewerVersionIsAnError(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	w := create(t, m, 7, Record{})
	defer w.Close()
	_ = os.WriteFile(w.path, []byte(`{"version":2}`), 0o600)
	if _, err := Read(m, 7, "mail"); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Error(err)
	}
}
