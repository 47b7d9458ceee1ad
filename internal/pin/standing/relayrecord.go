// Package standing is how a relay tells the hook that it stands between one
// client process and one server, and what it has withheld. A record counts
// only while its relay runs, so neither a configuration that says "relay" nor
// a reused process id makes a server relayed.
//
// A record is a JSON file in the state folder, relays/PID-KEY.json. PID is the
// client's process id, and KEY is the first 16 bytes, in hex, of the SHA-256 of
// the start folder, the user's configuration folder and the server's name, with
// zero bytes between. So a relay whose entry points it at other policies than
// the hook's does not count. The record's "lock" names a file beside it, which
// the relay keeps locked for as long as it runs.
package standing

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

const (
	recordVersion = 1
	maxSize       = 16 << 20
)

// A Status says why something is not as it was pinned.
type Status string

// The statuses. The first three are the keys of a policy's [pins].
const (
	Unpinned   Status = "unpinned"
	Changed    Status = "changed"
	Unverified Status = "unverified" // the pin or the policy cannot be read, or the server wants a login
	Denied     Status = "denied"     // by [servers]
)

// A Record is what a relay has to say about its connection.
type Record struct {
	Source string `json:"source"` // of the entry that the relay found for itself; "dynamic" if it found none
	// Status and Cause are set if the whole server is in doubt. Cause holds no text that the server wrote.
	Status Status `json:"status,omitempty"`
	Cause  string `json:"cause,omitempty"`
	Items  []Item `json:"items,omitempty"`
}

// An Item is a part of the server that differs from its pin.
type Item struct {
	Kind     string `json:"kind"`           // "tool", "prompt", "instructions" or "launch"
	Name     string `json:"name,omitempty"` // written by the server: never show it to the model
	Pinned   string `json:"pinned,omitempty"`
	Served   string `json:"served,omitempty"`
	Withheld bool   `json:"withheld"` // false if [pins] let it through
}

// Client returns the process id of the client that runs this hook.
func Client(env machine.Env) int {
	if pid, err := strconv.Atoi(env.Get("CLAUDE_PID")); err == nil {
		return pid
	}
	return os.Getppid()
}

func relayFolder(m *machine.Machine) string { return filepath.Join(m.StateDir, "relays") }

func recordPath(m *machine.Machine, client int, server string) string {
	key := sha256.Sum256([]byte(m.Start + "\x00" + m.ConfigDir + "\x00" + server))
	return filepath.Join(relayFolder(m), fmt.Sprintf("%d-%x.json", client, key[:16]))
}

// Read returns the record of the running relay between client and server, or
// nil if there is none.
func Read(m *machine.Machine, client int, server string) (*Record, error) {
	return readRecord(recordPath(m, client, server))
}

// Differing returns the pinned and the served hash of each item in the records of all running relays.
func Differing(m *machine.Machine) map[[2]string]bool {
	differing := map[[2]string]bool{}
	entries, _ := os.ReadDir(relayFolder(m)) // no folder, no relays
	for _, entry := range entries {
		if record, _ := readRecord(filepath.Join(relayFolder(m), entry.Name())); record != nil { // a lock is no record
			for _, item := range record.Items {
				differing[[2]string{item.Pinned, item.Served}] = true
			}
		}
	}
	return differing
}

func readRecord(path string) (*Record, error) {
	doc, err := open(path)
	if files.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if !locked(lockPath(path, doc)) {
		return nil, nil
	}
	r := &Record{Source: doc.Get("source").Str, Status: Status(doc.Get("status").Str), Cause: doc.Get("cause").Str}
	for _, item := range doc.Get("items").Array() {
		r.Items = append(r.Items, Item{
			item.Get("kind").Str, item.Get("name").Str, item.Get("pinned").Str, item.Get("served").Str, item.Get("withheld").Bool(),
		})
	}
	return r, nil
}

func open(path string) (gjson.Result, error) {
	data, err := files.Read(path, maxSize)
	if err != nil {
		return gjson.Result{}, err
	}
	doc, err := strictjson.Parse(string(data))
	if err != nil {
		return doc, fmt.Errorf("%s: %w", path, err)
	}
	if v := doc.Get("version").Int(); v != recordVersion {
		return doc, show.Hint(fmt.Errorf("%s has version %d, and this hookpin reads version %d", path, v, recordVersion),
			"restart Claude Code, so that the relay and the hook are the same hookpin")
	}
	return doc, nil
}

func lockPath(record string, doc gjson.Result) string {
	return filepath.Join(filepath.Dir(record), filepath.Base(doc.Get("lock").Str))
}

// locked probes with a shared lock, so that two hooks do not take each other for the relay.
func locked(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	_ = probe.Unlock()
	return err == nil && !free
}

// A Writer keeps one relay's record.
type Writer struct {
	path, lock string
	unlock     func()
}

// Create starts the record of this process as the relay between client and server.
func Create(m *machine.Machine, client int, server string) (*Writer, error) {
	path := recordPath(m, client, server)
	sweep(filepath.Dir(path))
	lock := filepath.Join(filepath.Dir(path), rand.Text()+".lock")
	unlock, err := files.Lock(lock)
	if err != nil {
		return nil, err
	}
	return &Writer{path, lock, unlock}, nil
}

// Write replaces the record.
func (w *Writer) Write(r Record) error {
	data, err := json.Marshal(struct {
		Version int    `json:"version"`
		Lock    string `json:"lock"`
		Record
	}{recordVersion, filepath.Base(w.lock), r})
	if err != nil {
		return err
	}
	return files.WritePrivate(w.path, data)
}

// Close ends the record, unless a newer relay for the same server has replaced it.
func (w *Writer) Close() {
	if doc, err := open(w.path); err == nil && lockPath(w.path, doc) == w.lock {
		_ = os.Remove(w.path)
	}
	w.unlock()
	_ = os.Remove(w.lock)
}

// sweep removes what killed relays left. A young file may belong to a relay that is just starting.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Hour {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		lock := path
		if strings.HasSuffix(path, ".json") {
			doc, _ := open(path)
			lock = lockPath(path, doc)
		}
		if !locked(lock) {
			_ = os.Remove(path)
		}
	}
}
