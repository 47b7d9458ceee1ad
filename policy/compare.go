package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Direction says what a difference does to the answers of a policy.
type Direction uint8

// The directions, in the order in which a reviewer should read them.
const (
	Loosens   Direction = iota
	MayLoosen           // it depends on the calls, or on the other layers
	Tightens
	Neutral
)

// A Difference is one way in which two policies differ in meaning.
type Difference struct {
	Direction Direction
	ID        string   // of a rule or a test, or else "pins", "servers" or "policy"
	Summary   string   // it holds no text of either policy
	Values    []string // the entries or texts that it is about
	Place     Place    // without a line if it is in the earlier policy; zero if it is not known

	locate func() Place
}

// maxLocated bounds the differences that get a Place, since finding a line parses the file again.
const maxLocated = 100

// Compare returns how after differs from before in meaning, with what loosens first. Either may be nil.
//
// It compares each rule as it stands once the built-in rules and the files in extends have been added up.
// If some call gets a milder answer, there is a difference that loosens or may loosen. The reverse does not hold:
// another rule may still stop what one rule now lets pass.
func Compare(before, after *Policy) []Difference {
	before, after = cmp.Or(before, &Policy{}), cmp.Or(after, &Policy{})
	all := slices.Concat(
		compareTop(before, after), compareRules(before, after),
		comparePins(before, after), compareServers(before, after), compareTests(before, after),
	)
	slices.SortStableFunc(all, func(a, b Difference) int { return cmp.Compare(a.Direction, b.Direction) })
	for i, d := range all[:min(len(all), maxLocated)] {
		all[i].Place = d.locate()
	}
	return all
}

// A comparison collects the differences in one table.
type comparison struct {
	id string
	// These find a key, or one of its entries, in the two policies.
	before, after func(key, entry string) Place

	found []Difference
}

func compareTable(id string, before, after *Policy) *comparison {
	return &comparison{
		id:     id,
		before: func(key, _ string) Place { return before.Where(id, key) },
		after:  func(key, _ string) Place { return after.Where(id, key) },
	}
}

// note records a difference that shows at a key of the later policy.
func (c *comparison) note(d Direction, key, summary string, values ...string) {
	locate := func() Place { return c.after(key, firstOf(values)) }
	c.found = append(c.found, Difference{Direction: d, ID: c.id, Summary: summary, Values: values, locate: locate})
}

// noteLoss is note for what only the earlier policy has.
func (c *comparison) noteLoss(d Direction, key, summary string, values ...string) {
	c.note(d, key, summary, values...)
	c.found[len(c.found)-1].locate = func() Place { return Place{File: c.before(key, firstOf(values)).File} }
}

func firstOf(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// setting compares a key whose value is a word or a number.
func (c *comparison) setting(key, before, after string, d Direction) {
	if before != after {
		c.note(d, key, fmt.Sprintf("%s goes from %s to %s", key, before, after))
	}
}

// flag compares a key that is true or false. on and off are the directions of switching it.
func (c *comparison) flag(key string, before, after bool, on, off Direction) {
	if !after {
		on = off
	}
	c.setting(key, fmt.Sprint(before), fmt.Sprint(after), on)
}

func (c *comparison) effect(key string, before, after Effect) {
	c.setting(key, before.String(), after.String(), loosensIf(after < before))
}

func loosensIf(isMilder bool) Direction {
	if isMilder {
		return Loosens
	}
	return Tightens
}

func compareTop(before, after *Policy) []Difference {
	c := comparison{id: "policy", after: func(key, _ string) Place { return after.Where(key, "") }}
	approves := slices.ContainsFunc(after.Rules(), func(r *Rule) bool { return len(r.Approve) > 0 })
	switch {
	case after.Audit && !before.Audit:
		c.note(Loosens, "mode", "mode goes from enforce to audit, so nothing is stopped")
	case before.Audit && !after.Audit && approves:
		c.note(MayLoosen, "mode", "mode goes from audit to enforce, so its approve entries begin to skip the prompt")
	case before.Audit && !after.Audit:
		c.note(Tightens, "mode", "mode goes from audit to enforce")
	}
	c.flag("trust_approvals", before.TrustApprovals, after.TrustApprovals, Loosens, Tightens)
	return c.found
}

// tableIsRemoved is said of [tools] and [pins], whose strict defaults hold only where no layer has the table.
const tableIsRemoved = "the table is removed, so a user's or an organisation's decides alone"

func comparePins(before, after *Policy) []Difference {
	c := compareTable(pinsRule, before, after)
	if before.Pins != nil && after.Pins == nil {
		c.noteLoss(MayLoosen, "", tableIsRemoved)
	}
	was, is := cmp.Or(before.Pins, &Pins{}), cmp.Or(after.Pins, &Pins{})
	c.effect("unpinned", cmp.Or(was.Unpinned, Deny), cmp.Or(is.Unpinned, Deny))
	c.effect("changed", cmp.Or(was.Changed, Deny), cmp.Or(is.Changed, Deny))
	c.effect("unverified", cmp.Or(was.Unverified, Deny), cmp.Or(is.Unverified, Deny))
	c.list("skip", was.Skip, is.Skip, passing)

	wasTime, isTime := cmp.Or(was.Timeout, defaultPinTimeout), cmp.Or(is.Timeout, defaultPinTimeout)
	direction := Neutral
	if isTime < wasTime && cmp.Or(is.Unverified, Deny) != Deny {
		direction = MayLoosen // a server that has changed may now count as only unverified
	}
	c.setting("timeout", wasTime.String(), isTime.String(), direction)
	return c.found
}

func compareServers(before, after *Policy) []Difference {
	c := compareTable(serversRule, before, after)
	was, is := cmp.Or(before.Servers, &Servers{}), cmp.Or(after.Servers, &Servers{})
	switch {
	case was.Allow != nil && is.Allow == nil:
		c.noteLoss(Loosens, "allow", allowListIsRemoved)
	case was.Allow == nil && is.Allow != nil:
		c.note(Tightens, "allow", allowListIsNew, spellServers(is.Allow)...)
	default:
		c.list("allow", spellServers(was.Allow), spellServers(is.Allow), passing)
	}
	c.list("deny", spellServers(was.Deny), spellServers(is.Deny), stopping)
	// A group that gains a name counts as one that is lost and one that is gained.
	c.list("apart", spellGroups(was.Apart), spellGroups(is.Apart), listRole{grows: Tightens, shrinks: MayLoosen})
	return c.found
}

// spellList writes texts as a policy does: ["a", "b"].
func spellList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func spellServers(entries []ServerEntry) (texts []string) {
	for _, e := range entries {
		switch {
		case e.Name != "":
			texts = append(texts, "name "+e.Name)
		case e.URL != "":
			texts = append(texts, "url "+e.URL)
		default:
			texts = append(texts, "command "+spellList(e.Command))
		}
	}
	return texts
}

// spellGroups also tells equal groups apart, since a group that stands twice keeps its own servers apart.
func spellGroups(groups [][]string) (texts []string) {
	seen := map[string]bool{}
	for _, group := range groups {
		text := spellList(sortedSet(group))
		if seen[text] {
			texts = append(texts, text+" again")
		}
		seen[text] = true
		texts = append(texts, text)
	}
	return texts
}

// compareTests goes by what the tests ask, so one that only gets another name is no difference.
func compareTests(before, after *Policy) (found []Difference) {
	was, is := testsByMeaning(before), testsByMeaning(after)
	rewritten := map[string]string{} // the meaning of each new test, by its name
	for meaning, name := range is {
		if was[meaning] == "" {
			rewritten[name] = meaning
		}
	}
	for _, meaning := range slices.Sorted(maps.Keys(was)) {
		name := was[meaning]
		c := compareTable(name, before, after)
		switch {
		case is[meaning] != "":
		case rewritten[name] != "":
			c.note(MayLoosen, "", "the test goes from the first of these to the second", meaning, rewritten[name])
			delete(rewritten, name)
		default:
			c.noteLoss(Loosens, "", "the test is removed", meaning)
		}
		found = append(found, c.found...)
	}
	for _, name := range slices.Sorted(maps.Keys(rewritten)) {
		c := compareTable(name, before, after)
		c.note(Neutral, "", "the test is added", rewritten[name])
		found = append(found, c.found...)
	}
	return found
}

// testsByMeaning returns the name of each test, by a text that holds all else about it.
func testsByMeaning(p *Policy) map[string]string {
	names := map[string]string{}
	for _, t := range p.tests {
		var calls []string
		for _, written := range t.calls {
			call, _ := readTestCall(written) // "hookpin test" reports an input that is not JSON
			if call.Cwd != "" {
				call.Input += " in " + call.Cwd
			}
			calls = append(calls, call.Tool+" "+call.Input)
		}
		want := strings.TrimSuffix(t.test.Want.String()+" by "+t.test.Rule, " by ")
		names[want+": "+strings.Join(calls, " after ")] = t.test.Name
	}
	return names
}
