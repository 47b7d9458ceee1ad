package policy

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
)

// rulesInForce returns the rules that are switched on in p's layer, built-in ones too, by id.
func (p *Policy) rulesInForce() map[string]*Rule {
	rules := map[string]*Rule{"tools": cmp.Or(p.tools, defaultTools()).Rule}
	for _, r := range builtins().rules {
		rules[r.ID] = r.Rule
	}
	for _, r := range p.rules {
		if builtin := rules[r.ID]; builtin != nil {
			rules[r.ID] = builtin.plus(r.Rule)
		} else {
			rules[r.ID] = r.Rule
		}
	}
	maps.DeleteFunc(rules, func(_ string, r *Rule) bool { return r.Disabled() })
	return rules
}

func compareRules(before, after *Policy) (found []Difference) {
	was, is := before.rulesInForce(), after.rulesInForce()
	renamed := findRenamed(was, is)
	for _, id := range sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))) {
		c := compareTable(id, before, after)
		switch {
		case was[id] != nil && is[id] != nil:
			c.rule(was[id], is[id])
		case is[id] != nil && renamed[id] != "":
			c.note(Neutral, "", "it is the same rule under another name", renamed[id])
		case is[id] != nil:
			c.newRule(is[id])
		case renamed[id] != "":
		case findRule(after.rules, id) != nil:
			c.note(Loosens, "enabled", "the rule is switched off")
		default:
			c.noteLoss(Loosens, "", "the rule is removed", was[id].spelledOut()...)
		}
		if id == "tools" && before.tools != nil && after.tools == nil {
			c.noteLoss(MayLoosen, "", tableIsRemoved)
		}
		found = append(found, c.found...)
	}
	return found
}

// findRenamed pairs the rules that only one side has and that say the same. Each id of a pair leads to the other.
func findRenamed(was, is map[string]*Rule) map[string]string {
	meaning := func(r *Rule) string { return fmt.Sprintf("%s %q", r.Kind, r.spelledOut()) }
	gone := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(was)) {
		if r := was[id]; is[id] == nil && len(r.written()) == 1 && !r.Builtin {
			gone[meaning(r)] = id
		}
	}
	pairs := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(is)) {
		if was[id] != nil || len(is[id].written()) > 1 {
			continue
		}
		if old := gone[meaning(is[id])]; old != "" {
			pairs[id], pairs[old] = old, id
		}
	}
	return pairs
}

// spelledOut returns a line for each key that the rule sets.
func (r *Rule) spelledOut() (lines []string) {
	for key, list := range map[string][]string{
		"tools": r.Tools, "args": r.Args, "allow": r.Allow, "approve": r.Approve, "ask": r.Ask, "deny": r.Deny,
		"keep": r.Keep, "patterns": r.Patterns, "strip": r.Strip, "redact": r.Redact,
		"private": r.Private, "private_paths": r.PrivatePaths, "untrusted": r.Untrusted, "outbound": r.Outbound,
	} {
		if list != nil {
			lines = append(lines, key+" = "+spellList(sortedSet(list)))
		}
	}
	for key, flag := range map[string]*bool{
		"required": r.Required, "credentials": r.Credentials, "guards_policy": r.GuardsPolicy,
		"added_folders": r.AddedFolders, "network_only": r.NetworkOnly, "round_trips": r.RoundTrips,
	} {
		if isTrue(flag) {
			lines = append(lines, key+" = true")
		}
	}
	for key, number := range map[string]*float64{"min": r.Min, "max": r.Max} {
		if number != nil {
			lines = append(lines, key+" = "+formatNumber(*number))
		}
	}
	words := map[string]string{"reason": r.Reason, "instead": r.Instead, "access": r.Access, "max": r.Limit}
	for key, effect := range map[string]Effect{"unknown": r.Unknown, "effect": r.Effect} {
		if effect != 0 {
			words[key] = effect.String()
		}
	}
	if r.Unlisted != 0 {
		words["unlisted"] = r.unlistedWord()
	}
	for key, word := range words {
		if word != "" {
			lines = append(lines, fmt.Sprintf("%s = %q", key, word))
		}
	}
	slices.Sort(lines)
	return lines
}

// grants reports whether a rule can make an answer milder than it would be without the rule:
// approve skips Claude Code's prompt, and a host that a url rule allows may be given a secret unasked.
func (r *Rule) grants() bool { return len(r.Approve) > 0 || r.vouchesForHosts() }

func (r *Rule) vouchesForHosts() bool { return r.Kind == "url" && len(r.Allow) > 0 }

func (c *comparison) newRule(r *Rule) {
	switch {
	case len(r.Approve) > 0:
		c.note(Loosens, "approve", "the rule is added, and what it approves skips the prompt", r.spelledOut()...)
	case r.vouchesForHosts():
		c.note(MayLoosen, "allow", "the rule is added, and "+hostsGetSecrets, r.spelledOut()...)
	case r.Builtin:
		c.note(Tightens, "", "the built-in rule is switched on again")
	default:
		c.note(Tightens, "", "the rule is added", r.spelledOut()...)
	}
}

const hostsGetSecrets = "a host that it allows may be given a secret variable without a question"

// rule compares every key of a rule that is in force on both sides.
func (c *comparison) rule(was, is *Rule) {
	c.before, c.after = was.writtenAt, is.writtenAt
	c.coverage(was, is)
	c.verdictLists(was, is)
	c.effects(was, is)
	c.limits(was, is)
	c.flowSteps(was, is)
	c.list("keep", was.Keep, is.Keep, stopping)
	c.list("private_paths", was.PrivatePaths, is.PrivatePaths, stopping)
	c.list("patterns", was.Patterns, is.Patterns, stopping)
	c.list("strip", was.Strip, is.Strip, stopping)
	c.list("redact", was.Redact, is.Redact, stopping)

	c.flag("required", isTrue(was.Required), isTrue(is.Required), Tightens, Loosens)
	c.flag("added_folders", isTrue(was.AddedFolders), isTrue(is.AddedFolders), Loosens, Tightens)
	c.flag("round_trips", isTrue(was.RoundTrips), isTrue(is.RoundTrips), Loosens, Tightens)
	// Each of these three brings some objections and takes others away.
	c.flag("credentials", isTrue(was.Credentials), isTrue(is.Credentials), MayLoosen, Loosens)
	c.flag("guards_policy", isTrue(was.GuardsPolicy), isTrue(is.GuardsPolicy), MayLoosen, Loosens)
	c.flag("network_only", isTrue(was.NetworkOnly), isTrue(is.NetworkOnly), Loosens, MayLoosen)

	if was.Reason != is.Reason {
		c.note(Neutral, "reason", "reason, which the model reads, is now", fmt.Sprintf("%q", is.Reason))
	}
	if was.Instead != is.Instead {
		c.note(Neutral, "instead", "instead, which the model reads, is now", fmt.Sprintf("%q", is.Instead))
	}
}

// writtenAt is Where, but names no place among the built-in rules.
func (r *Rule) writtenAt(key, entry string) Place {
	if place := r.Where(key, entry); place.File != builtins().sources[0].Name {
		return place
	}
	return Place{}
}

// coverage compares the keys that say which calls and values a rule judges.
func (c *comparison) coverage(was, is *Rule) {
	widens := Tightens
	if is.grants() {
		widens = MayLoosen
	}
	tools := func(r *Rule) []string {
		if r.Tools == nil {
			return []string{"*"}
		}
		return r.Tools
	}
	c.toolList("tools", tools(was), tools(is), widens)

	args := func(r *Rule) []string {
		if r.takesOwnValues() {
			return append([]string{"(all that the kind finds by itself)"}, r.Args...)
		}
		return r.Args
	}
	c.list("args", args(was), args(is), listRole{grows: widens, shrinks: Loosens})

	wasAccess, isAccess := cmp.Or(was.Access, "any"), cmp.Or(is.Access, "any")
	addsWrites := wasAccess == "remove" && isAccess == "write"
	c.setting("access", wasAccess, isAccess, loosensIf(isAccess != "any" && !addsWrites))
}

// verdictLists compares allow, approve, ask and deny.
func (c *comparison) verdictLists(was, is *Rule) {
	allow, approve, ask, deny := passing, passing, stopping, stopping
	if was.unlistedEffect() == Deny || was.UnlistedBuiltin == Deny {
		ask.grows = MayLoosen // what was denied as unlisted is now only asked about
	}
	if was.Kind == "tools" {
		allow.hadAlready = coveredBy(was.Allow, was.Approve)
		approve.hadAlready = coveredBy(was.Approve)
		ask.hasStill = coveredBy(is.Ask, is.Deny)
		deny.hasStill = coveredBy(is.Deny)
		if !asksAboutDeniedTools(was, is) {
			ask.grows = Tightens
		}
	}
	switch {
	case was.listsAllowed() && !is.listsAllowed():
		c.noteLoss(Loosens, "allow", allowListIsRemoved)
	case was.listsAllowed() || !is.listsAllowed():
		c.list("allow", was.Allow, is.Allow, allow)
	case is.vouchesForHosts():
		c.note(MayLoosen, "allow", allowListIsNew+", and "+hostsGetSecrets, sortedSet(is.Allow)...)
	default:
		c.note(Tightens, "allow", allowListIsNew, sortedSet(is.Allow)...)
	}
	c.list("approve", was.Approve, is.Approve, approve)
	c.list("ask", was.Ask, is.Ask, ask)
	c.list("deny", was.Deny, is.Deny, deny)
	for key := range denyList + 1 {
		c.reach(key, was, is)
	}
}

// asksAboutDeniedTools reports whether the ask list of [tools] may grow by a tool that was denied as unlisted.
func asksAboutDeniedTools(was, is *Rule) bool {
	wasListed := coveredBy(was.Allow, was.Approve, was.Ask)
	wasDenied := func(entry string) bool {
		start, _ := glob.Ends(entry)
		const prefix = "mcp__"
		mayBeMCP := strings.HasPrefix(start, prefix[:min(len(start), len(prefix))])
		neededListing := mayBeMCP || was.UnlistedBuiltin == Deny
		return neededListing && !wasListed(entry)
	}
	gained, _ := splitExceptions(lacking(is.Ask, was.Ask))
	_, lostExceptions := splitExceptions(lacking(was.Ask, is.Ask))
	return lostExceptions != nil || slices.ContainsFunc(gained, wasDenied)
}

func (r *Rule) unlistedWord() string {
	if r.AskOnce {
		return "ask-once"
	}
	return cmp.Or(r.Unlisted, Deny).String()
}

// effects compares the keys whose value is an answer.
func (c *comparison) effects(was, is *Rule) {
	mildestFirst := []string{"allow", "ask-once", "ask", "deny"}
	isMilder := slices.Index(mildestFirst, is.unlistedWord()) < slices.Index(mildestFirst, was.unlistedWord())
	c.setting("unlisted", was.unlistedWord(), is.unlistedWord(), loosensIf(isMilder))
	c.effect("unlisted_builtin", cmp.Or(was.UnlistedBuiltin, Allow), cmp.Or(is.UnlistedBuiltin, Allow))
	if was.Unknown != 0 || is.Unknown != 0 { // otherwise it follows unlisted
		c.effect("unknown", cmp.Or(was.Unknown, was.unlistedEffect()), cmp.Or(is.Unknown, is.unlistedEffect()))
	}
	usual := Deny
	if is.Kind == "flow" {
		usual = Ask
	}
	c.effect("effect", cmp.Or(was.Effect, usual), cmp.Or(is.Effect, usual))
}

func (c *comparison) limits(was, is *Rule) {
	orNone := func(limit *float64, none float64) float64 { return *cmp.Or(limit, &none) }
	number := func(key string, before, after float64, isMilder bool) {
		spelling := strings.NewReplacer("+Inf", "no limit", "-Inf", "no limit")
		from, to := spelling.Replace(formatNumber(before)), spelling.Replace(formatNumber(after))
		c.setting(key, from, to, loosensIf(isMilder))
	}
	wasMin, isMin := orNone(was.Min, math.Inf(-1)), orNone(is.Min, math.Inf(-1))
	number("min", wasMin, isMin, isMin < wasMin)
	wasMax, isMax := orNone(was.Max, math.Inf(1)), orNone(is.Max, math.Inf(1))
	number("max", wasMax, isMax, isMax > wasMax)

	wasAmount, wasSeconds := was.limit()
	isAmount, isSeconds := is.limit()
	if wasAmount != isAmount || wasSeconds != isSeconds {
		isMilder := isAmount > wasAmount || isSeconds < wasSeconds
		c.setting("max", cmp.Or(was.Limit, "no limit"), cmp.Or(is.Limit, "no limit"), loosensIf(isMilder))
	}
}

// limit returns the bytes of a size or output rule, or the calls and the window of a rate rule. No limit is infinite.
func (r *Rule) limit() (amount, seconds float64) {
	if bytes, ok := r.MaxBytes(); ok {
		return float64(bytes), 0
	}
	check, _ := compileRate(r)
	rate, isRate := check.(rateRule)
	if !isRate {
		return math.Inf(1), 0
	}
	return float64(rate.max), cmp.Or(rate.window.Seconds(), math.Inf(1))
}

// flowSteps compares the calls that make a flow rule fire. Each kind of call that it names must have been made.
func (c *comparison) flowSteps(was, is *Rule) {
	c.toolList("private", was.Private, is.Private, Tightens)
	c.toolList("untrusted", was.Untrusted, is.Untrusted, Tightens)
	c.toolList("outbound", was.Outbound, is.Outbound, Tightens)
	needsPrivate := func(r *Rule) bool {
		paths, _ := splitExceptions(r.PrivatePaths)
		return len(r.Private)+len(paths) > 0
	}
	if needsPrivate(is) && !needsPrivate(was) {
		c.note(Loosens, "private", "it no longer fires unless the session has also read private data")
	}
	if len(is.Untrusted) > 0 && len(was.Untrusted) == 0 {
		c.note(Loosens, "untrusted", "it no longer fires unless the session has also taken in untrusted text")
	}
}
