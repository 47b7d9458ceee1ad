package policy

import (
	"cmp"
	"errors"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/strictjson"
)

// A search is a regular expression that is compiled only if a call needs it.
// Checking its syntax takes a third of the time: 2 µs against 5.6 for a short one.
type search func() *regexp.Regexp

func parseSearch(source string) (search, error) {
	if _, err := syntax.Parse(source, syntax.Perl); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) }), nil
}

// cutSlashes returns what stands between the slashes of /regex/, or else the whole entry.
func cutSlashes(entry string) (inside string, slashed bool, err error) {
	if len(entry) <= len("//") || entry[0] != '/' {
		return entry, false, nil
	}
	if strings.HasSuffix(entry, "/i") {
		return entry, false, errors.New("to ignore case, write /(?i)…/")
	}
	if inside, ok := strings.CutSuffix(entry[1:], "/"); ok {
		return inside, true, nil
	}
	return entry, false, nil
}

// A valuePattern is a glob on the whole value, or a search in it.
type valuePattern struct {
	glob   glob.Pattern
	search search
}

func parseValuePattern(source string) (p valuePattern, err error) {
	inside, slashed, err := cutSlashes(source)
	switch {
	case err != nil:
	case slashed:
		p.search, err = parseSearch(inside)
	default:
		p.glob, err = glob.Compile(source)
	}
	return p, err
}

func (p *valuePattern) covers(q *valuePattern) bool {
	return p.search == nil && q.search == nil && p.glob.Covers(&q.glob)
}

func (p *valuePattern) matches(value string) bool {
	if p.search != nil {
		return p.search().MatchString(value)
	}
	return p.glob.Match(value)
}

type valueRule struct{ *lists[valuePattern] }

func compileValue(r *Rule) (checker, error) {
	if r.Min != nil && r.Max != nil && *r.Min > *r.Max {
		return nil, &keyError{key: "min", message: "min is greater than max, so no value would pass", hint: "swap them"}
	}
	l, err := compileLists(r, grammar[valuePattern]{parseValuePattern, (*valuePattern).covers})
	return valueRule{l}, err
}

// judgeCall has nothing to judge: a value rule always has args.
func (valueRule) judgeCall(activeRule, *inquiry) ruling { return ruling{} }

func (c valueRule) judgeArgument(r activeRule, q *inquiry, n strictjson.Node) ruling {
	value := n.Text()
	var v Verdict
	if n.IsObject() {
		v = c.unreadableValue("it is an object")
	} else {
		v = c.lookUp(func(p *valuePattern, _ aim) bool { return p.matches(value) })
	}
	if beyond, ok := outOfRange(r.Rule, value); ok && beyond.Effect > v.Effect {
		v = beyond
	}
	name := footprint.ShortName(n.Key())
	return rulingOf(r.askOnce(q, v.about("the "+name+" value", value), strconv.Quote(name)+value))
}

// outOfRange checks min and max. A number outside them is unlisted.
func outOfRange(r *Rule, value string) (Verdict, bool) {
	if r.Min == nil && r.Max == nil {
		return Verdict{}, false
	}
	effect := cmp.Or(r.Unlisted, Deny)
	number, ok := plainNumber(value)
	switch {
	case !ok:
		return Verdict{Effect: effect, Problem: "cannot be read: it is not a plain number"}, true
	case r.Min != nil && number < *r.Min:
		return Verdict{Effect: effect, Key: "min", Problem: "is under the minimum of " + formatNumber(*r.Min)}, true
	case r.Max != nil && number > *r.Max:
		return Verdict{Effect: effect, Key: "max", Problem: "is over the maximum of " + formatNumber(*r.Max)}, true
	}
	return Verdict{}, false
}

// plainNumber reads a decimal number. Go alone would also take "0x10", "1_000" and "NaN".
func plainNumber(value string) (float64, bool) {
	value = strings.TrimSpace(value)
	number, err := strconv.ParseFloat(value, 64)
	return number, err == nil && strings.Trim(value, digits+"+-.eE") == ""
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
