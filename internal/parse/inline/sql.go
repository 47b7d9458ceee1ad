package inline

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

// maxStatementWords is how much of a statement is returned: enough to reach the WHERE of a DELETE.
const maxStatementWords = 32

// notStatement matches the parts of SQL whose words and semicolons mean nothing: quoted
// text, comments, and the client's own lines, such as \connect and .mode.
var notStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|/\*(?s:.*?)\*/|(?m:^[\\.].*)`)
})

// Statements returns the first words of each statement in sql, in lower case, without
// comments, and with ? for each string.
func Statements(sql string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		plain := notStatement().ReplaceAllStringFunc(sql, placeholderInSQL)
		for statement := range strings.SplitSeq(strings.ToLower(plain), ";") {
			words := strings.Fields(statement)
			if len(words) > 0 && !yield(words[:min(len(words), maxStatementWords)]) {
				return
			}
		}
	}
}

// placeholderInSQL returns what stands in a statement for a match of notStatement.
func placeholderInSQL(part string) string {
	switch part[0] {
	case '\'':
		return "?"
	case '"': // a table's name, which the person wants to see
		return strings.NewReplacer(`"`, "", ";", "_", " ", "_").Replace(part)
	}
	return " "
}
