package policy

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/mailaddr"
	"hookpin/internal/parse/strictjson"
)

// A recipientPattern matches the two sides of an address apart, so that no star crosses the "@".
type recipientPattern struct {
	name, domain glob.Pattern
	isAddress    bool
}

func parseRecipientPattern(source string) (p recipientPattern, err error) {
	r := mailaddr.Split(source)
	if r.Domain != "" && (checkSingle(source) != nil || strings.Contains(source, "<")) {
		return p, errors.New(`an entry is one bare address; write several as ["a@example.com", "b@example.com"]`)
	}
	if p.name, err = glob.Compile(r.Name); err == nil && r.Domain != "" {
		p.isAddress = true
		p.domain, err = glob.Compile(r.Domain)
	}
	return p, err
}

func (p *recipientPattern) covers(q *recipientPattern) bool {
	if !p.isAddress {
		return p.name.String() == "*" || !q.isAddress && p.name.Covers(&q.name)
	}
	return q.isAddress && p.name.Covers(&q.name) && p.domain.Covers(&q.domain)
}

func addressed(r mailaddr.Recipient) matcher[recipientPattern] {
	// Mail to pat+x@ reaches pat@, and a chat server takes #general and general alike.
	untagged, _, _ := strings.Cut(r.Name, "+")
	return func(p *recipientPattern, permits bool) bool {
		switch {
		case p.isAddress:
			return r.Domain != "" && p.domain.Match(r.Domain) && (p.name.Match(r.Name) || !permits && p.name.Match(untagged))
		case r.Domain == "":
			return p.name.Match(r.Name) || !permits && p.name.Match("#"+r.Name)
		}
		// People write "@example.com" or "example.com" for the whole domain.
		return p.name.String() == "*" || p.name.Match("@"+r.Domain) || p.name.Match(r.Domain) && strings.Contains(p.name.String(), ".")
	}
}

type recipientRule struct{ *lists[recipientPattern] }

func compileRecipient(r *Rule) (checker, error) {
	l, err := compileLists(r, grammar[recipientPattern]{parseRecipientPattern, (*recipientPattern).covers})
	return recipientRule{l}, err
}

func (r recipientRule) judge(q inquiry) {
	if len(q.args) > 0 {
		for n := range q.selected(false) {
			if !r.judgeValue(q, n) && !n.IsString() {
				q.say(r.unreadable("it holds no address"), "the recipient", n.Raw)
			}
		}
		return
	}
	found, onlyRecipients := false, remembering(namesOnlyRecipients)
	for n := range strictjson.Walk(gjson.Parse(q.Input)) {
		if n.IsKey || n.IsArray() || n.IsObject() || n.IsEmpty() {
			continue
		}
		switch {
		case onlyRecipients(n.Key()) && !isSetting(n):
			if found = true; !r.judgeValue(q, n) && !n.IsString() {
				q.say(r.unreadable("it is not text"), "the recipient", n.Raw)
			}
		case (holdsAddress(n) || strings.EqualFold(n.Key(), "address")) && slices.ContainsFunc(n.Keys, NamesRecipient):
			found = r.judgeValue(q, n) || found
		}
	}
	q.require(found, "a recipient")
}

// judgeValue judges the recipients in a string, or in the strings of an object
// that hold addresses, and reports whether there were any.
func (r recipientRule) judgeValue(q inquiry, n strictjson.Node) (found bool) {
	if n.IsObject() {
		for member := range strictjson.Walk(gjson.Parse(n.Raw)) {
			if holdsAddress(member) {
				found = r.judgeValue(q, member) || found
			}
		}
	}
	if !n.IsString() {
		return found
	}
	for recipient, err := range mailaddr.List(n.Text()) {
		if found = true; err != nil {
			q.say(r.unreadable(err.Error()), "the recipient", recipient.Written)
		} else {
			q.say(r.lookup(addressed(recipient)), "the recipient", recipient.Written)
		}
	}
	return found
}

// holdsAddress reports whether a string has an address, and is not a message's
// prose, its sender or the id of another message.
func holdsAddress(n strictjson.Node) bool {
	s := n.Str
	if !mailaddr.Mentioned(s) {
		return false
	}
	name := words(n.Key())
	if n.IsKey || len(name) == 0 {
		return true
	}
	for _, word := range name {
		switch word {
		case "body", "subject", "text", "html", "content", "comment", "description", "note", "query":
			return !strings.Contains(s, " ") || NamesRecipient(n.Key())
		case "message", "thread", "references":
			return NamesRecipient(n.Key())
		}
	}
	return !namesSender(name)
}

func namesSender(name []string) bool {
	return name[0] == "from" || name[0] == "sender" || name[0] == "in"
}

// isSetting tells the values that stand under names such as "to" and "email" and name nobody.
func isSetting(n strictjson.Node) bool {
	s := n.Text()
	isDate := len(s) >= 10 && s[4] == '-' && s[7] == '-' && strings.Trim(s, "0123456789-:+.TZ ") == ""
	return n.Raw == "true" || n.Raw == "false" || isDate
}

// namesOnlyRecipients reports whether every value of an argument so named is a recipient, address or not.
func namesOnlyRecipients(name string) bool {
	all := words(name)
	return len(all) == 1 && isRecipientWord(all[0]) || slices.Equal(all, []string{"channel", "id"})
}

// NamesRecipient reports whether an argument of this name is taken to hold recipients.
func NamesRecipient(name string) bool {
	all := words(name)
	if len(all) == 0 || namesSender(all) {
		return false
	}
	switch last := lastWord(name); last {
	case "id", "ids":
		return isRecipientWord(all[0]) && all[0] != "email" // an email's id names a message
	case "address", "addresses":
		return slices.ContainsFunc(all, isRecipientWord)
	default:
		return isRecipientWord(last)
	}
}

func isRecipientWord(word string) bool {
	switch strings.TrimSuffix(word, "s") {
	case "to", "cc", "bcc", "recipient", "attendee", "invitee", "guest", "participant", "assignee", "forward", "email", "mailto", "replyto", "channel":
		return true
	}
	return false
}
