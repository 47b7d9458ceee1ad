package shell

import "strings"

// echo returns what echo prints. In zsh it reads escapes unless it is told not to.
func echo(args []value, zsh bool) value {
	var letters strings.Builder
	for len(args) > 0 && isEchoOption(args[0].text) {
		letters.WriteString(args[0].text)
		args = args[1:]
	}
	flags := flagLetters(letters.String())

	text := joinValues(args, " ")
	byDefault := zsh && !flags.has('E')
	if flags.has('e') || byDefault {
		text = text.withText(unescape(text.text))
	}
	if flags.has('n') {
		return text
	}
	return asLine(text)
}

// isEchoOption reports whether word is made of echo's options. It prints any other word.
func isEchoOption(word string) bool { return isDashed(word) && strings.Trim(word[1:], "neE") == "" }

// printf returns what printf prints. It follows %s and %b; any other conversion is unknown.
func (a *analyzer) printf(args []value) value {
	if len(args) == 0 {
		return value{}
	}
	format, args := args[0], args[1:]
	var pieces []value
	// The format is used again for as long as it takes arguments and some are left.
	for a.spendOn(format.text) {
		more, unused := a.formatOnce(format, args)
		pieces = append(pieces, more...)
		if len(unused) == 0 || len(unused) == len(args) {
			break
		}
		args = unused
	}

	printed := joinValues(pieces, "")
	// printf '%s\n' "$name" passes on the files that an unknown name may be.
	if strings.Trim(printed.text, "\n\x00") == hole {
		printed.text = hole
		for _, piece := range pieces {
			printed.found = append(printed.found, piece.found...)
		}
	}
	return printed
}

// formatOnce goes through format once. It returns the pieces of the output, and
// the arguments that are left.
func (a *analyzer) formatOnce(format value, args []value) (pieces, unused []value) {
	const modifiers = "-+ #.0123456789"
	for rest := format.text; rest != ""; {
		if !a.spend(1) {
			break
		}
		plain, conversion, _ := strings.Cut(rest, "%")
		pieces = append(pieces, format.withText(unescape(plain)))
		fromVerb := strings.TrimLeft(conversion, modifiers)
		if fromVerb == "" {
			break
		}
		rest = fromVerb[1:]
		conversion = conversion[:len(conversion)-len(rest)]

		var piece value
		if fromVerb[0] == '%' {
			piece = literal("%")
		} else if len(args) > 0 {
			piece = convert(args[0], conversion)
			args = args[1:]
		}
		pieces = append(pieces, piece)
	}
	return pieces, args
}

// convert returns v as a conversion such as "s" or "5d" prints it.
func convert(v value, conversion string) value {
	switch conversion {
	case "s":
		return v
	case "b":
		return v.withText(unescape(v.text))
	}
	return unknownFrom(v.asOrigin())
}
