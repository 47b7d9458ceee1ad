package show

import (
	"regexp"
	"sync"
)

// A runner may skip some characters beyond ASCII when it compares.
const skipped = `[^\x00-\x7f]*`

// runnerCommand matches "::" at the start of a line, "##[" and "##vso[", in two parts to put a backslash between.
var runnerCommand = sync.OnceValue(func() *regexp.Regexp {
	const colons = `(?m)^((?:[ \t]|[^\x00-\x7f])*)(:` + skipped + `:)`
	return regexp.MustCompile(colons + `|(#` + skipped + `#` + skipped + `(?:vso)?)(\[)`)
})

// JobLog returns escaped text with a backslash wherever a CI runner would take it for a command.
func JobLog(text string) string { return runnerCommand().ReplaceAllString(text, `$1$3\$2$4`) }
