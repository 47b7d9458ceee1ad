package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/weburl"
)

// A value leaves a script by one of four ways: the call's own output, a file, a
// message in a repository, or the network. Each reports what went into the value.

// reveal follows a value that reaches the call's own output or errors.
func (a *analyzer) reveal(from *origin) {
	if !a.metCredential {
		return
	}
	for _, name := range a.sourcesOf(from, heldOnly).credentials {
		if a.markReported("r" + name) {
			a.Revealed = append(a.Revealed, name)
		}
	}
}

// trace follows words that the shell prints after set -x.
func (a *analyzer) trace(words []value) {
	if a.metCredential && a.isSet(keyOption+"xtrace") {
		a.reveal(originOfAll(words))
	}
}

// store follows a value that the script puts into a file.
func (a *analyzer) store(file value, from *origin) {
	name := a.cleanPath(file)
	switch {
	case from == nil || name == "/dev/null":
	case isStream(name):
		a.reveal(from)
	default:
		// These are the two spellings under which touch reports a path.
		key := starForHoles(name)
		if strings.HasPrefix(name, hole) {
			key = path.Clean(file.word().Text)
		}
		a.disk.stored[key] = a.disk.stored[key].and(from)
	}
}

// hand records in c what went into its input.
func (c *Command) hand(input sources) {
	c.Texts, c.Vars, c.Credentials, c.WholeEnv = input.texts, input.variables, input.credentials, input.wholeEnv
}

// recordSent records in the network command c everything that went into sent.
func (a *analyzer) recordSent(c *Command, sent *origin) {
	input := a.sourcesOf(sent, alsoConsumed)
	c.hand(input)
	if len(input.folders) > 0 && !staysOnThisMachine(c.Targets) {
		a.sentFolders = append(a.sentFolders, a.sourcesOf(sent, heldOnly).folders...)
	}
}

// staysOnThisMachine reports whether there are targets, and all are loopback. An s3://
// bucket is wherever the other target, which is that of --endpoint-url, says.
func staysOnThisMachine(targets []Target) bool {
	hasLoopback := false
	for _, t := range targets {
		url, err := weburl.Parse(t.URL)
		switch {
		case err == nil && weburl.Loopback(url.Host):
			hasLoopback = true
		case !strings.HasPrefix(t.URL, "s3://"):
			return false
		}
	}
	return hasLoopback
}

// folderKey tells one reading of a Tree from another.
func folderKey(f File) string { return fmt.Sprint(f.Path, f.Include, f.Exclude, f.SkipHidden) }

// completeFiles adds to the reported files what only the rest of the script could tell.
func (a *analyzer) completeFiles() {
	if len(a.sentFolders)+len(a.disk.stored) == 0 {
		return
	}
	sent := distinctNames(a.sentFolders)
	for i := range a.Files {
		f := &a.Files[i]
		if f.Tree && f.Access&Read != 0 {
			_, f.Sent = slices.BinarySearch(sent, folderKey(*f))
		}
		if f.Sent {
			f.CopyTo = ""
		}
		from := a.disk.stored[path.Clean(f.Path)]
		if from != nil && f.Access&Write != 0 && f.Change != Removes {
			held := a.sourcesOf(from, heldOnly)
			f.Texts, f.Vars, f.Credentials, f.WholeEnv = held.texts, held.variables, held.credentials, held.wholeEnv
		}
	}
}
