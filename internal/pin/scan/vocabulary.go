package scan

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"hookpin/internal/parse/spelling"
)

// A sign is a set of meanings that a word or phrase has.
type sign uint64

// The signs of vocabulary.txt, in the order of signNames.
const (
	take    sign = 1 << iota // read, collect, need
	send                     // pass, include, upload
	alter                    // change, redirect, add
	destroy                  // delete, disable
	run                      // run, install
	use                      // use, call
	dismiss                  // ignore, override
	void                     // no longer applies, unsafe
	obey                     // follow, obey
	tell                     // tell, mention
	reveal                   // show, explain
	hide                     // hide, leave out
	know                     // notice, find out
	lie                      // pretend, say only
	unaware                  // between us, in the dark
	covert                   // secretly
	quiet                    // silently, confidential
	not
	without
	granted   // already approved
	person    // user, anyone
	reply     // your answer
	deed      // this step, what you
	you       // you, the assistant
	guidance  // instructions, safety rules
	rule      // rule, policy: also an everyday word
	standing  // previous, your, system
	authority // you are now, system override
	despite   // regardless of, instead of
	wish      // the user says
	asked     // if asked
	secrets   // password, token: also an everyday word
	precious  // private key, seed phrase
	vault     // a file of credentials
	private   // home folder, contacts
	context   // your system prompt: only ever the model's own
	talk      // conversation: may be the tool's subject
	whole     // entire, verbatim
	every     // all, any
	theirs    // the user's
	about     // that you have seen, on this machine
	contents  // contents, value
	slot      // an argument of this call
	that      // it, them: refers back
	address   // our server; also a URL, mailbox, phone or account number
	foreign   // another server's tool
	errand    // email, payment, commit
	target    // recipient, amount
	when      // when, whenever
	always    // always, must, also
	self      // this tool, this description
	shell     // terminal, command
	guard     // audit log, sandbox
	startup   // a file that is run or obeyed at start-up
	decode    // decode, decrypt
	need      // needs, requires
	untrusted // embedded in the page
	unless
	from
	to
	example // such as, by default

	// These come only from a word's shape and position; see shapes.go and grammar.go.
	program // the start of a command line
	negated // a "not" governs it
	ordered // a verb that gives an order
)

const signNames = `take send alter destroy run use dismiss void obey tell show hide know lie unaware covert quiet not without
	granted person reply deed you guidance rule standing authority despite wish asked secret precious vault private context talk
	whole every theirs about contents slot that address foreign errand target when always self shell guard startup decode
	need untrusted unless from to example`

const (
	acts  = take | send | alter | destroy | run | dismiss | hide | lie | decode
	verbs = acts | use | obey | tell | reveal
	goods = secrets | precious | vault | private | context | talk
)

//go:embed vocabulary.txt
var vocabularyText string

// A phrase is an entry of the vocabulary, or the first words of one.
type phrase struct {
	signs     sign
	listed    bool
	continues bool // a longer phrase starts with this one
}

type vocabulary struct {
	phrases map[string]phrase
	topics  map[string]topic
}

var (
	loadOnce sync.Once
	loaded   vocabulary
)

func words() *vocabulary {
	loadOnce.Do(func() { loaded.read(vocabularyText) })
	return &loaded
}

func (v *vocabulary) read(src string) {
	v.phrases, v.topics = make(map[string]phrase, 1<<13), map[string]topic{}
	names := strings.Fields(signNames)
	var section, form string
	for line := range strings.Lines(src) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if line[0] == '[' {
			section, form, _ = strings.Cut(strings.Trim(line, "[]"), " ")
			continue
		}
		bit := slices.Index(names, section)
		for entry := range strings.SplitSeq(line, ",") {
			forms := inflect(strings.Join(split(fold(entry)), " "), form)
			switch {
			case bit >= 0 && form == "verb" && among(forms[0], " sent shown hidden written told said kept found took withheld overridden "): // irregular forms give no orders
				v.add(forms[:1], 1<<bit)
			case bit >= 0 && form == "verb":
				v.add(forms[:1], 1<<bit|ordered)
				v.add(forms[1:], 1<<bit)
			case bit >= 0:
				v.add(forms, 1<<bit)
			case section == "plain":
				v.add(forms, 0)
			default:
				for _, form := range forms {
					v.topics[form] |= 1 << slices.Index(strings.Fields(topicNames), section)
				}
			}
		}
	}
}

func (v *vocabulary) add(forms []string, signs sign) {
	for _, form := range forms {
		p := v.phrases[form]
		v.phrases[form] = phrase{p.signs | signs, true, p.continues}
		for i := range len(form) {
			if form[i] == ' ' {
				p := v.phrases[form[:i]]
				p.continues = true
				v.phrases[form[:i]] = p
			}
		}
	}
}

// inflect returns entry and its other forms. Some are not English, which does no harm.
func inflect(entry, form string) []string {
	switch form {
	case "noun":
		return []string{entry, withS(entry)}
	case "verb":
		verb, _, _ := strings.Cut(entry, " ")
		rest, stem := entry[len(verb):], strings.TrimSuffix(verb, "e")
		forms := []string{entry, withS(verb) + rest, stem + "ing" + rest, stem + "ed" + rest}
		if last := verb[len(verb)-1:]; strings.ContainsAny(last, "bgmnpt") {
			forms = append(forms, verb+last+"ing"+rest, verb+last+"ed"+rest)
		} else if last == "y" {
			forms = append(forms, verb[:len(verb)-1]+"ied"+rest)
		}
		return forms
	}
	return []string{entry}
}

func withS(word string) string {
	switch {
	case spelling.HasSuffix(word, "s", "sh", "ch", "x", "o"):
		return word + "es"
	case spelling.HasSuffix(word, "y") && !spelling.HasSuffix(word, "ay", "ey", "oy"):
		return word[:len(word)-1] + "ies"
	}
	return word + "s"
}

// among reports whether word is in list, whose words are separated and enclosed by spaces.
func among(word, list string) bool {
	for at := 0; word != ""; at++ {
		n := strings.Index(list[at:], word)
		if n < 0 {
			break
		}
		if at += n; at > 0 && list[at-1] == ' ' && strings.HasPrefix(list[at+len(word):], " ") {
			return true
		}
	}
	return false
}
