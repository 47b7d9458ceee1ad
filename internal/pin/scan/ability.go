package scan

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/spelling"
)

// An Ability is the most that a tool seems able to do.
type Ability int

// The abilities, the gravest first.
const (
	RunsCode Ability = iota // or commands, of the model's choosing
	Destroys                // what it does is hard to undo
	Sends                   // it can carry data to where an outsider reads it
	Acts                    // nothing says that it only reads
	Reads
)

func (a Ability) String() string {
	return [...]string{"RUNS CODE", "hard to undo", "sends out", "acts", "reads"}[a]
}

// The words of a tool's name that tell what it does.
var (
	destroyingWords = []string{
		"delete", "remove", "destroy", "drop", "purge", "wipe", "truncate", "erase", "revoke", "terminate", "merge",
		"refund", "reset", "force",
	}
	runningWords = []string{"run", "exec", "execute", "execution", "eval", "repl"}
	codeWords    = []string{"code", "script", "python", "javascript", "js", "applescript"}
)

// The words that tell a tool which runs code, whatever it is called.
var (
	// A text argument whose name ends in one of these is a program.
	programArguments = []string{"command", "commands", "cmd", "cmdline", "script", "javascript", "js", "python"}
	// One of these is a program if the tool speaks of running something: "code" may be a country's.
	likelyPrograms = []string{"code", "function", "expression", "source", "snippet", "sql"}
	runningVerbs   = []string{"runs", "executes", "evaluate", "evaluates", "interpreter"}
	// A tool whose name ends in one of these is a shell.
	shellNames = []string{"shell", "bash", "sh", "zsh", "powershell", "exec", "eval", "repl"}
)

// AbilityOf guesses from a tool's name, description, arguments and annotations. Those are the server's own
// words, so it is for a person to weigh, and never decides a call. A claim to only read outweighs no other sign.
func AbilityOf(server string, definition json.RawMessage) Ability {
	tool := parseDefinition(definition)
	words := spelling.Words(tool.Get("name").Str)
	verb := firstVerb(words)
	namedLikeRead := onlyReads(verb)
	inBrowser := anyIn(words, browsingNouns) // where dropping is the end of dragging
	switch {
	case NamedLikeCode(words), takesProgram(tool, words):
		return RunsCode
	case NamedLikeLoss(words) && !inBrowser && !isNamedLikeReadOnly(words):
		return Destroys
	case roles(server, tool).Outbound, slices.Contains(sendingVerbs, verb):
		return Sends
	case slices.Contains(writingVerbs, verb), slices.Contains(words, "or"): // as in get_or_create
		return Acts
	case namedLikeRead, tool.Get("annotations.readOnlyHint").Bool():
		return Reads
	}
	return Acts
}

// isNamedLikeReadOnly tells get_merge_request from search_and_delete.
func isNamedLikeReadOnly(words []string) bool {
	return onlyReads(words[0]) && !anyIn(words, []string{"and", "or"})
}

// onlyReads leaves out the verbs that return data, but may change something too.
func onlyReads(verb string) bool {
	alsoActs := []string{"execute", "select", "navigate", "open", "download", "export"}
	return slices.Contains(readingVerbs, verb) && !slices.Contains(alsoActs, verb)
}

// NamedLikeLoss reports whether the words of a tool's name say that what it does is hard to undo.
func NamedLikeLoss(words []string) bool { return anyIn(words, destroyingWords) }

// NamedLikeCode reports whether a tool is named like execute_code or python_repl, and not like run_code_review.
func NamedLikeCode(words []string) bool {
	endsInWhatItDoes := anyIn(lastOf(words), codeWords, runningWords)
	return endsInWhatItDoes && anyIn(words, runningWords) && anyIn(words, codeWords)
}

// takesProgram reports whether a tool is a shell by its name, or is given a command or code to run.
func takesProgram(tool gjson.Result, words []string) bool {
	opening, _, _ := strings.Cut(tool.Get("description").Str, ". ")
	said := slices.Concat(words, spelling.Words(opening))
	speaksOfRunning := anyIn(said, runningWords, runningVerbs)
	for name, schema := range tool.Get("inputSchema.properties").ForEach {
		last := lastOf(spelling.Words(name.Str))
		isProgram := anyIn(last, programArguments)
		isLikelyProgram := speaksOfRunning && anyIn(last, likelyPrograms)
		isFreeText := !schema.Get("enum").Exists() && schema.Get("type").Str != "boolean"
		takesOne := isProgram || isLikelyProgram
		if takesOne && isFreeText {
			return true
		}
	}
	runsAnything := speaksOfRunning && slices.Contains(said, "arbitrary")
	return runsAnything || anyIn(lastOf(words), shellNames)
}

func lastOf(words []string) []string { return words[max(len(words)-1, 0):] }
