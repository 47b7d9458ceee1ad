package scan

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// MaxFile bounds a file that is scanned.
const MaxFile = 256 << 20

// A Report is the outcome of a scan.
type Report struct {
	Findings []Finding // the gravest first
	Accepted int       // how many more were left out, since their pins accept them

	Tools, Entries int      // how many definitions of tools, and entries of the configuration, were read
	Notes          []string // what was not scanned, and warnings about files
	Broken         []error  // files that could not be read
}

// A Scanner gathers files, and then reports on them. One bad file hides no other.
type Scanner struct {
	Machine     *machine.Machine
	All         bool // report accepted findings too
	FlowGuarded bool // the policy has a flow rule already

	hasProject bool   // the servers' entries and pins were read, so the pins' launches would only repeat them
	report     Report // all but the findings
	servers    []server
	found      []Finding           // in the configuration
	accepted   map[string][]string // the keys that pins accept, by server
}

// AddProject adds the servers that a session in the project would have, and the project's pins.
func (sc *Scanner) AddProject() {
	config := claude.Load(sc.Machine)
	sc.addConfig(config)
	slots := pin.Slots(sc.Machine, claude.Project)
	for _, s := range config.Servers {
		if s.Disabled || s.Problem != nil {
			continue
		}
		slot := pin.SlotOf(sc.Machine, s.Name, s.Source)
		isPersonal := slot.Personal && s.Source != claude.Managed
		if isPersonal && isPinned(pin.SlotOf(sc.Machine, s.Name, claude.Project)) {
			sc.found = append(sc.found, standInFinding(s))
		}
		if !isPinned(slot) {
			sc.note("%s has no pin, so its definitions were not scanned; %s shows them",
				show.Line(s.Name), slot.Command("pin"))
		} else if slot.Personal {
			slots = append(slots, slot)
		}
	}
	sc.hasProject = true
	for _, slot := range slots {
		sc.AddFile(slot.Path)
	}
}

func isPinned(slot pin.Slot) bool { return slot.Stamp() != "" }

const readableHint = "scan reads a saved tools/list result, a pin or an .mcp.json"

// AddFile adds a saved listing, a pin or a file in the form of .mcp.json.
func (sc *Scanner) AddFile(path string) {
	data, err := files.Read(path, MaxFile)
	if err != nil {
		sc.report.Broken = append(sc.report.Broken, show.Hint(err, readableHint))
		return
	}
	sc.Add(path, data)
}

// Add is AddFile for the file's content.
func (sc *Scanner) Add(path string, data []byte) {
	if err := sc.add(path, data); err != nil {
		sc.report.Broken = append(sc.report.Broken, fmt.Errorf("%s: %w", show.Line(sc.relative(path)), err))
	}
}

// add tries each form of file in turn. One file may hold both definitions and configuration.
func (sc *Scanner) add(path string, data []byte) error {
	src, err := files.Decode(data)
	if err != nil {
		return err
	}
	s := server{name: strings.TrimSuffix(filepath.Base(path), ".json"), source: newSource(path, src)}
	// An error counts only if no form fits: configuration may have comments, which are not JSON.
	root, err := strictjson.Parse(src)
	fields := map[string]gjson.Result{}
	for key, value := range root.ForEach {
		fields[key.Str] = value
	}
	if looksLikePin(fields) {
		return sc.addPin(s, root, data)
	}
	declaresServers := fields["mcpServers"].Exists()
	hasDefinitions := s.gather(root, false)
	if hasDefinitions {
		sc.servers = append(sc.servers, s)
		if !declaresServers {
			return nil
		}
	}
	if config := claude.Parse(path, data); len(config.Servers) > 0 || declaresServers {
		sc.addConfig(config)
		return nil
	}
	if p, _ := pin.Decode(data); p != nil && p.Script {
		sc.note("%s holds only hashes, so there is no text to scan; pin the server again",
			show.Line(sc.relative(path)))
		return nil
	}
	if err == nil {
		err = errors.New("it has no tools, prompts, instructions or servers")
	}
	return show.Hint(err, readableHint)
}

// looksLikePin goes by two signs, so that a pin which has lost one is still read as a pin.
func looksLikePin(fields map[string]gjson.Result) bool {
	hasLaunch := fields["launch"].Get("definition").Exists()
	hasToolsByName := fields["version"].Exists() && fields["tools"].IsObject()
	return hasLaunch || hasToolsByName
}

func (sc *Scanner) addPin(s server, root gjson.Result, data []byte) error {
	p, err := pin.Decode(data)
	if errors.Is(err, pin.ErrNewer) {
		return show.Hint(err, "upgrade hookpin")
	}
	s.name = cmp.Or(root.Get("server").Str, s.name)
	s.gatherPin(root)
	sc.servers = append(sc.servers, s)
	if !sc.hasProject {
		sc.found = append(sc.found, Entry(s.pinnedEntry(root))...)
	}
	if err != nil { // its text is still scanned, but it accepts nothing
		return show.Hint(fmt.Errorf("the pin is broken: %w", err), "restore the file, or pin the server again")
	}
	if sc.accepted == nil {
		sc.accepted = map[string][]string{}
	}
	sc.accepted[s.name] = append(sc.accepted[s.name], p.Accepted...)
	return nil
}

func (sc *Scanner) addConfig(config claude.Config) {
	// A committed entry is started for others, even if it is displaced here.
	shared := slices.DeleteFunc(config.Shadowed, func(s claude.Server) bool { return s.Source != claude.Project })
	for _, s := range slices.Concat(config.Servers, shared) {
		sc.found = append(sc.found, Entry(s)...)
		sc.report.Entries++
	}
	sc.found = append(sc.found, serverCollisions(config.Servers)...)
	for _, problem := range config.Problems {
		problem.File = sc.relative(problem.File)
		if problem.Broken && problem.Server == "" {
			sc.report.Broken = append(sc.report.Broken, problem)
		} else {
			sc.note("%v", problem)
		}
	}
}

func (sc *Scanner) note(format string, args ...any) {
	sc.report.Notes = append(sc.report.Notes, fmt.Sprintf(format, args...))
}

// Report judges all that was added.
func (sc *Scanner) Report() Report {
	report := sc.report
	found := slices.Clone(sc.found)
	for _, s := range sc.servers {
		found = append(found, s.findings()...)
		report.Tools += len(s.tools)
	}
	found = append(found, collisions(sc.servers, betweenServers)...)
	if !sc.FlowGuarded {
		found = append(found, flowFindings(sc.servers)...)
	}
	for _, keys := range sc.accepted {
		slices.Sort(keys)
	}
	for _, f := range found {
		if !sc.All && isAccepted(f, sc.accepted[f.Server]) {
			report.Accepted++
			continue
		}
		f.File = sc.relative(f.File)
		f.NamePinned = sc.hasProject // a file that was named may hold anything
		report.Findings = append(report.Findings, f)
	}
	Sort(report.Findings)
	return report
}

// relative returns a path inside the project from the repository's root, where code scanning expects it to start.
func (sc *Scanner) relative(path string) string {
	if rest, ok := files.Inside(cmp.Or(sc.Machine.GitRoot, sc.Machine.Root), path); ok {
		return filepath.ToSlash(rest)
	}
	return path
}
