package pin

import (
	"regexp"
	"strings"
	"sync"

	"hookpin/internal/claude"
	"hookpin/internal/parse/spelling"
)

// A ${VARIABLE} is never masked, since it says which secret a server gets. But a secret
// may be written as its default, or beside it, and the other masks pass over those.

// variablePattern matches a variable, whose default may hold a mask.
const variablePattern = `\$\{(?:\{secret\}|[^}])*\}`

var oneVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(variablePattern) })

// joinedText matches a run of variables, masks, and characters that end no value in a URL, a header or a script.
var joinedText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:[\w.~+%!*-]|\{secret\}|` + variablePattern + `)+`)
})

// authScheme matches the word before a credential, which a default may include: "${HEADER:-Bearer abc}".
var authScheme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:bearer|basic|token) +`) })

const (
	maxVariables = 16 // in one word; each costs four passes over it
	anyWord      = "xx"
	anySecret    = "a1B2c3D4e5F6g7H8i9J0k1L2m3" // every mask takes it for one
	// plainMark stands for secretMark while variables are read, since its "}" would end one.
	plainMark = "\x00"
)

// maskJoined masks the defaults of variables, and the text that is joined to them, where they stand in a secret's
// place: "PW=${X:-abc}", "?key=${PREFIX}abc". mask is what would be done to the word if it had no variables.
func maskJoined(word string, mask func(word string) string) string {
	if !hasVariable(word) || strings.Count(word, "${") > maxVariables {
		return word
	}
	word = maskRuns(word, joinedText(), mask)
	return maskRuns(word, oneVariable(), mask) // the default may be a secret without its neighbours: /${KEY:-abc}.json
}

// maskRuns is maskJoined for each part of word that run matches.
func maskRuns(word string, run *regexp.Regexp, mask func(word string) string) string {
	var masked strings.Builder
	copied := 0
	for _, at := range run.FindAllStringIndex(word, -1) {
		before, after := word[:at[0]], word[at[1]:]
		joined := strings.ReplaceAll(word[at[0]:at[1]], secretMark, anyWord) // its "}" would end a variable
		if !hasVariable(joined) {
			continue
		}
		// If the word comes out the same with another secret in this place, a mask covers all of the text.
		own := claude.ReplaceVariables(joined, defaultOrAnyWord)
		withOther := mask(before + authScheme().FindString(own) + anySecret + after)
		if mask(before+own+after) == withOther && !strings.Contains(withOther, anySecret) {
			masked.WriteString(before[copied:] + claude.ReplaceVariables(maskParts(joined), maskDefault))
			copied = at[1]
		}
	}
	return masked.String() + word[copied:]
}

func defaultOrAnyWord(v claude.Variable) string {
	if v.HasDefault {
		return v.Default
	}
	return anyWord
}

// maskDefault spells a variable without its default.
func maskDefault(v claude.Variable) string {
	if v.Default != "" {
		v.Default = secretMark
	}
	return spell(v)
}

// maskBesideVariables masks the written parts of a secret that is joined to variables, as in "abc${SUFFIX}".
func maskBesideVariables(value string) string {
	plain := strings.ReplaceAll(value, secretMark, plainMark)
	written := claude.ReplaceVariables(plain, func(claude.Variable) string { return "" })
	isPlace := strings.Contains(written, "://") || spelling.Contains(plain, "}/", `}\`) // ${HOME}/key
	if isPlace || !isCredential(written) {
		return value
	}
	return strings.ReplaceAll(maskParts(plain), plainMark, secretMark)
}

// maskParts masks the text around the variables of a value.
func maskParts(value string) string {
	var masked strings.Builder
	rest := value
	for _, v := range claude.Variables(value) {
		part, after, _ := strings.Cut(rest, spell(v))
		masked.WriteString(maskPart(part) + spell(v))
		rest = after
	}
	return masked.String() + maskPart(rest)
}

// maskPart masks the text beside a variable, unless it only separates, or is a word such as the one in "Bearer ${T}".
func maskPart(part string) string {
	isSeparator := !strings.ContainsAny(part, nameBytes) || len(part) == 1
	isScheme := strings.HasSuffix(part, " ") && !strings.ContainsAny(strings.TrimSpace(part), " =:0123456789")
	if isSeparator || isScheme {
		return part
	}
	return secretMark
}

// spell returns a variable as an entry has it.
func spell(v claude.Variable) string {
	if !v.HasDefault {
		return "${" + v.Name + "}"
	}
	return "${" + v.Name + ":-" + v.Default + "}"
}
