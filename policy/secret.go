package policy

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

type secretRule struct {
	patterns list[search]
	allow    list[glob.Pattern] // names of variables, formats and commands that print a credential
}

func compileSecret(r *Rule) (checker, error) {
	patterns, patternsErr := compileList("patterns", r.Patterns, parseSecretPattern)
	allow, allowErr := compileList("allow", r.Allow, glob.Compile)
	return secretRule{patterns, allow}, cmp.Or(patternsErr, allowErr)
}

// parseSecretPattern reads a regular expression, with or without slashes around it.
func parseSecretPattern(entry string) (search, error) {
	inside, _, err := cutSlashes(entry)
	if err != nil {
		return nil, err
	}
	return parseSearch(inside)
}

// ownSecrets returns the matches of the rule's own patterns.
func (c secretRule) ownSecrets(s string) (matches []secret.Match) {
	for _, e := range c.patterns.entries {
		for _, at := range e.pattern().FindAllStringIndex(s, -1) {
			found := s[at[0]:at[1]]
			inFound := func(p *search, _ aim) bool { return (*p)().MatchString(found) }
			if found != "" && !c.patterns.excepts(inFound, toStop) {
				matches = append(matches, secret.Match{Start: at[0], End: at[1], Name: "custom pattern"})
			}
		}
	}
	return matches
}

func (c secretRule) judgeCall(r activeRule, q *inquiry) (all ruling) {
	if !isTrue(r.NetworkOnly) || !q.footprint.IsShell() {
		return c.searchJSON(r, q, q.footprint.Nodes(), "")
	}
	if socket, name := q.footprint.Socket(); !strictjson.IsEmpty(socket) {
		all.join(c.searchJSON(r, q, strictjson.Walk(socket), name))
	}
	for _, cmd := range q.footprint.Script().Commands {
		if !cmd.Network {
			continue
		}
		for _, text := range cmd.Texts {
			all.join(c.search(r, q, text, "the network command", cmd.Program))
		}
		all.join(c.judgeVariables(r, q, cmd))
		if len(cmd.Credentials) > 0 && !contactsOnlyTrusted(r, q, cmd) {
			all.join(c.askAboutPrinted(r, cmd.Credentials, "would go to the network command "+cmd.Program))
		}
	}
	all.join(c.judgePrinted(r, q))
	return all
}

func (c secretRule) judgeArgument(r activeRule, q *inquiry, n strictjson.Node) ruling {
	return c.searchJSON(r, q, strictjson.Walk(n.Result), n.Key())
}

// searchJSON searches every key and value in the argument of this name.
func (c secretRule) searchJSON(r activeRule, q *inquiry, argument iter.Seq[strictjson.Node], name string) (all ruling) {
	for n := range argument {
		if !n.IsArray() && !n.IsObject() {
			all.join(c.search(r, q, n.Text(), "the argument", cmp.Or(n.Key(), name)))
		}
	}
	return all
}

// search objects to each secret in text. subject and place say where the text is.
func (c secretRule) search(r activeRule, q *inquiry, text, subject, place string) (all ruling) {
	for _, found := range append(q.knownSecrets(text), c.ownSecrets(text)...) {
		if hasName(c.allow, found.Name) {
			continue
		}
		problem := fmt.Sprintf("holds a secret (%s)", found.Name)
		if found.Live {
			problem = "holds the value of " + found.Name
		}
		all.add(Verdict{
			Effect:  cmp.Or(r.Effect, Deny),
			Key:     "secret",
			Subject: subject,
			Value:   place,
			Problem: problem,
			Match:   found.Name,
			Instead: "Leave the secret out, or refer to it by its name.",
		})
	}
	return all
}

// judgeVariables asks before a network command is given secret variables, which is also how a token is rightly used.
func (c secretRule) judgeVariables(r activeRule, q *inquiry, cmd shell.Command) ruling {
	var given []string
	for _, name := range cmd.Vars {
		isSecret := secret.Named(name) || q.liveSecrets().HasVariable(name)
		if isSecret && !hasName(c.allow, name) {
			given = append(given, name)
		}
	}
	getsSecrets := len(given) > 0 || cmd.WholeEnv
	if !getsSecrets || contactsOnlyTrusted(r, q, cmd) {
		return ruling{}
	}
	problem := "is given $" + strings.Join(given, " and $")
	if cmd.WholeEnv {
		problem = "is given the whole environment"
	}
	return rulingOf(Verdict{
		Effect:  askAtMost(r.Effect),
		Key:     "secret",
		Subject: "the network command",
		Value:   cmd.String(),
		Problem: problem,
		Match:   strings.Join(given, `", "`),
	})
}

// askAtMost returns a rule's effect for what a person may well want, and which is therefore never denied.
func askAtMost(effect Effect) Effect { return min(cmp.Or(effect, Ask), Ask) }

// contactsOnlyTrusted reports whether a command contacts only this machine, and hosts that a url rule allows.
func contactsOnlyTrusted(asking activeRule, q *inquiry, cmd shell.Command) bool {
	for _, target := range cmd.Targets {
		link := footprint.LinkTo(target)
		if !weburl.Loopback(link.URL.Host) && !isVouchedFor(asking, q, link) {
			return false
		}
	}
	return len(cmd.Targets) > 0
}

// isVouchedFor reports whether a url rule allows a link. A layer below the asking rule's cannot vouch for one.
func isVouchedFor(asking activeRule, q *inquiry, link footprint.Link) bool {
	for _, r := range q.rules {
		rule, isURLRule := r.check.(urlRule)
		mayVouch := isURLRule && r.scope <= asking.scope && r.takesOwnValues() && r.applies(q.call.Tool)
		if mayVouch && rule.judgeLink(link).Key == "allow" {
			return true
		}
	}
	return false
}
