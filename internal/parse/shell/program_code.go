package shell

import (
	"strings"

	"hookpin/internal/parse/inline"
)

// Inline code, as in python -c, is not parsed. Each of its strings that looks like a path is reported as a guess.

// maxNameBytes is the longest string in inline code that is taken for a path.
const maxNameBytes = 256

// interpret follows the code that an interpreter runs. Unseen code passes, as a script
// file does, unless it is a download.
func (r *invocation) interpret(code value) {
	if strings.TrimSpace(code.text) == hole && r.sourcesOf(code.from, heldOnly).download {
		r.unreadable(r.cmd.Program + " runs code that comes from the network")
	}
	r.followCode(code)
}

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

// followStrings reports the paths among the strings of code.
func (r *invocation) followStrings(code string, mentionsHome bool) {
	joined := "" // the strings just before this one, as a path
	for s := range inline.Strings(r.cmd.Program, code) {
		if !r.spend(1 + len(s.Code)/bytesPerStep) {
			return
		}
		if !s.Joined || len(joined) > maxNameBytes {
			joined = ""
		}
		if s.Code != "" {
			r.nested(func() { r.followStrings(s.Code, mentionsHome) })
		}
		switch {
		case s.Use == inline.Script:
			r.glimpse(func() { r.runInNewShell(literal(s.Text)) })
		case s.Use == inline.Command:
			for word := range strings.FieldsSeq(s.Text) {
				r.guessNamedFile(word, mentionsHome)
			}
		case s.Use == inline.Harmless || len(s.Text) > maxNameBytes:
			joined = ""
		case s.Use == inline.Markdown:
			// It names no file, and ends no path.
		case joined != "":
			joined += "/" + s.Text
			r.guessNamedFile(joined, mentionsHome)
			r.guessNamedFile(s.Text, mentionsHome)
		default:
			joined = s.Text
			r.guessNamedFile(s.Text, mentionsHome)
		}
	}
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

// environmentIn returns what inline code takes from the environment.
func (r *invocation) environmentIn(code string) (from *origin) {
	names, takesAll := inline.Variables(code)
	if takesAll {
		return r.wholeEnvironment(isExported).from
	}
	for _, name := range names {
		from = from.and(r.valueOf(name).asOrigin())
	}
	return from
}
