package policy

import (
	"path"
	"slices"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/machine"
)

// A subject is a call being decided: what has been worked out about it, each
// thing at most once, and what the rules have said so far.
type subject struct {
	Call
	facts  Facts
	rules  []LayerRule
	fields map[string]gjson.Result // the input's members

	space   lazy[*fspath.Space]
	script  lazy[*shell.Analysis]
	touched lazy[[]touch]
	links   lazy[[]link]
	live    lazy[*secret.Live]

	verdicts  []Verdict
	counts    [Deny + 1]int
	discarded Verdict
	marks     []Mark
	sends     bool
	approvers []LayerRule // the command rules whose approvals hold
}

type lazy[T any] struct {
	value T
	done  bool
}

func (l *lazy[T]) get(compute func() T) T {
	if !l.done {
		l.value, l.done = compute(), true
	}
	return l.value
}

func (c *subject) files() *fspath.Space {
	return c.space.get(func() *fspath.Space { return fspath.New(c.facts.FS, c.facts.Places) })
}

// cwd is the folder that relative paths start from.
func (c *subject) cwd() string {
	if c.Cwd == "" {
		return c.facts.Places.Project
	}
	return c.Cwd
}

// maxListing bounds the names that are read from one folder.
const maxListing = 100_000

// analysis returns what the script of a shell call does, and nothing for any other call.
func (c *subject) analysis() *shell.Analysis {
	return c.script.get(func() *shell.Analysis {
		script := c.fields["command"]
		switch {
		case !c.isShell() || c.Tool == "Monitor" && strictjson.IsEmpty(script):
			return &shell.Analysis{}
		case script.Type != gjson.String:
			return &shell.Analysis{Unreadable: []string{"the command is not text"}}
		}
		return new(c.analyze(script.Str))
	})
}

func (c *subject) isShell() bool { return c.Tool == "Bash" || c.Tool == "Monitor" }

func (c *subject) analyze(script string) shell.Analysis {
	space := c.files()
	env := shell.Env{
		Cwd: space.Abs(c.cwd(), "/"), Home: space.Abs("~", "/"), Temp: "/tmp",
		Lookup: machine.Env(c.facts.Env).Lookup,
		IsDir:  func(dir string) bool { return space.Kind(space.Abs(dir, "/")) == Folder },
		ReadDir: func(dir string) []string {
			names, _ := space.ReadDir(space.Abs(dir, "/"), maxListing)
			return names
		},
	}
	if temp := c.facts.Places.Temp; len(temp) > 0 {
		env.Temp = space.Abs(temp[0], "/")
	}
	return shell.Analyze(script, env)
}

func (c *subject) runsNetworkCommand() bool {
	return slices.ContainsFunc(c.analysis().Commands, func(cmd shell.Command) bool { return cmd.Network })
}

func (c *subject) secrets() *secret.Live {
	return c.live.get(func() *secret.Live { return c.facts.liveSecrets(c.files(), c.cwd()) })
}

// liveSecrets gathers the environment, and the .env files of the project root and cwd.
func (f Facts) liveSecrets(space *fspath.Space, cwd string) *secret.Live {
	var texts []string
	for _, dir := range slices.Compact([]string{space.Abs(f.Places.Project, "/"), space.Abs(cwd, "/")}) {
		names, ok := space.ReadDir(dir, maxListing)
		if !ok {
			names = []string{".env"}
		}
		for _, name := range names {
			if name == ".env" || isDotenv(space, space.Fold(name)) {
				texts = append(texts, space.ReadFile(path.Join(dir, name)))
			}
		}
	}
	return secret.NewLive(f.Env, texts...)
}

// HoldsSecret reports whether s holds a token of a known format, or a live secret.
func (f Facts) HoldsSecret(cwd string) func(s string) bool {
	c := &subject{Call: Call{Cwd: cwd}, facts: f}
	return func(s string) bool { return c.mask(s) != s }
}
