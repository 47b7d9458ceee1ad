package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hookpin/internal/parse/glob"
)

// A Rule is one table [KIND.NAME], or [tools]. Its fields are the table's keys,
// for reading only; a key that is left out is zero.
type Rule struct {
	ID, Kind string
	Builtin  bool

	Tools, Args               []string
	Allow, Approve, Ask, Deny []string // Allow is nil only if there is no such list
	Unlisted, UnlistedBuiltin Effect
	Effect                    Effect
	Reason                    string
	Enabled, Required         *bool

	Access   string   // path
	Min, Max *float64 // value
	Limit    string   // "max" of size, rate and output
	Patterns []string // secret

	Private, Untrusted, Outbound, PrivatePaths []string // flow
	Strip, Redact                              []string // output

	from  []*Policy                        // the files that wrote it, from the built-in rules down
	ends  struct{ allow, ask, deny []int } // the lengths of those lists before each extension
	tools list[glob.Pattern]
	args  []selector
	check checker
	once  sync.Once
}

// A checker is the compiled, kind-specific part of a rule.
type checker interface {
	// judge tells the inquiry what the rule makes of each of the call's values.
	judge(q inquiry)
}

// A kind is a family of rules: the keys that it takes and how it is compiled.
type kind struct {
	name    string
	keys    string // between spaces
	needs   string // keys that it cannot do without; "a|b" is either
	compile func(r *Rule) (checker, error)
}

func kinds() [10]kind {
	const (
		common = "tools reason enabled "
		listed = common + "args required allow ask deny unlisted"
	)
	return [...]kind{
		{"path", listed + " access", "allow|ask|deny|required", compilePath},
		{"recipient", listed, "tools allow|ask|deny|required", compileRecipient},
		{"url", listed, "allow|ask|deny|required", compileURL},
		{"command", listed + " approve", "allow|approve|ask|deny", compileCommand},
		{"value", listed + " min max", "tools args allow|ask|deny|min|max|required", compileValue},
		{"size", common + "args required max effect", "max", compileSize},
		{"secret", common + "args patterns allow effect", "", compileSecret},
		{"rate", common + "max effect", "max", compileRate},
		{"flow", common + "private private_paths untrusted outbound effect", "outbound private|private_paths|untrusted", compileFlow},
		{"output", common + "max strip redact", "max|strip|redact", compileOutput},
	}
}

func (d *decoder) readRule(k kind, t table) *Rule {
	t.only(k.keys)
	r := readKeys(k.name, t)
	if base := builtins().rule(r.ID); base != nil {
		// The table is compiled again on top of the layers above.
		t.report(base.extended(r).compile())
		return r
	}
	for need := range strings.SplitSeq(k.needs, " ") {
		if !t.hasAny(need) {
			t.fail("", missingHint(r.ID), "a %s rule needs %s", k.name, strings.ReplaceAll(need, "|", " or "))
		}
	}
	t.report(r.compile())
	return r
}

func missingHint(id string) string {
	for _, b := range builtins().Rules {
		if kindName, _, _ := strings.Cut(id, "."); b.Kind == kindName {
			return "add it, or name a built-in rule, such as " + b.ID + ", to change that"
		}
	}
	return "add it"
}

func readKeys(kindName string, t table) *Rule {
	r := &Rule{ID: t.id(), Kind: kindName, from: t.sources}
	for key := range t.values {
		if list := r.listNamed(key); list != nil {
			if *list = t.list(key); len(*list) == 0 && hasWord("tools args outbound", key) {
				t.fail(key, "name at least one, or remove the key", "%s is empty, so the rule would never speak", key)
			}
		} else {
			r.readSetting(t, key)
		}
	}
	return r
}

func (r *Rule) listNamed(key string) *[]string {
	switch key {
	case "tools":
		return &r.Tools
	case "args":
		return &r.Args
	case "allow":
		return &r.Allow
	case "approve":
		return &r.Approve
	case "ask":
		return &r.Ask
	case "deny":
		return &r.Deny
	case "patterns":
		return &r.Patterns
	case "private":
		return &r.Private
	case "private_paths":
		return &r.PrivatePaths
	case "untrusted":
		return &r.Untrusted
	case "outbound":
		return &r.Outbound
	case "strip":
		return &r.Strip
	case "redact":
		return &r.Redact
	}
	return nil
}

func (r *Rule) readSetting(t table, key string) {
	switch key {
	case "reason":
		r.Reason = t.text(key)
	case "enabled":
		r.Enabled = new(t.flag(key))
	case "required":
		r.Required = new(t.flag(key))
	case "unlisted":
		r.Unlisted = t.effect(key)
	case "unlisted_builtin":
		r.UnlistedBuiltin = t.effect(key)
	case "effect":
		r.Effect = t.effect(key)
	case "access":
		r.Access = t.oneOf(key, "any", "read", "write")
	case "min":
		r.Min = t.number(key)
	case "max":
		if r.Kind == "value" {
			r.Max = t.number(key)
		} else {
			r.Limit = t.quantity(key)
		}
	}
}

// A keyError is a fault in one key, or one entry, of a rule.
type keyError struct{ key, entry, message, hint string }

func (e *keyError) Error() string { return e.message }

func badEntry(key, entry string, cause error) error {
	return &keyError{key, entry, fmt.Sprintf("bad %s entry %.120q: %v", key, entry, cause), "correct or remove the entry"}
}

func (t table) report(err error) {
	if e, ok := errors.AsType[*keyError](err); ok {
		t.failEntry(e.key, e.entry, e.hint, e.message)
	}
}

// compile checks every key of r and prepares it to judge calls. An error is a *keyError.
func (r *Rule) compile() (err error) {
	if err = r.compileScope(); err == nil {
		r.check, err = r.compileKind()
	}
	return err
}

func (r *Rule) compileScope() error {
	var toolsErr, argsErr error
	r.tools, toolsErr = compileTools("tools", r.Tools)
	r.args, argsErr = compileSelectors(r.Args)
	return cmp.Or(toolsErr, argsErr)
}

func (r *Rule) compileKind() (checker, error) {
	all := kinds()
	return all[slices.IndexFunc(all[:], func(k kind) bool { return k.name == r.Kind })].compile(r)
}

// checker returns the rule's compiled form. A built-in rule, whose parts are
// known to be sound, is only compiled once a call needs it.
func (r *Rule) checker() checker {
	if r.Builtin {
		r.once.Do(func() { r.check = must(r.compileKind()) })
	}
	return r.check
}

func must(c checker, err error) checker {
	if err != nil {
		panic(err)
	}
	return c
}

// applies reports whether the rule speaks about calls of a tool.
func (r *Rule) applies(tool string) bool { return !r.Disabled() && r.Covers(tool) }

// extended returns the built-in rule r with the lists of a table added, and its other keys put in.
func (r *Rule) extended(by *Rule) *Rule {
	join := func(a, b []string) []string {
		if a == nil {
			return b
		}
		return append(slices.Clip(a), b...)
	}
	e := &Rule{
		ID: r.ID, Kind: r.Kind, Builtin: true, from: slices.Concat(r.from, by.from),
		Tools: join(r.Tools, by.Tools), Args: join(r.Args, by.Args), Patterns: join(r.Patterns, by.Patterns),
		Allow: join(r.Allow, by.Allow), Approve: join(r.Approve, by.Approve), Ask: join(r.Ask, by.Ask), Deny: join(r.Deny, by.Deny),
		Strip: join(r.Strip, by.Strip), Redact: join(r.Redact, by.Redact),
		Unlisted: cmp.Or(by.Unlisted, r.Unlisted), Effect: cmp.Or(by.Effect, r.Effect), Reason: cmp.Or(by.Reason, r.Reason),
		Enabled: cmp.Or(by.Enabled, r.Enabled), Required: cmp.Or(by.Required, r.Required),
		Access: cmp.Or(by.Access, r.Access), Limit: cmp.Or(by.Limit, r.Limit),
	}
	e.ends.allow = append(slices.Clip(r.ends.allow), len(r.Allow))
	e.ends.ask = append(slices.Clip(r.ends.ask), len(r.Ask))
	e.ends.deny = append(slices.Clip(r.ends.deny), len(r.Deny))
	_ = e.compileScope() // Parse has reported any fault
	return e
}

// Disabled reports whether the rule is turned off.
func (r *Rule) Disabled() bool { return r.Enabled != nil && !*r.Enabled }

// AllowExcepts reports whether the entries of Allow are exceptions to Ask and
// Deny, as on a built-in rule that has no allow list of its own.
func (r *Rule) AllowExcepts() bool { return r.Builtin && builtins().rule(r.ID).Allow == nil }

// Covers reports whether the rule's tools include the tool of this name.
func (r *Rule) Covers(tool string) bool { return r.Tools == nil || hasName(r.tools, tool) }

// Where returns the line that wrote entry in the list key, or else the rule's table.
func (r *Rule) Where(key, entry string) Place {
	p := r.from[len(r.from)-1]
	if r.Kind == "tools" && key == "allow" {
		for i, line := range strings.Split(p.allowText, "\n") {
			if entry != "" && allowFileEntry(line) == entry {
				return Place{p.AllowFile, i + 1}
			}
		}
	}
	for _, from := range r.from {
		if own := from.rule(r.ID); own != nil && slices.Contains(slices.Concat(own.Allow, own.Approve, own.Ask, own.Deny), entry) {
			p = from
		}
	}
	return Place{p.File, p.line(append(strings.SplitN(r.ID, ".", 2), key), entry)}
}
