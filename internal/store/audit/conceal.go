package audit

import (
	"net/netip"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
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

// concealOddNames takes out the argument names and host labels that could be secrets, whether or not
// they are known ones. The model chooses both, and can put in them whatever it has read.
func (e *Entry) concealOddNames() {
	secretSeen := e.RuleOfKind("secret") != ""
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

// renamed returns shape with each argument renamed. Of those that end up with one name, it keeps the first.
func renamed(shape Shape, rename func(string) string) Shape {
	var result Shape
	for _, argument := range firstItems(shape) {
		argument.Name = rename(argument.Name)
		sameName := func(other Argument) bool { return other.Name == argument.Name }
		if !slices.ContainsFunc(result, sameName) {
			result = append(result, argument)
		}
	}
	return result
}

// LoggedName returns an argument's name as the log has it.
func LoggedName(name string) string {
	if isWord(name) {
		return name
	}
	return Concealed
}

// A name that is long enough to be a secret passes for an identifier only within these bounds.
const (
	maxWordLength       = 32
	maxWordDigits       = 2 // as in content_base64
	minLengthPerCapital = 4 // as in dangerouslyDisableSandbox
)

// isWord reports whether name reads like an identifier that a person chose.
func isWord(name string) bool {
	var digits, capitals int
	for _, c := range []byte(name) {
		switch {
		case spelling.IsDigit(c):
			digits++
		case spelling.IsUpper(c):
			capitals++
		case !spelling.IsLetter(c) && strings.IndexByte("_-.$", c) < 0:
			return false
		}
	}
	if len(name) < minSecret {
		return true
	}
	return len(name) <= maxWordLength && digits <= maxWordDigits && capitals <= len(name)/minLengthPerCapital
}

// shortHost keeps a host's last two labels, and of those before them less than a secret's worth.
// The first label from the right that does not fit, or that conceal takes out, ends it: "*.example.com".
func shortHost(host string, conceal func(string) string) string {
	const domainLabels = 2
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.WithZone("").String() // a zone can be any text
	}
	labels := strings.Split(host, ".")
	room := minSecret
	for i, label := range slices.Backward(labels) {
		if i < len(labels)-domainLabels {
			room -= len(label) + len(".")
		}
		if room < 0 || conceal(label) == Concealed {
			labels[i] = Concealed
			return strings.Join(labels[i:], ".")
		}
	}
	return host
}
