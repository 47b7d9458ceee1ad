package policy

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/shell"
)

type flowRule struct {
	private, untrusted, outbound list[glob.Pattern]
	paths                        pathRule // denies what is private
}

func compileFlow(r *Rule) (checker, error) {
	var (
		f    flowRule
		errs [4]error
	)
	f.private, errs[0] = compileTools("private", r.Private)
	f.untrusted, errs[1] = compileTools("untrusted", r.Untrusted)
	f.outbound, errs[2] = compileTools("outbound", r.Outbound)
	f.paths = pathRule{&lists[pathPattern]{unlisted: Allow}, r, shell.Read}
	f.paths.deny, errs[3] = compileList("private_paths", r.PrivatePaths, parsePathPattern)
	if len(f.private.entries)+len(f.untrusted.entries)+len(f.paths.deny.entries) == 0 && cmp.Or(errs[:]...) == nil {
		return nil, &keyError{message: "private, private_paths and untrusted are all empty", hint: "name the calls that must not come before an outbound one"}
	}
	return f, cmp.Or(errs[:]...)
}

func (f flowRule) judge(q inquiry) {
	readNow := f.privatePath(q)
	if hasName(f.outbound, q.Tool) && (!q.isShell() || q.runsNetworkCommand() || len(q.contacts()) > 0) {
		q.sends = true
		f.judgeOutbound(q, readNow)
	}
	if readNow != "" {
		f.note(q, "private", q.Tool+" of "+q.mask(readNow))
	} else if hasName(f.private, q.Tool) {
		f.note(q, "private", q.Tool)
	}
	if hasName(f.untrusted, q.Tool) {
		f.note(q, "untrusted", q.Tool)
	}
}

// note marks the first call of its kind, so that the history does not grow with the session.
func (flowRule) note(q inquiry, part, call string) {
	if _, seen, _ := q.recent(part, 1); !seen {
		q.mark(part, call)
	}
}

// privatePath returns a private file that the call reads, if there is one.
func (f flowRule) privatePath(q inquiry) string {
	if len(f.paths.deny.entries) == 0 {
		return ""
	}
	for _, t := range q.touches() {
		if t.Access&shell.Read == 0 || t.Unknown || t.unreadable != "" {
			continue
		}
		space := q.files()
		if o, form := f.paths.answer(space, t.at); o.effect == Deny {
			return space.Short(form)
		}
		for inner := range f.paths.within(space, t) {
			if o, form := f.paths.answer(space, inner.at); o.effect == Deny {
				return space.Short(form)
			}
		}
	}
	return ""
}

func (f flowRule) judgeOutbound(q inquiry, readNow string) {
	o := outcome{effect: cmp.Or(q.rule.Effect, Ask), key: "outbound"}
	var causes []string
	for _, part := range []struct {
		name, did string
		given     bool
	}{
		{"private", "read private data", len(f.private.entries)+len(f.paths.deny.entries) > 0},
		{"untrusted", "took in untrusted text", len(f.untrusted.entries) > 0},
	} {
		if !part.given {
			continue
		}
		switch m, seen, err := q.recent(part.name, 1); {
		case err != nil:
			o.problem = "could send data out, and the session's earlier calls are not known: " + err.Error()
			q.say(o, "a call of", q.Tool).Instead = lostHistory
			return
		case seen:
			causes = append(causes, fmt.Sprintf("%s (%s at %s)", part.did, m.Call, m.Time.Format(time.TimeOnly)))
		case part.name == "private" && readNow != "":
			causes = append(causes, fmt.Sprintf("%s (%s, in this call)", part.did, readNow))
		default:
			q.say(outcome{effect: Allow, key: "outbound"}, "a call of", "")
			return
		}
	}
	o.problem = "could send data out, after this session " + strings.Join(causes, " and ")
	q.say(o, "a call of", q.Tool).Instead = "Show the person what you would send, and to whom."
}
