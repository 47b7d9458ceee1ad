package policy

import (
	"cmp"
	"slices"
	"strings"
)

// A Rule describes one table [KIND.NAME], or [tools]: its fields are the
// table's keys, and a key that is left out is zero. Policy.Rules and
// Layers.Rules return copies, so changing one changes no decision.
type Rule struct {
	ID, Kind string
	Builtin  bool

	Tools, Args               []string
	Allow, Approve, Ask, Deny []string // Allow is nil only if there is no such list
	Unlisted, UnlistedBuiltin Effect
	AskOnce                   bool   // Unlisted is Ask, and a yes holds for the rest of the session
	Unknown                   Effect // for an operand that only the running script will know
	Effect                    Effect
	Reason, Instead           string
	Enabled, Required         *bool

	Access                    string   // path
	Keep                      []string // path
	Credentials, GuardsPolicy *bool    // path
	AddedFolders              *bool    // path
	Min, Max                  *float64 // value
	Limit                     string   // "max" of size, rate and output
	Patterns                  []string // secret
	NetworkOnly               *bool    // secret

	Private, Untrusted, Outbound, PrivatePaths []string // flow
	RoundTrips                                 *bool    // flow
	Strip, Redact                              []string // output

	file   *source // the policy that has this table
	tables []*Rule // for a rule that several tables add up to, those tables in order
}

// readRule reads a table of this kind.
func readRule(k *kind, t table) *Rule {
	t.only(k.keys...)
	r := &Rule{ID: t.id(), Kind: k.name, file: t.source}
	for _, key := range t.names {
		r.readKey(t, key)
	}
	return r
}

func (r *Rule) readKey(t table, key string) {
	switch key {
	case "tools":
		r.Tools = t.filledList(key)
	case "args":
		r.Args = t.filledList(key)
	case "allow":
		r.Allow = t.list(key)
	case "approve":
		r.Approve = t.list(key)
	case "ask":
		r.Ask = t.list(key)
	case "deny":
		r.Deny = t.list(key)
	case "unlisted":
		unlisted := t.oneOf(key, "deny", "ask", "ask-once", "allow")
		r.AskOnce = unlisted == "ask-once"
		r.Unlisted = effectNamed(strings.TrimSuffix(unlisted, "-once"))
	case "unlisted_builtin":
		r.UnlistedBuiltin = t.effect(key)
	case "unknown":
		r.Unknown = t.effect(key)
	case "effect":
		r.Effect = t.effect(key)
	case "reason":
		r.Reason = t.text(key)
	case "instead":
		r.Instead = t.text(key)
	case "enabled":
		r.Enabled = t.optionalFlag(key)
	case "required":
		r.Required = t.optionalFlag(key)
	case "access":
		r.Access = t.oneOf(key, "any", "read", "write", "remove")
	case "keep":
		r.Keep = t.list(key)
	case "added_folders":
		r.AddedFolders = t.optionalFlag(key)
	case "credentials":
		r.Credentials = t.optionalFlag(key)
	case "guards_policy":
		r.GuardsPolicy = t.optionalFlag(key)
	case "min":
		r.Min = t.number(key)
	case "max":
		if r.Kind == "value" {
			r.Max = t.number(key)
		} else {
			r.Limit = t.quantity(key)
		}
	case "patterns":
		r.Patterns = t.list(key)
	case "network_only":
		r.NetworkOnly = t.optionalFlag(key)
	case "round_trips":
		r.RoundTrips = t.optionalFlag(key)
	case "private":
		r.Private = t.list(key)
	case "private_paths":
		r.PrivatePaths = t.list(key)
	case "untrusted":
		r.Untrusted = t.list(key)
	case "outbound":
		r.Outbound = t.filledList(key)
	case "strip":
		r.Strip = t.list(key)
	case "redact":
		r.Redact = t.list(key)
	}
}

// plus returns r with a later table added: its lists join r's, and its other keys replace r's.
// The result shares no memory that a caller could change with either.
func (r *Rule) plus(later *Rule) *Rule {
	askOnce := r.AskOnce
	if later.Unlisted != 0 {
		askOnce = later.AskOnce
	}
	return &Rule{
		ID:      r.ID,
		Kind:    r.Kind,
		Builtin: r.Builtin,
		tables:  slices.Concat(r.written(), later.written()),

		Tools:        joinLists(r.Tools, later.Tools),
		Args:         joinLists(r.Args, later.Args),
		Allow:        joinLists(r.Allow, later.Allow),
		Approve:      joinLists(r.Approve, later.Approve),
		Ask:          joinLists(r.Ask, later.Ask),
		Deny:         joinLists(r.Deny, later.Deny),
		Keep:         joinLists(r.Keep, later.Keep),
		Patterns:     joinLists(r.Patterns, later.Patterns),
		Private:      joinLists(r.Private, later.Private),
		PrivatePaths: joinLists(r.PrivatePaths, later.PrivatePaths),
		Untrusted:    joinLists(r.Untrusted, later.Untrusted),
		Outbound:     joinLists(r.Outbound, later.Outbound),
		Strip:        joinLists(r.Strip, later.Strip),
		Redact:       joinLists(r.Redact, later.Redact),

		Unlisted:        cmp.Or(later.Unlisted, r.Unlisted),
		AskOnce:         askOnce,
		UnlistedBuiltin: cmp.Or(later.UnlistedBuiltin, r.UnlistedBuiltin),
		Unknown:         cmp.Or(later.Unknown, r.Unknown),
		Effect:          cmp.Or(later.Effect, r.Effect),
		Reason:          cmp.Or(later.Reason, r.Reason),
		Instead:         cmp.Or(later.Instead, r.Instead),
		Access:          cmp.Or(later.Access, r.Access),
		Limit:           cmp.Or(later.Limit, r.Limit),
		Enabled:         latest(r.Enabled, later.Enabled),
		Required:        latest(r.Required, later.Required),
		Credentials:     latest(r.Credentials, later.Credentials),
		GuardsPolicy:    latest(r.GuardsPolicy, later.GuardsPolicy),
		AddedFolders:    latest(r.AddedFolders, later.AddedFolders),
		NetworkOnly:     latest(r.NetworkOnly, later.NetworkOnly),
		RoundTrips:      latest(r.RoundTrips, later.RoundTrips),
		Min:             latest(r.Min, later.Min),
		Max:             latest(r.Max, later.Max),
	}
}

// joinLists returns a new list, which is nil only if neither table has the key.
func joinLists[T any](earlier, later []T) []T {
	if earlier == nil && later == nil {
		return nil
	}
	return append(append([]T{}, earlier...), later...)
}

// latest returns a copy of the later table's value, or else of the earlier one's.
func latest[T any](earlier, later *T) *T {
	if value := cmp.Or(later, earlier); value != nil {
		return new(*value)
	}
	return nil
}

// clone returns a copy that a caller may change.
func (r *Rule) clone() *Rule {
	copied := r.plus(&Rule{})
	copied.tables = r.written()
	return copied
}

// written returns the tables that make up the rule, from the first to the latest.
func (r *Rule) written() []*Rule {
	if r.tables == nil {
		return []*Rule{r}
	}
	return r.tables
}

func isTrue(flag *bool) bool { return flag != nil && *flag }

// Disabled reports whether the rule is turned off.
func (r *Rule) Disabled() bool { return r.Enabled != nil && !*r.Enabled }

func (r *Rule) isRequired() bool { return isTrue(r.Required) }

// takesOwnValues reports whether the rule takes the values that its kind finds in a call.
// Where the first table has no args, those of a later one add to these values.
func (r *Rule) takesOwnValues() bool { return r.written()[0].Args == nil }

// AllowExcepts reports whether an allow entry that a later table adds to this rule is an exception to Ask
// and Deny. It is if the rule's first table has no allow list. For a rule of one table in one file it is false.
func (r *Rule) AllowExcepts() bool {
	hasLaterTables := r.Builtin || len(r.written()) > 1
	return hasLaterTables && r.written()[0].Allow == nil
}

// listsAllowed reports whether a value that no list matches is unlisted. A secret rule's allow only names exceptions.
func (r *Rule) listsAllowed() bool { return r.Allow != nil && !r.AllowExcepts() && r.Kind != "secret" }

// unlistedEffect is the answer to a value that no list matches.
func (r *Rule) unlistedEffect() Effect {
	if r.listsAllowed() {
		return cmp.Or(r.Unlisted, Deny)
	}
	return Allow
}

// Covers reports whether the rule's tools include the tool of this name.
func (r *Rule) Covers(tool string) bool {
	tools, err := compileTools("tools", r.Tools)
	return r.Tools == nil || err != nil || hasTool(tools, tool)
}

// Where returns the line that wrote entry in the list key, or else the rule's latest table.
func (r *Rule) Where(key, entry string) Place {
	tables := r.written()
	file := tables[len(tables)-1].file
	for _, t := range tables {
		if slices.Contains(slices.Concat(t.Allow, t.Approve, t.Ask, t.Deny, t.Keep), entry) {
			file = t.file
		}
	}
	if file == nil {
		return Place{} // the rule was not read from a policy
	}
	if r.Kind == "tools" && key == "allow" {
		if place, ok := file.findInAllowFile(entry); ok {
			return place
		}
	}
	return file.place(append(strings.SplitN(r.ID, ".", 2), key), entry)
}
