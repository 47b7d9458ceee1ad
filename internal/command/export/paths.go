package export

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/strictjson"
	"hookpin/policy"
)

// A place is one alternative of a path rule's entry.
type place struct {
	anchor string // "/", "~", ".", or a placeholder such as {tmp}
	glob   string // what follows the anchor
}

func placesOf(entries ...string) (places []place) {
	for _, entry := range entries {
		entry = strings.ReplaceAll(entry, `\`, "/")
		anchor, glob, _ := strings.Cut(entry, "/")
		switch {
		case anchor == "" || anchor == "**":
			anchor, glob = "/", entry
		case len(anchor) == len("C:") && fspath.HasDrive(anchor):
			anchor, glob = "/", strings.ToLower(anchor[:1])+"/"+glob
		case slices.Contains([]string{"~", ".", "{tmp}", "{claude}", "{hookpin}"}, anchor):
		case anchor == ".." || glob != "":
			anchor, glob = ".", entry
		default:
			anchor, glob = ".", "**/"+anchor
		}
		for _, alternative := range alternatives(glob) {
			places = append(places, place{anchor, path.Clean(strings.TrimLeft(alternative, "/"))})
		}
	}
	return places
}

func (p place) String() string {
	if p.floats() {
		return p.glob
	}
	return strings.TrimSuffix(p.anchor, "/") + "/" + p.glob
}

func (p place) floats() bool { return p.anchor == "/" && strings.HasPrefix(p.glob, "**") }

// native returns the client's spelling, in which "/x" starts at the project.
// Its "./x" would also match an x at any depth.
func (p place) native() (string, bool) {
	prefix, ok := map[string]string{"/": "//", "~": "~/", ".": "/"}[p.anchor]
	if p.glob == "." {
		return prefix + "**", ok
	}
	return prefix + p.glob, ok && onlyStars(p.glob) && !strings.HasPrefix(p.glob, "..")
}

// segments returns the names in a place's absolute path on this machine, in lower case.
func (x *exporter) segments(p place) []string {
	known := x.Facts.Places
	folder := map[string]string{
		"~": known.Home, ".": known.Project, "{claude}": known.Claude, "{tmp}": "/tmp", "{hookpin}": "/{hookpin}",
	}[p.anchor]
	full := path.Join("/", strings.Replace(filepath.ToSlash(folder), ":", "", 1), p.glob)
	return strings.FieldsFunc(strings.ToLower(full), func(r rune) bool { return r == '/' })
}

// mayShareFile reports whether a file could lie under two patterns. In doubt it says yes.
func mayShareFile(a, b []string) bool {
	for i := range min(len(a), len(b)) {
		if strings.Contains(a[i], "**") || strings.Contains(b[i], "**") {
			return true
		}
		if !mayOverlap(a[i], b[i]) {
			return false
		}
	}
	return true
}

// excepts reports whether exception lifts a denial from anything under p.
func (x *exporter) excepts(r *policy.Rule, exception, p place) bool {
	if !r.Builtin || !exception.floats() {
		return mayShareFile(x.segments(exception), x.segments(p))
	}
	// An exception such as **/.env.example is about a project's files. It does not open ~/.aws for the sake
	// of a file of that name, which nobody has there.
	if p.anchor != "." && !p.floats() {
		return false
	}
	name := path.Base(p.glob)
	mayBeFolder := p.anchor == "." && strings.LastIndexByte(name, '.') <= 0
	afterStars := x.segments(exception)[1:] // empty for "**" alone, which excepts every name
	return mayBeFolder || len(afterStars) == 0 || mayOverlap(afterStars[0], strings.ToLower(name))
}

func (x *exporter) paths(r *policy.Rule) {
	entries, excepted := denials(r)
	exceptions := placesOf(excepted...)
	if r.Access == "remove" {
		return // Claude Code has no rule for removals alone
	}
	reads := r.Access != "write" && coversAll(r, "Read", "Grep", "Bash")
	writes := r.Access != "read" && coversAll(r, "Write", "Edit", "Bash")
	for _, p := range placesOf(entries...) {
		native, ok := p.native()
		switch {
		case !reads && !writes:
			x.add(r.ID, p.String(), notAllFileTools)
		case slices.ContainsFunc(exceptions, func(e place) bool { return x.excepts(r, e, p) }):
			x.add(r.ID, p.String(), hasException)
		case !ok:
			x.add(r.ID, p.String(), noSpelling)
		case reads && !writes && !x.BlockWrites && !x.unwritable(p):
			x.add(r.ID, p.String(), stopsWrites)
		default:
			if reads {
				x.deny("Read(" + native + ")")
			}
			if writes {
				x.deny("Edit(" + native + ")")
			}
		}
	}
	if holdsCredentials(r) {
		x.usualSecrets(r)
	}
}

const (
	notAllFileTools = "left out, since Claude Code's path rules hold for all file tools and Bash, " +
		"and this rule does not"
	stopsWrites = "left out, since Claude Code would also stop writing there; " +
		"--block-writes exports it, which stops @ mentions too"
)

// unwritable reports whether a rule on all writes keeps the agent out of p.
func (x *exporter) unwritable(p place) bool {
	for _, r := range x.rules {
		confinesWrites := r.Kind == "path" && r.Access == "write" && r.Allow != nil && !r.AllowExcepts()
		// By default such a write is a question. For a file that may not be read, a refusal is a small price.
		keepsOut := r.AskOnce || cmp.Or(r.Unlisted, policy.Deny) == policy.Deny
		if !confinesWrites || !keepsOut || !coversAll(r, "Write", "Edit") {
			continue
		}
		allowed, _ := split(r.Allow)
		if !slices.ContainsFunc(placesOf(allowed...), func(open place) bool { return x.opens(open, p) }) {
			return true
		}
	}
	return false
}

func holdsCredentials(r *policy.Rule) bool { return r.Credentials != nil && *r.Credentials }

// opens reports whether an allow entry may let the agent write under p.
func (x *exporter) opens(open, p place) bool {
	// On this machine the home folder may lie in the project or a temp folder. The settings are for others too.
	known := x.Facts.Places
	_, homeInProject := fspath.Inside(filepath.ToSlash(known.Project), filepath.ToSlash(known.Home))
	isWholeProject := open == place{".", "."}
	holdsHomeHere := isWholeProject && homeInProject
	mayHoldHomeHere := holdsHomeHere || open.anchor == "{tmp}"
	if p.anchor == "~" && mayHoldHomeHere {
		return false
	}
	return mayShareFile(x.segments(open), x.segments(p))
}

// usualSecrets names the commonest files under the entries that have exceptions.
// Each is a single path, so the policy itself can be asked about it.
func (x *exporter) usualSecrets(r *policy.Rule) {
	for _, p := range placesOf("~/.ssh/id_{rsa,ecdsa,ed25519}", "./.env{,.local,.development,.production}") {
		folder := map[string]string{"~": x.Facts.Places.Home, ".": x.Facts.Places.Project}[p.anchor]
		file := folder + "/" + p.glob
		read := policy.Call{Tool: "Read", Input: `{"file_path":` + strictjson.Quote(file) + "}"}
		decision := x.Layers.Decide(read, x.Facts)
		// A folder named .env is a Python environment.
		if kind, _ := x.Facts.FS.Lstat(file); decision.Effect != policy.Deny || kind == policy.Folder {
			continue
		}
		if native, _ := p.native(); x.BlockWrites || x.unwritable(p) {
			x.deny("Read(" + native + ")")
		} else {
			x.add(r.ID, p.String(), stopsWrites)
		}
	}
}
