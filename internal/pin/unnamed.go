package pin

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/spelling"
)

// mask.go masks the secrets that a name or a format gives away. This file masks those that only look like one,
// or that a .env file holds. It is a step of its own, because a pin may spell them out and still match.

var (
	// launchers run what their first operand names, so that is never masked: "npx -p PACKAGE".
	launchers = []string{
		"npx", "pnpx", "bunx", "uvx", "node", "bun", "python", "python3", "ruby", "java", "dotnet",
		"run", "dlx", "exec",
	}
	// In the arguments of these, NAME:TEXT is an image and its tag.
	containerPrograms = []string{"docker", "podman", "nerdctl"}

	// codeOptions name a package, an image or a module.
	codeOptions = []string{"--package", "--from", "--with", "--spec", "--image", "--require", "--import"}

	passwordOptions = []string{"-p", "-k"}
	userOptions     = []string{"-u", "--user", "-a"}
	// identifierWords end the names whose values look random, and choose code or data: --rev, --folder-id.
	identifierWords = []string{
		"id", "ids", "sha", "hash", "digest", "checksum", "integrity", "fingerprint",
		"commit", "rev", "revision", "ref", "branch", "tag", "version",
		"project", "tenant", "workspace", "account", "database", "host", "name",
	}
)

const (
	minPassword = 8
	minRandom   = 20
)

// An unnamedMask masks the arguments of one command line.
type unnamedMask struct {
	dotenv    *secret.Live // may be nil
	hasImages bool
}

// maskUnnamed returns a command line that has passed maskWords without its other secrets.
func maskUnnamed(words []string, dotenv *secret.Live) []string {
	isContainerProgram := func(word string) bool { return slices.Contains(containerPrograms, shell.ProgramName(word)) }
	u := unnamedMask{dotenv: dotenv, hasImages: slices.ContainsFunc(words, isContainerProgram)}
	masked := slices.Clone(words)
	awaitsCode := true // the program is still to come, or a launcher's first operand
	before := ""
	for i, word := range words {
		mask := func(word string) string {
			switch {
			case i > 0 && strings.ContainsAny(word, whiteSpace):
				return maskUnnamedInside(word, dotenv)
			case awaitsCode && !isOptionOrAssignment(word):
				return word
			}
			return u.argument(before, word)
		}
		masked[i] = mask(maskJoined(word, func(word string) string { return mask(maskWord(before, word)) }))
		if !isOptionOrAssignment(word) {
			// Too many of "docker run"'s options take a value to tell its first operand.
			awaitsCode = !u.hasImages && slices.Contains(launchers, shell.ProgramName(word))
		}
		before = word
	}
	return masked
}

func isOptionOrAssignment(word string) bool {
	name, value, hasValue := strings.Cut(word, "=")
	isAssignment := hasValue && isOneAssignment(name, value)
	return isAssignment || strings.HasPrefix(word, "-")
}

// scriptWord leaves out quotes and all that a shell would act on, so that no mask covers any of it.
var scriptWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[^\\s\"'`;&|<>()$\\\\]+") })

// maskUnnamedInside is maskUnnamed for a script or a header.
func maskUnnamedInside(text string, dotenv *secret.Live) string {
	if text == "" {
		return ""
	}
	words := scriptWord().FindAllString(text, -1)
	masked := maskUnnamed(words, dotenv)
	next := 0
	return scriptWord().ReplaceAllStringFunc(text, func(string) string {
		next++
		return masked[next-1]
	})
}

// argument masks one word. before is the word before it, which may be its option.
func (u unnamedMask) argument(before, word string) string {
	option := ""
	if strings.HasPrefix(before, "-") && !strings.Contains(before, "=") {
		option = before
	}
	name, value, hasValue := strings.Cut(word, "=")
	isPadding := strings.Trim(value, "=") == "" // of base64
	switch {
	case hasValue && !isPadding && isOneAssignment(name, value) && !isPassword(option, word):
		return name + "=" + u.value(name, value)
	case len(word) > len("-p") && slices.Contains(passwordOptions, word[:2]) && isRandom(word[2:], minPassword):
		return word[:2] + secretMark // mysql -pPASSWORD
	case strings.HasPrefix(word, "-"):
		return word
	}
	return u.value(option, word)
}

// value masks the value of an option or variable. name may be empty.
func (u unnamedMask) value(name, value string) string {
	user, password, hasUser := strings.Cut(value, ":")
	isLogin := hasUser && isUserName(user) && !hasVariable(password)
	hasSecretName := isSecretName(name) || isPasswordAbbreviation(name)
	switch {
	case slices.Contains(codeOptions, name):
		return value
	case isPasswordAbbreviation(name) && isCredential(value):
		return secretMark
	case hasSecretName && hasVariable(value):
		value = maskBesideVariables(value)
	case namesIdentifier(name), hasVariable(value):
	case isLogin && slices.Contains(userOptions, name) && isPassword(passwordOptions[0], password):
		return user + ":" + secretMark
	case isLogin && !u.hasImages && isLongRandom(password):
		return user + ":" + secretMark
	case isPassword(name, value), isLongRandom(value):
		return secretMark
	case u.hasImages && mayBeImage(name, value):
		return value
	}
	return u.withoutDotenv(value)
}

// withoutDotenv masks the values of .env files in s. A repository can bring such a file,
// so a value does not count if it names a package or a file, as one that is to be hidden from review would.
func (u unnamedMask) withoutDotenv(s string) string {
	matches := slices.DeleteFunc(dotenvValues(u.dotenv, s), func(m secret.Match) bool {
		return !isCredential(s[m.Start:m.End])
	})
	return maskMatches(s, matches)
}

// isPasswordAbbreviation reports whether a name is PW or --pw. To secret.Named, a leading PW is Playwright's.
func isPasswordAbbreviation(name string) bool {
	return strings.EqualFold(strings.TrimLeft(name, "-"), "pw")
}

func namesIdentifier(name string) bool {
	words := spelling.Words(name)
	return len(words) > 0 && slices.Contains(identifierWords, words[len(words)-1])
}

// mayBeImage reports whether a value could be OWNER/IMAGE or IMAGE:TAG. It is not after "-e NAME=" or "-u".
func mayBeImage(name, value string) bool {
	mayFollowSwitch := strings.HasPrefix(name, "-") && !slices.Contains(userOptions, name)
	isOperand := name == "" || mayFollowSwitch
	return isOperand && strings.ContainsAny(value, "/:") && !strings.Contains(value, "://")
}

func isUserName(s string) bool {
	return s != "" && !strings.ContainsAny(s, `/\{[`) && !namesIdentifier(s) // sha256:…
}

// isPassword reports whether value, after an option such as -p, is a password and no port, package or profile.
func isPassword(option, value string) bool {
	if !slices.Contains(passwordOptions, option) || len(value) < minPassword || !isCredential(value) {
		return false
	}
	if strings.ContainsAny(value, `:\{`) { // 127.0.0.1:8080:80, C:\work, {project}
		return false
	}
	hasBothCases := value != strings.ToLower(value) && value != strings.ToUpper(value)
	isTyped := hasBothCases && strings.ContainsAny(value, "0123456789!#$%&*?^") && !strings.ContainsAny(value, "/.")
	return isTyped || isRandom(value, minPassword)
}

// isLongRandom reports whether s is a secret by its looks alone.
func isLongRandom(s string) bool {
	const commitDigits, digestDigits = 40, 64
	isHex := strings.Trim(strings.ToLower(s), "0123456789abcdef") == ""
	isHexHash := isHex && slices.Contains([]int{commitDigits, digestDigits}, len(s))
	isHash := isHexHash || spelling.HasPrefix(s, "sha256-", "sha384-", "sha512-")
	hasOneCase := s == strings.ToLower(s) || s == strings.ToUpper(s)
	isName := hasOneCase && strings.ContainsAny(s, "-/") // a UUID, build-3f2a9c1e, team/app
	return !isHash && !isName && isRandom(s, minRandom)
}

// isRandom reports whether s is at least so long, could be base64, and changes
// between digits, small letters and capitals more often than a name such as NotesMcpServer2024 does.
func isRandom(s string, minLength int) bool {
	const (
		bytesPerDigitChange = 10
		minDigitChanges     = 3
		minChangesPercent   = 42
	)
	if len(s) < minLength || strings.Trim(s, nameBytes+"+/=") != "" || !isCredential(s) {
		return false
	}
	digitChanges, caseChanges := 0, 0
	for i := 1; i < len(s); i++ {
		a, b := rune(s[i-1]), rune(s[i])
		switch {
		case unicode.IsDigit(a) && unicode.IsLetter(b), unicode.IsLetter(a) && unicode.IsDigit(b):
			digitChanges++
		case spelling.IsHump(a, b), spelling.IsHump(b, a):
			caseChanges++
		}
	}
	changesOften := len(s) >= minRandom && 100*(digitChanges+caseChanges) >= minChangesPercent*len(s)
	needed := max(minDigitChanges, len(s)/bytesPerDigitChange)
	if strings.ContainsAny(s, "-_") {
		needed++ // s3-e2e-tests is a name
	}
	return changesOften || digitChanges >= needed
}
