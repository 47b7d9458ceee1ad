package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

type flowRule struct {
	private, untrusted, outbound list[glob.Pattern]
	privatePaths                 []pathRule
	steps                        []flowStep
	roundTrips                   bool // data may go to this machine, and back to the repository that it was read from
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
	f := flowRule{
		private:      private,
		untrusted:    untrusted,
		outbound:     outbound,
		privatePaths: privatePathRules(paths),
		roundTrips:   isTrue(r.RoundTrips),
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

// privatePathRules returns a rule for each entry, which denies what the entry makes private.
// An exception that would leave nothing of an entry is not meant for it, so "./customers" counts beside "~" and "!.".
func privatePathRules(paths list[pathPattern]) (rules []pathRule) {
	for _, e := range paths.entries {
		cancelsIt := func(exception entry[pathPattern]) bool { return exception.pattern.covers(&e.pattern) }
		own := list[pathPattern]{[]entry[pathPattern]{e}, slices.DeleteFunc(slices.Clone(paths.exceptions), cancelsIt)}
		denying := &lists[pathPattern]{tables: []tableLists[pathPattern]{{denyList: own}}, unlisted: Allow}
		rules = append(rules, pathRule{lists: denying, access: shell.Read})
	}
	return rules
}

func (f flowRule) judgeCall(r activeRule, q *inquiry) (all ruling) {
	tool := q.call.Tool
	privateFile := f.privateFileRead(q)
	if hasTool(f.outbound, tool) && f.couldSend(q) {
		all.outbound = true
		all.add(f.judgeOutbound(r, q, privateFile).about("a call of", tool))
	}
	mark := func(step flowStep, detail string) {
		key := r.historyKey(step.name)
		if isNews(q, key, detail) {
			all.marks = append(all.marks, q.mark(key, strings.TrimSpace(tool+" "+detail)))
		}
	}
	switch {
	case privateFile != "":
		mark(privateStep, "of "+q.mask(privateFile))
	case hasTool(f.private, tool):
		mark(privateStep, f.repository(q))
	}
	if hasTool(f.untrusted, tool) && !f.opensLocalPage(q) {
		mark(untrustedStep, "")
	}
	return all
}

// isNews reports whether marking a call could change an answer. So the history does not grow with the session:
// the first mark settles a step, unless it is of a repository, and then the first from anywhere else does.
func isNews(q *inquiry, key, detail string) bool {
	latest, seen, _ := q.recent(key, 1)
	if !seen {
		return true
	}
	repository := repositoryOf(latest)
	if repository == "" || repository == detail {
		return false
	}
	// Calls that waited for a yes at the same time may each have marked that repository.
	for n := 2; ; n++ {
		earlier, seen, _ := q.recent(key, n)
		if !seen {
			return true
		}
		if repositoryOf(earlier) != repository {
			return false
		}
	}
}

// couldSend reports whether an outbound tool's call could send data. A shell call could only if it goes on the network.
func (f flowRule) couldSend(q *inquiry) bool {
	if !q.footprint.IsShell() {
		return !f.opensLocalPage(q)
	}
	if !f.roundTrips {
		return q.footprint.RunsNetworkCommand() || len(q.footprint.Links()) > 0
	}
	hasUnseenTarget := func(c shell.Command) bool { return c.Network && len(c.Targets) == 0 }
	return slices.ContainsFunc(q.footprint.Script().Commands, hasUnseenTarget) ||
		slices.ContainsFunc(q.footprint.Links(), isRemoteLink)
}

// opensLocalPage reports whether a call is given nothing but a URL on this machine, as when a browser opens the app.
// That counts only with round_trips, since a port of this machine can be a proxy.
func (f flowRule) opensLocalPage(q *inquiry) bool {
	if !f.roundTrips || !q.input.Get("url").Exists() || len(q.input.Map()) != 1 {
		return false
	}
	links := q.footprint.Links()
	return len(links) > 0 && !slices.ContainsFunc(links, isRemoteLink)
}

func isRemoteLink(link footprint.Link) bool {
	return link.Unknown || link.Err != nil || !weburl.Loopback(link.URL.Host)
}

const repositoryPrefix = "in "

// repository names the one repository that an MCP call is about, as in "in acme/shop on github", or returns "".
// The pinned schema must require both arguments, since a server ignores those that it does not know.
func (f flowRule) repository(q *inquiry) string {
	if !f.roundTrips {
		return ""
	}
	owner, repo := q.input.Get("owner").Str, q.input.Get("repo").Str
	if owner == "" || repo == "" || !q.call.IsMCP() {
		return ""
	}
	required := q.facts.toolFacts().Required
	isAboutIt := slices.Contains(required, "owner") && slices.Contains(required, "repo")
	_, err := strictjson.Fields(q.input) // of a key that is given twice, the server may take either
	// A server that pastes the path into a URL could be led to another repository.
	path := q.input.Get("path").Str
	mayLeaveIt := strings.Contains(path, "..") || strings.ContainsAny(path, "%\t\r\n")
	if !isAboutIt || err != nil || mayLeaveIt {
		return ""
	}
	server := strings.TrimPrefix(q.call.Tool[:strings.LastIndex(q.call.Tool, "__")], "mcp__")
	return repositoryPrefix + q.mask(strings.ToLower(owner+"/"+repo)) + " on " + server
}

// repositoryOf returns what flowRule.repository said of a marked call.
func repositoryOf(mark Mark) string {
	if _, detail, _ := strings.Cut(mark.Call, " "); strings.HasPrefix(detail, repositoryPrefix) {
		return detail
	}
	return ""
}

// earlierStep returns a call that took the step. What was read in a repository may go back to it, as in a review.
func (f flowRule) earlierStep(q *inquiry, key string) (mark Mark, seen bool, err error) {
	for n := 1; ; n++ {
		mark, seen, err = q.recent(key, n)
		goesBack := repositoryOf(mark) != "" && repositoryOf(mark) == f.repository(q)
		if !seen || err != nil || !goesBack {
			return mark, seen, err
		}
	}
}

// privateFileRead returns a private file that the call reads, if there is one.
func (f flowRule) privateFileRead(q *inquiry) string {
	for _, rule := range f.privatePaths {
		if file := deniedRead(rule, q); file != "" {
			return file
		}
	}
	return ""
}

func deniedRead(rule pathRule, q *inquiry) string {
	for _, file := range q.footprint.Files() {
		if !file.Located() || !file.Does(shell.Read) {
			continue
		}
		read := []fspath.Location{file.At}
		for _, inner := range rule.reached(q, file) {
			read = append(read, inner.At)
		}
		for _, at := range read {
			if v, form := rule.answer(q.space, at); v.Effect == Deny {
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
		mark, seen, err := f.earlierStep(q, r.historyKey(step.name))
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
