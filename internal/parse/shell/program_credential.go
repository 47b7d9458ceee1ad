package shell

import (
	"slices"
	"strings"
)

// printsCredential reports whether the table says so, and the program is not asked for its manual.
func (r *invocation) printsCredential() bool {
	if !r.has(traitCredential) {
		return false
	}
	isHelp := func(v value) bool { return v.text == "--help" || v.text == "-help" || v.text == "help" }
	return !slices.ContainsFunc(r.argv[1:], isHelp)
}

// credential returns the origin of a credential that the program prints. It is named by
// the program and its subcommands.
func (r *invocation) credential() *origin {
	words := []string{r.cmd.Program}
	for _, x := range r.cmd.args {
		if x.isSubcommand {
			words = append(words, starForHoles(x.text))
		}
	}
	r.metCredential = true
	return &origin{credential: strings.Join(words, " "), setup: r.spec.prints == outputSetup}
}

// wholeEnvironment returns what env prints: unknown text that holds every variable.
// Of those that the script has given a credential, it holds the ones that isListed takes.
func (a *analyzer) wholeEnvironment(isListed func(*binding) bool) value {
	from := &origin{wholeEnv: true}
	if !a.metCredential {
		return unknownFrom(from)
	}
	a.spend(len(a.vars))
	from = from.and(a.loaded)
	for name, bindings := range a.vars {
		for _, b := range bindings {
			if b != nil && name != keyOutput && isListed(b) {
				from = from.and(a.credentialsIn(originOfAll(b.items)))
			}
		}
	}
	return unknownFrom(from)
}

func isExported(b *binding) bool { return b.exported }

func isAnyBinding(*binding) bool { return true }

// load follows unseen text that sets variables, as in eval "$(aws configure export-credentials)".
func (a *analyzer) load(text value) {
	a.setUnseen = true
	if a.metCredential {
		a.loaded = a.loaded.and(a.credentialsIn(text.from))
	}
}

// credentialsIn returns an origin of only the credentials that a value holds.
func (a *analyzer) credentialsIn(from *origin) (only *origin) {
	for _, name := range a.sourcesOf(from, heldOnly).credentials {
		only = only.and(&origin{credential: name})
	}
	return only
}
