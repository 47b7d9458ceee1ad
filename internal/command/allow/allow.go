// Package allow finds the narrowest edit of a policy that lets a call pass, for "hookpin allow" and "hookpin explain".
//
// An edit only adds an entry, and is tried on the edited policies before it is offered. None opens a credential
// file, lets a secret out, loosens a rule that guards hookpin, or changes another layer's rule.
//
// To read it, start at Run. plan.go tries the edits, edit.go chooses the list, and entry.go spells the entry.
package allow

import (
	"errors"
	"fmt"
	"io"
	"time"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// Options say which file to edit, and how to talk to the person.
type Options struct {
	Target  Target
	Out     io.Writer
	Confirm func(question string) (bool, error)
}

// ErrStands says that the objection still stands. Run has printed why.
var ErrStands = errors.New("the objection stands")

// Run shows the project's latest objection and the edit that lifts it, and makes the edit if the person agrees.
func Run(m *machine.Machine, o Options) error {
	last, err := sessions.LoadLast(m)
	if files.Missing(err) {
		fmt.Fprintln(o.Out, "No call in this project has been denied or asked about.")
		return nil
	}
	if err != nil {
		return err
	}
	d := policy.Decision{Effect: last.Effect, AuditOnly: last.AuditOnly, Verdicts: last.Verdicts}
	call, err := newStoppedCall(m, last.Tool, d)
	if err != nil {
		return err
	}
	objections := objectionsIn(d)
	printObjections(o.Out, last, objections, time.Now())
	p, err := call.plan(o.Target, objections[:min(len(objections), maxObjections)])
	if err != nil {
		return err
	}
	if len(objections) > maxObjections && !p.isBlocked() {
		fmt.Fprintln(o.Out, "\nNothing was changed, since these are too many to allow one by one.")
		fmt.Fprintln(o.Out, `hint: if you want them all, write one wider entry; "hookpin explain --last" shows where`)
		return ErrStands
	}
	return p.carryOut(o)
}

func (p *plan) carryOut(o Options) error {
	switch {
	case p.isBlocked():
		fmt.Fprintln(o.Out, "\nNothing was changed, since the call would still be stopped:")
		p.printObstacles(o.Out)
		return ErrStands
	case len(p.edits) == 0:
		fmt.Fprintln(o.Out, "\nThe policy lets this pass by now. Nothing was changed.")
		return nil
	}
	p.printEdits(o.Out)
	if len(p.obstacles) > 0 {
		fmt.Fprintln(o.Out, "\nThat lifts only a part. This will still stop the call:")
		p.printObstacles(o.Out)
	}
	fmt.Fprintln(o.Out)
	agreed, err := o.Confirm("Make this edit?")
	if err != nil {
		return err
	}
	if !agreed {
		fmt.Fprintln(o.Out, "Nothing was changed.")
		return ErrStands
	}
	if err := p.save(); err != nil {
		return err
	}
	name := show.Line(p.machine.Short(p.file.path))
	if len(p.obstacles) > 0 {
		fmt.Fprintf(o.Out, "Wrote %s. Now run \"hookpin allow\" for the rest.\n", name)
		return ErrStands
	}
	fmt.Fprintf(o.Out, "Wrote %s. It holds from your next prompt: tell Claude to try again.\n", name)
	return nil
}

func (p *plan) save() error {
	if p.target == Local {
		// This comes first, so that the file is never there for "git add ." to take.
		if err := policyfile.ExcludeLocal(p.machine); err != nil {
			return err
		}
	}
	return p.file.write()
}
