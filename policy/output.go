package policy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hookpin/internal/parse/invisible"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/shell"
)

type outputRule struct {
	max                      int
	escapes, markup, unseen  bool
	liveSecrets, knownTokens bool
}

func compileOutput(r *Rule) (checker, error) {
	o := outputRule{max: math.MaxInt}
	var errs [3]error
	errs[0] = readSet("strip", r.Strip, []string{"hidden", "escapes", "markup"}, &o.unseen, &o.escapes, &o.markup)
	errs[1] = readSet("redact", r.Redact, []string{"live", "formats"}, &o.liveSecrets, &o.knownTokens)
	if r.Limit != "" {
		o.max, errs[2] = parseBytes(r.Limit)
	}
	return o, cmp.Or(errs[:]...)
}

// readSet sets the flag of each word that entries list and do not except.
func readSet(key string, entries, words []string, flags ...*bool) error {
	for _, e := range entries {
		word := strings.ToLower(strings.TrimPrefix(e, "!"))
		i := slices.Index(words, word)
		if i < 0 {
			return badEntry(key, e, fmt.Errorf("it is one of %s", strings.Join(words, ", ")))
		}
		*flags[i] = !slices.ContainsFunc(entries, func(other string) bool { return strings.EqualFold(other, "!"+word) })
	}
	return nil
}

func (r outputRule) strip(s string) string {
	if r.escapes {
		s = invisible.StripEscapes(s)
	}
	if r.unseen {
		s = invisible.StripCharacters(s)
	}
	if r.markup {
		s = invisible.StripMarkup(s)
	}
	return s
}

func (r outputRule) redact(c *subject, s string) string {
	matches := r.secretsIn(c, s)
	if strings.IndexByte(s, '\x1b') >= 0 {
		// A colour code, as from grep, may stand in the middle of a secret.
		plain := invisible.StripEscapes(s)
		if more := r.secretsIn(c, plain); len(more) > len(matches) {
			s, matches = plain, more
		}
	}
	return secret.Mask(s, matches)
}

func (r outputRule) secretsIn(c *subject, s string) (matches []secret.Match) {
	if r.liveSecrets && len(s) >= secret.Shortest {
		matches = c.secrets().Find(s)
	}
	if r.knownTokens {
		matches = append(matches, secret.Formats(s)...)
	}
	return matches
}

// judge denies an edit that would write a mask back over the secret that it hid.
func (r outputRule) judge(q inquiry) {
	if !r.liveSecrets && !r.knownTokens || !slices.ContainsFunc(q.touches(), writes) {
		return
	}
	masks := slices.Compact(slices.Sorted(slices.Values(secret.Masks(q.Input))))
	for _, t := range q.touches() {
		if len(masks) == 0 || !writes(t) {
			continue
		}
		content := q.files().ReadFile(t.Path)
		shown := r.redact(q.subject, content)
		if i := slices.IndexFunc(masks, func(mask string) bool { return strings.Count(shown, mask) > strings.Count(content, mask) }); i >= 0 {
			o := outcome{effect: Deny, key: "redact", problem: fmt.Sprintf("would put the mask %s where the file has the real secret", masks[i])}
			q.say(o, "writing", q.files().Native(t.Path)).Instead = "Edit around that value, and leave it as it is."
		}
	}
}

func writes(t touch) bool { return t.Access&shell.Write != 0 && t.at.Resolved != nil }

// A Filtered is a tool's result after the output rules.
type Filtered struct {
	Result    string   // JSON, in the tool's own shape
	Rules     []string // the rules that changed it
	AuditOnly []string // the rules that would have
	Secrets   bool     // a rule masked a secret
}

// Filter applies the output rules to the result of a call, given as JSON.
func (ls Layers) Filter(call Call, result string, facts Facts) (Filtered, error) {
	if err := facts.checkJSON(result); err != nil {
		return Filtered{}, fmt.Errorf("the result cannot be read: %w", err)
	}
	f := &filtering{subject: &subject{Call: call, facts: facts}}
	f.rules = slices.DeleteFunc(ls.Rules(), func(r LayerRule) bool { return r.Kind != "output" || !r.applies(call.Tool) })
	// Hidden characters could split a secret, and a cut could leave half of one,
	// so every rule strips before any masks, and masks before any cuts.
	result = rewriteTexts(result, func(s string) string { return f.apply(f.apply(s, outputRule.strip), f.redact) })
	f.Result = f.apply(result, outputRule.cut)
	return f.Filtered, nil
}

// A filtering is a result on its way through the output rules.
type filtering struct {
	*subject
	Filtered
}

// apply puts s through one step of every rule, and notes the rules that change it.
func (f *filtering) apply(s string, step func(outputRule, string) string) string {
	for _, r := range f.rules {
		rule, _ := r.checker().(outputRule)
		changed := step(rule, s)
		if changed == s {
			continue
		}
		noted := &f.AuditOnly
		if !r.Audit {
			s, noted = changed, &f.Rules
		}
		if !slices.Contains(*noted, r.ID) {
			*noted = append(*noted, r.ID)
		}
	}
	return s
}

func (f *filtering) redact(r outputRule, s string) string {
	masked := r.redact(f.subject, s)
	f.Secrets = f.Secrets || masked != s
	return masked
}
