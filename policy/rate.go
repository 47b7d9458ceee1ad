package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

type rateRule struct {
	max    int
	window time.Duration // zero for the whole session
}

func compileRate(r *Rule) (checker, error) {
	count, unit, _ := strings.Cut(strings.ToLower(r.Limit), "/")
	n, err := strconv.Atoi(strings.TrimSpace(count))
	rate := rateRule{max: n}
	switch strings.TrimSpace(unit) {
	case "s", "sec", "second":
		rate.window = time.Second
	case "m", "min", "minute":
		rate.window = time.Minute
	case "h", "hr", "hour":
		rate.window = time.Hour
	case "session":
	default:
		err = errors.ErrUnsupported
	}
	if err != nil || n < 0 {
		return nil, &keyError{key: "max", message: fmt.Sprintf("max %.40q is not a rate", r.Limit), hint: `write a count per s, m, h or session, such as "10/h"`}
	}
	return rate, nil
}

// judge looks at one mark only: the call that was max calls ago.
func (r rateRule) judge(q inquiry) {
	o := outcome{effect: cmp.Or(q.rule.Effect, Deny), key: "max", problem: "is past the limit of " + q.rule.Limit}
	instead := "Tell the person what is left to do."
	if r.max > 0 {
		switch oldest, full, err := q.recent("", r.max); {
		case err != nil:
			o.problem, instead = "cannot be counted: "+err.Error(), lostHistory
		case !full || r.window > 0 && q.facts.Now.Sub(oldest.Time) >= r.window:
			o.effect = Allow
		case r.window > 0:
			instead = fmt.Sprintf("The next call fits in %s.", (r.window-q.facts.Now.Sub(oldest.Time)).Truncate(time.Second)+time.Second)
		}
	}
	q.say(o, "a call of", q.Tool).Instead = instead
	q.mark("", q.Tool)
}

const lostHistory = "Ask the person to make hookpin's state folder usable and start a new session."

// historyKey keeps apart the rules of one id in different layers.
func (q inquiry) historyKey(part string) string {
	return q.rule.Scope.String() + " " + q.rule.ID + " " + part
}

func (q inquiry) recent(part string, n int) (Mark, bool, error) {
	if q.facts.History == nil {
		return Mark{}, false, errors.New("there is no session history")
	}
	return q.facts.History.Recent(q.historyKey(part), n)
}

func (q inquiry) mark(part, call string) {
	q.marks = append(q.marks, Mark{q.historyKey(part), q.facts.Now, call})
}
