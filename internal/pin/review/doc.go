// Package review shows a person what an MCP server serves, or how that differs
// from its pin, and pins what they accept. It serves four commands:
//
//   - "hookpin pin" calls [Run], and so does "hookpin init" (pin*.go);
//   - "hookpin check" calls [PrintCheck] and [CheckExitCode], and so does "hookpin run" (check*.go);
//   - "hookpin history" calls [ReadHistory] (history.go);
//   - "hookpin diff" calls [DescribeRevision] (revision.go).
//
// All four show a definition in the same way. It is flattened into fields
// (fields.go), which are compared (edits.go, worddiff.go), grouped (groups.go)
// and printed (definitions.go, page.go).
//
// A review begins with a summary (summary.go). Every word that the model would
// read then follows, escaped, with hidden characters spelled out; relevant.go
// says what is left out. If a model reads the output, no unaccepted text is
// printed at all (withhold.go). No server is started without consent. Findings
// are a first filter: a review with none proves nothing.
package review
