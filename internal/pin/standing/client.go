package standing

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"hookpin/internal/store/sessions"
)

// /clear and /resume give another session to the same process, which keeps the
// definitions that it has loaded. So a client that holds a prompt has a folder
// like a session's, whose file "session" names the folder of that session.

// client returns that folder, or nil if the client does not say who it is.
func (k *Keeper) client() *sessions.Session {
	if pid := k.Machine.Env.Get("CLAUDE_PID"); pid != "" {
		return sessions.Open(k.Machine, "client-"+pid+"-"+startTime(pid))
	}
	return nil
}

// startTime tells a process from an earlier one of the same id, as in a container
// that is started again. It is empty off Linux, where such a twin holds a prompt too many.
func startTime(pid string) string {
	const field = 19 // of those after the program's name, which may hold spaces
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	if fields := strings.Fields(string(afterName)); len(fields) > field {
		return fields[field]
	}
	return ""
}

func (k *Keeper) noteClient() error {
	if client := k.client(); client != nil {
		return client.Write("session", []byte(filepath.Base(k.Session.Dir)))
	}
	return nil
}

// inherit returns the holds of this client's last session. A new client has none.
func (k *Keeper) inherit(source string) []Verdict {
	client := k.client()
	if client == nil {
		return nil
	}
	if source == sourceStartup {
		_ = os.RemoveAll(client.Dir) // an earlier process had this id
		return nil
	}
	id, err := client.Read("session")
	if err != nil {
		return nil
	}
	verdicts, _ := held(sessions.Open(k.Machine, string(id)))
	return verdicts
}
