package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
	"hookpin/internal/show"
)

// isDotenv reports whether a file of this name holds an environment's real
// values: it is named like one, and path.secrets as built in guards that name anywhere.
func isDotenv(space *fspath.Space, name string) bool {
	if !strings.HasPrefix(name, ".env") && !strings.HasSuffix(name, ".env") && !strings.HasSuffix(name, ".vars") {
		return false
	}
	guard, _ := builtins().rule(secretsRule).checker().(pathRule)
	return guard.deny.find(func(p *pathPattern, permits bool) bool {
		return (*p)[0].Floats() && holds(space, "/"+name)(p, permits)
	}, false) != ""
}

type secretRule struct {
	patterns list[search]
	allow    list[glob.Pattern] // names of variables and formats that may be sent
}

func compileSecret(r *Rule) (checker, error) {
	patterns, err := compileList("patterns", r.Patterns, func(entry string) (search, error) {
		regex, _, err := regexOf(entry)
		if err != nil {
			return nil, err
		}
		return parseSearch(regex)
	})
	allow, allowErr := compileList("allow", r.Allow, glob.Compile)
	return secretRule{patterns, allow}, cmp.Or(err, allowErr)
}

// own returns the matches of the rule's own patterns.
func (r secretRule) own(s string) (matches []secret.Match) {
	for _, e := range r.patterns.entries {
		for _, at := range e.pattern().FindAllStringIndex(s, -1) {
			excepted := func(p *search, _ bool) bool { return (*p)().MatchString(s[at[0]:at[1]]) }
			if at[1] > at[0] && first(r.patterns.exceptions, 0, excepted, true) == nil {
				matches = append(matches, secret.Match{Start: at[0], End: at[1], Name: "custom pattern"})
			}
		}
	}
	return matches
}

func (c *subject) knownSecrets(s string) []secret.Match {
	if len(s) < secret.Shortest {
		return nil // and no .env file need be read
	}
	return append(c.secrets().Find(s), secret.Formats(s)...)
}

// mask returns s without any secret that a rule knows of.
func (c *subject) mask(s string) string {
	matches := c.knownSecrets(s)
	for _, r := range c.rules {
		if len(r.Patterns) > 0 {
			rule, _ := r.checker().(secretRule)
			matches = append(matches, rule.own(s)...)
		}
	}
	return secret.Mask(s, matches)
}

func (c *subject) maskVerdict(v *Verdict) {
	value := c.mask(v.Value)
	for word := range strings.FieldsSeq(value) {
		if strings.Contains(word, "://") && len(word) < 8192 {
			for _, password := range secret.Held("", word) {
				value = strings.ReplaceAll(value, password, "[masked]")
			}
		}
	}
	if value != v.Value {
		v.Match = "" // it may hold the same secret in another spelling
	}
	v.Value, v.Match, v.Problem, v.Instead = value, c.mask(v.Match), c.mask(v.Problem), c.mask(v.Instead)
	v.Subject = show.Clip(c.mask(v.Subject), 100)
}

func (r secretRule) judge(q inquiry) {
	switch {
	case len(q.args) > 0:
		for n := range q.selected(true) {
			r.searchJSON(q, n.Raw, n.Key())
		}
	case q.rule.Builtin && q.isShell():
		r.searchScript(q)
	default:
		r.searchJSON(q, q.Input, "")
	}
}

func (r secretRule) searchJSON(q inquiry, input, name string) {
	for n := range strictjson.Walk(gjson.Parse(input)) {
		if !n.IsArray() && !n.IsObject() {
			r.search(q, n.Text(), "the argument", cmp.Or(n.Key(), name))
		}
	}
}

func (r secretRule) search(q inquiry, s, subject, place string) {
	for _, m := range append(q.knownSecrets(s), r.own(s)...) {
		if hasName(r.allow, m.Name) {
			continue
		}
		problem := fmt.Sprintf("holds a secret (%s)", m.Name)
		if m.Live {
			problem = "holds the value of " + m.Name
		}
		v := q.say(outcome{effect: cmp.Or(q.rule.Effect, Deny), key: "secret", problem: problem}, subject, place)
		v.Match, v.Instead = m.Name, "Leave the secret out, or refer to it by its name."
	}
}

// searchScript looks only at what network commands are handed.
func (r secretRule) searchScript(q inquiry) {
	if ws := q.fields["ws"]; !strictjson.IsEmpty(ws) {
		r.searchJSON(q, ws.Raw, "ws")
	}
	for _, cmd := range q.analysis().Commands {
		if !cmd.Network {
			continue
		}
		for _, s := range cmd.Texts {
			r.search(q, s, "the network command", cmd.Program)
		}
		var given []string
		for _, name := range cmd.Vars {
			if (secret.Named(name) || q.secrets().HasVariable(name)) && !hasName(r.allow, name) {
				given = append(given, name)
			}
		}
		if len(given) == 0 && !cmd.WholeEnv || q.staysNear(cmd) {
			continue
		}
		o := outcome{effect: min(cmp.Or(q.rule.Effect, Ask), Ask), key: "secret", problem: "is given the whole environment"}
		if !cmd.WholeEnv {
			o.problem = "is given $" + strings.Join(given, " and $")
		}
		q.say(o, "the network command", cmd.String()).Match = strings.Join(given, `", "`)
	}
}

// staysNear reports whether a command contacts only this machine, and hosts
// that a url rule allows. A layer below the asking rule's cannot vouch for one.
func (q inquiry) staysNear(cmd shell.Command) bool {
	return len(cmd.Targets) > 0 && !slices.ContainsFunc(cmd.Targets, func(t shell.Target) bool {
		l := newLink(t)
		return !weburl.Loopback(l.url.Host) && !slices.ContainsFunc(q.rules, func(r LayerRule) bool {
			if r.Kind != "url" || r.Scope > q.rule.Scope || len(r.Args) > 0 || !r.applies(q.Tool) {
				return false
			}
			rule, _ := r.check.(urlRule)
			return rule.answer(r.Rule, l).key == "allow"
		})
	})
}
