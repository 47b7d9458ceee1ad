package verdict

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/audit"
	"hookpin/internal/claude"
	"hookpin/internal/files"
	"hookpin/internal/pin"
	"hookpin/internal/relayed"
	"hookpin/internal/state"
	"hookpin/policy"
)

// startedFile says that every server has been seen to: {"version", "time", "relayed": [names]}.
const startedFile = folder + "/started"

// Start checks the session's servers afresh, and returns the verdicts. If
// running is set, the client had started its servers before this session began.
// It returns none if another registration of the hook has just done the same.
func (k *Keeper) Start(running bool) ([]Verdict, error) {
	asked := time.Now().UnixNano()
	direct, relays := k.sort(running)
	if len(direct) > 0 {
		k.wait()
	}
	if unlock, err := k.Session.Lock(folder); err == nil {
		defer unlock()
	}
	if started, ok := k.started(); ok && started.Get("time").Int() >= asked {
		return nil, nil
	}
	verdicts := k.inherit(running)
	direct = slices.DeleteFunc(direct, func(s claude.Server) bool {
		return slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Name == s.Name && v.Source == s.Source })
	})
	for _, r := range k.check(direct) {
		if !r.Skipped || r.Objection != "" {
			verdicts = append(verdicts, of(&r))
			k.log(r.Entry(k.Host, audit.EventSession))
		}
	}
	err := os.RemoveAll(filepath.Join(k.Session.Dir, folder)) // a resumed session has new servers
	for _, v := range verdicts {
		err = errors.Join(err, k.keep(v))
	}
	if err != nil {
		return verdicts, err // and with no startedFile, each prompt checks again
	}
	return verdicts, k.Session.Write(startedFile, encodeStarted(relays))
}

// sort returns the servers that the hook must check, and the names of those that relays guard.
func (k *Keeper) sort(running bool) (direct []claude.Server, relays []string) {
	for _, s := range k.Config().Servers {
		if s.Disabled || !s.Starts {
			continue
		}
		// A new client starts its relays beside this hook, so their records may not be there yet.
		relay := s.Relayed
		if running {
			record, _ := k.Relay(policy.Server{Name: s.Name, Source: s.Source})
			relay = record != nil
		}
		if relay {
			relays = append(relays, s.Name)
		} else {
			direct = append(direct, s)
		}
	}
	return direct, relays
}

// Relay returns the record of the relay between this client and a server, if one runs.
func (k *Keeper) Relay(server policy.Server) (*relayed.Record, error) {
	record, err := relayed.Read(k.Host, relayed.Client(k.Host.Env), server.Name)
	// A subagent may declare a server of the same name, which that relay never sees.
	if record != nil && server.Source != "" && record.Source != server.Source {
		return nil, nil
	}
	return record, err
}

func encodeStarted(relays []string) []byte {
	data := []byte(`{"version":` + strconv.Itoa(version) + `,"time":` + strconv.FormatInt(time.Now().UnixNano(), 10) + `,"relayed":[`)
	for i, name := range relays {
		if i > 0 {
			data = append(data, ',')
		}
		data = gjson.AppendJSONString(data, name)
	}
	return append(data, "]}"...)
}

func (k *Keeper) started() (gjson.Result, bool) {
	data, err := k.Session.Read(startedFile)
	started := gjson.ParseBytes(data)
	return started, err == nil && started.Get("version").Int() == version && started.Get("relayed").IsArray()
}

// Relays returns the names of the servers that were relayed when the session started.
func (k *Keeper) Relays() (names []string) {
	started, _ := k.started()
	for _, name := range started.Get("relayed").Array() {
		names = append(names, name.Str)
	}
	return names
}

// Exposed returns the verdicts on the servers whose unapproved text the model
// would read now. It checks again those that the person may since have pinned or allowed.
func (k *Keeper) Exposed() []Verdict {
	verdicts, readable := held(k.Session)
	if _, ok := k.started(); !ok || !readable {
		// SessionStart did not run, or not to its end.
		if verdicts, _ = k.Start(true); verdicts == nil {
			verdicts, _ = held(k.Session)
		}
		return slices.DeleteFunc(verdicts, func(v Verdict) bool { return !v.Exposed })
	}
	var wg sync.WaitGroup
	for i, v := range verdicts {
		if v.Denial != "" || v.Status == policy.PinUnverified || v.Stamp != pin.SlotOf(k.Host, v.Name, v.Source).Stamp() {
			wg.Go(func() { verdicts[i] = k.again(v.Server()) })
		}
	}
	wg.Wait()
	return slices.DeleteFunc(verdicts, func(v Verdict) bool { return !v.Exposed })
}

func held(session *state.Session) (verdicts []Verdict, readable bool) {
	entries, err := os.ReadDir(filepath.Join(session.Dir, heldFolder))
	readable = err == nil || files.Missing(err)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if v, ok := read(session, heldFolder+"/"+entry.Name()); ok {
			verdicts = append(verdicts, v)
		} else {
			readable = false
		}
	}
	return verdicts, readable
}

// /clear gives a new session to the same process, with the same definitions. So
// a client that holds a prompt has a folder like a session's, whose file
// "session" names the folder of that session.
func (k *Keeper) client() *state.Session {
	if pid := k.Host.Env.Get("CLAUDE_PID"); pid != "" {
		return state.Open(k.Host, "client-"+pid)
	}
	return nil
}

func (k *Keeper) noteClient() error {
	if client := k.client(); client != nil {
		return client.Write("session", []byte(filepath.Base(k.Session.Dir)))
	}
	return nil
}

// inherit returns the holds of the running client's last session. A new client has none.
func (k *Keeper) inherit(running bool) []Verdict {
	client := k.client()
	if client == nil {
		return nil
	}
	if !running {
		_ = os.RemoveAll(client.Dir) // an earlier process had this id
		return nil
	}
	id, err := client.Read("session")
	if err != nil {
		return nil
	}
	verdicts, _ := held(state.Open(k.Host, string(id)))
	return verdicts
}

// Untold returns those of facts, which hold no space, that the person has not
// yet been told of a server, and notes that now they have.
func (k *Keeper) Untold(server string, facts []string) []string {
	if len(facts) == 0 {
		return nil
	}
	return k.add(folder+"/told-"+pin.FileName(server), facts)
}

// add adds words to a file of words between spaces, and returns those that were new to it.
func (k *Keeper) add(name string, words []string) []string {
	missing := func() (data []byte, fresh []string) {
		data, _ = k.Session.Read(name) // then all are new
		known := map[string]bool{}
		for word := range strings.FieldsSeq(string(data)) {
			known[word] = true
		}
		return data, slices.DeleteFunc(slices.Clone(words), func(word string) bool { return known[word] })
	}
	if _, fresh := missing(); len(fresh) == 0 {
		return nil
	}
	if unlock, err := k.Session.Lock("pin-words"); err == nil {
		defer unlock()
	}
	data, fresh := missing()
	_ = k.Session.Write(name, append(data, " "+strings.Join(fresh, " ")...)) // at worst they are new again
	return fresh
}
