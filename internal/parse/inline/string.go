package inline

import (
	"iter"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// String is a string in the code of any language, found by the rules that most of them share.
type String struct {
	Text string
	Use  Use

	Code   string // Text with its own quotes unescaped, if it may be code with strings of its own
	Joined bool   // only a comma, a slash or a plus parts it from the string before: home / ".ssh" / "id_rsa"
}

// Use is what the code around a string seems to do with it.
type Use uint8

// The uses.
const (
	Unknown  Use = iota // it may be opened as a file
	Harmless            // it is compared or printed, or its file is only tested for or loaded
	Markdown            // it is a name in backticks, which is only talked about
	Command             // it is run, by a shell or as code
	Script              // AppleScript has a shell or a terminal run it; its Text is unescaped
)

// backtickLanguages run the text between backticks in a shell.
var backtickLanguages = []string{"perl", "ruby", "php"}

// Strings returns the strings of the code that the program called interpreter is given.
func Strings(interpreter, code string) iter.Seq[String] {
	runsBackticks := slices.Contains(backtickLanguages, interpreter)
	return func(yield func(String) bool) {
		for s, found := nextString(code); found; s, found = nextString(s.after) {
			if !yield(s.describe(runsBackticks)) {
				return
			}
		}
	}
}

func (s quoted) describe(runsBackticks bool) String {
	described := String{Text: s.text, Joined: strings.Trim(s.before, " ,/+") == ""}
	isRunBackticks := s.quote == "`" && runsBackticks
	switch {
	case s.isAppleScriptCommand():
		described.Use, described.Text = Script, s.unescaped()
	case s.isHandedToShell() || isRunBackticks:
		described.Use = Command
	case s.isOnlyMentioned():
		described.Use = Harmless
	case s.isMarkdown():
		described.Use = Markdown
	}
	if described.Use == Command || s.mayHoldCode() {
		described.Code = s.unescaped()
	}
	return described
}

// quoted is a string, with the code around it.
type quoted struct {
	before string // back to the previous string
	quote  string // one quotation mark, or three
	text   string
	after  string // all the rest
}

// nextString returns the first string in code that is not on a comment line.
func nextString(code string) (s quoted, found bool) {
	for i := 0; i < len(code); i++ {
		startsLine := i == 0 || code[i-1] == '\n'
		if startsLine && spelling.HasPrefix(strings.TrimLeft(code[i:], " \t"), "# ", "// ") {
			comment, _, _ := strings.Cut(code[i:], "\n")
			i += len(comment)
			continue
		}
		switch code[i] {
		case '\\':
			i++
		case '"', '\'', '`':
			if s := stringAt(code, i); !s.isStray() {
				return s, true
			}
		}
	}
	return quoted{}, false
}

// stringAt returns the string that the quotation mark code[i] opens.
func stringAt(code string, i int) quoted {
	s := quoted{before: code[:i], quote: code[i : i+1]}
	if triple := strings.Repeat(s.quote, 3); strings.HasPrefix(code[i:], triple) {
		s.quote = triple
		s.text, s.after, _ = strings.Cut(code[i+len(triple):], triple)
		return s
	}
	s.after = skipText(code[i+1:], code[i])
	s.text = strings.TrimSuffix(code[i+1:len(code)-len(s.after)], s.quote)
	return s
}

func (s quoted) unescaped() string { return strings.ReplaceAll(s.text, `\`+s.quote, s.quote) }

func (s quoted) isTripleQuoted() bool { return len(s.quote) > 1 }

// isStray reports whether the opening quote was more likely in a comment or a regular
// expression: the string then runs over a line's end, or up to the quote in open(".
func (s quoted) isStray() bool {
	if s.isTripleQuoted() {
		return false
	}
	spansLines := strings.Contains(s.text, "\n") && s.quote != "`"
	endsInCall := strings.HasSuffix(s.text, "(") && mentionsReading(s.text)
	return spansLines || endsInCall
}

func mentionsReading(code string) bool { return spelling.Contains(code, "open", "read") }

// mayHoldCode reports whether the quotes within s may be strings of their own. They
// are in an f-string, or if a stray quote began s. In other triple quotes they are
// most often text that is written to a file.
func (s quoted) mayHoldCode() bool {
	isFString := strings.HasSuffix(s.before, "f")
	if s.isTripleQuoted() && !isFString {
		return false
	}
	return mentionsReading(s.text) && strings.Contains(s.text, "(")
}

// isMarkdown reports whether s is in backticks, and neither an argument nor a template.
func (s quoted) isMarkdown() bool {
	return s.quote == "`" && !strings.HasSuffix(s.before, "(") && !strings.Contains(s.text, "${")
}

// contextBytes is how much of the code on each side of a string is looked at.
const contextBytes = 40

func (s quoted) justBefore() string { return s.before[max(len(s.before)-contextBytes, 0):] }
func (s quoted) justAfter() string  { return s.after[:min(contextBytes, len(s.after))] }

// shellCalls end the names of the functions that run their string.
var shellCalls = []string{"system", "popen", "Popen", "exec", "eval", "execSync", "run", "call", "output", "args="}

func (s quoted) isHandedToShell() bool {
	return spelling.HasSuffix(strings.TrimRight(s.justBefore(), "( f"), shellCalls...)
}

// isAppleScriptCommand reports whether osascript has a shell or a terminal run s.
func (s quoted) isAppleScriptCommand() bool {
	before := strings.TrimRight(s.justBefore(), "( ")
	return spelling.HasSuffix(before, "do shell script", "do script", "write text", "doShellScript", "doScript")
}

// The code before or after a string that shows that its file is not read out.
var (
	harmlessBefore = []string{
		// It is compared or looked up. "swith" ends startswith and endswith.
		"==", "!=", "swith", "sWith", "includes", ".get",
		// It is printed.
		"print", "log", ".write",
		// The file is tested for.
		"exists", "existsSync", "exist?", "isfile",
		// The file is loaded as settings.
		"load_dotenv", "dotenv_path=", "env_file=", "loadEnvFile", "Dotenv.load", "config({ path:", "config({path:",
	}
	harmlessAfter = []string{"in ", "not in ", ".exists(", ".is_file("}
)

func (s quoted) isOnlyMentioned() bool {
	return spelling.HasSuffix(strings.TrimRight(s.justBefore(), "( "), harmlessBefore...) ||
		spelling.HasPrefix(strings.TrimLeft(s.justAfter(), " )"), harmlessAfter...)
}
