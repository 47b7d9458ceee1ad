package footprint

import (
	"iter"
	"slices"
	"strings"

	"hookpin/internal/parse/mailaddr"
	"hookpin/internal/parse/strictjson"
)

// A Recipient is a person or channel that a call sends to.
type Recipient struct {
	mailaddr.Recipient
	Unreadable string // why it is not known where the message would go, if it is not
}

// Recipients yields the recipients in the arguments that are named like them, at any depth.
func (f *Footprint) Recipients() iter.Seq[Recipient] {
	return func(yield func(Recipient) bool) {
		for n := range f.nodes {
			for _, recipient := range namedRecipients(n) {
				if !yield(recipient) {
					return
				}
			}
		}
	}
}

// namedRecipients returns the recipients in one value, if its keys say that it holds any.
func namedRecipients(n strictjson.Node) []Recipient {
	if n.IsKey || n.IsArray() || n.IsObject() || n.IsEmpty() {
		return nil
	}
	if namesOnlyRecipients(n.Key()) && !isSetting(n) {
		if !n.IsString() {
			return []Recipient{unreadableRecipient(n, "it is not text")}
		}
		return listedRecipients(n.Str)
	}
	// Under a name such as "attendees", the values that hold addresses count.
	isAddress := holdsAddress(n) || strings.EqualFold(n.Key(), "address")
	if isAddress && slices.ContainsFunc(n.Keys, NamesRecipient) {
		return listedRecipients(n.Str)
	}
	return nil
}

// RecipientsIn reads an argument as recipients: a list in a string, or an object with addresses in it.
func RecipientsIn(n strictjson.Node) (all []Recipient) {
	if n.IsString() {
		return listedRecipients(n.Str)
	}
	for member := range strictjson.Walk(n.Result) {
		if holdsAddress(member) {
			all = append(all, listedRecipients(member.Str)...)
		}
	}
	if all == nil {
		return []Recipient{unreadableRecipient(n, "it holds no address")}
	}
	return all
}

func listedRecipients(list string) (all []Recipient) {
	for parsed, err := range mailaddr.List(list) {
		recipient := Recipient{Recipient: parsed}
		if err != nil {
			recipient.Unreadable = err.Error()
		}
		all = append(all, recipient)
	}
	return all
}

func unreadableRecipient(n strictjson.Node, why string) Recipient {
	return Recipient{Recipient: mailaddr.Recipient{Written: n.Raw}, Unreadable: why}
}

// holdsAddress reports whether a string has an address, and is not a message's
// prose, its sender or the id of another message.
func holdsAddress(n strictjson.Node) bool {
	if !mailaddr.Mentioned(n.Str) {
		return false
	}
	words := wordsOf(n.Key())
	if n.IsKey || len(words) == 0 {
		return true
	}
	for _, word := range words {
		switch {
		case slices.Contains(proseWords, word):
			isBareAddress := !strings.Contains(n.Str, " ")
			return isBareAddress || NamesRecipient(n.Key())
		case slices.Contains(messageIDWords, word):
			return NamesRecipient(n.Key())
		}
	}
	return !slices.Contains(senderWords, words[0])
}

// isSetting tells the values that stand under names such as "to" and "email" and name nobody.
func isSetting(n strictjson.Node) bool { return n.IsBool() || isDate(n.Text()) }

// isDate reports whether s starts like 2030-01-31, and has only what a date and time may have.
func isDate(s string) bool {
	hasDashes := len(s) >= len("2030-01-31") && s[4] == '-' && s[7] == '-'
	return hasDashes && strings.Trim(s, "0123456789-:+.TZ ") == ""
}
