package replay

import (
	"slices"

	"hookpin/policy"
)

// A todaysDisk asks the machine's disk each question only once. Every call of a session asks about the same few
// dozen paths, so this saves a third of a replay's time. It is dropped with its session.
type todaysDisk struct {
	disk     policy.FS
	entries  map[string]entry
	listings map[listRequest]listing
	texts    map[string]string
}

type entry struct {
	kind   policy.FileKind
	target string
}

type listRequest struct {
	folder string
	limit  int
}

type listing struct {
	names []string
	ok    bool
}

// maxKeptText is enough for a file of settings, which is what most calls read.
const maxKeptText = 64 << 10

func newTodaysDisk(disk policy.FS) *todaysDisk {
	return &todaysDisk{
		disk:     disk,
		entries:  map[string]entry{},
		listings: map[listRequest]listing{},
		texts:    map[string]string{},
	}
}

func (d *todaysDisk) Lstat(name string) (policy.FileKind, string) {
	e, isKnown := d.entries[name]
	if !isKnown {
		e.kind, e.target = d.disk.Lstat(name)
		d.entries[name] = e
	}
	return e.kind, e.target
}

func (d *todaysDisk) ReadDir(name string, limit int) ([]string, bool) {
	request := listRequest{name, limit}
	l, isKnown := d.listings[request]
	if !isKnown {
		l.names, l.ok = d.disk.ReadDir(name, limit)
		d.listings[request] = l
	}
	return slices.Clone(l.names), l.ok // the caller may sort them, or add to them
}

func (d *todaysDisk) ReadFile(name string) string {
	text, isKnown := d.texts[name]
	if !isKnown {
		text = d.disk.ReadFile(name)
	}
	if len(text) <= maxKeptText {
		d.texts[name] = text
	}
	return text
}
