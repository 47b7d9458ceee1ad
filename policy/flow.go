package policy

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/shell"
)

type flowRule struct {
	private, untrusted, outbound list[glob.Pattern]
	privatePaths                 pathRule // denies what is private
	steps                        []flowStep
}

// A flowStep is a kind of call that must have come before an outbound one, for the rule to fire.
type flowStep struct{ name, did string }

var (
	privateStep   = flowStep{"private", "read private data"}
	untrustedStep = flowStep{"untrusted", "took in untrusted text"}
)

func compileFlow(r *Rule) (checker, error) {
	private, privateErr := compileTools("private", r.Private)
	untrusted, untrustedErr := compileTools("untrusted", r.Untrusted)
	outbound, outboundErr := compileTools("outbound", r.Outbound)
	paths, pathsErr := compileList("private_paths", r.PrivatePaths, parsePathPattern)
	if err := cmp.Or(privateErr, untrustedErr, outboundErr, pathsErr); err != nil {
		return nil, err
	}
	denying := &lists[pathPattern]{tables: []tableLists[pathPattern]{{denyList: paths}}, unlisted: Allow}
	f := flowRule{
		private:      private,
		untrusted:    untrusted,
		outbound:     outbound,
		privatePaths: pathRule{lists: denying, access: shell.Read},
	}
	if len(private.entries)+len(paths.entries) > 0 {
		f.steps = append(f.steps, privateStep)
	}
	if len(untrusted.entries) > 0 {
		f.steps = append(f.steps, untrustedStep)
	}
	if f.steps == nil {
		return nil, &keyError{
			message: "private, private_paths and untrusted are all empty",
			hint:    "name the calls that must not come before an outbound one",
		}
	}
	return f, nil
}

func (f flowRule) judgeCall(r activeRule, q *inquiry) (all ruling) {
	tool := q.call.Tool
	privateFile := f.privateFileRead(q)
	if f.isOutbound(q) {
		all.outbound = true
		all.add(f.judgeOutbound(r, q, privateFile).about("a call of", tool))
	}
	// Only the first call of each kind is marked, so that the history does not grow with the session.
	markFirst := func(step flowStep, description string) {
		key := r.historyKey(step.name)
		if _, seen, _ := q.recent(key, 1); !seen {
			all.marks = append(all.marks, q.mark(key, description))
		}
	}
	switch {
	case privateFile != "":
		markFirst(privateStep, tool+" of "+q.mask(privateFile))
	case hasTool(f.private, tool):
		markFirst(privateStep, tool)
	}
	if hasTool(f.untrusted, tool) {
		markFirst(untrustedStep, tool)
	}
	return all
}

// isOutbound reports whether a call could send data. A shell call could only if it goes on the network.
func (f flowRule) isOutbound(q *inquiry) bool {
	if !hasTool(f.outbound, q.call.Tool) {
		return false
	}
	return !q.footprint.IsShell() || q.footprint.RunsNetworkCommand() || len(q.footprint.Links()) > 0
}

// privateFileRead returns a private file that the call reads, if there is one.
func (f flowRule) privateFileRead(q *inquiry) string {
	if !f.privatePaths.hasEntries(denyList) {
		return ""
	}
	for _, file := range q.footprint.Files() {
		if !file.Located() || !file.Does(shell.Read) {
			continue
		}
		read := []fspath.Location{file.At}
		for _, inner := range f.privatePaths.reached(q, file) {
			read = append(read, inner.At)
		}
		for _, at := range read {
			if v, form := f.privatePaths.answer(q.space, at); v.Effect == Deny {
				return q.space.Short(form)
			}
		}
	}
	return ""
}

// judgeOutbound fires if the session has taken every step. privateFile is what this very call reads.
func (f flowRule) judgeOutbound(r activeRule, q *inquiry, privateFile string) Verdict {
	v := Verdict{Effect: cmp.Or(r.Effect, Ask), Key: "outbound"}
	var causes []string
	for _, step := range f.steps {
		mark, seen, err := q.recent(r.historyKey(step.name), 1)
		switch {
		case err != nil:
			v.Problem = "could send data out, and the session's earlier calls are not known: " + err.Error()
			return v.advising(lostHistoryAdvice)
		case seen:
			causes = append(causes, fmt.Sprintf("%s (%s at %s)", step.did, mark.Call, mark.Time.Format(time.TimeOnly)))
		case step == privateStep && privateFile != "":
			causes = append(causes, fmt.Sprintf("%s (%s, in this call)", step.did, privateFile))
		default:
			return Verdict{Effect: Allow, Key: "outbound"}
		}
	}
	v.Problem = "could send data out, after this session " + strings.Join(causes, " and ")
	return v.advising("Show the person what you would send, and to whom.")
}
