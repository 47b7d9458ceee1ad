package standing

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/files"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// startedFile says that every server has been seen to: {"version", "time", "relayed": [names], "pending": [names]}.
const startedFile = folder + "/started"

// Of SessionStart's sources, these two say whether the client is new. After any other it may be either.
const (
	sourceStartup = "startup"
	sourceClear   = "clear"
)

// Start checks the session's servers afresh, and returns the verdicts. source is
// SessionStart's. It returns none if another registration of the hook has just done the same.
func (k *Keeper) Start(source string) ([]Verdict, error) {
	asked := time.Now().UnixNano()
	direct, relays, pending := k.sort(source == sourceClear)
	if len(direct) > 0 {
		k.wait()
	}
	if unlock, err := k.Session.Lock(folder); err == nil {
		defer unlock()
	}
	if started, ok := k.started(); ok && started.Get("time").Int() >= asked {
		return nil, nil
	}
	verdicts := k.inherit(source)
	direct = slices.DeleteFunc(direct, func(s claude.Server) bool {
		return slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Name == s.Name && v.Source == s.Source })
	})
	for _, r := range k.check(direct) {
		if !r.LeftOut() {
			verdicts = append(verdicts, of(&r))
			k.log(r.Entry(k.Machine, audit.EventSession))
		}
	}
	err := os.RemoveAll(filepath.Join(k.Session.Dir, folder)) // a resumed session has new servers
	for _, v := range verdicts {
		err = errors.Join(err, k.keep(v))
	}
	if err != nil {
		return verdicts, err // and with no startedFile, each prompt checks again
	}
	return verdicts, k.Session.Write(startedFile, encodeStarted(relays, pending))
}

// sort returns the servers that the hook must check, the names of those that
// relays guard, and of the project's servers that the client has yet to ask about.
// If running is set, the client had started its servers before this session began.
func (k *Keeper) sort(running bool) (direct []claude.Server, relays, pending []string) {
	// An older client does not say whether it has anyone to ask.
	asks := k.Machine.Env.Get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
	for _, s := range k.Config().Servers {
		// A new client starts its relays beside this hook, so their records may not be there yet.
		relay := s.Relayed
		if running {
			record, _ := k.Relay(policy.Server{Name: s.Name, Source: s.Source})
			relay = record != nil
		}
		switch {
		case s.Disabled:
		case relay:
			relays = append(relays, s.Name)
		case asks && !k.starts(s):
			pending = append(pending, s.Name)
		default:
			direct = append(direct, s)
		}
	}
	return direct, relays, pending
}

// Relay returns the record of the relay between this client and a server, if one runs.
func (k *Keeper) Relay(server policy.Server) (*Record, error) {
	record, err := Read(k.Machine, Client(k.Machine.Env), server.Name)
	// A subagent may declare a server of the same name, which that relay never sees.
	if record != nil && server.Source != "" && record.Source != server.Source {
		return nil, nil
	}
	return record, err
}

func encodeStarted(relays, pending []string) []byte {
	list := func(names []string) string {
		quoted := make([]string, len(names))
		for i, name := range names {
			quoted[i] = string(gjson.AppendJSONString(nil, name))
		}
		return strings.Join(quoted, ",")
	}
	return fmt.Appendf(nil, `{"version":%d,"time":%d,"relayed":[%s],"pending":[%s]}`, version, time.Now().UnixNano(), list(relays), list(pending))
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
	if started, ok := k.started(); ok && readable {
		verdicts = append(verdicts, k.unasked(started)...)
		k.renew(verdicts)
	} else if verdicts, _ = k.Start(sourceClear); verdicts == nil { // SessionStart did not run, or not to its end
		verdicts, _ = held(k.Session)
	}
	return slices.DeleteFunc(verdicts, func(v Verdict) bool { return !v.Exposed })
}

// unasked returns the pending servers, as yet unverified, if the client turns out to
// have started them. SessionStart cannot know, since it is not told the permission mode.
func (k *Keeper) unasked(started gjson.Result) (verdicts []Verdict) {
	if !k.Bypass {
		return nil
	}
	for _, name := range started.Get("pending").Array() {
		v := Verdict{Name: name.Str, Source: claude.Project, Status: policy.PinUnverified}
		if _, seen := k.kept(v.Server()); !seen {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// renew checks again, all at once, each server whose verdict may be out of date.
func (k *Keeper) renew(verdicts []Verdict) {
	var wg sync.WaitGroup
	for i, v := range verdicts {
		if v.Denial != "" || v.Status == policy.PinUnverified || v.Stamp != pin.SlotOf(k.Machine, v.Name, v.Source).Stamp() {
			wg.Go(func() { verdicts[i] = k.again(v.Server()) })
		}
	}
	wg.Wait()
}

func held(session *sessions.Session) (verdicts []Verdict, readable bool) {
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
