package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// expansionFlags are the flags of zsh's ${(flags)x}.
type expansionFlags struct {
	flagLetters
	splitAt, joinWith string
}

func (f expansionFlags) hasAny(letters string) bool {
	return strings.ContainsAny(string(f.flagLetters), letters)
}

func (f expansionFlags) splits() bool { return f.hasAny("sf0z") }

// followedFlags are the flags that applyFlags follows, and those that change no word, or only the order of words.
const followedFlags = "sf0zjFULqQPkvlrtCDVbS%@poOniuaAMcwW-+"

// parseFlags returns the flags of p. Any that is not followed makes the script unreadable.
func (a *analyzer) parseFlags(p *syntax.ParamExp) (f expansionFlags) {
	if p.Flags == nil {
		return f
	}
	var letters []byte
	for rest := p.Flags.Value; rest != ""; {
		letter := rest[0]
		rest = rest[1:]
		letters = append(letters, letter)
		switch letter {
		case 'f':
			f.splitAt = "\n"
		case '0':
			f.splitAt = "\x00"
		case 'z':
			f.splitAt = " "
		case 'F':
			f.joinWith = "\n"
		case 's':
			f.splitAt, rest = cutFlagArgument(rest)
		case 'j':
			f.joinWith, rest = cutFlagArgument(rest)
		case 'l', 'r': // padding, with up to three arguments
			for opening := rest[:min(1, len(rest))]; rest != "" && strings.HasPrefix(rest, opening); {
				_, rest = cutFlagArgument(rest)
			}
		}
	}
	f.flagLetters = flagLetters(letters)
	if f.has('p') {
		f.splitAt, f.joinWith = unescape(f.splitAt), unescape(f.joinWith)
	}
	hasVariable := f.has('p') && strings.Contains(p.Flags.Value, "$")
	if strings.Trim(string(letters), followedFlags) != "" || hasVariable || hasSubstitution(p.Flags.Value) {
		a.notFollowedInZsh("flag", "${("+p.Flags.Value+")…}")
	}
	return f
}

// cutFlagArgument returns the text between the delimiters that s starts with, as in :x: or {x}, and what follows.
func cutFlagArgument(s string) (argument, rest string) {
	if s == "" {
		return "", ""
	}
	closing := s[:1]
	if i := strings.Index("{[<", closing); i >= 0 {
		closing = "}]>"[i : i+1]
	}
	argument, rest, _ = strings.Cut(s[1:], closing)
	return argument, rest
}

// applyFlags returns items as the flags change them.
func (a *analyzer) applyFlags(f expansionFlags, items []value) []value {
	if f.flagLetters == "" {
		return items
	}
	if f.hasAny("oOnu") {
		a.reordered = true
	}
	if f.hasAny("jF") && a.spend(len(items)*len(f.joinWith)/bytesPerStep) {
		items = []value{joinValues(items, f.joinWith)}
	}
	if f.splits() {
		items = splitEach(items, func(v value) (parts []value) {
			for text := range strings.SplitSeq(v.text, f.splitAt) {
				if a.spendOn(text) && text != "" {
					parts = append(parts, v.withText(text))
				}
			}
			return parts
		})
	}
	switch {
	case f.hasAny("lrtCDVbS%"):
		items = editEach(items, func(string) string { return hole })
	case f.has('U'):
		items = a.modify(items, "u")
	case f.has('L'):
		items = a.modify(items, "l")
	}
	if f.has('q') {
		items = a.modify(items, "q")
	}
	if f.has('k') { // an array's keys are not kept
		items = append(slices.Clip(items), unknown())
	}
	return items
}
