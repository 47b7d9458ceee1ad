package hook

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/gather"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// No hook can replace the text of a failed call. But the client has its shell read CLAUDE_ENV_FILE before each
// command, and collects the output in a file. So a trap can have "hookpin mask" rewrite that file when a command fails.
//
// The trap calls no exit, so the shell keeps the command's status, and "|| :" does the same under set -e. Its own
// errors, and its trace under set -x, go nowhere. The program gets the command's stdout and stderr as files 3 and 4.
//
// No hook sees the output of a skill's inline command either. So the trap also runs after a command
// that passes, while the session is marked as running one. The first %s is that mark, and the second the program.
const (
	trapForm = `{ { [ $? = 0 ] && [ ! -e %s ]; } || %s 3>&1 >/dev/null </dev/null || :; } 4>&2 2>/dev/null`
	trapMark = " # hookpin masks the output of a failed command\n"

	maxEnvFile = 1 << 20
)

// placeVariables say where the policies and the state are. A command may change them, so the trap has their values.
var placeVariables = []string{"HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", machine.RunVariable}

// setTrap puts the trap in the client's file, in place of any earlier one of hookpin's.
func (e *event) setTrap() {
	path := e.machine.Env.Get("CLAUDE_ENV_FILE")
	if path == "" || e.options.Program == nil || runtime.GOOS == "windows" {
		return
	}
	if err := e.writeTrap(path); err != nil {
		e.notify("the output of a failed command will not be masked: " + err.Error() +
			"\nhint: make " + e.machine.Short(path) + " a writable file under 1 MiB, and restart Claude Code")
	}
}

func (e *event) writeTrap(path string) error {
	program, err := e.options.Program()
	if err != nil {
		return err
	}
	before, err := files.Read(path, maxEnvFile)
	if err != nil && !files.Missing(err) {
		return err
	}
	trap := fmt.Sprintf(trapForm, quote(e.session.SkillMark()), quote(e.maskCommand(program)...))
	return files.Write(path, []byte(withTrap(string(before), trap)), 0o600)
}

func (e *event) maskCommand(program string) []string {
	words := []string{program, "mask", "--session=" + e.sessionID}
	if e.options.User {
		words = append(words, "--user")
	}
	if e.options.RunDir != "" {
		words = append(words, "--run="+e.options.RunDir)
	}
	for _, name := range placeVariables {
		words = append(words, name+"="+e.machine.Env.Get(name))
	}
	return append(words, "CLAUDE_PROJECT_DIR="+e.machine.Start)
}

// withTrap returns a script with the line that sets the trap as its last.
func withTrap(script, trap string) string {
	var b strings.Builder
	for line := range strings.Lines(script) {
		if !strings.HasSuffix(line, trapMark) {
			b.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return b.String() + "trap " + quote(trap) + " EXIT" + trapMark
}

// quote is show.ShellWords for a script that is edited by the line: a line break in a word is escaped too.
func quote(words ...string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, "'"+strings.NewReplacer("'", `'\''`, "\n", `'$'\n''`).Replace(word)+"'")
	}
	return strings.Join(quoted, " ")
}

// FilterOutput returns what a shell command printed, after the output rules of a session.
// It logs nothing and changes nothing that a decision depends on, so the agent gains nothing by calling it.
func FilterOutput(output, sessionID string, options Options) (string, error) {
	e := &event{options: options}
	if err := e.findMachine(); err != nil {
		return "", err
	}
	e.session = sessions.Open(e.machine, sessionID)
	e.setPolicies(policyfile.Peek(e.machine, e.session))
	e.calls = []policy.Call{{Tool: "Bash", Cwd: e.cwd}}
	facts := gather.SessionFacts(e.machine, e.session)
	filtered, err := e.filter(`{"stdout":`+strictjson.Quote(output)+"}", facts)
	if err != nil || len(filtered.Rules) == 0 {
		return output, err
	}
	return gjson.Get(filtered.Result, "stdout").Str, nil
}
