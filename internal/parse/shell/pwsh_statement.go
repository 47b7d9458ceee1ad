package shell

import (
	"slices"
	"strings"

	"hookpin/internal/parse/powershell"
)

// pwsh follows PowerShell, with the same state, disk and budget as the shells around it.
// Whatever PowerShell computes is a list of values.
type pwsh struct {
	*analyzer
	cmdlets map[string]*cmdlet        // the lines of the table that have been looked for
	running map[*powershell.Block]int // how many calls are being followed, of each block that has been called
	made    []*powershell.Block       // the blocks that have become values

	// These count what has happened, to tell whether a block kept its input to itself.
	outlets, assignments, loads int
}

func (a *analyzer) newPwsh() *pwsh {
	return &pwsh{analyzer: a, cmdlets: map[string]*cmdlet{}, running: map[*powershell.Block]int{}}
}

// runPowerShell runs text in a new PowerShell.
func (a *analyzer) runPowerShell(text value, args []value) {
	p := a.newPwsh()
	p.asProcess(func() {
		p.setVariable("args", args)
		p.setVariable("input", []value{a.input()})
		p.runText(text)
		p.runUncalledBlocks()
	})
}

// runUncalledBlocks follows the blocks that nothing was seen to call, since one may have gone where it is not followed.
func (p *pwsh) runUncalledBlocks() {
	for len(p.made) > 0 { // a block may make more
		block := p.made[0]
		p.made = p.made[1:]
		if _, wasCalled := p.running[block]; !wasCalled {
			p.running[block] = 0
			p.forEachChoice(func() { p.runBlocksIn([]value{blockValue(block)}, nil) })
		}
	}
}

// asProcess runs code as a shell of Windows, whose output is text to whatever started it.
func (p *pwsh) asProcess(code func()) {
	hadBackslashes := p.backslashes
	p.backslashes = true
	p.shellDepth++
	p.subshell(func() {
		if !p.isSet(keyOutput) {
			code()
			return
		}
		p.forEachChoice(func() { p.print(asLine(joinValues(p.captureItems(code), "\n"))) })
	})
	p.shellDepth--
	p.backslashes = hadBackslashes
}

// runText runs text in the present scope. A hole in it is taken for part of a word.
func (p *pwsh) runText(text value) {
	if strings.TrimSpace(text.text) == hole {
		p.runScript(text)
		return
	}
	if !text.known() {
		p.altered = true // the hole may hold more commands
	}
	if !p.spend(len(text.text) / parsedBytesPerStep) {
		return
	}
	script, err := powershell.Parse(text.text)
	if err != nil {
		p.unreadable("it cannot be read as PowerShell: " + err.Error())
	}
	outer := p.sourceValue
	p.sourceValue = text
	p.bindParams(script, positional(p.variable("args")))
	p.runAll(script.Statements) // after an error, what came before it may still be denied
	p.sourceValue = outer
}

func (p *pwsh) runAll(statements []powershell.Node) {
	p.nested(func() {
		for _, s := range statements {
			if s != nil && p.spend(statementSteps) {
				p.forEachChoice(func() { p.run(s) })
			}
		}
	})
}

func (p *pwsh) run(statement powershell.Node) {
	switch s := statement.(type) {
	case *powershell.Pipeline:
		p.runPipeline(s)
	case *powershell.Chain:
		p.runChain(s)
	case *powershell.Assignment:
		p.runAssignment(s)
	case *powershell.If:
		p.runIf(s)
	case *powershell.Switch:
		p.runSwitch(s)
	case *powershell.Loop:
		p.inScope(&p.loop, func() { p.runLoop(s) })
	case *powershell.ForEach:
		p.inScope(&p.loop, func() { p.runForEach(s) })
	case *powershell.Try:
		p.runTry(s)
	case *powershell.Function:
		p.setVariable(functionPrefix+withoutScope(s.Name), []value{blockValue(s.Body)})
	case *powershell.Jump:
		p.runJump(s)
	default:
		p.emit(p.evaluate(s))
	}
}

func (p *pwsh) runChain(chain *powershell.Chain) {
	hadEnded := p.branchEnded
	p.checked(func() { p.runAll([]powershell.Node{chain.First}) })
	mayStopFrom := p.mark()
	for i, link := range chain.Links {
		run := func() { p.runAll([]powershell.Node{link.Pipeline}) }
		switch {
		case link.OnFailure:
			p.maybe(run)
		case i < len(chain.Links)-1:
			p.checked(run)
		default:
			run()
		}
	}
	p.branchEnded = hadEnded
	p.addEarlierValues(mayStopFrom, false)
}

func (p *pwsh) runIf(s *powershell.If) {
	var outcomes []outcome
	var untaken facts // what holds since none of the branches so far was taken
	for _, clause := range s.Clauses {
		var condition proof
		if clause.Condition != nil {
			condition = p.test(clause.Condition)
		}
		outcomes = p.tryBranch(outcomes, func() {
			p.learn(untaken.with(condition.ifTrue))
			p.runAll(clause.Body.Statements)
		})
		untaken = untaken.with(condition.ifFalse)
	}
	if s.Clauses[len(s.Clauses)-1].Condition != nil { // no branch may be taken
		outcomes = append(p.tryBranch(nil, func() { p.learn(untaken) }), outcomes...)
	}
	p.merge(outcomes)
}

// test follows a condition, and returns what it tells: Test-Path of a file, or a variable of whether it is empty.
func (p *pwsh) test(condition powershell.Node) proof {
	switch c := condition.(type) {
	case *powershell.Group:
		if len(c.Statements) == 1 {
			return p.test(c.Statements[0])
		}
	case *powershell.Operation:
		if c.Operator == "!" || c.Operator == "-not" {
			return p.test(c.Operands[0]).not()
		}
	}
	var told proof
	runs := 0
	p.forEachChoice(func() {
		runs++
		result := p.evaluate(condition)
		switch c := condition.(type) {
		case *powershell.Variable:
			told = p.unaryProof("-n", stringOf(result))
		case *powershell.Pipeline:
			if len(c.Stages) == 1 {
				told = p.proof
			}
		}
	})
	if runs > 1 {
		return proof{}
	}
	return told
}

func (p *pwsh) runSwitch(s *powershell.Switch) {
	items := p.evaluate(s.Subject)
	if s.ReadsFile {
		for _, file := range p.matchAll(items) {
			p.touch(file, File{Access: Read})
		}
		items = []value{unknown()}
	}
	outer := p.get(variableKey("_"))
	p.inScope(&p.loop, func() {
		p.forEach("_", items, func() {
			for _, clause := range s.Clauses {
				p.runBlocksIn(p.evaluate(clause.Condition), p.variable("_"))
				p.maybe(func() { p.runAll(clause.Body.Statements) })
			}
		})
	})
	p.set(variableKey("_"), outer...)
}

func (p *pwsh) runLoop(s *powershell.Loop) {
	p.runAll([]powershell.Node{s.Start})
	head := func() {
		for _, n := range s.Head {
			p.test(n)
		}
	}
	p.repeat(head, func() { p.runAll(s.Body.Statements) })
}

func (p *pwsh) runForEach(s *powershell.ForEach) {
	items, reads := p.evaluateHolding(s.Items)
	p.mayLoad(reads, func() {
		p.forEach(s.Variable, items, func() { p.runAll(s.Body.Statements) })
	})
}

// forEach runs body with the variable set to each of items. A list that seems empty may have been filled unseen.
func (p *pwsh) forEach(name string, items []value, body func()) {
	outerPasses := p.passes
	items = p.withinPasses(items)
	if len(items) == 0 {
		items = []value{unknown()}
	}
	p.passes *= len(items)
	for _, item := range items {
		item.inArray = false
		p.inScope(&p.loop, func() {
			p.setVariable(name, []value{item})
			p.forEachChoice(body)
		})
		p.branchEnded = false // the real list may lack the item on which the body left
	}
	p.passes = outerPasses
}

// mayLoad runs code, which is handed the content of files. If all that it does is to put lists of variables
// into the environment, they are only used, as by `source .env`.
func (p *pwsh) mayLoad(reads []File, code func()) {
	outlets, loads := p.outlets, p.loads
	code()
	onlyLoads := p.outlets == outlets && p.loads > loads
	if onlyLoads && !slices.ContainsFunc(reads, p.mayHoldOtherText) {
		p.reportUsed(reads)
	} else {
		p.reportShown(reads)
	}
}

func (p *pwsh) runTry(s *powershell.Try) {
	hadEnded := p.branchEnded
	mark := p.mark()
	if s.Body != nil {
		p.runAll(s.Body.Statements)
	}
	p.branchEnded = hadEnded
	for _, handler := range s.Handlers {
		p.addEarlierValues(mark, false)
		p.maybe(func() {
			outer := p.get(variableKey("_"))
			p.setVariable("_", []value{unknown()})
			p.runAll(handler.Statements)
			p.set(variableKey("_"), outer...)
		})
	}
	if s.Finally != nil {
		p.runAll(s.Finally.Statements)
	}
}

func (p *pwsh) runJump(s *powershell.Jump) {
	if s.Value != nil {
		p.emit(p.evaluate(s.Value))
	}
	switch s.Keyword {
	case "exit":
		p.branchEnded = true
	case "return":
		p.leave(p.call)
	case "break", "continue":
		p.leaveLoop(s.Keyword, nil)
	}
	// After throw the script is taken to go on, since a catch sees what was set before it.
}
