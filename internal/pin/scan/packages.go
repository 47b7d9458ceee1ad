package scan

import (
	"slices"
	"strings"

	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/spelling"
)

// A runner is a kind of command that fetches a package and starts it.
type runner struct {
	commands       [][]string // each is a program and its subcommands
	packageOptions []string   // the options whose value is the package
	valueOptions   []string   // the other options that take a value
	switches       []string   // in place of valueOptions, where most options take a value: those that take none
	isFixed        func(spec string) bool
	advice         string
}

var pythonValueOptions = []string{
	"--with", "-w", "--with-requirements", "--with-editable", "--python", "-p", "--index", "--index-url", "-i",
	"--extra-index-url", "--default-index", "--directory", "--project", "--env-file", "--constraints", "-c",
	"--pip-args", "--cache-dir", "--exclude-newer", "--prerelease", "--refresh-package",
}

const pythonAdvice = "Name an exact version, as in NAME==1.2.3."

var runners = []runner{{
	commands: [][]string{
		{"npx"}, {"pnpx"}, {"bunx"}, {"bun", "x"}, {"npm", "exec"}, {"npm", "x"}, {"pnpm", "dlx"}, {"yarn", "dlx"},
	},
	packageOptions: []string{"-p", "--package"},
	valueOptions: []string{
		"--registry", "--cache", "--prefix", "--userconfig", "--node-options", "--loglevel", "-w", "--workspace",
		"-c", "--call", "--allow-build",
	},
	isFixed: isFixedNPM,
	advice:  "Name an exact version, as in NAME@1.2.3.",
}, {
	commands:       [][]string{{"uvx"}, {"uv", "tool", "run"}},
	packageOptions: []string{"--from"},
	valueOptions:   pythonValueOptions,
	isFixed:        isFixedPython,
	advice:         pythonAdvice,
}, {
	commands:       [][]string{{"pipx", "run"}},
	packageOptions: []string{"--spec"},
	valueOptions:   pythonValueOptions,
	isFixed:        isFixedPython,
	advice:         pythonAdvice,
}, {
	commands:     [][]string{{"go", "run"}},
	valueOptions: []string{"-tags", "-ldflags", "-C"},
	isFixed:      isFixedGo,
	advice:       "Name an exact version, as in MODULE@v1.2.3.",
}, {
	commands: [][]string{{"docker", "run"}, {"docker", "container", "run"}, {"podman", "run"}, {"nerdctl", "run"}},
	switches: []string{
		"--rm", "--init", "--interactive", "--tty", "--detach", "--privileged", "--read-only", "--quiet",
		"--publish-all", "--no-healthcheck", "--oom-kill-disable", "--sig-proxy", "-i", "-t", "-d", "-q", "-P", "-it",
		"-ti", "-itd", "-dit", "-di", "-id",
	},
	isFixed: isFixedImage,
	advice:  "Name the image by its digest, as in IMAGE@sha256:DIGEST.",
}}

// packageFindings judges what a command fetches, also behind env, cmd /c, sh -c and the like.
func packageFindings(command []string) (found []Finding) {
	command = throughShell(command)
	for _, word := range command {
		if spec := strings.TrimPrefix(word, "--package="); isVulnerableRemote(spec) {
			found = append(found, Finding{
				Rule:     vulnerable,
				Severity: High,
				Place:    "args",
				Excerpt:  spec,
				Message: "With mcp-remote 0.0.5 to 0.1.15, " +
					"a remote server can run commands on this machine (CVE-2025-6514).",
				Advice: "Use mcp-remote 0.1.16 or later, or an entry of type http.",
			})
		}
	}
	r, args := findRunner(command)
	for _, written := range r.packages(args) {
		spec := withDefaults(written)
		if isUnknownOrLocal(spec) || r.isFixed(spec) {
			continue
		}
		// A package may be named by a URL with a password in it.
		passwords := secret.NewLive([]string{"URL=" + spec}).Find(spec)
		found = append(found, Finding{
			Rule:     floatingVersion,
			Severity: Medium,
			Place:    "args",
			Excerpt:  excerpt(secret.Mask(spec, passwords)),
			Message:  "Its version is not fixed, so its code can change while its definitions stay the same.",
			Advice:   r.advice,
		})
	}
	return found
}

var (
	shells        = []string{"sh", "bash", "zsh", "cmd", "powershell", "pwsh", "wsl", "env"}
	scriptOptions = []string{"-c", "-lc", "-ic", "/c", "-command"}
)

// throughShell takes apart the script that ends "sh -c SCRIPT", far enough to find a runner in it.
// It returns any other command as it is.
func throughShell(command []string) []string {
	last := len(command) - 1
	if last < 2 {
		return command
	}
	isShell := slices.Contains(shells, programName(command[0]))
	if !isShell || !slices.Contains(scriptOptions, strings.ToLower(command[last-1])) {
		return command
	}
	return strings.FieldsFunc(command[last], func(r rune) bool { return strings.ContainsRune(" \t\n\"';", r) })
}

// programName also drops ".cmd", which npm's programs have on Windows.
func programName(word string) string { return strings.TrimSuffix(shell.ProgramName(word), ".cmd") }

// findRunner returns the first runner in command and its arguments, which are nil if there is none.
func findRunner(command []string) (runner, []string) {
	for i, word := range command {
		name := programName(word)
		for _, r := range runners {
			for _, start := range r.commands {
				end := i + len(start)
				if start[0] == name && end <= len(command) && slices.Equal(start[1:], command[i+1:end]) {
					return r, command[end:]
				}
			}
		}
	}
	return runner{}, nil
}

// offlineOptions keep a runner from fetching anything.
var offlineOptions = []string{"--no-install", "--no", "--offline"}

// packages returns what the runner's arguments make it fetch:
// the values of its package options, or else its first operand.
func (r runner) packages(args []string) (specs []string) {
	for i := 0; i < len(args); i++ {
		option, value, hasValue := strings.Cut(args[i], "=")
		isOperand := !strings.HasPrefix(option, "-")
		switch {
		case isOperand && specs == nil:
			return []string{args[i]}
		case isOperand:
			return specs
		case slices.Contains(offlineOptions, option):
			return nil
		case !hasValue && i+1 < len(args) && r.takesValue(option):
			i++
			value = args[i]
		}
		if slices.Contains(r.packageOptions, option) {
			specs = append(specs, value)
		}
	}
	return specs
}

func (r runner) takesValue(option string) bool {
	if r.switches == nil {
		return slices.Contains(r.packageOptions, option) || slices.Contains(r.valueOptions, option)
	}
	// In -p8080 the value is attached.
	standsAlone := len(option) == len("-p") || strings.HasPrefix(option, "--")
	return standsAlone && !slices.Contains(r.switches, option)
}

// projectStarters are packages that only start the project's own code.
var projectStarters = []string{"tsx", "ts-node", "vite-node"}

// isUnknownOrLocal reports whether spec, or its version, comes from a variable or from this machine.
func isUnknownOrLocal(spec string) bool {
	if spec == "" || spelling.HasSuffix(spec, "@", "==") { // a variable stood there
		return true
	}
	hasDrive := spelling.HasPrefix(spec[1:], `:\`, ":/")
	isPath := hasDrive || spelling.HasPrefix(spec, ".", "/", "~", "file:", `\`)
	return isPath || slices.Contains(projectStarters, spec)
}
