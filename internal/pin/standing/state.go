package standing

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"hookpin/internal/pin"
	"hookpin/internal/store/files"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// These are the JSON files of a Tracker in a session's folder. One that is
// missing or cannot be read only makes it check, or tell the person, again.
//
// The version is in the folder's name because two releases of hookpin can serve
// one session, as the project's hook and as the user's. Each keeps its own files.
const (
	stateVersion = 2
	stateFolder  = "servers-v2" // holds SOURCE-NAME.json, a savedCheck for each server

	exposedFolder    = stateFolder + "/held"         // a second copy of each savedCheck that is Exposed
	startedFile      = stateFolder + "/started"      // a sessionStart
	unconfiguredFile = stateFolder + "/unconfigured" // a list of the servers that were called, though no file has them
	toldPrefix       = stateFolder + "/told-"        // told-NAME lists what the person has heard of a relay
)

// lastSessionFile is in the client's folder, and names the last session in which it had text exposed.
// /clear and /resume give another session to the same process, which keeps the definitions that it has loaded.
const lastSessionFile = "session"

// A sessionStart says that every server of the session has been seen to.
type sessionStart struct {
	Version int      `json:"version"`
	Time    int64    `json:"time"`    // in nanoseconds since 1970
	Relayed []string `json:"relayed"` // the servers that relays guard
	Pending []string `json:"pending"` // the project's servers that the client has yet to ask about
}

func readJSON[T any](session *sessions.Session, name string) (value T, ok bool) {
	data, err := session.Read(name)
	if err != nil || json.Unmarshal(data, &value) != nil {
		return *new(T), false
	}
	return value, true
}

func writeJSON[T any](session *sessions.Session, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return session.Write(name, data)
}

// lock waits for one of the session's locks. If that cannot be had, parallel hooks only do the same work twice.
func (t *Tracker) lock(name string) (unlock func()) {
	unlock, err := t.Session.Lock(name)
	if err != nil {
		return func() {}
	}
	return unlock
}

func checkFile(server policy.Server) string {
	return pin.FileName(server.Source+"-"+server.Name) + ".json"
}

func readCheck(session *sessions.Session, name string) (savedCheck, bool) {
	c, ok := readJSON[savedCheck](session, name)
	knownStatus := policy.PinOK <= c.Facts.Status && c.Facts.Status <= policy.PinBroken
	if !ok || c.Version != stateVersion || !knownStatus {
		return savedCheck{}, false
	}
	return c, true
}

// loadCheck returns the session's last check of a server.
func (t *Tracker) loadCheck(server policy.Server) (savedCheck, bool) {
	c, ok := readCheck(t.Session, stateFolder+"/"+checkFile(server))
	// On a file system that ignores letter case, the file may be another server's.
	if !ok || c.server() != server {
		return savedCheck{}, false
	}
	return c, true
}

// saveCheck writes the copy in exposedFolder first and removes it last,
// so that a killed hook leaves too many prompts held, not too few.
func (t *Tracker) saveCheck(c savedCheck) error {
	name := stateFolder + "/" + checkFile(c.server())
	exposedName := exposedFolder + "/" + checkFile(c.server())
	if c.Exposed {
		return errors.Join(writeJSON(t.Session, exposedName, c), writeJSON(t.Session, name, c), t.noteLastSession())
	}
	if err := writeJSON(t.Session, name, c); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(t.Session.Dir, exposedName)); !files.Missing(err) {
		return err
	}
	return nil
}

// loadExposed returns a session's checks that are Exposed, and whether it could read all of them.
func loadExposed(session *sessions.Session) (checks []savedCheck, complete bool) {
	entries, err := os.ReadDir(filepath.Join(session.Dir, exposedFolder))
	complete = err == nil || files.Missing(err)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue // a write that is under way
		}
		if c, ok := readCheck(session, exposedFolder+"/"+entry.Name()); ok {
			checks = append(checks, c)
		} else {
			complete = false
		}
	}
	return checks, complete
}

func (t *Tracker) loadStart() (sessionStart, bool) {
	start, ok := readJSON[sessionStart](t.Session, startedFile)
	return start, ok && start.Version == stateVersion
}

func (t *Tracker) noteLastSession() error {
	client := sessions.OpenClient(t.Machine)
	if client == nil {
		return nil
	}
	return client.Write(lastSessionFile, []byte(filepath.Base(t.Session.Dir)))
}

// inheritExposed returns the exposed checks of this client's last session, which may be this one.
func (t *Tracker) inheritExposed(age clientAge) []savedCheck {
	client := sessions.OpenClient(t.Machine)
	if client == nil {
		if age != runningClient {
			return nil
		}
		checks, _ := loadExposed(t.Session) // without the client's folder, no other session can be found
		return checks
	}
	if age == newClient {
		// It has had no session. If the file is there, an earlier process with the same id left it.
		_ = os.Remove(filepath.Join(client.Dir, lastSessionFile))
		return nil
	}
	id, err := client.Read(lastSessionFile)
	if err != nil {
		return nil
	}
	checks, _ := loadExposed(sessions.Open(t.Machine, string(id)))
	return checks
}

// addToList adds entries to one of the session's lists, and returns those that were new to it.
func (t *Tracker) addToList(name string, entries []string) (added []string) {
	list, _ := readJSON[[]string](t.Session, name)
	if len(notIn(list, entries)) == 0 {
		return nil // the usual case, which needs no lock
	}
	unlock := t.lock("server-lists")
	defer unlock()
	list, _ = readJSON[[]string](t.Session, name)
	added = notIn(list, entries)
	_ = writeJSON(t.Session, name, append(list, added...)) // at worst they are new again
	return added
}

// notIn returns those of entries that list does not hold. Either may have one for each tool of a server.
func notIn(list, entries []string) []string {
	listed := map[string]bool{}
	for _, entry := range list {
		listed[entry] = true
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return listed[entry] })
}
