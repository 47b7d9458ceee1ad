package standing

import (
	"context"
	"slices"
	"sync"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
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
	// Relay is set by a relay that judges a call to its own server. Its record then says all about that server,
	// and the fields below it are not used.
	Relay *RelayRecord
	// Bypass is set in the mode bypassPermissions, where the client starts a project's servers without asking.
	Bypass bool
	// KeepDenials is set while two versions of the policy hold, so that neither lifts the other's saved denial.
	KeepDenials bool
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
	if t.Relay != nil {
		facts := t.Relay.finding(t.Machine, server.Name).forTool(tool)
		facts.Basis = policy.ByRecord // the relay knows the launch even where no file of Claude Code's has it
		return facts
	}
	facts := t.find(ctx, server).forTool(tool)
	facts.InProcess = server.Source == claude.InProcess
	if !t.Layers.HasServers() {
		// Only [servers] needs the client's configuration. With a ~/.claude.json of 80 KB, reading it takes 0.25 ms.
		return facts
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

// find goes by the server's relay if one runs, and otherwise by a check.
func (t *Tracker) find(ctx context.Context, server policy.Server) finding {
	if server.Source == claude.InCopilot {
		return finding{status: policy.PinOK} // it is a part of the client, whose own tools are not pinned either
	}
	record, err := t.relayRecord(server)
	if err != nil {
		t.Notify(err.Error())
		return finding{status: policy.PinBroken, detail: "its relay's record cannot be read"}
	}
	if record != nil {
		t.tellOfRelay(server.Name, record)
		return record.finding(t.Machine, server.Name)
	}

	if t.needsNoCheck(server) {
		return finding{status: policy.PinUnverified} // nobody has compared it with a pin, and [pins] does not mind
	}
	if t.AsPinned {
		f := t.assumeAsPinned(server).finding()
		f.otherTools = "its pin has no such tool"
		return f
	}
	c := t.currentCheck(ctx, server)
	t.tellOfHint(c)
	return c.finding()
}

// needsNoCheck reports whether [pins] skips a server, and the session has no denial of it to keep up.
func (t *Tracker) needsNoCheck(server policy.Server) bool {
	if !t.Layers.PinSkips(Subject(t.Machine, server)) {
		return false
	}
	if t.AsPinned {
		return true
	}
	c, _ := t.loadCheck(server)
	return !c.denied()
}

// Lacks reports whether a server is just as it was pinned, and has no such tool.
func (t *Tracker) Lacks(ctx context.Context, server policy.Server, tool string) bool {
	f := t.find(ctx, server)
	return f.status == policy.PinOK && f.forTool(tool).Status != policy.PinOK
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

// decide returns the policy's answer to a server as it stood at its check.
func (t *Tracker) decide(c savedCheck) policy.ServerDecision {
	facts := c.Facts
	facts.Exposed = c.Exposed
	return t.Layers.DecideServer(Subject(t.Machine, c.server()), facts)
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
