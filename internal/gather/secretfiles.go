package gather

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"hookpin/internal/parse/secret"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// The bounds on what a call reads for live secrets, besides the files of the root and the working folder.
const (
	maxSecretFiles = 200
	maxSecretBytes = 1 << 20 // in all
)

// searched holds a sessions.SecretFiles for each root, where there is no session to keep it.
// "hookpin test" and "hookpin replay" would otherwise search again for each call.
var searched sync.Map

// pathsToRead returns the files of a list that a call reads.
func pathsToRead(list sessions.SecretFiles) []string {
	read, _ := withinBounds(list.Files)
	return read
}

// loadSecretFiles returns the project's files of settings. It searches for them only if the session has not.
func loadSecretFiles(m *machine.Machine, session *sessions.Session) sessions.SecretFiles {
	if session == nil {
		list, ok := searched.Load(m.Root)
		if !ok {
			list, _ = searched.LoadOrStore(m.Root, findSecretFiles(m))
		}
		return list.(sessions.SecretFiles)
	}
	list, ok := session.SecretFiles(m.Root)
	if !ok {
		list = findSecretFiles(m)
		_ = session.SaveSecretFiles(m.Root, list) // the next call then searches again
	}
	return list
}

// withinBounds returns the paths that a call reads, and the others. One that is too large leaves room for later ones.
func withinBounds(all []sessions.SecretFile) (read, leftOut []string) {
	room := int64(maxSecretBytes)
	for _, file := range all {
		if file.Size > room || len(read) == maxSecretFiles {
			leftOut = append(leftOut, file.Path)
			continue
		}
		room -= file.Size
		read = append(read, file.Path)
	}
	return read, leftOut
}

// FindSecretFiles searches the project for its files of settings, for a session that starts or is resumed.
// The notices are as those of UpdateSecretFiles.
func FindSecretFiles(m *machine.Machine, session *sessions.Session, isSeen bool) (notices []string) {
	u := &update{machine: m, list: findSecretFiles(m), isSeen: isSeen}
	u.run(nil)
	_ = session.SaveSecretFiles(m.Root, u.list) // the first call that needs them then searches again
	return u.notices
}

// UpdateSecretFiles adds to the session's files of settings those that calls made or met, and returns SessionFacts
// with them. There is a notice for each file whose secrets may be unknown, once a session.
// If nobody would see the notices now, they wait.
func UpdateSecretFiles(
	m *machine.Machine, session *sessions.Session, calls []policy.Call, isSeen bool,
) (facts policy.Facts, notices []string) {
	facts = SessionFacts(m, session)
	var paths []string
	for _, call := range calls {
		paths = append(paths, facts.SecretFilesNear(call)...)
	}
	runUpdate := func() *update {
		u := &update{machine: m, list: loadSecretFiles(m, session), isSeen: isSeen}
		u.run(paths)
		return u
	}
	u := runUpdate()
	if u.changed {
		// Under the lock all is done again, since another hook may have added a file or told the person meanwhile.
		if unlock, err := session.LockSecretFiles(); err == nil {
			defer unlock()
		}
		u = runUpdate()
		_ = session.SaveSecretFiles(m.Root, u.list) // at worst the person is told again
	}
	facts.SecretFiles = func() []string { return pathsToRead(u.list) }
	return facts, u.notices
}

// An update brings a session's list in line with the disk.
type update struct {
	machine *machine.Machine
	list    sessions.SecretFiles
	isSeen  bool
	changed bool
	notices []string
}

func (u *update) run(paths []string) {
	for _, path := range paths {
		u.add(path)
	}
	if !u.isSeen {
		return
	}
	for i := range u.list.Files {
		u.review(&u.list.Files[i])
	}
	const (
		overBounds = "live secrets are read from at most %d files and %d MiB, which leaves out %s and perhaps more"
		cutShort   = "the project is too large to search whole for files such as .env, so the deepest are left out"
		hint       = "\nhint: a secret there is not masked; delete old files of settings, or start in a smaller folder"
	)
	_, leftOut := withinBounds(u.list.Files)
	for _, path := range leftOut {
		if filepath.Dir(path) != u.machine.Root { // those in the root are read whatever the bounds
			u.tell(boundsSubject, fmt.Sprintf(overBounds, maxSecretFiles, maxSecretBytes>>20, u.name(path))+hint)
			break
		}
	}
	if u.list.Partial {
		u.tell(boundsSubject, cutShort+hint)
	}
}

func (u *update) add(path string) {
	if slices.ContainsFunc(u.list.Files, func(file sessions.SecretFile) bool { return file.Path == path }) {
		return
	}
	info, err := os.Stat(path)
	if err != nil || info.IsDir() || isInSkippedFolder(u.machine.Root, path) {
		return
	}
	if len(u.list.Files) < maxWalkFiles { // past that, the person has been told of the bound
		u.list.Files = append(u.list.Files, sessions.SecretFile{Path: path, Size: info.Size()})
		u.changed = true
	}
}

// review looks at a file that is new or has changed, for what cannot be read.
func (u *update) review(file *sessions.SecretFile) {
	stamp := files.Stamp(file.Path)
	if stamp == file.Reviewed {
		return
	}
	file.Reviewed, file.Size = stamp, 0
	u.changed = true
	if info, err := os.Stat(file.Path); err == nil {
		file.Size = info.Size()
	}
	text, err := readText(file.Path)
	if files.Missing(err) {
		return
	}
	if err != nil {
		u.tell(file.Path, u.name(file.Path)+" cannot be read, so its secrets are not masked: "+show.Line(err.Error())+
			"\nhint: make it a plain text file, or put its secrets in the environment that Claude Code starts in")
	} else if line := (secret.File{Name: filepath.Base(file.Path), Text: text}).UnreadLine(); line > 0 {
		u.tell(file.Path, fmt.Sprintf("%s:%d cannot be read as a setting, so a secret there is not masked\n"+
			"hint: write it as NAME=value, and save the whole file as UTF-8", u.name(file.Path), line))
	}
}

func (u *update) name(path string) string { return show.Line(u.machine.Short(path)) }

// boundsSubject is shared by the two notices that files are left out, so a session gets only the first of them.
// Any other subject is a file's path.
const boundsSubject = ""

// tell gives a notice, unless the session has had one on this subject.
func (u *update) tell(subject, notice string) {
	if !slices.Contains(u.list.Told, subject) {
		u.list.Told = append(u.list.Told, subject)
		u.notices = append(u.notices, notice)
		u.changed = true
	}
}
