package diff

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/review"
	"hookpin/policy"
)

// readPin returns the pin in a file, or nil if there is none. If it is broken, that is reported and ok is false.
func (c comparer) readPin(s *side, name string) (p *pin.Pin, ok bool) {
	data, ok := c.read(s, name)
	if data == nil {
		return nil, ok
	}
	p, err := pin.Decode(data)
	if err == nil {
		base := strings.TrimSuffix(path.Base(name), ".json")
		server, _ := url.PathUnescape(base)
		if pin.FileName(p.Server) == base {
			server = p.Server // a long name cannot be told from its file's
		}
		err = p.CheckFor(server)
	}
	if err != nil {
		c.fail(s, name, err)
		return nil, false
	}
	return p, true
}

// readServers returns the entries of a folder's .mcp.json.
func (c comparer) readServers(s *side, dir string) claude.Config {
	if config, isKnown := s.servers[dir]; isKnown {
		return config
	}
	name := path.Join(dir, claude.ServersName)
	data, _ := c.read(s, name)
	s.servers[dir] = claude.Parse(name, data)
	for _, problem := range s.servers[dir].Problems {
		if problem.Broken && problem.Server == "" {
			c.fail(s, name, problem)
		}
	}
	return s.servers[dir]
}

// version returns a pin with its server's entry. A script pin has no text, so it counts as none.
func (c comparer) version(s *side, dir string, p *pin.Pin) review.Version {
	if p == nil || p.Script {
		return review.Version{}
	}
	if entry, found := c.readServers(s, dir).Find(p.Server); found {
		return review.Version{Pin: p, Entry: &entry}
	}
	return review.Version{Pin: p}
}

func (c comparer) comparePin(dir, name string) {
	// What replaces a broken pin is shown whole.
	before, _ := c.readPin(c.before, name)
	after, ok := c.readPin(c.after, name)
	either := cmp.Or(after, before)
	if !ok || either == nil {
		return
	}
	found := change{direction: policy.Neutral, subject: inFolder("server "+either.Server, dir), place: name}
	switch {
	case after == nil:
		found.summary = "the pin is removed"
	case after.Script && after.Hash() == before.Hash() && before.Script:
		return
	case after.Script:
		found.direction = policy.Loosens
		found.summary = "the new pin holds only hashes of tools: it has no text to show, and lets any launch pass"
	default:
		account := review.DescribeRevision(c.style, c.version(c.before, dir, before), c.version(c.after, dir, after))
		found.summary, found.text = account.Summary, account.Text
		if account.AcceptsMore {
			found.direction = policy.Loosens
		}
	}
	if found.summary != "" {
		c.add(found)
	}
}

// A standing is how an entry of .mcp.json stands to its pin, on one side.
type standing struct {
	fault  string // empty if it matches
	launch pin.Item
	drift  pin.Drift
}

func (c comparer) standingOf(s *side, dir string, entry claude.Server) standing {
	root := cmp.Or(s.rootOf(dir), dir)
	launch := pin.LaunchWithoutDotenv(c.projectAt(root), entry.Launch)
	pinned, ok := c.readPin(s, path.Join(root, pinsFolder, pin.FileName(entry.Name)+".json"))
	result := standing{launch: launch, drift: pin.ComparePart(pinned, []pin.Item{launch})}
	switch {
	case !ok:
		result.fault = "its pin is broken"
	case pinned == nil:
		result.fault = "its entry has no pin"
	case pinned.Script:
		result.fault = "its pin does not cover its entry"
		result.drift = pin.ComparePart(nil, []pin.Item{launch})
	case len(result.drift) > 0:
		result.fault = "its entry does not match its pin"
	}
	return result
}

// compareEntries reports the servers that the change leaves without the cover of a pin or the relay.
// Claude Code starts what an entry says, whatever the pin does.
func (c comparer) compareEntries(dir string) {
	before, after := c.readServers(c.before, dir), c.readServers(c.after, dir)
	for _, entry := range after.Servers {
		place := policy.Place{File: entry.File, Line: entry.Line}
		found := change{subject: inFolder("server "+entry.Name, dir), place: place.String()}
		old, existed := before.Find(entry.Name)
		if existed && old.Relayed && !entry.Relayed {
			found.direction, found.summary = policy.Loosens, "it is no longer relayed"
			c.add(found)
		}
		is := c.standingOf(c.after, dir, entry)
		if is.fault == "" {
			continue
		}
		if existed && old.Ignored == entry.Ignored && old.Disabled == entry.Disabled {
			if was := c.standingOf(c.before, dir, old); was.fault == is.fault && was.launch.Hash == is.launch.Hash {
				continue
			}
		}
		found.direction, found.summary = policy.MayLoosen, is.fault
		found.text = review.DescribeLaunch(c.style, entry, is.drift)
		c.add(found)
	}
	for _, old := range before.Servers {
		if _, isKept := after.Find(old.Name); !isKept && !c.after.reported[old.File] {
			subject := inFolder("server "+old.Name, dir)
			c.add(change{direction: policy.Neutral, subject: subject, summary: "its entry is removed", place: old.File})
		}
	}
}
