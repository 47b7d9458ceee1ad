package shell

import "hookpin/internal/parse/inline"

// sqlProgram is the name under which command rules see a statement, as in "sql drop table".
const sqlProgram = "sql"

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
	for words := range inline.Statements(sql) {
		c := a.newCommand(literals(append([]string{sqlProgram}, words...)), 0)
		for i, word := range words {
			c.args = append(c.args, arg{value: literal(word), role: roleText, kind: kindOperand, index: i})
		}
		a.reportCommand(c)
	}
}
