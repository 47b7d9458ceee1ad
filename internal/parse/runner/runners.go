package runner

// A Manager is a package manager that takes a cut-off date. The zero value stands for any other runner.
type Manager int

// The managers.
const (
	NPM Manager = iota + 1
	UV
)

// A Runner is a kind of command that fetches a package and starts it.
type Runner struct {
	Manager Manager
	// IsFixed reports whether a spec names one version.
	IsFixed func(spec string) bool
	// FixesAll is set if one version of the package also means one version of all that it depends on.
	FixesAll bool
	Advice   string // on how to name one version

	commands        []string // each is a program and its subcommands
	packageOptions  []string // the options whose value is the package
	valueOptions    []string // the other options that take a value
	switches        []string // the options that take none
	mostTakeAValue  bool     // and so does an option that is in no list
	overrideOptions []string // those that take the place of a cut-off in the environment
}

const (
	npmAdvice    = "Name an exact version, as in NAME@1.2.3."
	pythonAdvice = "Name an exact version, as in NAME==1.2.3."
)

var (
	npmPackageOptions = []string{"-p", "--package"}
	npmValueOptions   = []string{
		"--registry", "--cache", "--prefix", "--userconfig", "--globalconfig", "--node-options", "--loglevel", "-w",
		"--workspace", "-c", "--call", "--allow-build", "--before", "--min-release-age", "--min-release-age-exclude",
		"--tag", "--shell", "--script-shell",
	}
	pythonValueOptions = []string{
		"--with", "-w", "--with-requirements", "--with-editable", "--python", "-p", "--index", "--index-url", "-i",
		"--extra-index-url", "--default-index", "--directory", "--project", "--env-file", "--constraints", "-c",
		"--pip-args", "--cache-dir", "--exclude-newer", "--exclude-newer-package", "--prerelease", "--refresh-package",
		"--index-strategy", "--find-links", "-f", "--config-file", "--overrides", "--allow-insecure-host",
	}
)

var runners = []Runner{{
	Manager:        NPM,
	commands:       []string{"npx", "npx-cli.js", "npm exec", "npm x"},
	packageOptions: npmPackageOptions,
	valueOptions:   npmValueOptions,
	switches: []string{
		"-y", "--yes", "-q", "--quiet", "-s", "--silent", "--prefer-offline", "--prefer-online", "--ignore-scripts",
		"--legacy-peer-deps", "--force", "--verbose",
	},
	overrideOptions: []string{"--before", "--min-release-age", "--min-release-age-exclude", "--cache"},
	IsFixed:         isFixedNPM,
	Advice:          npmAdvice,
}, {
	commands:       []string{"pnpx", "bunx", "bun x", "pnpm dlx", "yarn dlx"},
	packageOptions: npmPackageOptions,
	valueOptions:   npmValueOptions,
	IsFixed:        isFixedNPM,
	Advice:         npmAdvice,
}, {
	Manager:        UV,
	commands:       []string{"uvx", "uv tool run"},
	packageOptions: []string{"--from"},
	valueOptions:   pythonValueOptions,
	switches: []string{
		"-q", "--quiet", "-v", "--verbose", "-n", "-U", "--upgrade", "--refresh", "--reinstall", "--isolated",
		"--native-tls", "--system-certs", "--managed-python", "--offline",
	},
	overrideOptions: []string{"--exclude-newer", "--exclude-newer-package"},
	IsFixed:         isFixedPython,
	Advice:          pythonAdvice,
}, {
	commands:       []string{"pipx run"},
	packageOptions: []string{"--spec"},
	valueOptions:   pythonValueOptions,
	IsFixed:        isFixedPython,
	Advice:         pythonAdvice,
}, {
	commands:     []string{"go run"},
	valueOptions: []string{"-tags", "-ldflags", "-C"},
	IsFixed:      isFixedGo,
	FixesAll:     true,
	Advice:       "Name an exact version, as in MODULE@v1.2.3.",
}, {
	commands: []string{"docker run", "docker container run", "podman run", "nerdctl run"},
	switches: []string{
		"--rm", "--init", "--interactive", "--tty", "--detach", "--privileged", "--read-only", "--quiet",
		"--publish-all", "--no-healthcheck", "--oom-kill-disable", "--sig-proxy", "-i", "-t", "-d", "-q", "-P", "-it",
		"-ti", "-itd", "-dit", "-di", "-id",
	},
	mostTakeAValue: true,
	IsFixed:        isFixedImage,
	FixesAll:       true,
	Advice:         "Name the image by its digest, as in IMAGE@sha256:DIGEST.",
}}
