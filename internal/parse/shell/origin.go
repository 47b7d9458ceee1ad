package shell

import (
	"slices"
	"strings"
)

// origin records what flowed into a value, so that a secret is still noticed
// after base64 or jq. It is a tree: a leaf is one source, and any other node joins
// two origins without copying them. A nil origin is empty.
type origin struct {
	variable   string // an environment variable
	text       string // literal text
	credential string // a command that prints one, such as "gh auth token"
	folder     string // the folderKey of a Tree that was read
	wholeEnv   bool   // every environment variable
	setup      bool   // the value is all a program's own shell set-up, as ssh-agent prints
	download   bool   // what another machine has sent

	// consumed marks the output of a program that took what is below for its own use.
	// What `deploy --token $T` prints is unlikely to hold the token.
	consumed bool

	left, right *origin
}

// downloaded returns unknown text that another machine has sent.
func downloaded() value { return unknownFrom(&origin{download: true}) }

// and returns the origin of something that was made from both o and other.
func (o *origin) and(other *origin) *origin {
	switch {
	case o == nil || o == other:
		return other
	case other == nil:
		return o
	}
	return &origin{left: o, right: other}
}

// originOfAll returns the origin of something that was made from all of values.
func originOfAll(values []value) (from *origin) {
	for _, v := range values {
		from = from.and(v.asOrigin())
	}
	return from
}

// sources is the leaves of an origin.
type sources struct {
	texts, variables, credentials, folders []string
	wholeEnv, download                     bool
}

// reach says how much of an origin counts.
type reach uint8

const (
	heldOnly     reach = iota // what the value is likely to hold
	alsoConsumed              // and what any program was handed on the way to it
)

func (a *analyzer) sourcesOf(from *origin, counts reach) (all sources) {
	seen := map[*origin]bool{}
	stack := []*origin{from}
	for len(stack) > 0 {
		if !a.spend(1) {
			break
		}
		o := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if o == nil || seen[o] {
			continue
		}
		seen[o] = true
		if !o.consumed || counts == alsoConsumed {
			stack = append(stack, o.right, o.left)
		}

		all.wholeEnv = all.wholeEnv || o.wholeEnv
		all.download = all.download || o.download
		all.variables = append(all.variables, o.variable)
		all.credentials = append(all.credentials, o.credential)
		all.folders = append(all.folders, o.folder)
		if o.text == "" {
			continue
		}
		if a.spendOn(o.text) {
			all.texts = append(all.texts, strings.Split(o.text, hole)...)
		}
	}
	all.variables = distinctNames(all.variables)
	all.credentials = distinctNames(all.credentials)
	all.folders = distinctNames(all.folders)
	return all
}

// distinctNames sorts names, and drops those that are empty or repeated.
func distinctNames(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	return slices.Compact(names)
}
