package policy

import (
	"slices"

	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
)

type commandRule struct{ *lists[shell.Pattern] }

func compileCommand(r *Rule) (checker, error) {
	covers := func(p, q *shell.Pattern) bool { return p.Covers(*q) }
	l, err := compileLists(r, grammar[shell.Pattern]{shell.ParsePattern, covers})
	return commandRule{l}, err
}

func (c commandRule) judgeCall(r activeRule, q *inquiry) ruling {
	return c.judgeCommands(r, q, q.footprint.Script().Commands)
}

// judgeArgument takes the argument for a script, as that of an MCP server's own shell tool is.
func (c commandRule) judgeArgument(r activeRule, q *inquiry, n strictjson.Node) ruling {
	script := q.footprint.ScriptIn(n)
	all := c.judgeCommands(r, q, script.Commands)
	for _, why := range script.Unreadable {
		all.add(c.unreadableValue(why).about("the command", n.Text()))
	}
	return all
}

func (c commandRule) judgeCommands(r activeRule, q *inquiry, commands []shell.Command) (all ruling) {
	for _, cmd := range commands {
		v, unsure := c.lookUpCommand(cmd)
		switch {
		case v.Effect.Passes() && unsure:
			v = c.unknownValue()
		case v.Key == keyUnlisted && cmd.Neutral:
			continue
		}
		if v.Effect.Passes() {
			v.Effect = Allow // approval is of the whole script, in approveScript
			all.add(v.about("the command", ""))
			continue
		}
		v = v.about("the command", cmd.String())
		v.Match = cmd.Program
		isUnknown := func(word shell.Word) bool { return !word.Known }
		if !slices.ContainsFunc(cmd.Args, isUnknown) {
			v = r.askOnce(q, v, v.Value)
		}
		all.add(v)
	}
	return all
}

// lookUpCommand also reports whether an entry might stop the command, depending on a word that is not known.
func (c commandRule) lookUpCommand(cmd shell.Command) (v Verdict, unsure bool) {
	v = c.lookUp(func(p *shell.Pattern, aim aim) bool {
		if aim == toPass {
			return p.Allows(cmd)
		}
		match := p.Match(cmd)
		if match == shell.Maybe {
			unsure = true
		}
		return match == shell.Yes
	})
	return v, unsure
}

// approveScript approves a shell call if every command of it is on an approve list.
func approveScript(q *inquiry) (approvals []Verdict) {
	commands := q.footprint.Script().Commands
	if len(commands) == 0 {
		return nil
	}
	approvers := approversOf(q)
	for _, cmd := range commands {
		v, approved := approval(approvers, cmd)
		switch {
		case !approved && !cmd.Neutral:
			return nil
		case approved && !slices.Contains(approvals, v):
			approvals = append(approvals, v)
		}
	}
	return approvals
}

// approversOf returns the command rules whose approvals hold for a call.
func approversOf(q *inquiry) (approvers []activeRule) {
	for _, r := range q.rules {
		approves := r.Kind == "command" && r.trusted && len(r.Approve) > 0
		if approves && r.takesOwnValues() && r.applies(q.call.Tool) {
			approvers = append(approvers, r)
		}
	}
	return approvers
}

func approval(approvers []activeRule, cmd shell.Command) (Verdict, bool) {
	// An operand that could turn out to be a denied option is not waved through.
	warily := func(p *shell.Pattern, aim aim) bool {
		if aim == toPass {
			return p.Approves(cmd)
		}
		return p.Match(cmd) != shell.No
	}
	for _, r := range approvers {
		if v := r.check.(commandRule).lookUp(warily); v.Effect == Approve {
			return r.sign(v.about("the command", "")), true
		}
	}
	return Verdict{}, false
}

// judgeUnreadableScript asks about a script whose commands cannot be told.
func judgeUnreadableScript(q *inquiry, audit bool) (verdicts []Verdict) {
	for _, why := range q.footprint.Script().Unreadable {
		verdicts = append(verdicts, Verdict{
			Rule:    "shell",
			Effect:  Ask,
			Audit:   audit,
			Subject: "the script",
			Problem: "cannot be checked: " + why,
			Instead: "Spell out each program and command.",
		})
	}
	return verdicts
}
