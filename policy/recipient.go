package policy

import (
	"errors"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/mailaddr"
	"hookpin/internal/parse/strictjson"
)

// A recipientPattern matches the two sides of an address apart, so that no star crosses the "@".
type recipientPattern struct {
	name, domain glob.Pattern
	isAddress    bool // if not, name is a channel or a domain
}

var errNotOneAddress = errors.New(`an entry is one bare address; write several as ["a@example.com", "b@example.com"]`)

func parseRecipientPattern(source string) (p recipientPattern, err error) {
	parts := mailaddr.Split(source)
	p.isAddress = parts.Domain != ""
	isBare := checkSingle(source) == nil && !strings.Contains(source, "<")
	if p.isAddress && !isBare {
		return p, errNotOneAddress
	}
	p.name, err = glob.Compile(parts.Name)
	if err == nil && p.isAddress {
		p.domain, err = glob.Compile(parts.Domain)
	}
	return p, err
}

func (p *recipientPattern) isEveryone() bool { return !p.isAddress && p.name.String() == "*" }

func (p *recipientPattern) covers(q *recipientPattern) bool {
	switch {
	case p.isEveryone():
		return true
	case p.isAddress != q.isAddress:
		return false
	case p.isAddress && !p.domain.Covers(&q.domain):
		return false
	}
	return p.name.Covers(&q.name)
}

func (p *recipientPattern) matches(r mailaddr.Recipient, aim aim) bool {
	switch {
	case p.isAddress:
		// Mail to pat+x@ reaches pat@.
		untagged, _, _ := strings.Cut(r.Name, "+")
		return r.Domain != "" && p.domain.Match(r.Domain) && p.matchesName(r.Name, untagged, aim)
	case r.Domain == "":
		// A chat server takes #general and general alike.
		return p.matchesName(r.Name, "#"+r.Name, aim)
	}
	// People write "@example.com" or "example.com" for the whole domain.
	isBareDomain := strings.Contains(p.name.String(), ".") && p.name.Match(r.Domain)
	return p.isEveryone() || p.name.Match("@"+r.Domain) || isBareDomain
}

// matchesName compares a name. Another spelling of it is enough to stop a recipient, but not to pass one.
func (p *recipientPattern) matchesName(name, otherSpelling string, aim aim) bool {
	if p.name.Match(name) {
		return true
	}
	return aim == toStop && p.name.Match(otherSpelling)
}

type recipientRule struct{ *lists[recipientPattern] }

func compileRecipient(r *Rule) (checker, error) {
	l, err := compileLists(r, grammar[recipientPattern]{parseRecipientPattern, (*recipientPattern).covers})
	return recipientRule{l}, err
}

func (c recipientRule) judgeCall(r activeRule, q *inquiry) (all ruling) {
	for recipient := range q.footprint.Recipients() {
		all.add(c.judgeRecipient(r, q, recipient))
	}
	if r.isRequired() && len(all.verdicts) == 0 {
		all.add(r.missing("a recipient"))
	}
	return all
}

func (c recipientRule) judgeArgument(r activeRule, q *inquiry, n strictjson.Node) (all ruling) {
	for _, recipient := range footprint.RecipientsIn(n) {
		all.add(c.judgeRecipient(r, q, recipient))
	}
	return all
}

func (c recipientRule) judgeRecipient(r activeRule, q *inquiry, to footprint.Recipient) Verdict {
	if to.Unreadable != "" {
		return c.unreadableValue(to.Unreadable).about("the recipient", to.Written)
	}
	match := func(p *recipientPattern, aim aim) bool { return p.matches(to.Recipient, aim) }
	return r.askOnce(q, c.lookUp(match).about("the recipient", to.Written), to.Name+"@"+to.Domain)
}
