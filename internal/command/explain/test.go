package explain

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"hookpin/internal/show"
	"hookpin/policy"
)

// A Report is the outcome of "hookpin test".
type Report struct {
	Files    []string  `json:"files"`
	Tests    []Result  `json:"tests"`
	Warnings []Warning `json:"warnings"`
	Failed   int       `json:"failed"`
}

// A Result is the outcome of one [test.*] table.
type Result struct {
	Name    string        `json:"name"`
	Passed  bool          `json:"passed"`
	Want    policy.Effect `json:"want"`
	Got     policy.Effect `json:"got"`
	Problem string        `json:"problem,omitempty"`
	policy.Place
}

// Test runs the tests of every layer, each under the layers down to its own,
// and holds the last layer against the pinned schemas.
func (b *Bench) Test() (Report, error) {
	report := Report{Tests: []Result{}, Warnings: []Warning{}}
	// A test says what the rules decide, also while they are only logged.
	enforced := slices.Clone(b.layers)
	for i, l := range b.layers {
		p := *l.Policy
		p.Audit, enforced[i].Policy = false, &p
		report.Files = append(report.Files, p.File)
		tests, err := p.Tests()
		if err != nil {
			return report, err
		}
		bench := &Bench{b.machine, enforced[:i+1], b.servers}
		for _, test := range tests {
			result := check(test, bench.Decide(append(test.After, test.Call)...))
			if result.File = p.File; !result.Passed {
				result.Place = p.Where(test.Name, "")
				report.Failed++
			}
			report.Tests = append(report.Tests, result)
		}
		if l.Scope == policy.Project {
			report.Warnings = append(report.Warnings, b.lint(&p)...)
		}
	}
	return report, nil
}

func check(test policy.Test, d policy.Decision) Result {
	r := Result{Name: test.Name, Want: test.Want, Got: d.Effect}
	var (
		deciding []string
		reasons  strings.Builder
	)
	for _, v := range d.Verdicts {
		if v.Effect == d.Effect {
			if deciding = append(deciding, v.Rule); !v.Effect.Passes() {
				reasons.WriteString("\n" + v.String())
			}
		}
	}
	switch err := Check(test.Call); {
	case err != nil:
		r.Problem = show.Block(err.Error())
	case d.Effect != test.Want:
		r.Problem = strings.ReplaceAll(fmt.Sprintf("want %s, got %s", test.Want, d.Effect), "allow", "pass") + reasons.String()
	case test.Rule != "" && !slices.Contains(deciding, test.Rule):
		r.Problem = fmt.Sprintf("got %s, but not from %s", d.Effect, show.Line(test.Rule)) + reasons.String()
	}
	r.Passed = r.Problem == ""
	return r
}

// Write prints the report for a terminal.
func (r Report) Write(w io.Writer, style show.Style) {
	for _, file := range r.Files {
		fmt.Fprintf(w, "%s is valid\n", show.Line(file))
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "%s %s: %s\n", style.Paint(show.Yellow, "warning"), show.Line(warning.String()), show.Line(warning.Message))
		if warning.Hint != "" {
			fmt.Fprintf(w, "        hint: %s\n", show.Line(warning.Hint))
		}
	}
	for _, t := range r.Tests {
		if t.Passed {
			fmt.Fprintf(w, "%s      %s\n", style.Paint(show.Green, "ok"), show.Line(t.Name))
		} else {
			fmt.Fprintf(w, "%s    %s (%s): %s\n", style.Paint(show.Red, "FAIL"), show.Line(t.Name), show.Line(t.String()), strings.ReplaceAll(t.Problem, "\n", "\n        "))
		}
	}
	fmt.Fprintf(w, "%s: %d passed, %d failed; %s\n", show.Count(len(r.Tests), "test"), len(r.Tests)-r.Failed, r.Failed, show.Count(len(r.Warnings), "warning"))
}
