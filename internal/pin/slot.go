package pin

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// maxFile bounds a pin file. Indenting makes it larger than the listing.
const (
	maxFileMiB = 256
	maxFile    = maxFileMiB << 20
)

const (
	sharedPin   os.FileMode = 0o644
	personalPin os.FileMode = 0o600
	ownerOnly   os.FileMode = 0o700
)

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
	slot := Slot{Server: server, machine: m, source: source, Personal: true}
	dir := filepath.Join(m.ConfigDir, machine.PinsName)
	switch source {
	case claude.User:
	case claude.Plugin, claude.Managed:
		dir = filepath.Join(dir, source)
	case claude.Local:
		dir = filepath.Join(dir, source, projectName(m))
	case claude.Project:
		dir = filepath.Join(m.ProjectDir, machine.PinsName)
		slot.Personal = false
	default:
		return borrowedSlot(m, server)
	}
	slot.Path = filepath.Join(dir, FileName(server)+".json")
	return slot
}

// borrowedSlot returns the project's slot, unless only the user has a pin of that name.
func borrowedSlot(m *machine.Machine, server string) Slot {
	project := SlotOf(m, server, claude.Project)
	if project.Stamp() != "" {
		return project
	}
	if user := SlotOf(m, server, claude.User); user.Stamp() != "" {
		return user
	}
	return project
}

// Slots returns the slots that hold a pin for a server of one source.
func Slots(m *machine.Machine, source string) []Slot {
	dir := filepath.Dir(SlotOf(m, "", source).Path)
	entries, _ := os.ReadDir(dir) // without the folder there are none
	var slots []Slot
	for _, entry := range entries {
		base, isJSON := strings.CutSuffix(entry.Name(), ".json")
		server, err := url.PathUnescape(base)
		if isJSON && err == nil && FileName(server) == base {
			slots = append(slots, SlotOf(m, server, source))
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

// Load returns the pin, or nil if there is none. An error means that it is broken.
func (s Slot) Load() (*Pin, error) {
	p, err := readPin(s.Path)
	if files.Missing(err) {
		return nil, nil
	}
	if err == nil {
		err = p.CheckFor(s.Server)
	}
	if err != nil {
		return nil, s.broken(err)
	}
	return p, nil
}

// CheckFor returns why a pin that was read from a server's slot cannot be used. A script pin gets that server's name.
func (p *Pin) CheckFor(server string) error {
	switch {
	case p.Script:
		p.Server = server
	case p.Server != server:
		// This also happens to two names that differ in letter case, where the file system ignores it.
		return fmt.Errorf("it is the pin of the server %.60q", p.Server)
	case p.Release.Before.After(time.Now().Add(maxClockSkew)):
		// Such a date would let every release until then run unreviewed.
		return fmt.Errorf("the date of its release, %s, is in the future", p.Release.Date())
	}
	return nil
}

func readPin(path string) (*Pin, error) {
	data, err := files.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	return Decode(data)
}

// broken returns the error for a pin file that cannot be used.
func (s Slot) broken(cause error) error {
	hint := "restore the file, or review the server afresh: " + s.Command("pin")
	if errors.Is(cause, ErrNewer) {
		hint = "upgrade hookpin"
	}
	return show.Hint(fmt.Errorf("the pin %s is broken: %w", s.machine.Short(s.Path), cause), hint)
}

// Save replaces the pin.
func (s Slot) Save(p *Pin) error {
	data, err := p.Encode()
	if err != nil {
		return err
	}
	if !s.Personal && s.linksToOtherFile() {
		err := fmt.Errorf("%s is a link to a file that is not this pin", s.machine.Short(s.Path))
		return show.Hint(err, "remove the link")
	}
	if !s.Personal {
		return files.Write(s.Path, data, sharedPin)
	}
	if err := os.MkdirAll(filepath.Dir(s.Path), ownerOnly); err != nil {
		return err
	}
	s.KeepPrivate() // first, since a file that is replaced keeps its mode
	return files.Write(s.Path, data, personalPin)
}

// KeepPrivate makes a personal pin and its folders owner-only. The pin copies from ~/.claude.json, which is so too.
func (s Slot) KeepPrivate() {
	if !s.Personal {
		return
	}
	top := filepath.Join(s.machine.ConfigDir, machine.PinsName)
	for path := s.Path; len(path) >= len(top); path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err == nil && info.Mode().Perm()&^ownerOnly != 0 {
			_ = os.Chmod(path, info.Mode()&ownerOnly) // a pin on a read-only disk still counts
		}
	}
}

// linksToOtherFile reports whether Save would write over something that is not this server's pin.
// A checkout can make a project's pin a link to any file of the user's.
func (s Slot) linksToOtherFile() bool {
	info, err := os.Lstat(s.Path)
	if err != nil || info.Mode()&os.ModeSymlink == 0 {
		return false
	}
	_, err = s.Load()
	return err != nil
}

// Stamp changes when the pin file does, and is empty if there is none. It costs one system call.
func (s Slot) Stamp() string { return files.Stamp(s.Path) }

// Command returns the line that runs a hookpin command on the server, fit for a message.
func (s Slot) Command(name string) string {
	return "hookpin " + name + " " + show.Line(show.ShellWords(s.Server))
}
