package scan

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/spelling"
)

// A runner fetches a package and starts it.
type runner struct {
	command string // the program and its subcommands
	naming  string // the options whose value is the package
	valued  string // other options that take a value
	fixed   func(spec string) bool
	advice  string
}

const (
	npmNaming    = " -p --package "
	npmValued    = " --registry --cache --prefix --userconfig --node-options --loglevel -w --workspace -c --call --allow-build "
	npmAdvice    = "Name an exact version, as in NAME@1.2.3."
	pythonValued = " --with -w --with-requirements --with-editable --python -p --index --index-url -i --extra-index-url --default-index --directory --project --env-file --constraints -c --pip-args --cache-dir --exclude-newer --prerelease --refresh-package "
	pythonAdvice = "Name an exact version, as in NAME==1.2.3."
	imageAdvice  = "Name the image by its digest, as in IMAGE@sha256:DIGEST."
	// Most options of "docker run" take a value, so these are the ones that do not.
	imageSwitches = " --rm --init --interactive --tty --detach --privileged --read-only --quiet --publish-all --no-healthcheck --oom-kill-disable --sig-proxy -i -t -d -q -P -it -ti -itd -dit -di -id "
)

var runners = [...]runner{
	{"npx", npmNaming, npmValued, fixedNPM, npmAdvice},
	{"pnpx", npmNaming, npmValued, fixedNPM, npmAdvice},
	{"bunx", npmNaming, npmValued, fixedNPM, npmAdvice},
	{"bun x", npmNaming, npmValued, fixedNPM, npmAdvice},
	{"npm exec", npmNaming, npmValued, fixedNPM, npmAdvice},
	{"npm x", npmNaming, npmValued, fixedNPM, npmAdvice},
	{"pnpm dlx", npmNaming, npmValued, fixedNPM, npmAdvice},
	{"yarn dlx", npmNaming, npmValued, fixedNPM, npmAdvice},
	{"uvx", " --from ", pythonValued, fixedPython, pythonAdvice},
	{"uv tool run", " --from ", pythonValued, fixedPython, pythonAdvice},
	{"pipx run", " --spec ", pythonValued, fixedPython, pythonAdvice},
	{"go run", "", " -tags -ldflags -C ", fixedGo, "Name an exact version, as in MODULE@v1.2.3."},
	{"docker run", "", "", fixedImage, imageAdvice},
	{"docker container run", "", "", fixedImage, imageAdvice},
	{"podman run", "", "", fixedImage, imageAdvice},
	{"nerdctl run", "", "", fixedImage, imageAdvice},
}

// packageFindings judges what a command fetches, also behind env, cmd /c, sh -c and the like.
func packageFindings(command []string) (found []Finding) {
	command = throughShell(command)
	for _, word := range command {
		if spec := strings.TrimPrefix(word, "--package="); vulnerableRemote(spec) {
			found = append(found, Finding{
				Rule: vulnerable, Severity: high, Place: "args", Excerpt: spec,
				Message: "With mcp-remote 0.0.5 to 0.1.15, a remote server can run commands on this machine (CVE-2025-6514).",
				Advice:  "Use mcp-remote 0.1.16 or later, or an entry of type http.",
			})
		}
	}
	r, args := findRunner(command)
	for _, spec := range r.packages(args) {
		if spec = withDefaults(spec); !unknownOrLocal(spec) && !r.fixed(spec) {
			found = append(found, Finding{
				Rule: floatingVersion, Severity: medium, Place: "args", Excerpt: excerpt(secret.Mask(spec, secret.NewLive([]string{"URL=" + spec}).Find(spec))),
				Message: "Its version is not fixed, so its code can change while its definitions stay the same.", Advice: r.advice,
			})
		}
	}
	return found
}

// throughShell takes apart the script of "sh -c", far enough to find a runner in it.
func throughShell(command []string) []string {
	for i := 1; i < len(command)-1; i++ {
		if among(strings.ToLower(command[i]), " -c -lc -ic /c -command ") && among(programName(command[0]), " sh bash zsh cmd powershell pwsh wsl env ") && len(command) == i+2 {
			return strings.FieldsFunc(command[i+1], func(r rune) bool { return strings.ContainsRune(" \t\n\"';", r) })
		}
	}
	return command
}

func programName(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

// findRunner returns the first runner in command and its arguments, which are nil if there is none.
func findRunner(command []string) (runner, []string) {
	for i, word := range command {
		name := programName(word)
		for _, r := range runners {
			words := strings.Fields(r.command)
			if end := i + len(words); words[0] == name && end <= len(command) && slices.Equal(words[1:], command[i+1:end]) {
				return r, command[end:]
			}
		}
	}
	return runner{}, nil
}

// packages returns what the runner's arguments make it fetch.
func (r runner) packages(args []string) (specs []string) {
	for i := 0; i < len(args); i++ {
		option, value, joined := strings.Cut(args[i], "=")
		switch {
		case !strings.HasPrefix(option, "-"):
			if specs == nil {
				return args[i : i+1]
			}
			return specs
		case among(option, " --no-install --no --offline "):
			return nil
		case !joined && i+1 < len(args) && r.takesValue(option):
			i++
			value = args[i]
		}
		if among(option, r.naming) {
			specs = append(specs, value)
		}
	}
	return specs
}

func (r runner) takesValue(option string) bool {
	if r.valued == "" {
		return !among(option, imageSwitches) && (len(option) == 2 || strings.HasPrefix(option, "--"))
	}
	return among(option, r.naming+r.valued)
}

// unknownOrLocal reports whether spec comes from a variable or from the project,
// as the programs that only start the project's own code do.
func unknownOrLocal(spec string) bool {
	return spec == "" || spelling.HasSuffix(spec, "@", "==") || among(spec, " tsx ts-node vite-node ") ||
		spelling.HasPrefix(spec, ".", "/", "~", "file:", `\`) || spelling.HasPrefix(spec[1:], `:\`, ":/")
}

func fixedNPM(spec string) bool {
	at := strings.LastIndexAny(spec, "@#")
	return at > 0 && (exactVersion(spec[at+1:], 3) || isCommit(spec[at+1:]))
}

func fixedPython(spec string) bool {
	spec, _, _ = strings.Cut(spec, "#")
	at := strings.LastIndexAny(spec, "@=")
	version := spec[at+1:]
	exact := strings.Contains(spec, "==") || !strings.ContainsAny(spec, "=/")
	return at > 0 && (exact && exactVersion(version, 1) && !strings.Contains(version, "*") || isCommit(version))
}

func fixedGo(spec string) bool { return !strings.Contains(spec, "@") || fixedNPM(spec) }

func fixedImage(spec string) bool { return strings.Contains(spec, "sha256:") }

// exactVersion reports whether version starts with so many numbers and is no range.
func exactVersion(version string, count int) bool {
	return len(numbers(version)) >= count && !strings.ContainsAny(version, " |")
}

// numbers returns the numbers at the start of a version.
func numbers(version string) (all []int) {
	version, _, _ = strings.Cut(strings.TrimLeft(version, "=v"), "-")
	version, _, _ = strings.Cut(version, "+")
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		all = append(all, n)
	}
	return all
}

func isCommit(s string) bool { return len(s) >= 40 && strings.Trim(s, "0123456789abcdef") == "" }

func vulnerableRemote(spec string) bool {
	version, ok := strings.CutPrefix(spec, "mcp-remote@")
	if spelling.HasPrefix(version, "^0.0.", "~0.0.") { // such a range stays below 0.1
		version = version[1:]
	}
	n := numbers(version)
	return ok && len(n) == 3 && slices.Compare(n, []int{0, 0, 5}) >= 0 && slices.Compare(n, []int{0, 1, 15}) <= 0
}
