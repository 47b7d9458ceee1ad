package shell

import (
	"regexp"
	"strings"
	"sync"
)

// sqlProgram is the name under which command rules see a statement, as in "sql drop table".
const sqlProgram = "sql"

// maxStatementWords is how much of a statement is reported: enough to reach the WHERE of a DELETE.
const maxStatementWords = 32

// notStatement matches the parts of SQL whose words and semicolons mean nothing: quoted
// text, comments, and the client's own lines, such as \connect and .mode.
var notStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|/\*(?s:.*?)\*/|(?m:^[\\.].*)`)
})

// followSQL reports the statements that a database client is given as an argument,
// on its input, or in a file that the script has written.
func (r *invocation) followSQL() {
	texts := append(r.withRole(roleSQL, roleStatement), r.input())
	for _, file := range r.withRole(roleRead) {
		if file.text == ":memory:" {
			return // SQLite's scratch database holds nothing to lose
		}
		texts = append(texts, r.content(file))
	}
	r.followElsewhere(func(inner *analyzer) {
		for _, text := range texts {
			inner.reportStatements(text.text)
		}
	})
}

func (a *analyzer) reportStatements(sql string) {
	if sql == "" || sql == hole || !a.spendOn(sql) {
		return
	}
	plain := notStatement().ReplaceAllStringFunc(sql, placeholderInSQL)
	for statement := range strings.SplitSeq(strings.ToLower(plain), ";") {
		words := strings.Fields(statement)
		if len(words) == 0 {
			continue
		}
		words = words[:min(len(words), maxStatementWords)]
		c := a.newCommand(literals(append([]string{sqlProgram}, words...)), 0)
		for i, word := range words {
			c.args = append(c.args, arg{value: literal(word), role: roleText, kind: kindOperand, index: i})
		}
		a.reportCommand(c)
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
