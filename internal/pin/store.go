package pin

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// maxFile bounds a pin file. Indenting makes it larger than the listing.
const maxFile = 256 << 20

// A Slot is where one server's pin and history are kept.
type Slot struct {
	Server   string
	Path     string // of the pin file
	Personal bool   // the pin is the user's, not the project's

	machine *machine.Machine
	source  string // whose pin it is
}

// SlotOf returns the slot of a server, by the name and source that Claude Code
// gives it. A server of one source never answers to another's pin, except that
// one from the command line or a subagent's file has the project's, or else the user's.
func SlotOf(m *machine.Machine, server, source string) Slot {
	s := Slot{Server: server, machine: m, source: source, Personal: true}
	dir := filepath.Join(m.ConfigDir, machine.PinsName)
	switch source {
	case "user":
	case "plugin", "managed":
		dir = filepath.Join(dir, source)
	case "local":
		dir = filepath.Join(dir, source, projectName(m))
	default:
		dir, s.source, s.Personal = filepath.Join(m.ProjectDir, machine.PinsName), "project", false
	}
	s.Path = filepath.Join(dir, FileName(server)+".json")
	if !s.Personal && source != "project" && s.Stamp() == "" {
		if user := SlotOf(m, server, "user"); user.Stamp() != "" {
			return user
		}
	}
	return s
}

// Slots returns the slots that hold a pin for a server of one source.
func Slots(m *machine.Machine, source string) []Slot {
	entries, _ := os.ReadDir(filepath.Dir(SlotOf(m, "", source).Path)) // no folder, no pins
	var slots []Slot
	for _, entry := range entries {
		base, ok := strings.CutSuffix(entry.Name(), ".json")
		if name, err := url.PathUnescape(base); ok && err == nil && FileName(name) == base {
			slots = append(slots, SlotOf(m, name, source))
		}
	}
	return slots
}

// projectName is a folder name for the repository, by which Claude Code keeps local servers.
func projectName(m *machine.Machine) string {
	root := cmp.Or(m.GitRoot, m.Root)
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	return fmt.Sprintf("%s-%.6x", FileName(filepath.Base(root)), sha256.Sum256([]byte(root)))
}

// FileName returns a name that is one harmless path segment on every system,
// and different for different servers. An ordinary name stays as it is.
func FileName(server string) string {
	var name strings.Builder
	for i, c := range []byte(server) {
		inner := i > 0 && i < len(server)-1 && (c == '.' || c == ' ')
		if (nameByte(c) || inner || c == '@' || c == '+') && (i > 0 || !windowsDevice(server)) {
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "%%%02X", c)
		}
	}
	if name.Len() > 150 || server == "" {
		return fmt.Sprintf("%.100s~%.16x", name.String(), sha256.Sum256([]byte(server)))
	}
	return name.String()
}

func windowsDevice(name string) bool {
	base, _, _ := strings.Cut(name, ".")
	switch base = strings.ToLower(strings.TrimRight(base, " ")); base {
	case "con", "prn", "aux", "nul":
		return true
	}
	return len(base) == 4 && (base[:3] == "com" || base[:3] == "lpt") && '0' <= base[3] && base[3] <= '9'
}

// Load returns the pin, or nil if there is none. An error means that it is broken.
func (s Slot) Load() (*Pin, error) {
	data, err := files.Read(s.Path, maxFile)
	if files.Missing(err) {
		return nil, nil
	}
	var p *Pin
	if err == nil {
		p, err = Decode(data)
	}
	hint := "restore the file, or review the server afresh: " + s.Command("pin")
	switch {
	case errors.Is(err, ErrNewer):
		hint = "upgrade hookpin"
	case err == nil && !p.Script && p.Server != s.Server:
		// Also two names that differ in letter case, where the file system ignores it.
		err = fmt.Errorf("it is the pin of the server %.60q", p.Server)
	case err == nil:
		p.Server = s.Server
		return p, nil
	}
	return nil, show.Hint(fmt.Errorf("the pin %s is broken: %w", s.machine.Short(s.Path), err), hint)
}

// Save replaces the pin.
func (s Slot) Save(p *Pin) error {
	data, err := p.Encode()
	if err != nil {
		return err
	}
	// A checkout can make the pin a link to any file of the user's.
	if info, err := os.Lstat(s.Path); err == nil && info.Mode()&os.ModeSymlink != 0 && !s.Personal {
		if _, err := s.Load(); err != nil {
			return show.Hint(fmt.Errorf("%s is a link to a file that is not this pin", s.machine.Short(s.Path)), "remove the link")
		}
	}
	return files.Write(s.Path, data, 0o644)
}

// Stamp changes when the pin file does, and is empty if there is none. It costs one system call.
func (s Slot) Stamp() string {
	info, err := os.Stat(s.Path)
	if err != nil {
		return ""
	}
	return strconv.FormatInt(info.Size(), 10) + "-" + strconv.FormatInt(info.ModTime().UnixNano(), 10)
}

// Command returns the line that runs a hookpin command on the server, fit for a message.
func (s Slot) Command(name string) string {
	return "hookpin " + name + " " + show.Line(show.ShellWords(s.Server))
}
