package allow

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/mailaddr"
	"hookpin/internal/parse/weburl"
	"hookpin/policy"
)

// Each function here spells a value as an entry of one kind of rule, so that the entry matches no other value.

var errNoEntry = errors.New("no entry can match this value alone")

func toolEntry(tool string) (string, error) {
	if strings.HasPrefix(tool, "!") {
		return "", errNoEntry
	}
	return glob.Escape(tool), nil
}

// pathEntry takes a path that starts with "./", with "~/" or at a root.
func pathEntry(name, system string) (string, error) {
	if system == "windows" {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if strings.Contains(name, "*") {
		return "", errors.New("the * in its path stands for names that are not known until it runs")
	}
	if strings.Contains(name, `\`) || name != strings.TrimSpace(name) {
		return "", errNoEntry // an entry loses the blanks at its ends
	}
	return glob.Escape(name), nil
}

// urlEntry returns the host, and its port unless that is the web's usual one. It keeps
// the URL's path too where the rule tells places on that host apart.
func urlEntry(v policy.Verdict, rule *policy.Rule) (string, error) {
	u, err := weburl.Parse(v.Value)
	if err != nil {
		return "", errNoEntry
	}
	entry := u.Host
	if !slices.Contains([]string{"", "80", "443"}, u.Port) {
		entry = net.JoinHostPort(u.Host, u.Port)
	} else if strings.Contains(u.Host, ":") {
		entry = "[" + u.Host + "]"
	}
	namesHost := func(allowed string) bool { return strings.EqualFold(weburl.SplitPattern(allowed).Host, u.Host) }
	tellsPlacesApart := v.Entry != "" || slices.ContainsFunc(rule.Allow, namesHost)
	if tellsPlacesApart && u.Path != "" {
		entry += "/" + glob.Escape(u.Path)
	}
	if strings.ContainsAny(u.Host, glob.Specials+"!") {
		return "", errNoEntry
	}
	return entry, nil
}

func recipientEntry(recipient string) (string, error) {
	// Without an address around it, "example.com" or "@example.com" is an entry for that whole domain.
	namesDomain := mailaddr.Split(recipient).Domain == "" && strings.Contains(recipient, ".")
	if namesDomain {
		return "", errNoEntry
	}
	entry := glob.Escape(recipient)
	if strings.HasPrefix(entry, "!") {
		entry = `\` + entry
	}
	return entry, nil
}

// valueEntry returns a plain value as it is. Any other becomes a regular
// expression, since a glob would also match its own spelling.
func valueEntry(value string) string {
	hasPlainEnds := value != "" && value == strings.TrimSpace(value) && strings.IndexAny(value, "!/") != 0
	hasSpecials := strings.ContainsAny(value, glob.Specials+`}\`) || hasHidden(value)
	if hasPlainEnds && !hasSpecials {
		return value
	}
	var b strings.Builder
	for _, r := range regexp.QuoteMeta(value) {
		if isHidden(r) {
			fmt.Fprintf(&b, `\x{%x}`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return "/^" + b.String() + "$/"
}

func isHidden(r rune) bool    { return !unicode.IsGraphic(r) }
func hasHidden(s string) bool { return strings.ContainsFunc(s, isHidden) }

// isDamaged reports whether a value had bytes that are not UTF-8, which its record as JSON has lost.
func isDamaged(value string) bool { return strings.ContainsRune(value, utf8.RuneError) }

// commandEntry takes a command as shell.Command.String gives it.
func commandEntry(command string) (string, error) {
	words, known := commandWords(command)
	if !known {
		return "", errors.New("a word of the command is not known until it runs")
	}
	if words[0] == "" || strings.HasPrefix(words[0], "!") {
		return "", errNoEntry
	}
	for i, word := range words {
		words[i] = commandWord(word)
	}
	return strings.Join(words, " "), nil
}

// commandWords takes the quotes off a command's words. Only known words are in quotes, so
// an expansion outside them is as the script spelled it, or has "…" for what is missing.
func commandWords(command string) (words []string, known bool) {
	var word strings.Builder
	inQuotes := false
	for rest := command + " "; rest != ""; {
		r, length := utf8.DecodeRuneInString(rest)
		switch {
		case inQuotes && strings.HasPrefix(rest, `'\''`):
			word.WriteByte('\'')
			length = len(`'\''`)
		case r == '\'':
			inQuotes = !inQuotes
		case !inQuotes && startsUnknown(rest):
			return nil, false
		case inQuotes || r != ' ':
			word.WriteRune(r)
		default:
			words = append(words, word.String())
			word.Reset()
		}
		rest = rest[length:]
	}
	return words, !inQuotes
}

// startsUnknown reports whether text starts with an expansion, or with the {} that xargs and find fill in.
func startsUnknown(text string) bool {
	startsWith := func(sign string) bool { return strings.HasPrefix(text, sign) }
	return slices.ContainsFunc([]string{"$", "`", `"`, "…", "{}"}, startsWith)
}

// commandWord spells one word of a command entry. Its globs are bash's, with
// braces for alternatives, !word for a word that must be absent, and <folder> for any folder.
func commandWord(word string) string {
	const operators, specials = "|&;<>", "*?[({"
	isOperator := strings.Trim(word, operators) == "" // as the ; that ends find -exec
	hasAlternatives := strings.Contains(word, "{") && strings.Contains(word, ",")
	switch {
	case word == "":
		return "@()" // an entry drops empty quotes, and echo '' must not become echo
	case isOperator:
		return glob.InClasses(word, operators)
	case hasAlternatives, strings.ContainsAny(word, "*?[("), strings.IndexAny(word, "!<") == 0:
		word = glob.InClasses(strings.ReplaceAll(word, `\`, `\\`), specials+"<")
	}
	if rest, isNegated := strings.CutPrefix(word, "!"); isNegated {
		word = "@(!)" + rest // [!] would start a negated class
	}
	if strings.ContainsAny(word, ` '"`) {
		return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
	}
	return word
}
