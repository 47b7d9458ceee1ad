package audit

import (
	"net/netip"
	"slices"
	"strings"
)

// Concealed stands in the log for a name, or part of a host, that might be a secret or a payload.
const Concealed = "*"

// minSecret is the length of the shortest value that hookpin treats as a secret.
const minSecret = 12

// Conceal takes out each argument name, host and note for which holdsSecret is
// true. Append does so anyway for names that do not look like words; this
// catches a password that does. Short texts are not asked about.
func (e *Entry) Conceal(holdsSecret func(string) bool) {
	conceal := func(s string) string {
		if len(s) >= minSecret && holdsSecret(s) {
			return Concealed
		}
		return s
	}
	e.Note = conceal(e.Note)
	e.Hosts = mapItems(e.Hosts, conceal)
	e.Shape = renamed(e.Shape, conceal)
}

// concealOddNames needs no knowledge of secrets: the model chooses argument
// names and hosts, and can put in them whatever it has read.
func (e *Entry) concealOddNames() {
	secretSeen := slices.ContainsFunc(e.Rules, func(id string) bool { return strings.HasPrefix(id, "secret.") })
	conceal := func(name string) string {
		if len(name) >= minSecret && secretSeen {
			return Concealed
		}
		return LoggedName(name)
	}
	e.Shape = renamed(e.Shape, conceal)
	e.Hosts = mapItems(e.Hosts, func(host string) string { return shortHost(host, conceal) })
	slices.Sort(e.Hosts)
	e.Hosts = slices.Compact(e.Hosts)
}

// renamed keeps the first of the arguments that end up with one name.
func renamed(shape []Argument, rename func(string) string) []Argument {
	kept := make([]Argument, 0, len(shape))
	for _, argument := range shape[:min(len(shape), maxItems)] {
		argument.Name = rename(argument.Name)
		if !slices.ContainsFunc(kept, func(a Argument) bool { return a.Name == argument.Name }) {
			kept = append(kept, argument)
		}
	}
	return kept
}

// LoggedName returns an argument's name as the log has it.
func LoggedName(name string) string {
	if isWord(name) {
		return name
	}
	return Concealed
}

// isWord reports whether name reads like an identifier that a person chose.
func isWord(name string) bool {
	digits, capitals := 0, 0
	for _, c := range []byte(name) {
		switch {
		case isDigit(c):
			digits++
		case 'A' <= c && c <= 'Z':
			capitals++
		case !isLetter(c) && strings.IndexByte("_-.$", c) < 0:
			return false
		}
	}
	return len(name) < minSecret || len(name) <= 32 && digits <= 2 && capitals <= len(name)/4
}

// shortHost keeps a host's last two labels, and of those before them less than a secret's worth.
func shortHost(host string, conceal func(string) string) string {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.WithZone("").String()
	}
	labels := strings.Split(host, ".")
	room := minSecret
	for i, label := range slices.Backward(labels) {
		if i < len(labels)-2 {
			room -= len(label) + 1
		}
		if room < 0 || conceal(label) == Concealed {
			labels[i] = Concealed
			return strings.Join(labels[i:], ".")
		}
	}
	return host
}
