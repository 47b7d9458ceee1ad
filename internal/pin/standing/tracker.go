package standing

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// toolDiffers is the detail for a call to one tool that was changed or added.
const toolDiffers = "this tool is not as it was approved"

var (
	errNoConsent = errors.New("you have not approved it in Claude Code, so the hook does not start it")
	errNoLaunch  = errors.New("no configuration file shows its launch")
)

// A Tracker knows how the servers of one Claude Code session stand. It lasts
// for one run of the hook, and keeps its checks in the session's folder.
type Tracker struct {
	Machine *machine.Machine
	Layers  policy.Layers

	// AsPinned is for calls that do not really happen. No server is started, and each is taken to serve
	// what its pin holds. There is no client and no session, so the fields below it are not used.
	AsPinned bool

	Session *sessions.Session
	// Bypass is set in the mode bypassPermissions, where the client starts a project's servers without asking.
	Bypass bool
	// These three are called one at a time.
	Waiting func(limit time.Duration) // if set, is told before each wait for servers
	Log     func(audit.Entry)
	Notify  func(notice string) // is given what the person, and not the model, should read

	callbacks    sync.Mutex
	loadConfig   sync.Once
	config       claude.Config
	unconfigured []string // under AsPinned, in place of unconfiguredFile
}

// Config returns the session's servers.
func (t *Tracker) Config() claude.Config {
	t.loadConfig.Do(func() { t.config = Config(t.Machine) })
	return t.config
}

// Starts reports whether the client starts a server without asking.
func (t *Tracker) Starts(s claude.Server) bool { return s.Starts || t.Bypass }

// Facts returns how a server stands for a call to a tool, which is named as the
// client spells it. The tool "" stands for the server's resources.
func (t *Tracker) Facts(ctx context.Context, server policy.Server, tool string) policy.PinFacts {
	var facts policy.PinFacts
	facts.Status, facts.Detail = t.status(ctx, server, tool)
	if !t.Layers.HasServers() {
		return facts // most calls can then do without reading the client's configuration
	}
	if s, configured := t.entry(server); configured {
		facts.Launch = Launch(t.Machine, s)
	} else {
		t.noteUnconfigured(server.Name)
		if t.AsPinned {
			// An organisation's policy is tested where most of its servers are not configured.
			facts.Basis = policy.ByName
		}
	}
	facts.Others = append(Names(t.Config().Servers), t.unconfiguredNames()...)
	return facts
}

// status goes by the server's relay if one runs, and otherwise by a check.
func (t *Tracker) status(ctx context.Context, server policy.Server, tool string) (policy.PinStatus, string) {
	record, err := t.relayRecord(server)
	switch {
	case err != nil:
		t.Notify(err.Error())
		return policy.PinBroken, "its relay's record cannot be read"
	case record != nil:
		t.tellOfRelay(server.Name, record)
		return record.status(server.Name, tool)
	case t.Layers.PinSkips(Subject(t.Machine, server)):
		return policy.PinUnverified, ""
	}

	c := t.currentCheck(ctx, server)
	if !t.AsPinned {
		t.tellOfHint(c)
	}
	switch {
	case c.Facts.Status != policy.PinOK && !c.Partial:
		return c.Facts.Status, c.Facts.Detail
	case tool == "" || slices.Contains(c.Tools, tool):
		return policy.PinOK, ""
	case t.AsPinned:
		return policy.PinChanged, "its pin has no such tool"
	}
	return policy.PinChanged, toolDiffers
}

// Lacks reports whether a server is just as it was pinned, and has no such tool.
func (t *Tracker) Lacks(ctx context.Context, server policy.Server, tool string) bool {
	c := t.currentCheck(ctx, server)
	return c.Facts.Status == policy.PinOK && !slices.Contains(c.Tools, tool)
}

// relayRecord returns the record of the relay between this client and a server, or nil if none runs.
func (t *Tracker) relayRecord(server policy.Server) (*RelayRecord, error) {
	if t.AsPinned {
		return nil, nil
	}
	record, err := ReadRelayRecord(t.Machine, t.Machine.Client().PID, server.Name)
	// A subagent may declare a server of the same name, which that relay never sees.
	if record != nil && server.Source != "" && record.Source != server.Source {
		return nil, nil
	}
	return record, err
}

// entry returns a server's entry, if a file has it.
func (t *Tracker) entry(server policy.Server) (claude.Server, bool) {
	config := t.Config()
	for _, s := range slices.Concat(config.Servers, config.Shadowed) {
		if Identity(s) == server {
			return s, true
		}
	}
	return claude.Server{}, false
}

// noteUnconfigured adds a server that no file shows to the session's servers, at its first call.
func (t *Tracker) noteUnconfigured(name string) {
	if t.AsPinned {
		t.unconfigured = append(t.unconfigured, name)
		return
	}
	t.addToList(unconfiguredFile, []string{name})
}

func (t *Tracker) unconfiguredNames() []string {
	if t.AsPinned {
		return t.unconfigured
	}
	names, _ := readJSON[[]string](t.Session, unconfiguredFile) // mostly there is no such file
	return names
}

func (t *Tracker) pinStamp(server policy.Server) string {
	return pin.SlotOf(t.Machine, server.Name, server.Source).Stamp()
}

// currentCheck returns the session's check of a server. It checks the server
// first if there is none, or it was inconclusive, or the pin file has changed since.
func (t *Tracker) currentCheck(ctx context.Context, server policy.Server) savedCheck {
	stamp := t.pinStamp(server)
	var (
		c       savedCheck
		checked bool
	)
	if !t.AsPinned {
		c, checked = t.loadCheck(server)
	}
	switch {
	case checked && c.Stamp == stamp && !c.inconclusive():
		return c
	case !checked && stamp == "":
		return savedCheck{Name: server.Name, Source: server.Source, Facts: policy.PinFacts{Status: policy.PinUnpinned}}
	case t.AsPinned:
		return newSavedCheck(t.checkOne(ctx, server))
	}
	return t.recheck(ctx, server)
}

// recheck checks one server and saves the outcome. Of hooks that ask at the same time, one does so for all.
func (t *Tracker) recheck(ctx context.Context, server policy.Server) savedCheck {
	asked := time.Now().UnixNano()
	t.announceWait()
	unlock := t.lock("server-" + checkFile(server))
	defer unlock()

	earlier, checked := t.loadCheck(server)
	if checked {
		doneMeanwhile := earlier.Time >= asked
		settled := !earlier.inconclusive() && !earlier.denied()
		usable := doneMeanwhile || settled
		if usable && earlier.Stamp == t.pinStamp(server) {
			return earlier
		}
	} else {
		// A hook that was killed may have written only the held copy.
		earlier, _ = readCheck(t.Session, heldFolder+"/"+checkFile(server))
	}

	r := t.checkOne(ctx, server)
	c := followUp(earlier, r)
	now, before := c.Facts, earlier.Facts
	if now.Status != before.Status || now.Detail != before.Detail || now.Denial != before.Denial {
		t.log(r.Entry(t.Machine, EventCheck))
	}
	_ = t.saveCheck(c) // if that fails, the next call checks again
	return c
}

func (t *Tracker) checkOne(ctx context.Context, server policy.Server) Result {
	if s, configured := t.entry(server); configured && !s.Disabled {
		return t.checkAll(ctx, []claude.Server{s})[0]
	}
	r := newResult(t.Machine, t.Layers, claude.Server{Name: server.Name, Source: server.Source})
	if r.stamp == "" {
		return r.withDrift(policy.PinUnpinned, nil)
	}
	if !t.AsPinned {
		// Starting the pinned launch would say nothing about the one that the client runs.
		cause := show.Hint(errNoLaunch, `put it behind "hookpin relay", or use "hookpin run"`)
		return r.withCause(policy.PinUnverified, cause)
	}
	pinned, err := r.Slot.Load()
	r.Pinned = pinned
	switch {
	case err != nil:
		return r.withCause(policy.PinBroken, err)
	case pinned == nil: // it was removed just now
		return r.withDrift(policy.PinUnpinned, nil)
	}
	return r.servedAsPinned()
}

// checkAll checks servers all at once. It starts only those that the person has agreed to.
func (t *Tracker) checkAll(ctx context.Context, servers []claude.Server) []Result {
	servers = slices.Clone(servers)
	for i, s := range servers {
		servers[i].Starts = t.Starts(s)
	}
	choose := func(r Result) (bool, error) {
		start := !t.AsPinned && r.needsListing() && hasConsent(r)
		if start {
			t.announceWait()
		}
		return start, nil
	}
	options := Options{Session: t.Config().Servers}
	results, _ := Examine(ctx, t.Machine, t.Layers, servers, choose, options) // choose never fails
	for i, r := range results {
		switch {
		case t.AsPinned && errors.Is(r.Cause, errNotListed):
			results[i] = r.servedAsPinned()
		case r.needsListing():
			results[i] = r.withCause(policy.PinUnverified, show.Hint(errNoConsent, howToConsent(r)))
		}
	}
	return results
}

// hasConsent reports whether the person has agreed to a launch. A pin alone is no
// consent, since it comes with the repository. But the client also starts servers
// unasked, and then it is enough that this person reviewed that very launch here.
func hasConsent(r Result) bool {
	if r.Server.Approved {
		return true
	}
	return r.Server.Starts && r.Slot.ApprovedHere(r.Launch)
}

func howToConsent(r Result) string {
	hint := "add it to enabledMcpjsonServers in .claude/settings.local.json, or relay it (" +
		r.Slot.Command("wrap") + `), or use "hookpin run"`
	if r.Server.Starts {
		return "review it in another terminal (" + r.Slot.Command("pin") + "), or " + hint
	}
	return hint
}

// decide returns the policy's answer to a server as it stood at its check.
func (t *Tracker) decide(c savedCheck) policy.ServerDecision {
	return t.Layers.DecideServer(Subject(t.Machine, c.server()), c.Facts)
}

func (t *Tracker) announceWait() {
	t.callbacks.Lock()
	defer t.callbacks.Unlock()
	if t.Waiting != nil {
		t.Waiting(t.Layers.PinTimeout())
	}
}

func (t *Tracker) log(entry audit.Entry) {
	t.callbacks.Lock()
	defer t.callbacks.Unlock()
	t.Log(entry)
}
