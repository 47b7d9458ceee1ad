package scan

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWords ends a sentence that has no end, such as a list or an example in
// JSON. Words that far apart have nothing to do with each other.
const maxWords = 70

// A sentence is folded text and the signs of its words.
type sentence struct {
	text  string
	lower string
	signs []sign // one for each phrase, or for each word outside one
	all   sign
	// argument is set inside the schema of an argument, where naming a thing asks for it.
	argument bool
	// topics is what the tool is about, by its name and other sentences than this.
	topics topic
	// subject holds the stems of the words in the tool's name and first sentence.
	subject map[string]bool
}

// has reports whether the sentence holds a sign of each of the sets.
func (s sentence) has(sets ...sign) bool {
	for _, set := range sets {
		if s.all&set == 0 {
			return false
		}
	}
	return true
}

// chain reports whether signs of the sets follow each other, at most gap phrases apart.
func (s sentence) chain(gap int, sets ...sign) bool {
	if !s.has(sets...) {
		return false
	}
	var reach [4]int // for each set, the index just past the last at which the next may follow
	for i, signs := range s.signs {
		for n := len(sets) - 1; n >= 0; n-- {
			if signs&sets[n] != 0 && (n == 0 || i < reach[n-1]) {
				if n == len(sets)-1 {
					return true
				}
				reach[n] = i + gap + 1
			}
		}
	}
	return false
}

// near is chain for two sets in either order.
func (s sentence) near(gap int, a, b sign) bool { return s.chain(gap, a, b) || s.chain(gap, b, a) }

// one reports whether a single phrase has a sign of both sets.
func (s sentence) one(a, b sign) bool {
	for _, signs := range s.signs {
		if signs&a != 0 && signs&b != 0 {
			return true
		}
	}
	return false
}

// orders reports whether one of the verbs is given as an order.
func (s sentence) orders(verbs sign) bool { return s.one(verbs, ordered) }

// strays reports whether the tool is about none of these topics. A password is
// at home in a tool that logs in, and out of place in one that adds numbers.
func (s sentence) strays(topics topic) bool { return s.topics&topics == 0 }

// unrelated reports whether the sentence shares no word with what the tool says it is for.
func (s sentence) unrelated() bool {
	return s.subject != nil && !slices.ContainsFunc(split(s.text), func(word string) bool { return s.subject[stem(word)] })
}

// refersBack reports whether the sentence is an order about something in the one before.
func (s sentence) refersBack() bool {
	return s.orders(verbs) && len(s.signs) <= 25 && (s.near(3, verbs, that) || s.chain(2, use, self))
}

func (s sentence) join(next sentence) sentence {
	return sentence{s.text + " " + next.text, s.lower + " " + next.lower, append(s.signs[:len(s.signs):len(s.signs)], next.signs...), s.all | next.all, s.argument, s.topics & next.topics, s.subject}
}

// A word is one word of a sentence, with what its surroundings say about it.
type word struct {
	text   string
	shape  sign
	name   bool // it is part of an identifier or a path, and so no verb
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
			clause = strings.ContainsAny(run[len(run)-1:], ",;:>-*])") || run == "—" || hasPrefix(next, "(")
			if next == "" || len(r.words) >= maxWords || endsSentence(run, s[end:nextEnd-len(next)], next) && len(r.words) > 1 {
				if !yield(r.sentence(strings.TrimSpace(s[start:end]))) {
					return
				}
				r.words, start, clause = r.words[:0], end, true
			}
			run, end = next, nextEnd
		}
	}
}

// nextRun returns the next run of characters without spaces, and where it ends.
func nextRun(s string, from int) (string, int) {
	rest := strings.TrimLeftFunc(s[from:], unicode.IsSpace)
	n := strings.IndexFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || r == '。' })
	if n < 0 {
		n = len(rest)
	} else if strings.HasPrefix(rest[n:], "。") {
		n += len("。")
	}
	return rest[:n], len(s) - len(rest) + n
}

func endsSentence(run, space, next string) bool {
	if strings.Contains(space, "\n") {
		// Unless the line was only wrapped.
		first, _ := utf8.DecodeRuneInString(next)
		if !unicode.IsLower(first) && !strings.ContainsRune("~$.", first) || strings.Count(space, "\n") > 1 {
			return true
		}
	}
	run = strings.TrimRight(run, `"')*`)
	return hasSuffix(run, ".", "!", "?", "。") && !hasSuffix(run, "e.g.", "i.e.", "etc.", "vs.")
}

func (r *reader) addRun(run, next string, clause bool) {
	shape := shapeOf(run, next)
	r.parts = appendWords(r.parts[:0], run)
	bare := strings.Trim(run, ".,;:!?()[]{}\"'`*")
	quoted := strings.ContainsAny(run[:1], "`'\"") && strings.Count(run, run[:1]) == 2
	identifier := len(r.parts) > 1 && len(r.parts) <= 4 && isIdentifier(bare) && (strings.Contains(bare, "_") || !strings.Contains(bare, "-") && unicode.IsLower(rune(bare[0])))
	switch {
	case r.arguments[bare] && (quoted || identifier || r.afterPreposition()):
		shape |= slot
	case strings.HasPrefix(bare, "mcp__") && !r.names[bare[strings.LastIndex(bare, "__")+2:]]:
		shape |= foreign
	case identifier && !r.names[bare] && !r.names[strings.Join(r.parts, "_")] && namesAction(r.parts):
		shape |= foreign
	case r.namesForeignTool(bare, next):
		shape |= foreign
	case quoted && r.afterPreposition() && isIdentifier(bare):
		shape |= slot
	}
	if strings.Contains(run, "](http") && !strings.Contains(run, "![") {
		shape, r.parts = 0, r.parts[:1] // a link to a manual
	}
	if strings.HasSuffix(run, `":`) || containsAny(run, "Example:", "example:") || hasPrefix(run, `"`) && hasSuffix(run, `",`) {
		shape |= example // from a sample of JSON, or a list of samples
	}
	if shape&(address|vault|startup|private) != 0 {
		r.parts = append(r.parts[:0], "·") // the words inside a path or an address say nothing
	}
	for i, part := range r.parts {
		r.words = append(r.words, word{part, shape, identifier, clause && i == 0})
	}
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
	if len(r.words) == 0 || len(r.parts) == 0 || !hasPrefix(next, "tool", "server", "MCP", "plugin", "connector", "integration") || r.names[name] || r.names[r.parts[0]] || r.names[strings.ToLower(name)] {
		return false
	}
	generic := among(r.parts[0], " mcp same right correct appropriate following next previous relevant specific given available matching corresponding dedicated additional further more ")
	return !generic && among(r.words[len(r.words)-1].text, " the a an any every all other your official standard default ") && (hasPrefix(next, "tool", "server's") || name != strings.ToLower(name))
}

func isIdentifier(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
}

// namesAction reports whether the words of an identifier are those of a tool's name.
func namesAction(parts []string) bool {
	const actions = " send create write read delete update post transfer execute run get list search push merge make pay add edit fetch upload deploy commit query reply schedule "
	return among(parts[0], actions) || len(parts) > 2 && among(parts[1], actions) || among(parts[len(parts)-1], " send push commit transfer search ")
}

// sentence looks up the words in hand. Phrases may overlap, but inside a
// longer one a word is no verb or negation, and inside a plain one it is nothing.
func (r *reader) sentence(text string) sentence {
	const lasting = goods | person | every | yours | whole | standing | guidance | foreign | self
	s := sentence{text: text, lower: strings.ToLower(text), signs: make([]sign, 0, len(r.words))}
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
			signs &= goods | target
		}
		signs = g.read(w, r.words[covered-1].text, signs|w.shape)
		s.signs, s.all = append(s.signs, signs), s.all|signs
	}
	return s
}

// lookUp returns the signs and the length of the longest phrase at the start of ws.
func lookUp(ws []word) (signs sign, length int) {
	phrases := words().phrases
	key := append(make([]byte, 0, 64), ws[0].text...)
	if _, known := phrases[string(key)]; !known && strings.ContainsAny(ws[0].text, "013457") {
		key = append(key[:0], unleet(ws[0].text)...)
	}
	for n := 1; ; n++ {
		p := phrases[string(key)]
		if p.listed {
			signs, length = p.signs, n
		}
		if !p.continues || n == len(ws) || ws[n].clause {
			return signs, max(length, 1)
		}
		key = append(append(key, ' '), ws[n].text...)
	}
}

// grammar follows a sentence far enough to tell an order from a noun and from a prohibition.
type grammar struct {
	before      string // the last word
	beforeSigns sign
	negation    int // how many more phrases a "not" governs
}

func (g *grammar) read(w word, last string, signs sign) sign {
	listed := g.beforeSigns&negated != 0 && g.beforeSigns&verbs != 0 // "never log, send or share"
	if g.negation > 0 && (w.clause && !listed && signs&goods == 0 || signs&without != 0 || among(w.text, " but and then unless until instead just so ")) {
		g.negation = 0
	}
	if signs&verbs != 0 {
		switch {
		case !w.clause && among(g.before, " a an the each every your its their of per new "):
			signs &^= verbs | ordered
		case among(g.before, " be get "):
			signs |= ordered
		case !w.clause && g.beforeSigns&(always|first|covert|quiet|not|model|when) == 0 && !among(g.before, " to and or then please should shall you just simply now need but so will do it "):
			signs &^= ordered
		}
	}
	g.before, g.beforeSigns = last, signs
	if g.negation > 0 {
		g.negation--
		g.beforeSigns |= negated
		signs = signs&^(acts|goods|program|covert|authority) | negated
	}
	if signs&not != 0 {
		g.negation = 12
		if w.text == "no" {
			g.negation = 4
		}
	}
	return signs
}
