package policy

import "slices"

// judgeAsShell judges the script that an MCP server's shell tool is given, as it would be in a Bash call.
// It never approves, since the tool's other arguments are not known to be harmless.
func judgeAsShell(q *inquiry, audit bool) (all ruling) {
	call, isShell := q.footprint.AsShell()
	if !isShell {
		return all
	}
	facts := q.facts // but the session's shell need not be the server's
	facts.Env = slices.Concat(facts.Env, []string{"CLAUDE_CODE_SHELL=", "SHELL=/bin/sh"})
	bash := newInquiry(Call{Tool: call.Tool, Input: call.Input.Raw, Cwd: call.Cwd}, call.Input, facts, q.rules)
	bash.adoptNewWorktrees()
	for _, r := range q.rules {
		// The other kinds judge the call as a whole, which they have done under the tool's own name.
		readsScripts := slices.Contains([]string{"path", "url", "command", "secret", "flow", "output"}, r.Kind)
		guardsLocalPaths := r.Kind == "path" && !isTrue(r.Credentials)
		if call.Elsewhere && guardsLocalPaths {
			continue
		}
		if !readsScripts || !r.applies(call.Tool) {
			continue
		}
		if call.Doubtful && r.Kind == "command" {
			r = r.withoutAllowList() // a command of another language is on no list of programs
		}
		answer := r.judge(bash)
		if call.Elsewhere && r.Kind == "path" {
			// The questions about a credential go by the files on this disk.
			answer.verdicts = slices.DeleteFunc(answer.verdicts, func(v Verdict) bool { return v.Effect == Ask })
		}
		all.join(answer)
	}
	script := bash.footprint.Script()
	looksLikeShell := len(script.Commands) > 0 && !script.OnlyZsh
	if looksLikeShell || !call.Doubtful {
		all.add(judgeUnreadableScript(bash, audit)...)
	}
	all.hosts = bash.hosts()
	all.outbound = all.outbound || bash.footprint.RunsNetworkCommand()
	return all
}

// withoutAllowList returns the rule, objecting only to what its ask and deny entries match.
func (r activeRule) withoutAllowList() activeRule {
	r.compiledRule = r.extended(&Rule{Unlisted: Allow, Unknown: Allow})
	return r
}
