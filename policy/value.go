package policy

import (
	"cmp"
	"errors"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/strictjson"
)

// A search is a regular expression, compiled only if a call needs it.
type search func() *regexp.Regexp

func parseSearch(source string) (search, error) {
	if _, err := syntax.Parse(source, syntax.Perl); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) }), nil
}

// regexOf returns what stands between the slashes of /regex/, or else the whole entry.
func regexOf(entry string) (regex string, slashed bool, err error) {
	switch {
	case len(entry) <= 2 || entry[0] != '/':
	case strings.HasSuffix(entry, "/"):
		return entry[1 : len(entry)-1], true, nil
	case strings.HasSuffix(entry, "/i"):
		err = errors.New("to ignore case, write /(?i)…/")
	}
	return entry, false, err
}

// A valuePattern is a glob on the whole value, or a search in it.
type valuePattern struct {
	glob   glob.Pattern
	search search
}

func parseValuePattern(source string) (p valuePattern, err error) {
	regex, slashed, err := regexOf(source)
	if slashed {
		p.search, err = parseSearch(regex)
	} else if err == nil {
		p.glob, err = glob.Compile(source)
	}
	return p, err
}

func (p *valuePattern) covers(q *valuePattern) bool {
	return p.search == nil && q.search == nil && p.glob.Covers(&q.glob)
}

type valueRule struct{ *lists[valuePattern] }

func compileValue(r *Rule) (checker, error) {
	if r.Min != nil && r.Max != nil && *r.Min > *r.Max {
		return nil, &keyError{key: "min", message: "min is greater than max, so no value would pass", hint: "swap them"}
	}
	l, err := compileLists(r, grammar[valuePattern]{parseValuePattern, (*valuePattern).covers})
	return valueRule{l}, err
}

func (r valueRule) judge(q inquiry) {
	for n := range q.selected(false) {
		value := n.Text()
		o := r.unreadable("it is an object")
		if !n.IsObject() {
			o = r.lookup(func(p *valuePattern, _ bool) bool {
				if p.search != nil {
					return p.search().MatchString(value)
				}
				return p.glob.Match(value)
			})
		}
		if beyond, ok := outOfRange(q.rule.Rule, n); ok && beyond.effect > o.effect {
			o = beyond
		}
		q.say(o, "the "+keyEnd(n.Key())+" value", value)
	}
}

// outOfRange checks min and max. A number outside them is unlisted.
func outOfRange(r *Rule, n strictjson.Node) (outcome, bool) {
	if r.Min == nil && r.Max == nil {
		return outcome{}, false
	}
	o := outcome{effect: cmp.Or(r.Unlisted, Deny)}
	// Go alone would also take "0x10", "1_000" and "NaN".
	s := strings.TrimSpace(n.Text())
	switch number, err := strconv.ParseFloat(s, 64); {
	case err != nil || strings.Trim(s, "0123456789+-.eE") != "":
		o.problem = "cannot be read: it is not a plain number"
	case r.Min != nil && number < *r.Min:
		o.key, o.problem = "min", "is under the minimum of "+strconv.FormatFloat(*r.Min, 'f', -1, 64)
	case r.Max != nil && number > *r.Max:
		o.key, o.problem = "max", "is over the maximum of "+strconv.FormatFloat(*r.Max, 'f', -1, 64)
	}
	return o, o.problem != ""
}
