package shell

import (
	"path"
	"slices"
	"strings"
)

// A command is indirect if it runs on another machine, or if it is only a guess that it
// runs at all. It is reported for the entries that stop a command, and for nothing else:
// it needs no permission, touches no file or host here, and makes no script unreadable.

// maxGuesses is how many operands of one program are tried as the start of a command.
const maxGuesses = 6

// followIndirectly runs code in an analyzer of its own, of which it keeps only the commands,
// and the credentials that they print.
func (r *invocation) followIndirectly(env Env, code func(inner *analyzer)) {
	// Half of the steps are kept back, so that one endless script does not hide the commands after it.
	// The inner analyzer needs some for its own indirect commands, as in ssh gate ssh db.
	share := r.indirectSteps / 4
	inner := newAnalyzer(env, share)
	inner.indirectSteps = share
	inner.specs = r.specs
	inner.depth = r.depth
	inner.stdin = r.stdin
	inner.wrapper = r.cmd
	inner.metCredential = r.metCredential
	inner.nested(func() { code(inner) })
	inner.runTraps(0)
	r.indirectSteps += max(inner.steps, 0) + inner.indirectSteps - 2*share

	for _, c := range inner.Commands {
		c.Neutral = true
		c.altered = true // so that no entry approves it
		c.Network, c.Records, c.Targets = false, false, nil
		c.hand(sources{})
		r.Commands = append(r.Commands, c)
	}
	for _, name := range inner.Revealed {
		// A program's name alone is too weak a sign: `./report pass 3` does not run pass.
		if r.has(traitElsewhere) || strings.Contains(name, " ") {
			r.metCredential = true
			r.print(unknownFrom(&origin{credential: name}))
		}
	}
}

// followConsole follows `echo FLUSHALL | redis-cli` as `redis-cli FLUSHALL`.
func (r *invocation) followConsole() {
	if r.stdin == nil || len(r.operands()) > 0 {
		return
	}
	r.followElsewhere(func(inner *analyzer) {
		inner.stdin = nil
		for _, line := range r.input().split("\r\n") {
			inner.runProgram(slices.Concat(r.argv[:1], line.split(" \t")))
		}
	})
}

// followElsewhere follows what a program such as ssh or docker exec runs on another machine.
// Nothing is known of that machine's disk or variables.
func (r *invocation) followElsewhere(code func(inner *analyzer)) {
	r.followIndirectly(Env{Cwd: "/" + hole, Home: "~", Temp: "/tmp"}, code)
}

// isForElsewhere reports whether x is a command or a script that another machine runs.
// A setting, such as ssh's ProxyCommand, is still run here.
func (r *invocation) isForElsewhere(x arg) bool {
	return r.has(traitElsewhere) && slices.Contains([]role{roleCmd, roleLine, roleScript}, x.role)
}

func (r *invocation) followWhatItRunsElsewhere() {
	i := slices.IndexFunc(r.cmd.args, r.isForElsewhere)
	if i < 0 {
		runsInput := slices.Contains(r.spec.operands, roleLine) // ssh without a command starts a shell
		if runsInput && r.stdin != nil {
			r.followElsewhere(func(inner *analyzer) {
				inner.stdin = nil
				inner.runScript(r.input())
			})
		}
		return
	}
	x := r.cmd.args[i]
	words := r.wordsFrom(x)
	r.followElsewhere(func(inner *analyzer) {
		switch x.role {
		case roleCmd:
			inner.runProgram(words)
		case roleLine:
			inner.runScript(joinValues(words, " "))
		default:
			inner.runScript(x.value)
		}
	})
}

// guessWrapped follows the commands that may stand among the operands of a program
// that may be a wrapper, as in `rtk git reset --hard` and `yarn prisma migrate reset`.
func (r *invocation) guessWrapped() {
	var starts []arg
	for _, x := range r.cmd.args {
		if len(starts) < maxGuesses && r.mayStartCommand(x) {
			starts = append(starts, x)
		}
	}
	if len(starts) == 0 {
		return
	}
	env := r.env
	env.Cwd = r.cwd()
	r.followIndirectly(env, func(inner *analyzer) {
		for _, x := range starts {
			argv := r.wordsFrom(x)
			s, c := inner.identify(argv)
			if s.unlisted {
				inner.reportCommand(c)
				continue
			}
			inner.runProgram(argv)
			// The table says what the remaining words are, so `rtk echo git reset --hard` ends at echo.
			// In `tool --env test git …`, though, test may be the option's value.
			if x.kind == kindOperand {
				return
			}
		}
	})
}

// mayStartCommand reports whether x may name a program that has arguments. A last word
// is more likely a name that is talked about, as in `tool install terraform`.
func (r *invocation) mayStartCommand(x arg) bool {
	isOneWord := x.known() && x.text != "" && !strings.ContainsAny(x.text, " \t\n=")
	if !x.mayBeOperand() || !isOneWord || len(r.wordsAfter(x)) == 0 {
		return false
	}
	isScript := x.role == roleProgram || strings.HasPrefix(x.text, "./") // python manage.py
	return isScript || path.Ext(x.text) == ""
}
