package standing

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// A RelayRecord is how a relay tells the hook that it stands between one client
// process and one server, and how that server stands. It counts only while its
// relay runs, so neither a configuration that says "relay" nor a reused process
// id makes a server relayed.
type RelayRecord struct {
	Source string          // of the entry that the relay found for itself; "dynamic" if it found none
	Facts  policy.PinFacts // of the server as a whole; PinOK if only single tools or prompts differ
	Items  []RelayItem
	Tools  []string // from MatchingTools; nil from a relay of the first release
	// Starting is set until the server has listed its tools, or is known to serve none.
	Starting bool
}

// A RelayItem is a part of the server that differs from its pin.
type RelayItem struct {
	Kind     string `json:"kind"`           // "tool", "prompt", "instructions" or "launch"
	Name     string `json:"name,omitempty"` // written by the server: never show it to the model
	Pinned   string `json:"pinned,omitempty"`
	Served   string `json:"served,omitempty"`
	Withheld bool   `json:"withheld"` // false if [pins] let it through
}

func (item RelayItem) key() string { return item.Kind + item.Pinned + item.Served }

// finding returns what the record means for calls. What the relay withholds never gets
// as far as a call, but on "ask" it passes what differs on, and the hook must ask.
func (r *RelayRecord) finding(m *machine.Machine, server string) finding {
	f := finding{status: r.Facts.Status, detail: r.Facts.Detail, denial: r.Facts.Denial}
	switch f.status {
	case policy.PinUnpinned:
		f.detail = "" // it would only say the same again
	case policy.PinOK, policy.PinUnverified:
		// What a relay has found of each tool stays true when it loses its server.
		f.byTool = f.denial == ""
		f.matching = r.matchingTools(m, server)
	default: // all of the server is in doubt
	}
	return f
}

// matchingTools returns Tools, or works them out for a relay that names only what differs.
func (r *RelayRecord) matchingTools(m *machine.Machine, server string) []string {
	if r.Tools != nil {
		return r.Tools
	}
	differing := Catalogue{ByName: map[string][]pin.Item{}}
	for _, item := range r.Items {
		if item.Kind == pin.KindTool.String() {
			differing.ByName[item.Name] = []pin.Item{{Kind: pin.KindTool, Name: item.Name}} // with no hash to match
		}
	}
	pinned, _ := pin.SlotOf(m, server, r.Source).Load() // no tool matches a pin that has just been broken
	return differing.MatchingTools(server, pinned)
}

const (
	recordVersion = 1
	maxRecordSize = 16 << 20
	// A file that is younger than staleAfter may belong to a relay that is just starting.
	staleAfter = time.Hour
)

// A recordFile is a RelayRecord as it is stored, in relays/PID-KEY.json in the
// state folder. PID is the client's process id. KEY is the first 16 bytes, in
// hex, of the SHA-256 of the start folder, the user's configuration folder and
// the server's name, with zero bytes between. So a relay whose entry points it
// at other policies than the hook's does not count.
//
// A relay runs on while hookpin is upgraded, so the hook may read another release's file.
type recordFile struct {
	Version  int         `json:"version"`
	Lock     string      `json:"lock"` // a file beside this one, which the relay keeps locked while it runs
	Source   string      `json:"source"`
	Status   string      `json:"status,omitempty"` // one of the words below
	Cause    string      `json:"cause,omitempty"`  // holds no text that the server wrote
	Items    []RelayItem `json:"items,omitempty"`
	Tools    []string    `json:"tools"`
	Starting bool        `json:"starting,omitempty"`
}

// The words for a status in a recordFile.
const (
	storedOK       = ""
	storedUnpinned = "unpinned"
	storedChanged  = "changed"
	storedDenied   = "denied"

	// The first release writes "unverified" both for a broken pin and for a server that cannot be reached.
	// So that word has the stricter meaning, and the milder one has a word of its own.
	storedBrokenPin   = "unverified"
	storedUnreachable = "unreachable"
)

// storedStatus returns the word for facts in a recordFile.
func storedStatus(facts policy.PinFacts) string {
	if facts.Denial != "" {
		return storedDenied
	}
	switch facts.Status {
	case policy.PinOK:
		return storedOK
	case policy.PinChanged:
		return storedChanged
	case policy.PinUnverified:
		return storedUnreachable
	case policy.PinBroken:
		return storedBrokenPin
	default:
		return storedUnpinned
	}
}

// facts is the reverse of storedStatus.
func (f recordFile) facts() policy.PinFacts {
	facts := policy.PinFacts{Detail: f.Cause, Basis: policy.ByRecord}
	switch f.Status {
	case storedOK:
		facts.Status = policy.PinOK
	case storedUnpinned:
		facts.Status = policy.PinUnpinned
	case storedChanged:
		facts.Status = policy.PinChanged
	case storedUnreachable:
		facts.Status = policy.PinUnverified
	case storedDenied:
		facts.Status = policy.PinUnverified // it is not started
		facts.Denial = f.Cause
	default: // storedBrokenPin, or a word of a later release
		facts.Status = policy.PinBroken
	}
	return facts
}

func relayFolder(m *machine.Machine) string { return filepath.Join(m.StateDir, "relays") }

func recordPath(m *machine.Machine, client int, server string) string {
	// The hook and the relay may be given the folder in two spellings: through a link, or as c:\ and C:\.
	start, _ := filepath.EvalSymlinks(m.Start)
	key := sha256.Sum256([]byte(cmp.Or(start, m.Start) + "\x00" + m.ConfigDir + "\x00" + server))
	return filepath.Join(relayFolder(m), fmt.Sprintf("%d-%x.json", client, key[:16]))
}

// ReadRelayRecord returns the record of the running relay between client and server, or nil if there is none.
func ReadRelayRecord(m *machine.Machine, client int, server string) (*RelayRecord, error) {
	return readIfRunning(recordPath(m, client, server))
}

// A hashChange is the pinned and the served hash of one item.
type hashChange struct{ pinned, served string }

// changesInRunningRelays returns the items in the records of all running relays.
func changesInRunningRelays(m *machine.Machine) map[hashChange]bool {
	changes := map[hashChange]bool{}
	entries, _ := os.ReadDir(relayFolder(m)) // without the folder no relay runs
	for _, entry := range entries {
		record, _ := readIfRunning(filepath.Join(relayFolder(m), entry.Name()))
		if record == nil {
			continue // a lock, or what a killed relay left
		}
		for _, item := range record.Items {
			changes[hashChange{pinned: item.Pinned, served: item.Served}] = true
		}
	}
	return changes
}

func readIfRunning(path string) (*RelayRecord, error) {
	f, err := readRecordFile(path)
	switch {
	case files.Missing(err):
		return nil, nil
	case err != nil:
		return nil, err
	case !isLocked(f.lockPath(path)):
		return nil, nil
	}
	return &RelayRecord{Source: f.Source, Facts: f.facts(), Items: f.Items, Tools: f.Tools, Starting: f.Starting}, nil
}

func readRecordFile(path string) (recordFile, error) {
	var f recordFile
	data, err := files.Read(path, maxRecordSize)
	if err != nil {
		return f, err
	}
	if err := json.Unmarshal(data, &f); err != nil {
		return f, fmt.Errorf("%s: %w", path, err)
	}
	if f.Version != recordVersion {
		err := fmt.Errorf("%s has version %d, and this hookpin reads version %d", path, f.Version, recordVersion)
		return f, show.Hint(err, "restart the agent, so that the relay and the hook are the same hookpin")
	}
	return f, nil
}

// lockPath returns the lock of the record that was read from path.
func (f recordFile) lockPath(path string) string {
	return filepath.Join(filepath.Dir(path), filepath.Base(f.Lock))
}

// isLocked probes with a shared lock, so that two hooks do not take each other for the relay.
func isLocked(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	_ = probe.Unlock()
	return err == nil && !free
}

// A RelayWriter keeps one relay's record.
type RelayWriter struct {
	path     string
	lockPath string
	unlock   func()
}

// NewRelayWriter starts the record of this process as the relay between client and server.
func NewRelayWriter(m *machine.Machine, client int, server string) (*RelayWriter, error) {
	files.Sweep(relayFolder(m), time.Now().Add(-staleAfter), belongsToRunningRelay)
	lockPath := filepath.Join(relayFolder(m), rand.Text()+".lock")
	unlock, err := files.Lock(lockPath)
	if err != nil {
		return nil, err
	}
	return &RelayWriter{path: recordPath(m, client, server), lockPath: lockPath, unlock: unlock}, nil
}

// belongsToRunningRelay reports whether a record or a lock is in use.
func belongsToRunningRelay(path string) bool {
	if filepath.Ext(path) != ".json" {
		return isLocked(path)
	}
	f, _ := readRecordFile(path) // one of another version still names its lock
	return isLocked(f.lockPath(path))
}

// Write replaces the record.
func (w *RelayWriter) Write(r RelayRecord) error {
	data, err := json.Marshal(recordFile{
		Version:  recordVersion,
		Lock:     filepath.Base(w.lockPath),
		Source:   r.Source,
		Status:   storedStatus(r.Facts),
		Cause:    r.Facts.Detail,
		Items:    r.Items,
		Tools:    r.Tools,
		Starting: r.Starting,
	})
	if err != nil {
		return err
	}
	return files.WritePrivate(w.path, data)
}

// Close ends the record, unless a newer relay for the same server has replaced it.
func (w *RelayWriter) Close() {
	f, err := readRecordFile(w.path)
	if err == nil && f.lockPath(w.path) == w.lockPath {
		_ = os.Remove(w.path)
	}
	w.unlock()
	_ = os.Remove(w.lockPath)
}
