package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

type rateRule struct {
	max    int
	window time.Duration // zero for the whole session
}

var rateWindows = []struct {
	names  []string
	length time.Duration
}{
	{[]string{"s", "sec", "second"}, time.Second},
	{[]string{"m", "min", "minute"}, time.Minute},
	{[]string{"h", "hr", "hour"}, time.Hour},
	{[]string{"session"}, 0},
}

func compileRate(r *Rule) (checker, error) {
	count, unit, _ := strings.Cut(strings.ToLower(r.Limit), "/")
	n, err := strconv.Atoi(strings.TrimSpace(count))
	for _, window := range rateWindows {
		if err == nil && n >= 0 && slices.Contains(window.names, strings.TrimSpace(unit)) {
			return rateRule{max: n, window: window.length}, nil
		}
	}
	return nil, &keyError{
		key:     "max",
		message: fmt.Sprintf("max %.40q is not a rate", r.Limit),
		hint:    `write a count per s, m, h or session, such as "10/h"`,
	}
}

func (c rateRule) judgeCall(r activeRule, q *inquiry) ruling {
	all := rulingOf(c.judgeRate(r, q).about("a call of", q.call.Tool))
	all.marks = []Mark{q.mark(r.historyKey(""), q.call.Tool)}
	return all
}

// judgeRate looks at one mark only: that of the call which was max calls ago.
func (c rateRule) judgeRate(r activeRule, q *inquiry) Verdict {
	fits := Verdict{Effect: Allow, Key: "max"}
	over := Verdict{
		Effect:  cmp.Or(r.Effect, Deny),
		Key:     "max",
		Problem: "is past the limit of " + r.Limit,
		Instead: "Tell the person what is left to do.",
	}
	if c.max == 0 {
		return over
	}
	oldest, full, err := q.recent(r.historyKey(""), c.max)
	switch {
	case err != nil:
		over.Problem = "cannot be counted: " + err.Error()
		return over.advising(lostHistoryAdvice)
	case !full:
		return fits
	case c.window == 0:
		return over
	}
	wait := oldest.Time.Add(c.window).Sub(q.facts.Now)
	if wait <= 0 {
		return fits
	}
	return over.advising(fmt.Sprintf("The next call fits in %s.", wait.Truncate(time.Second)+time.Second))
}
