package shell

import (
	"slices"
	"strings"
	"unicode"
)

// maxName is the longest string in inline code that is taken for a path.
const maxName = 256

// code reports the files that a program in another language names in its strings.
func (r *invocation) code(v value) {
	atHome := strings.Contains(strings.ToLower(v.text), "home") || strings.Contains(v.text, "~")
	r.quoted(v.text, atHome)
	// Perl's q(…) and qq(…), and Ruby's %q(…), are strings too.
	if parts := strings.Split(v.text, "q("); hasName("perl ruby", r.cmd.Program, " ") {
		for _, part := range parts[1:] {
			text, _, _ := strings.Cut(part, ")")
			r.named(text, atHome)
		}
	}
}

// environmentIn returns what inline code takes from the environment: the
// variable that it names after os.environ or the like, or else all of them.
func (r *invocation) environmentIn(code string) (from *origin) {
	words := strings.FieldsFunc(code, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	for i, word := range words {
		if !hasName("environ getenv ENV ENVIRON", word, " ") && (word != "env" || i == 0 || !hasName("process Deno Bun", words[i-1], " ")) {
			continue
		}
		next := words[i+1:]
		if len(next) > 0 && hasName("get fetch", next[0], " ") {
			next = next[1:]
		}
		if len(next) == 0 || next[0] != strings.ToUpper(next[0]) {
			return &origin{wholeEnv: true}
		}
		from = from.and(r.valueOf(next[0]).trace())
	}
	return from
}

func (r *invocation) quoted(code string, atHome bool) {
	const context = 40
	joined := ""
	for r.spend(1) {
		gap, quote, text, rest := nextString(code)
		if code = rest; quote == "" {
			return
		}
		before, after := gap[max(len(gap)-context, 0):], rest[:min(context, len(rest))]
		if strings.Trim(gap, " ,/+") != "" || len(joined) > maxName {
			joined = ""
		}
		runs := runsCommand(before) || quote == "`" && hasName("perl ruby php", r.cmd.Program, " ")
		// Quotes within a string are most often text that is written to a file,
		// but they are code in an f-string, or if a stray quote began the string.
		calls := (len(quote) == 1 || strings.HasSuffix(before, "f")) && mayRead(text) && strings.Contains(text, "(")
		if (runs || calls) && r.spendOn(text) {
			r.nested(func() { r.quoted(strings.ReplaceAll(text, `\`+quote, quote), atHome) })
		}
		switch {
		case runs:
			for word := range strings.FieldsSeq(text) {
				r.named(word, atHome)
			}
		case len(text) > maxName || isOnlyMentioned(before, after):
			joined = ""
		case quote == "`" && !strings.HasSuffix(before, "(") && !strings.Contains(text, "${"): // most likely Markdown
		case joined != "": // home / ".ssh" / "id_rsa"
			joined += "/" + text
			r.named(joined, atHome)
			r.named(text, atHome)
		default:
			joined = text
			r.named(text, atHome)
		}
	}
}

// nextString splits code around its first string outside comment lines, by the
// rules that most languages share.
func nextString(code string) (before, quote, text, after string) {
	for i := 0; i < len(code); i++ {
		if i == 0 || code[i-1] == '\n' {
			if line := strings.TrimLeft(code[i:], " \t"); strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "// ") {
				comment, _, _ := strings.Cut(code[i:], "\n")
				i += len(comment)
				continue
			}
		}
		if c := code[i]; c == '\\' {
			i++
			continue
		} else if c != '"' && c != '\'' && c != '`' {
			continue
		}
		if quote = code[i : i+1]; strings.HasPrefix(code[i+1:], quote+quote) {
			quote = code[i : i+3]
			text, after, _ = strings.Cut(code[i+3:], quote)
			return code[:i], quote, text, after
		}
		after = skipPast(code[i+1:], code[i], false)
		text = strings.TrimSuffix(code[i+1:len(code)-len(after)], quote)
		// A quote in a comment or a regular expression opens no string.
		if stray := strings.Contains(text, "\n") && quote != "`" || strings.HasSuffix(text, "(") && mayRead(text); !stray {
			return code[:i], quote, text, after
		}
	}
	return code, "", "", ""
}

// dotCommands follows the lines of SQL that are commands of SQLite's shell. The
// table lists those that touch a file as if they were programs.
func (r *invocation) dotCommands(sql value) {
	for line := range strings.Lines(sql.text) {
		if words := strings.Fields(line); line[0] == '.' && len(words) > 1 && len(words[0]) > 1 && r.analyzer.spec(words[0]).traits&neutral != 0 {
			r.nested(func() { r.run(literals(words)) })
		}
	}
}

// named reports text if it looks like a path. Code that mentions the home
// folder may put that in front of a hidden name.
func (r *invocation) named(text string, atHome bool) {
	text = strings.TrimLeft(text[strings.LastIndexByte(text, '}')+1:], "<")
	// A plain word is a credential only by its folder, after a cd.
	if !strings.ContainsAny(text, "./") && !strings.HasPrefix(text, "id_") && r.cwd() == r.env.Cwd || strings.ContainsAny(text, " \n()[];,=\\") {
		return
	}
	guess := File{Access: Read, Named: true}
	r.touch(r.home(literal(text)), guess)
	if i := strings.Index("/"+text, "/."); atHome && i >= 0 && !strings.HasPrefix(text[i:], "./") {
		r.touch(literal(r.env.Home+"/"+text[i:]), guess)
	}
}

func mayRead(code string) bool {
	return strings.Contains(code, "open") || strings.Contains(code, "read")
}

func endsWithAny(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// runsCommand reports whether code ends in a call that hands its string to a shell.
func runsCommand(code string) bool {
	return endsWithAny(strings.TrimRight(code, "( f"), "system", "popen", "Popen", "exec", "eval", "execSync", "run", "call", "output", "args=")
}

// isOnlyMentioned reports whether the code around a string shows that it is
// compared, printed, tested for or loaded as settings, and not read.
func isOnlyMentioned(before, after string) bool {
	after = strings.TrimLeft(after, " )")
	return endsWithAny(strings.TrimRight(before, "( "), "==", "!=", "print", "log", ".write", "swith", "sWith", "includes", ".get",
		"exists", "existsSync", "exist?", "isfile", "load_dotenv", "dotenv_path=", "env_file=", "loadEnvFile", "Dotenv.load", "config({ path:", "config({path:") ||
		slices.ContainsFunc([]string{"in ", "not in ", ".exists(", ".is_file("}, func(s string) bool { return strings.HasPrefix(after, s) })
}
