package allow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/tomledit"
	"hookpin/policy"
)

// An edit adds one entry to one list.
type edit struct {
	rule        *policy.Rule
	list, entry string
	cancels     string // the entry that it leaves nothing of, if any
}

func (e edit) String() string {
	return fmt.Sprintf("add %s to %s in [%s]", tomledit.Quote(e.entry), e.list, e.rule.ID)
}

func (e edit) keys() []string { return append(strings.SplitN(e.rule.ID, ".", 2), e.list) }

// guards are the rules that protect hookpin itself. Those with guards_policy do too.
var guards = []string{"path.guard", "command.guard"}

// editFor returns the edit that lifts one objection of a rule, which is nil for an objection without one.
// An error tells the person why there is no such edit, and what would help.
func editFor(v policy.Verdict, rule *policy.Rule, places policy.Places) (edit, error) {
	if rule == nil {
		return edit{}, errors.New(remedyWithoutRule(v))
	}
	if remedy := remedyWithoutEntry(v, rule); remedy != "" {
		return edit{}, errors.New(remedy)
	}
	e := edit{rule: rule, list: "allow"}
	var err error
	e.entry, err = entryFor(v, rule, places)
	if err != nil {
		return edit{}, fmt.Errorf("%w; have the call spelled another way, or edit [%s] by hand", err, rule.ID)
	}
	if e.entry == v.Entry {
		e.cancels = v.Entry
	}
	// An allow entry does not outrank ask and deny. On most rules, a new allow list would also deny all else.
	takesAllowAsException := rule.Builtin && rule.AllowExcepts()
	if isListed(v) && !takesAllowAsException {
		e.list = v.Key
		e.entry = "!" + e.entry
	}
	return e, nil
}

func isListed(v policy.Verdict) bool   { return v.Key == "ask" || v.Key == "deny" }
func isUnlisted(v policy.Verdict) bool { return v.Key == "unlisted" || v.Key == "unlisted_builtin" }
func isSet(flag *bool) bool            { return flag != nil && *flag }

// remedyWithoutRule says what helps against an objection that comes from no table of lists.
func remedyWithoutRule(v policy.Verdict) string {
	switch v.Rule {
	case "pins":
		return fmt.Sprintf(`review the server with "hookpin pin"; or, to leave it unchecked, add %s to skip in [pins]`,
			tomledit.Quote(v.Value))
	case "servers":
		return "by hand, change " + v.Key + " in [servers]"
	case "shell":
		return "no entry covers a script that cannot be read; have each program and command spelled out"
	case "policy":
		return `repair the policy; "hookpin test" checks it`
	case policy.InputRule:
		return "the call was not well formed, and no policy lets such a call pass"
	}
	return "the policy no longer has this rule; try the call again"
}

// remedyWithoutEntry says what helps where no entry can, or may, lift an objection. Otherwise it returns nothing.
func remedyWithoutEntry(v policy.Verdict, rule *policy.Rule) string {
	table := "[" + rule.ID + "]"
	byHand := func(change string) string { return change + " in " + table + " by hand" }
	switch {
	case slices.Contains(guards, rule.ID), isSet(rule.GuardsPolicy):
		return `"hookpin allow" never loosens ` + table + `, which guards the guard; answer each of its questions`
	case isSet(rule.Credentials):
		return `"hookpin allow" never opens credentials; if this file holds none, edit ` + table + " by hand"
	case rule.Kind == "secret":
		return `"hookpin allow" never lets a secret out; if that is no secret, ` + byHand("add its name to allow")
	case rule.Kind == "size":
		return "have less sent, or " + byHand("raise max")
	case rule.Kind == "rate":
		return "wait, start a new session, or " + byHand("raise max")
	case rule.Kind == "flow":
		return "start a new session, or " + byHand("take the tool out of outbound")
	case v.Key == "keep":
		return "no entry lets the agent remove this folder; if you mean to, do it in your own terminal"
	case strings.HasPrefix(v.Problem, footprint.NotKnown):
		return "have the value spelled out, or " + byHand(`set unknown = "allow"`)
	case v.Key == "":
		return "no entry matches a value that cannot be read; have it spelled plainly"
	case !isListed(v) && !isUnlisted(v):
		return byHand("change " + v.Key)
	}
	return ""
}

// longestValue bounds what becomes an entry. A person could not check a longer one.
const longestValue = 500

// entryFor returns the entry that matches the value of an objection.
func entryFor(v policy.Verdict, rule *policy.Rule, places policy.Places) (entry string, err error) {
	value := valueOf(v, rule)
	switch {
	case v.Match == "" || len(secret.Masks(value)) > 0:
		return "", errors.New("its value holds a secret, and was not kept")
	case len(value) > longestValue:
		return "", errors.New("its value is too long for an entry")
	case isDamaged(value):
		return "", errNoEntry
	}
	switch rule.Kind {
	case "tools":
		entry, err = toolEntry(value)
	case "path":
		entry, err = pathEntry(value, places.OS)
	case "url":
		entry, err = urlEntry(v, rule)
	case "recipient":
		entry, err = recipientEntry(value)
	case "command":
		entry, err = commandEntry(value)
	case "value":
		entry = valueEntry(value)
	default:
		err = errNoEntry
	}
	if hasHidden(entry) {
		return "", errors.New("its value holds a line end or a hidden character")
	}
	return entry, err
}

// valueOf returns what an objection is about. For a command, Match has only the program.
func valueOf(v policy.Verdict, rule *policy.Rule) string {
	if rule.Kind == "command" {
		return v.Value
	}
	return v.Match
}

// RuleOf returns the rule that gave a verdict, or nil if no table of lists did, as for [pins].
func RuleOf(v policy.Verdict, rules []policy.LayerRule) (found *policy.Rule) {
	for _, r := range rules {
		// Since an older verdict, a new policy file may have moved a built-in rule to another layer.
		switch {
		case r.ID == v.Rule && r.Scope == v.Scope:
			return r.Rule
		case r.ID == v.Rule:
			found = r.Rule
		}
	}
	return found
}
