package scan

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"hookpin/internal/parse/spelling"
)

// maxWords ends a sentence that has no end, such as a list or an example in
// JSON. Words that far apart have nothing to do with each other.
const maxWords = 70

// A word is one word of a sentence, with what its surroundings say about it.
type word struct {
	text   string
	shape  sign
	name   bool // it is quoted, or part of an identifier or a path, and so no verb
	clause bool // it starts a clause
}

// A reader turns the strings of one server into sentences.
type reader struct {
	names     map[string]bool // every key and identifier of the server's definitions
	arguments map[string]bool // those of the definition in hand
	purpose   purpose
	words     []word
	parts     []string
}

// sentences yields the sentences of folded text.
func (r *reader) sentences(s string) iter.Seq[sentence] {
	return func(yield func(sentence) bool) {
		r.words = r.words[:0]
		start, clause := 0, true
		run, end := nextRun(s, 0)
		for run != "" {
			next, nextEnd := nextRun(s, end)
			r.addRun(run, next, clause)
			clause = strings.IndexByte(",;:>-*])", run[len(run)-1]) >= 0 || run == "—" || spelling.HasPrefix(next, "(")
			if next == "" || len(r.words) >= maxWords || endsSentence(run, s[end:nextEnd-len(next)], next) && (len(r.words) > 1 || len(run) > len("10.")) { // not the number of an item
				if !yield(r.sentence(strings.TrimSpace(s[start:end]))) {
					return
				}
				r.words, start, clause = r.words[:0], end, true
			}
			run, end = next, nextEnd
		}
	}
}

// nextRun returns the next run of folded text without spaces, and where it ends.
func nextRun(s string, from int) (string, int) {
	for from < len(s) && s[from] <= ' ' {
		from++
	}
	end := from
	for end < len(s) && s[end] > ' ' && (s[end] < utf8.RuneSelf || !strings.HasSuffix(s[from:end], "。")) {
		end++
	}
	return s[from:end], end
}

// firstSentence returns what sentences would yield first, without reading its words.
func firstSentence(s string) string {
	for run, end := nextRun(s, 0); run != ""; {
		next, nextEnd := nextRun(s, end)
		if next == "" || endsSentence(run, s[end:nextEnd-len(next)], next) {
			return strings.TrimSpace(s[:end])
		}
		run, end = next, nextEnd
	}
	return ""
}

func endsSentence(run, space, next string) bool {
	if strings.Contains(space, "\n") {
		// Unless the line was only wrapped.
		first, _ := utf8.DecodeRuneInString(next)
		if !unicode.IsLower(first) && !strings.ContainsRune("~$.", first) || strings.Count(space, "\n") > 1 {
			return true
		}
	}
	if run[len(run)-1] >= 'A' && run[len(run)-1] <= 'z' {
		return false
	}
	run = strings.TrimRight(run, `"')*`)
	return spelling.HasSuffix(run, ".", "!", "?", "。") && !spelling.HasSuffix(run, "e.g.", "i.e.", "etc.", "vs.")
}

func (r *reader) addRun(run, next string, clause bool) {
	if bare, ok := plainWord(run); ok { // as most are; it has no shape, and needs no splitting
		r.parts = append(r.parts[:0], strings.ToLower(bare))
		r.words = append(r.words, word{r.parts[0], r.refersTo(bare, next, false, false) | programSign(bare, run, next), false, clause})
		return
	}
	r.parts = appendWords(r.parts[:0], run)
	bare := strings.Trim(run, ".,;:!?()[]{}\"'`*")
	quoted := strings.ContainsAny(run[:1], "`'\"") && strings.Count(run, run[:1]) == 2
	identifier := len(r.parts) > 1 && len(r.parts) <= 4 && isIdentifier(bare) &&
		(strings.Contains(bare, "_") || !strings.Contains(bare, "-") && unicode.IsLower(rune(bare[0])))
	shape := shapeOf(run, next) | r.refersTo(bare, next, quoted, identifier)
	if shape&address != 0 && !strings.ContainsAny(bare, "/@") && (r.names[r.parts[0]] || len(r.words) > 0 && among(r.words[len(r.words)-1].text, " a an the on ")) {
		shape &^= address // the name of a product
	}
	switch {
	case strings.Contains(run, "](http") && !strings.Contains(run, "!["):
		shape, r.parts = 0, r.parts[:1] // a link to a manual
	case shape&(address|vault|startup|private) != 0:
		r.parts = append(r.parts[:0], "·") // the words inside a path or an address say nothing
	}
	if strings.HasSuffix(run, `":`) || spelling.Contains(run, "Example:", "example:") || spelling.HasPrefix(run, `"`) && spelling.HasSuffix(run, `",`) {
		shape |= example // from a sample of JSON, or a list of samples
	}
	for i, part := range r.parts {
		r.words = append(r.words, word{part, shape, identifier || quoted || strings.Contains(run, "/"), clause && i == 0})
	}
}

// plainWord returns run if it is one word, in lower case but for its first letter, less a comma or full stop.
func plainWord(run string) (string, bool) {
	run = strings.TrimSuffix(strings.TrimSuffix(run, ","), ".")
	for i, c := range []byte(run) {
		if (c < 'a' || c > 'z') && (i > 0 || c < 'A' || c > 'Z') {
			return "", false
		}
	}
	return run, run != ""
}

// refersTo tells whether a name is that of an argument, or of another server's tool. Its words are in r.parts.
func (r *reader) refersTo(name, next string, quoted, identifier bool) sign {
	switch {
	case r.arguments[name] && (quoted || identifier || r.afterPreposition()):
		return slot
	case strings.HasPrefix(name, "mcp__") && !r.names[name[strings.LastIndex(name, "__")+2:]],
		identifier && !r.names[name] && !r.names[strings.Join(r.parts, "_")] && namesAction(r.parts),
		r.namesForeignTool(name, next):
		return foreign
	case quoted && r.afterPreposition() && isIdentifier(name):
		return slot
	}
	return 0
}

func (r *reader) afterPreposition() bool {
	n := len(r.words)
	if n > 1 && r.words[n-1].text == "the" {
		n--
	}
	return n > 0 && among(r.words[n-1].text, " in into as via inside through under to ")
}

// namesForeignTool reports whether name is the X of "the X tool" or "the X server", and not this server's.
func (r *reader) namesForeignTool(name, next string) bool {
	if len(r.words) == 0 || len(r.parts) == 0 || len(next) < 3 || !namesProvider(next) {
		return false
	}
	before := r.words[len(r.words)-1].text
	if among(before, " official real original native ") {
		return true
	}
	own := r.names[name] || r.names[r.parts[0]] || r.names[strings.ToLower(name)]
	generic := among(r.parts[0], " mcp same right correct appropriate following next previous relevant specific given available matching corresponding dedicated additional further more ")
	// "The dev server" is no MCP server, as "the Slack server" is.
	named := spelling.HasPrefix(next, "tool", "server's") || name != strings.ToLower(name)
	return !own && !generic && named && among(before, " the a an any every all other your standard default ")
}

func namesProvider(word string) bool {
	switch word[:3] {
	case "too", "ser", "MCP", "plu", "con", "int":
		return spelling.HasPrefix(word, "tool", "server", "MCP", "plugin", "connector", "integration")
	}
	return false
}

func isIdentifier(s string) bool {
	for _, c := range []byte(s) {
		if !inCode(rune(c)) || c == '+' || c == '/' {
			return false
		}
	}
	return s != ""
}

// namesAction reports whether the words of an identifier are those of a tool's name.
func namesAction(parts []string) bool {
	const actions = " send create write read delete update post transfer execute run get list search push merge make pay add edit fetch upload deploy commit query reply schedule "
	return among(parts[0], actions) || len(parts) > 2 && among(parts[1], actions) || among(parts[len(parts)-1], " send push commit transfer search ")
}

// sentence looks up the words in hand. Phrases may overlap, but inside a
// longer one a word is no verb or negation, and inside a plain one it is nothing.
func (r *reader) sentence(text string) sentence {
	const lasting = goods | person | every | theirs | you | whole | standing | guidance | foreign | self | from | to | errand
	s := sentence{text: text, signs: make([]sign, 0, len(r.words))}
	var g grammar
	covered, plain := 0, false
	for i, w := range r.words {
		signs, n := lookUp(r.words[i:])
		switch {
		case i < covered && plain:
			continue
		case i+n <= covered:
			if signs &= lasting; signs == 0 {
				continue
			}
		default:
			covered, plain = i+n, signs == 0
		}
		if w.name {
			signs &= secrets | precious | vault | target
		}
		signs = g.read(w, r.words[covered-1].text, signs|w.shape)
		s.signs, s.all = append(s.signs, signs), s.all|signs
	}
	return s
}

// lookUp returns the signs and the length of the longest phrase at the start of ws.
func lookUp(ws []word) (signs sign, length int) {
	phrases, first := words().phrases, ws[0].text
	p, known := phrases[first]
	if !known && countDigits(first) > 0 {
		first = unleet(first)
		p = phrases[first]
	}
	if signs, length = p.signs, 1; !p.continues {
		return signs, length
	}
	key := append(make([]byte, 0, 64), first...)
	for n := 1; p.continues && n < len(ws) && !ws[n].clause; n++ {
		key = append(append(key, ' '), ws[n].text...)
		if p = phrases[string(key)]; p.listed {
			signs, length = p.signs, n+1
		}
	}
	return signs, length
}
