package shell

import (
	"slices"
	"strings"
)

// maxName is the longest string in inline code that is taken for a path.
const maxName = 256

// code reports the files that a program in another language names. It does not
// know the language's syntax, so it looks at the text between any two quotes.
func (r *invocation) code(v value) {
	const quotes, context = "\"'`", 40
	code := v.text
	atHome := strings.Contains(strings.ToLower(code), "home") || strings.Contains(code, "~")
	joined := ""
	for start := strings.IndexAny(code, quotes) + 1; start > 0; {
		length := strings.IndexAny(code[start:], quotes)
		if length < 0 || !r.spend(1) {
			return
		}
		piece, end := strings.TrimSuffix(code[start:start+length], `\`), start+length+1
		before, after := code[max(start-1-context, 0):start-1], code[end:min(end+context, len(code))]
		backquoted := code[start-1] == '`'
		start = end
		switch {
		case len(piece) > maxName || isOnlyMentioned(before, after) && !backquoted:
			joined = ""
		case runsCommand(before) || backquoted && slices.Contains([]string{"perl", "ruby", "php"}, r.cmd.Program):
			for word := range strings.FieldsSeq(piece) {
				r.named(word, atHome)
			}
		case backquoted && !strings.Contains(piece, "${"): // most likely Markdown
		case strings.Trim(piece, " ,/+") == "" && joined != "" && len(joined) < maxName:
			joined += "/" // home / ".ssh" / "id_rsa"
		case strings.HasSuffix(joined, "/"):
			joined += piece
			r.named(joined, atHome)
			r.named(piece, atHome)
		default:
			joined = piece
			r.named(piece, atHome)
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

func endsWithAny(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// runsCommand reports whether code ends in a call that hands its string to a shell.
func runsCommand(code string) bool {
	return endsWithAny(strings.TrimRight(code, "( f"), "system", "popen", "Popen", "exec", "execSync", "run", "call", "output")
}

// isOnlyMentioned reports whether the code around a string shows that it is
// compared, printed, tested for or loaded as settings, and not read.
func isOnlyMentioned(before, after string) bool {
	after = strings.TrimLeft(after, " )")
	return endsWithAny(strings.TrimRight(before, "( "), "==", "!=", "print", "log", ".write", "swith", "sWith", "includes", ".get",
		"exists", "existsSync", "exist?", "isfile", "load_dotenv", "dotenv_path=", "config({ path:", "config({path:") ||
		slices.ContainsFunc([]string{"in ", "not in ", ".exists(", ".is_file("}, func(s string) bool { return strings.HasPrefix(after, s) })
}
