package standing

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A Keeper checks servers and keeps the verdicts, during one run of the hook.
// State that cannot be read or written only means that it checks again.
type Keeper struct {
	Machine *machine.Machine
	Layers  policy.Layers
	Session *sessions.Session
	Wait    func() time.Duration // announces a check, and returns its deadline
	Log     func(audit.Entry)
	// Bypass is set in the mode bypassPermissions, where the client starts a project's servers without asking.
	Bypass bool

	mu     sync.Mutex // Wait and Log are called one at a time
	once   sync.Once
	config claude.Config
}

const (
	folder           = "pins"
	heldFolder       = "pins/held"
	unconfiguredFile = "pins/unconfigured" // URL-escaped names, between spaces
)

var errUnapproved = errors.New("you have not approved it in Claude Code, so the hook does not start it")

// Config returns the session's servers. Under "hookpin run" those are the ones that it checked.
func (k *Keeper) Config() claude.Config {
	k.once.Do(func() { k.config = Config(k.Machine) })
	return k.config
}

func (k *Keeper) wait() time.Duration {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.Wait()
}

func (k *Keeper) log(entry audit.Entry) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.Log(entry)
}

// Launch returns what [servers] judges of a server: its launch, and the
// session's servers. One that no file shows joins those at its first call.
func (k *Keeper) Launch(server policy.Server) (policy.Launch, []string) {
	launch := policy.Launch{Name: server.Name}
	if s, ok := k.entry(server); ok {
		launch = Launch(k.Machine, s)
	} else {
		k.add(unconfiguredFile, []string{url.PathEscape(server.Name)})
	}
	names := Names(k.Config().Servers)
	data, _ := k.Session.Read(unconfiguredFile) // mostly there is none
	for word := range strings.FieldsSeq(string(data)) {
		name, _ := url.PathUnescape(word)
		names = append(names, name)
	}
	return launch, names
}

// entry returns a server's entry, if a file has it.
func (k *Keeper) entry(server policy.Server) (claude.Server, bool) {
	config := k.Config()
	for _, s := range slices.Concat(config.Servers, config.Shadowed) {
		if s.Name == server.Name && s.Source == server.Source {
			return s, true
		}
	}
	return claude.Server{}, false
}

func key(server policy.Server) string {
	return pin.FileName(server.Source+"-"+server.Name) + ".json"
}

func read(session *sessions.Session, name string) (Verdict, bool) {
	data, err := session.Read(name)
	if err != nil {
		return Verdict{}, false
	}
	return decode(data)
}

// kept returns the session's verdict on a server. The name is compared, since a file system may ignore its case.
func (k *Keeper) kept(server policy.Server) (Verdict, bool) {
	if v, ok := read(k.Session, folder+"/"+key(server)); ok && v.Server() == server {
		return v, true
	}
	return Verdict{}, false
}

// keep writes the hold first and removes it last, so that a killed hook leaves too much held, not too little.
func (k *Keeper) keep(v Verdict) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	name, held := folder+"/"+key(v.Server()), heldFolder+"/"+key(v.Server())
	if v.Exposed {
		return errors.Join(k.Session.Write(held, data), k.Session.Write(name, data), k.noteClient())
	}
	if err := k.Session.Write(name, data); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(k.Session.Dir, held)); !files.Missing(err) {
		return err
	}
	return nil
}

// Current returns the verdict on a server. It checks the server first if there
// is no verdict, or an unverified one, or the pin file has changed since.
func (k *Keeper) Current(server policy.Server) Verdict {
	stamp := pin.SlotOf(k.Machine, server.Name, server.Source).Stamp()
	v, ok := k.kept(server)
	switch {
	case ok && v.Stamp == stamp && v.Status != policy.PinUnverified:
		return v
	case !ok && stamp == "":
		return Verdict{Name: server.Name, Source: server.Source, Status: policy.PinUnpinned}
	}
	return k.again(server)
}

// again checks one server. Of hooks that ask at the same time, one does so for all.
func (k *Keeper) again(server policy.Server) Verdict {
	asked := time.Now().UnixNano()
	k.wait()
	if unlock, err := k.Session.Lock("pin-" + key(server)); err == nil {
		defer unlock()
	}
	earlier, ok := k.kept(server)
	if ok && (earlier.Time >= asked || earlier.Status != policy.PinUnverified && earlier.Denial == "") &&
		earlier.Stamp == pin.SlotOf(k.Machine, server.Name, server.Source).Stamp() {
		return earlier
	}
	if !ok {
		earlier, _ = read(k.Session, heldFolder+"/"+key(server))
	}
	r := k.result(server)
	v := of(r).after(earlier, r)
	if v.Status != earlier.Status || v.Detail != earlier.Detail || v.Denial != earlier.Denial {
		k.log(r.Entry(k.Machine, EventCheck))
	}
	_ = k.keep(v) // then the next call checks again
	return v
}

func (k *Keeper) result(server policy.Server) *Result {
	if s, ok := k.entry(server); ok && !s.Disabled {
		return &k.check([]claude.Server{s})[0]
	}
	slot := pin.SlotOf(k.Machine, server.Name, server.Source)
	r := &Result{Server: claude.Server{Name: server.Name, Source: server.Source}, Slot: slot, Stamp: slot.Stamp(), Status: policy.PinUnpinned}
	if r.Stamp != "" {
		// Starting the pinned launch would say nothing about the one that the client runs.
		r.Status = policy.PinUnverified
		r.Cause = show.Hint(errors.New("no configuration file shows its launch"), `put it behind "hookpin relay", or use "hookpin run"`)
	}
	return r
}

// check lists, all at once, those of servers that the hook may start.
func (k *Keeper) check(servers []claude.Server) []Result {
	if len(servers) == 0 {
		return nil
	}
	results := Inspect(k.Machine, k.Layers, servers, k.Config().Servers)
	var start []*Result
	for i := range results {
		r := &results[i]
		switch r.Server.Starts = k.starts(r.Server); {
		case !r.Startable():
		case consented(r):
			start = append(start, r)
		default:
			hint := "add it to enabledMcpjsonServers in .claude/settings.local.json, or relay it (" + r.Slot.Command("wrap") + `), or use "hookpin run"`
			if r.Server.Starts {
				hint = "review it in another terminal (" + r.Slot.Command("pin") + "), or " + hint
			}
			r.Cause = show.Hint(errUnapproved, hint)
		}
	}
	if len(start) > 0 {
		List(context.Background(), k.Machine, k.Layers, start, Options{Timeout: k.wait()})
	}
	return results
}

// starts reports whether the client starts a server without asking.
func (k *Keeper) starts(s claude.Server) bool { return s.Starts || k.Bypass }

// consented reports whether the person has agreed to a launch. A pin alone is no
// consent, since it comes with the repository. But the client also starts servers
// unasked, and then it is enough that this person reviewed that very launch here.
func consented(r *Result) bool {
	return r.Server.Approved || r.Server.Starts && r.Slot.ApprovedHere(r.Launch)
}
