package diff

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"hookpin/internal/claude"
	"hookpin/policy"
)

// maxSettings bounds a settings file, since its registrations are compared in pairs.
const maxSettings = 1 << 20

// compareSettings reports what takes the hook out of a folder's settings, or weakens it.
func (c comparer) compareSettings(dir string) {
	before, beforeOK := c.readSettings(c.before, dir)
	after, afterOK := c.readSettings(c.after, dir)
	if !beforeOK || !afterOK {
		return
	}
	for _, w := range claude.Weakenings(c.machine, before, after) {
		found := change{direction: policy.MayLoosen, subject: inFolder("settings", dir), summary: w.Summary}
		found.values = w.Details
		if w.Certain {
			found.direction = policy.Loosens
		}
		c.add(found)
	}
}

// readSettings also reads the local settings, which the client loads even if they came with the checkout.
func (c comparer) readSettings(s *side, dir string) (all []claude.SettingsFile, ok bool) {
	for _, file := range [][2]string{{claude.Project, settingsFile}, {claude.Local, localSettingsFile}} {
		name := path.Join(dir, file[1])
		data, ok := c.read(s, name)
		if len(data) > maxSettings {
			c.fail(s, name, fmt.Errorf("it is too large: the limit is %d MiB", maxSettings>>20))
			ok = false
		}
		if !ok {
			return nil, false
		}
		if data != nil {
			all = append(all, claude.ParseSettings(file[0], c.absolute(name), data))
		}
	}
	return all, true
}

// compareBytes reports any change to a file whose meaning cannot be compared.
func (c comparer) compareBytes(name, why string) {
	before, after, ok := c.readBoth(name)
	isUnchanged := bytes.Equal(before, after) && (before == nil) == (after == nil)
	// A checkout on Windows changes the line ends of text. It spares the launcher, which sh could then not read.
	isText := before != nil && !bytes.ContainsRune(before, 0) && !strings.HasSuffix(name, claude.LauncherPath)
	if isText && after != nil && !isUnchanged {
		isUnchanged = bytes.Equal(before, bytes.ReplaceAll(after, []byte("\r\n"), []byte("\n")))
	}
	found := change{direction: policy.MayLoosen, subject: name}
	switch {
	case !ok || isUnchanged:
		return
	case after == nil:
		found.summary = "the file is deleted, and " + why
	case before == nil:
		found.summary = "the file is added, and " + why
	default:
		found.summary = "the file is replaced, and " + why
	}
	if after != nil {
		found.values = []string{fmt.Sprintf("sha256 %x", sha256.Sum256(after))}
	}
	c.add(found)
}
