package policy

import (
	"slices"

	"hookpin/internal/parse/shell"
)

type commandRule struct{ *lists[shell.Pattern] }

func compileCommand(r *Rule) (checker, error) {
	l, err := compileLists(r, grammar[shell.Pattern]{shell.ParsePattern, func(p, q *shell.Pattern) bool { return p.Covers(*q) }})
	return commandRule{l}, err
}

func (r commandRule) judge(q inquiry) {
	if len(q.args) == 0 {
		r.judgeScript(q, q.analysis())
		if q.rule.Trusted && len(r.approve.entries) > 0 {
			q.approvers = append(q.approvers, q.rule)
		}
		return
	}
	// The arguments hold scripts, as those of an MCP server's own shell tool do.
	for n := range q.selected(false) {
		script := shell.Analysis{Unreadable: []string{"it is not text"}}
		if n.IsString() {
			script = q.analyze(n.Text())
		}
		r.judgeScript(q, &script)
		for _, why := range script.Unreadable {
			q.say(r.unreadable(why), "the command", n.Text())
		}
	}
}

func (r commandRule) judgeScript(q inquiry, script *shell.Analysis) {
	for _, cmd := range script.Commands {
		unsure := false
		o := r.lookup(func(p *shell.Pattern, permits bool) bool {
			if permits {
				return p.Allows(cmd)
			}
			match := p.Match(cmd)
			unsure = unsure || match == shell.Maybe
			return match == shell.Yes
		})
		switch {
		case o.effect.Passes() && unsure:
			o = r.unknown(q.rule.Rule)
		case o.key == "unlisted" && cmd.Neutral:
			continue
		}
		if o.effect.Passes() {
			o.effect = Allow // approval is of the whole script
			q.say(o, "the command", "")
		} else {
			q.say(o, "the command", cmd.String()).Match = cmd.Program
		}
	}
}

// approveScript approves a shell call if every command of it is on an approve list.
func (c *subject) approveScript() {
	var approvals []Verdict
	for _, cmd := range c.analysis().Commands {
		approval, ok := c.approval(cmd)
		if !ok && !cmd.Neutral {
			return
		}
		if ok && !slices.Contains(approvals, approval) {
			approvals = append(approvals, approval)
		}
	}
	for _, v := range approvals {
		c.add(v)
	}
}

func (c *subject) approval(cmd shell.Command) (Verdict, bool) {
	for _, r := range c.approvers {
		rule, _ := r.check.(commandRule)
		// An operand that could turn out to be a denied option is not waved through.
		could := func(p *shell.Pattern, permits bool) bool {
			return permits && p.Approves(cmd) || !permits && p.Match(cmd) != shell.No
		}
		if o := rule.lookup(could); o.effect == Approve {
			return Verdict{Rule: r.ID, Scope: r.Scope, Effect: Approve, Subject: "the command", Key: o.key, Entry: o.entry}, true
		}
	}
	return Verdict{}, false
}

// judgeScript asks about a script whose commands cannot be told.
func (c *subject) judgeScript(audit bool) {
	for _, why := range c.analysis().Unreadable {
		c.add(Verdict{
			Rule: "shell", Effect: Ask, Audit: audit, Subject: "the script", Problem: "cannot be checked: " + why,
			Instead: "Spell out each program and command.",
		})
	}
}
