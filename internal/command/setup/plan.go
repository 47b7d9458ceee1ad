// Package setup puts hookpin into a project or a user's account, and takes it
// out again.
//
// Every change is planned first, so that it can be shown. A plan is applied one
// whole file at a time, in an order in which Claude Code works after each step:
// nothing is registered before the files that it runs are there.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// Options are the person's side of a command.
type Options struct {
	Out     io.Writer
	Style   show.Style
	Pager   show.Pager // nil if every change is printed in full
	Confirm func(question string) (bool, error)
	DryRun  bool
	Version string // of this hookpin

	dropped []claude.SettingsFile // those that the client said it does not load
}

// ErrDeclined is returned when the person says no to a plan.
var ErrDeclined = errors.New("declined")

// The modes of new files.
const (
	plainMode   fs.FileMode = 0o644
	programMode fs.FileMode = 0o755
	privateMode fs.FileMode = 0o600
	runBit      fs.FileMode = 0o100
)

// A change replaces, creates or removes one file.
type change struct {
	path          string
	before, after []byte // nil if there is no file
	mode          fs.FileMode
	// lines tell the person what changes. They are not a diff, whose context could hold a secret.
	lines []string
}

// A plan is changes in the order in which they are made, and what the person should know of them.
type plan struct {
	machine *machine.Machine
	changes []change
	notes   []string
	err     error // the first failure; the plan is then never applied

	version   string                // of this hookpin
	dropped   []claude.SettingsFile // see Options
	vendoring bool                  // the plan commits this binary
}

// newPlan returns the plan that build makes, or its first failure.
func newPlan(m *machine.Machine, o Options, build func(*plan)) (*plan, error) {
	p := &plan{machine: m, version: o.Version, dropped: o.dropped}
	build(p)
	return p, p.err
}

// fail records err, unless that is nil or the plan has failed already.
func (p *plan) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// failIn is fail for a fault in a file.
func (p *plan) failIn(path string, fault error, hint string) {
	p.fail(show.Hint(fmt.Errorf("%s: %w", p.machine.Short(path), fault), hint))
}

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

func readIfThere(path string) ([]byte, error) {
	data, err := files.Read(path, claude.MaxFile)
	if files.Missing(err) {
		return nil, nil
	}
	return data, err
}

// read returns a file's content, or nil if there is none.
func (p *plan) read(path string) []byte {
	data, err := readIfThere(path)
	p.fail(err)
	return data
}

// planned returns the content that a file has after the changes so far.
func (p *plan) planned(path string) []byte {
	if i := p.indexOf(path); i >= 0 {
		return p.changes[i].after
	}
	return p.read(path)
}

func (p *plan) indexOf(path string) int {
	return slices.IndexFunc(p.changes, func(c change) bool { return c.path == path })
}

// add plans a change, unless it would leave the file as it is. It takes in an earlier change of the same file.
func (p *plan) add(c change) {
	if sameContent(c.before, c.after) {
		return
	}
	if i := p.indexOf(c.path); i >= 0 {
		c.before = p.changes[i].before
		c.lines = slices.Concat(p.changes[i].lines, c.lines)
		p.changes = slices.Delete(p.changes, i, i+1)
	}
	p.changes = append(p.changes, c)
}

// sameContent tells an empty file from a missing one, which is nil.
func sameContent(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// put plans a file that is hookpin's alone. about says what it is for.
func (p *plan) put(path string, content []byte, mode fs.FileMode, about string) {
	if isLink(path) || inLinkedFolder(path) {
		p.refuseLink(path)
		return
	}
	c := change{path: path, before: p.read(path), after: content, mode: mode, lines: []string{about}}
	if mode&runBit != 0 && lacksRunBit(path) {
		p.changes = append(p.changes, c) // even if its content is right
		return
	}
	p.add(c)
}

// remove plans the removal of a file that is hookpin's alone. If it is a link, only the link goes.
func (p *plan) remove(path, about string) {
	if inLinkedFolder(path) {
		p.refuseLink(path)
		return
	}
	p.add(change{path: path, before: p.read(path), lines: []string{about}})
}

// refuseLink fails the plan, since a link that came with a repository could lead to any file of the person's.
func (p *plan) refuseLink(path string) {
	err := fmt.Errorf("%s lies behind a symbolic link", p.machine.Short(path))
	p.fail(show.Hint(err, "remove the link, and run this again"))
}

// inLinkedFolder reports whether path lies in hookpin-bin or hookpin-local, and that folder is a link.
func inLinkedFolder(path string) bool {
	dir := filepath.Dir(path)
	return strings.HasPrefix(filepath.Base(dir), "hookpin-") && isLink(dir)
}

func lacksRunBit(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&runBit == 0 && runtime.GOOS != "windows"
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// describe returns the changes as the person sees them.
func (p *plan) describe(style show.Style) string {
	var b strings.Builder
	for _, c := range p.changes {
		fmt.Fprintln(&b, p.heading(c, style))
		for _, line := range c.lines {
			fmt.Fprintln(&b, strings.TrimRight("    "+show.Line(line), " "))
		}
	}
	return b.String()
}

func (p *plan) heading(c change, style show.Style) string {
	verb := style.Paint(show.Yellow, "change")
	switch {
	case c.before == nil:
		verb = style.Paint(show.Green, "create")
	case c.after == nil:
		verb = style.Paint(show.Red, "remove")
	}
	return verb + " " + style.Paint(show.Bold, show.Line(p.machine.Short(c.path)))
}

// present shows the changes. If the pager takes them, only the files' names stay on the screen.
func (p *plan) present(o Options) {
	text := p.describe(o.Style)
	if o.Pager == nil || !o.Pager("These changes are planned. None has been made yet.\n\n", text) {
		fmt.Fprint(o.Out, text)
		return
	}
	for _, c := range p.changes {
		fmt.Fprintln(o.Out, p.heading(c, o.Style))
	}
}

// carryOut shows the plan that build makes, asks, and applies it. It reports whether any file changed.
func carryOut(m *machine.Machine, o Options, build func(*plan)) (changed bool, err error) {
	p, err := newPlan(m, o, build)
	if err != nil {
		return false, err
	}
	p.present(o)
	for _, note := range p.notes {
		fmt.Fprintln(o.Out, o.Style.Paint(show.Yellow, "note:"), show.Block(note))
	}
	switch {
	case len(p.changes) == 0:
		fmt.Fprintln(o.Out, "Nothing to change.")
		return false, nil
	case o.DryRun:
		fmt.Fprintln(o.Out, "This was a dry run: nothing was changed.")
		return false, nil
	}
	yes, err := o.Confirm("Make these changes?")
	if err != nil {
		return false, err
	}
	if !yes {
		fmt.Fprintln(o.Out, "These changes were not made.")
		return false, ErrDeclined
	}
	// A running Claude Code may have rewritten its files while the person was reading.
	fresh, err := newPlan(m, o, build)
	if err != nil {
		return false, err
	}
	if fresh.describe(show.Style{}) != p.describe(show.Style{}) {
		return false, show.Hint(errors.New("the files changed while hookpin was waiting"), "run this again")
	}
	return true, fresh.apply()
}

func (p *plan) apply() error {
	for _, c := range p.changes {
		if err := c.apply(); err != nil {
			return show.Hint(err, "the changes listed above this file were made; run this again to make the rest")
		}
	}
	return nil
}

func (c change) apply() error {
	now, err := readIfThere(c.path)
	switch {
	case err != nil:
		return err
	case !sameContent(now, c.before):
		return fmt.Errorf("%s changed while hookpin was working", c.path)
	}
	files.RemoveUnfinished(filepath.Dir(c.path)) // of an earlier run, or they would be committed
	err = c.write()
	isWindowsProgram := runtime.GOOS == "windows" && filepath.Ext(c.path) == ".exe"
	if err != nil && isWindowsProgram && c.before != nil {
		// Windows lets a running program be renamed, but not replaced or removed.
		return files.MoveAside(c.path, c.write)
	}
	return err
}

func (c change) write() error {
	if c.after == nil {
		return removeWithFolders(c.path)
	}
	if err := files.Write(c.path, c.after, c.mode); err != nil {
		return err
	}
	if c.mode&runBit != 0 {
		return os.Chmod(c.path, c.mode) // a file that was there has kept its old mode
	}
	return nil
}

// removeWithFolders removes a file, and then the folders above it, such as hookpin-bin and hooks, if they are empty.
func removeWithFolders(path string) error {
	if err := os.Remove(path); err != nil && !files.Missing(err) {
		return err
	}
	for dir := filepath.Dir(path); strings.HasPrefix(filepath.Base(dir), "hook"); dir = filepath.Dir(dir) {
		if isLink(dir) {
			break
		}
		if err := os.Remove(dir); err != nil {
			break // it holds something else
		}
	}
	return nil
}
