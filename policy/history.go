package policy

import "errors"

const lostHistoryAdvice = "Ask the person to make hookpin's state folder usable and start a new session."

// historyKey is where a rule keeps one kind of mark. Rules of one id in different layers are kept apart.
func (r activeRule) historyKey(part string) string {
	return r.scope.String() + " " + r.ID + " " + part
}

// recent returns the nth latest mark under key.
func (q *inquiry) recent(key string, n int) (Mark, bool, error) {
	if q.facts.History == nil {
		return Mark{}, false, errors.New("there is no session history")
	}
	return q.facts.History.Recent(key, n)
}

// mark returns a mark of this call, which a later message names as description says.
func (q *inquiry) mark(key, description string) Mark {
	return Mark{Key: key, Time: q.facts.Now, Call: description}
}
