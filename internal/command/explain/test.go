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
// and looks for entries that can never match.
func (p *Project) Test() (Report, error) {
	report := Report{Tests: []Result{}, Warnings: []Warning{}}
	// A test says what the rules decide, also while they are only logged.
	layers := p.layers.Enforced()
	for i, layer := range layers {
		report.Files = append(report.Files, layer.Policy.File)
		tests, err := layer.Policy.Tests()
		if err != nil {
			return report, err
		}
		downToHere := NewProject(p.machine, layers[:i+1])
		for _, test := range tests {
			result := downToHere.run(test, layer.Policy)
			if !result.Passed {
				report.Failed++
			}
			report.Tests = append(report.Tests, result)
		}
		report.Warnings = append(report.Warnings, lint(p.machine, layer)...)
	}
	return report, nil
}

// run runs a test that is written in source.
func (p *Project) run(test policy.Test, source *policy.Policy) Result {
	d := p.Decide(append(test.After, test.Call)...)
	if strings.HasPrefix(test.Call.Tool, anyServer) {
		d = withoutAdmission(d)
	}
	result := Result{Name: test.Name, Want: test.Want, Got: d.Effect, Problem: failure(test, d)}
	result.Passed = result.Problem == ""
	result.File = source.File
	if !result.Passed {
		result.Place = source.Where(test.Name, "")
	}
	return result
}

// anyServer starts the name of a tool on whichever server has it. A shared policy cannot know what a project calls
// that server, or whether it has one.
const anyServer = "mcp__*__"

// withoutAdmission takes from a decision the verdicts on whether the server and its tool may be used at all.
func withoutAdmission(d policy.Decision) policy.Decision {
	d.Verdicts = slices.DeleteFunc(d.Verdicts, func(v policy.Verdict) bool {
		return slices.Contains([]string{"tools", "pins", "servers"}, v.Rule)
	})
	d.Effect = policy.Allow
	if len(d.Verdicts) > 0 {
		d.Effect = d.Verdicts[0].Effect // the strictest
	}
	return d
}

// failure says why a decision fails a test, or returns "" if it does not.
func failure(test policy.Test, d policy.Decision) string {
	if err := Check(test.Call); err != nil {
		return show.Block(err.Error())
	}
	var (
		decidingRules []string
		reasons       strings.Builder
	)
	for _, v := range d.Verdicts {
		if v.Effect != d.Effect {
			continue
		}
		decidingRules = append(decidingRules, v.Rule)
		if !v.Effect.Passes() {
			reasons.WriteString("\n" + v.String())
		}
	}
	switch {
	case d.Effect != test.Want:
		return fmt.Sprintf("want %s, got %s", testWord(test.Want), testWord(d.Effect)) + reasons.String()
	case test.Rule != "" && !slices.Contains(decidingRules, test.Rule):
		return fmt.Sprintf("got %s, but not from %s", d.Effect, show.Line(test.Rule)) + reasons.String()
	}
	return ""
}

// testWord returns an effect as a [test.*] table spells it.
func testWord(e policy.Effect) string {
	if e == policy.Allow {
		return "pass"
	}
	return e.String()
}

// Write prints the report for a terminal.
func (r Report) Write(w io.Writer, style show.Style) {
	for _, file := range r.Files {
		fmt.Fprintf(w, "%s is valid\n", show.Line(file))
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "%s %s: %s\n",
			style.Paint(show.Yellow, "warning"), show.Line(warning.String()), show.Line(warning.Message))
		if warning.Hint != "" {
			fmt.Fprintln(w, indent+"hint: "+show.Line(warning.Hint))
		}
	}
	for _, t := range r.Tests {
		if t.Passed {
			fmt.Fprintf(w, "%s      %s\n", style.Paint(show.Green, "ok"), show.Line(t.Name))
			continue
		}
		problem := strings.ReplaceAll(t.Problem, "\n", "\n"+indent)
		fmt.Fprintf(w, "%s    %s (%s): %s\n",
			style.Paint(show.Red, "FAIL"), show.Line(t.Name), show.Line(t.String()), problem)
	}
	fmt.Fprintf(w, "%s: %d passed, %d failed; %s\n",
		show.Count(len(r.Tests), "test"), len(r.Tests)-r.Failed, r.Failed, show.Count(len(r.Warnings), "warning"))
}
