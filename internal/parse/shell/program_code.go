package shell

import (
	"slices"
	"strings"
	"unicode"

	"hookpin/internal/parse/spelling"
)

// Inline code, as in python -c, is not parsed. Its strings are found by the rules
// that most languages share, and each that looks like a path is reported as a guess.

// maxNameBytes is the longest string in inline code that is taken for a path.
const maxNameBytes = 256

// followCode reports the files that a program in another language names in its strings.
func (r *invocation) followCode(code value) {
	mentionsHome := strings.Contains(strings.ToLower(code.text), "home") || strings.Contains(code.text, "~")
	r.followStrings(code.text, mentionsHome)

	// Perl's q(…) and qq(…), and Ruby's %q(…), are strings too.
	if r.cmd.Program == "perl" || r.cmd.Program == "ruby" {
		for _, afterOpening := range strings.Split(code.text, "q(")[1:] {
			text, _, _ := strings.Cut(afterOpening, ")")
			r.guessNamedFile(text, mentionsHome)
		}
	}
}

// backtickLanguages run the text between backticks in a shell.
var backtickLanguages = []string{"perl", "ruby", "php"}

// followStrings reports the paths among the strings of code.
func (r *invocation) followStrings(code string, mentionsHome bool) {
	joined := "" // the strings just before this one, as a path: home / ".ssh" / "id_rsa"
	for r.spend(1) {
		s, found := nextString(code)
		if !found {
			return
		}
		code = s.after
		continuesPath := strings.Trim(s.before, " ,/+") == ""
		if !continuesPath || len(joined) > maxNameBytes {
			joined = ""
		}

		isShellBackticks := s.quote == "`" && slices.Contains(backtickLanguages, r.cmd.Program)
		isCommand := s.isHandedToShell() || isShellBackticks
		if isCommand || s.mayHoldCode() {
			r.followInnerStrings(s, mentionsHome)
		}
		switch {
		case s.isAppleScriptCommand():
			r.glimpse(func() { r.runInNewShell(literal(s.unescaped())) })
		case isCommand:
			for word := range strings.FieldsSeq(s.text) {
				r.guessNamedFile(word, mentionsHome)
			}
		case len(s.text) > maxNameBytes || s.isOnlyMentioned():
			joined = ""
		case s.isMarkdown():
			// The name is only talked about.
		case joined != "":
			joined += "/" + s.text
			r.guessNamedFile(joined, mentionsHome)
			r.guessNamedFile(s.text, mentionsHome)
		default:
			joined = s.text
			r.guessNamedFile(s.text, mentionsHome)
		}
	}
}

// followInnerStrings reports the paths among the strings within the string s.
func (r *invocation) followInnerStrings(s codeString, mentionsHome bool) {
	if !r.spendOn(s.text) {
		return
	}
	r.nested(func() { r.followStrings(s.unescaped(), mentionsHome) })
}

// guessNamedFile reports text as a file that may be read, if it looks like a path.
// Code that mentions the home folder may put that in front of a hidden name.
func (r *invocation) guessNamedFile(text string, mentionsHome bool) {
	text = text[strings.LastIndexByte(text, '}')+1:] // in f"{dir}/.env", only the end is known
	text = strings.TrimLeft(text, "<")               // Perl's open(F, "<name")

	if isWindowsPath := strings.Index(text, `:\`) == 1 || strings.HasPrefix(text, `~\`); isWindowsPath {
		text = strings.NewReplacer(`\\`, "/", `\`, "/").Replace(text)
	}

	// A plain word is a credential only by the folder that it is in, so only after a cd.
	isPlainWord := !strings.ContainsAny(text, "./") && !strings.HasPrefix(text, "id_")
	if isPlainWord && r.cwd() == r.env.Cwd {
		return
	}
	if strings.ContainsAny(text, " \n()[];,=\\") {
		return
	}
	guess := File{Access: Read, Named: true}
	r.touch(r.expandHome(literal(text)), guess)

	hiddenAt := strings.Index("/"+text, "/.") // where in text the first hidden name starts
	if mentionsHome && hiddenAt >= 0 && !strings.HasPrefix(text[hiddenAt:], "./") {
		r.touch(literal(r.env.Home+"/"+text[hiddenAt:]), guess)
	}
}

// codeString is a string in inline code, with the code around it.
type codeString struct {
	before string // back to the previous string
	quote  string // one quotation mark, or three
	text   string
	after  string // all the rest
}

// nextString returns the first string in code that is not on a comment line.
func nextString(code string) (s codeString, found bool) {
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
	return codeString{}, false
}

// stringAt returns the string that the quotation mark code[i] opens.
func stringAt(code string, i int) codeString {
	s := codeString{before: code[:i], quote: code[i : i+1]}
	if triple := strings.Repeat(s.quote, 3); strings.HasPrefix(code[i:], triple) {
		s.quote = triple
		s.text, s.after, _ = strings.Cut(code[i+len(triple):], triple)
		return s
	}
	s.after = skipText(code[i+1:], code[i])
	s.text = strings.TrimSuffix(code[i+1:len(code)-len(s.after)], s.quote)
	return s
}

func (s codeString) unescaped() string { return strings.ReplaceAll(s.text, `\`+s.quote, s.quote) }

func (s codeString) isTripleQuoted() bool { return len(s.quote) > 1 }

// isStray reports whether the opening quote was more likely in a comment or a regular
// expression: the string then runs over a line's end, or up to the quote in open(".
func (s codeString) isStray() bool {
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
func (s codeString) mayHoldCode() bool {
	isFString := strings.HasSuffix(s.before, "f")
	if s.isTripleQuoted() && !isFString {
		return false
	}
	return mentionsReading(s.text) && strings.Contains(s.text, "(")
}

// isMarkdown reports whether s is in backticks, and neither an argument nor a template.
func (s codeString) isMarkdown() bool {
	return s.quote == "`" && !strings.HasSuffix(s.before, "(") && !strings.Contains(s.text, "${")
}

// contextBytes is how much of the code on each side of a string is looked at.
const contextBytes = 40

func (s codeString) justBefore() string { return s.before[max(len(s.before)-contextBytes, 0):] }
func (s codeString) justAfter() string  { return s.after[:min(contextBytes, len(s.after))] }

// shellCalls end the names of the functions that run their string.
var shellCalls = []string{"system", "popen", "Popen", "exec", "eval", "execSync", "run", "call", "output", "args="}

func (s codeString) isHandedToShell() bool {
	return spelling.HasSuffix(strings.TrimRight(s.justBefore(), "( f"), shellCalls...)
}

// isAppleScriptCommand reports whether osascript has a shell or a terminal run s.
func (s codeString) isAppleScriptCommand() bool {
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

func (s codeString) isOnlyMentioned() bool {
	return spelling.HasSuffix(strings.TrimRight(s.justBefore(), "( "), harmlessBefore...) ||
		spelling.HasPrefix(strings.TrimLeft(s.justAfter(), " )"), harmlessAfter...)
}

// environmentIn returns what inline code takes from the environment: the
// variable that it names after os.environ or the like, or else all of them.
func (r *invocation) environmentIn(code string) *origin {
	words := strings.FieldsFunc(code, func(c rune) bool {
		return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
	})
	var from *origin
	for i := range words {
		if !namesEnvironment(words, i) {
			continue
		}
		next := words[i+1:]
		if len(next) > 0 && slices.Contains([]string{"get", "fetch"}, next[0]) {
			next = next[1:]
		}
		namesOneVariable := len(next) > 0 && next[0] == strings.ToUpper(next[0])
		if !namesOneVariable {
			return r.wholeEnvironment(isExported).from
		}
		from = from.and(r.valueOf(next[0]).asOrigin())
	}
	return from
}

// namesEnvironment reports whether words[i] is some language's name for the environment.
func namesEnvironment(words []string, i int) bool {
	switch words[i] {
	case "environ", "getenv", "ENV", "ENVIRON":
		return true
	case "env":
		return i > 0 && slices.Contains([]string{"process", "Deno", "Bun"}, words[i-1])
	}
	return false
}
