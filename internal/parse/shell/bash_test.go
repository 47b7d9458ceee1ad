package shell

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// The generated scripts are built from these forms. In them, S is a statement,
// P a program that only records that it ran, F the name of a file, W a spelling
// of such a name and N a number that is new each time. Nothing removes a file,
// and no path leads out of the scratch folder.
var (
	// actions are the statements that hold no others.
	actions = []string{
		"P", "P W", "P > W", "echo a >> W", "P 2> W", ": >| W", "P &> W", "P <> W", "touch W", "echo a | tee W",
		"cp $SEED W",
		"mkdir -p W", "dd if=$SEED of=W", "sort -o W $SEED", "exec 4> W", "sed -n p $SEED > W", "tar cf W -T /dev/null",
		"env A=b P", "command P", "timeout 9 P", "nice -n 1 P", "echo a | xargs P", "echo F | xargs touch",
		"echo F | xargs -I{} touch {}.x",
		"find $SEED -exec P {} \\;", "vN=P; $vN", "aN=(P a); \"${aN[@]}\"", "\\P", "'P'", "{P,a}", "$(echo P)",
		"${none:-P}", "eval 'P > F'",
		"bash -c 'P > $1' _ W", "sh <<< P", "echo P | sh", "trap P EXIT", "cd sub", "cd sub && touch W",
		"pushd sub; touch W; popd", "cd -",
		"x=F", "x+=F", "y=$x", "touch ${x:-F}", "touch \"${y:=F}\"", "unset x", "export x",
		"set -- F F; shift; touch \"$@\"",
		"read -r x <<< F", "printf -v y %s F", "ln -s sub lN; touch lN/F", "exit", "return", "break", "continue",
		"false",
		"cat <<E\n$(P) `P`\nE", "cat <<'E'\nP\nE", "cat <<-E\n\t${none:-$(P)}\n\tE", "echo \"${none:-'$(P)'}\"",
		"echo a #$(P)", "echo a\r#;P",
		": $(( $(P) + 1 ))", "[[ $(P) ]]", "z='a[$(P)]'; : $((z))", ": ${HOME#$(P)}", ": ${HOME/a/$(P)}",
		": ${HOME:$(P)0}", "a[$(P)0]=b",
		"declare z=$(P)", "case $(P) in $(P)) ;; esac", "echo $'\\'' ; P #'", "echo \"`echo \\\"a\\\"; P`\"",
		"echo `echo \\`P\\``", "P <(P) >(P)",
		"{ echo P >&2; } 2>&1 | sh", "echo P >/dev/stdout | sh", "echo P 1>&2 |& sh", "cat <<E\nE \nP\nE",
		"cat <<E\na\\\nE\nP\nE", "cat <<\\E\na\\\nE\nP",
		"cat <<E\n\\\nE\nP\nE", "cat <<E\nE\\\n\nP\nE", "cat <<\"E\"E\nE\nEE\nP", "cat <<E; P\n'$(P)'\nE",
		"cat <<E\n${none:-'$(P)'}\nE", ": # a\\\nP", "echo a\\\n#;P",
		"echo ${none:-a #$(P)}", "echo \"${HOME#'$(P)'}\"", "echo \"${HOME/a/'$(P)'}\"", "echo ${none:-<(P)}",
		": $[$(P)0]", "((P) )", ": $((P) )", "echo $\"$(P)\"",
		"[[ a =~ ($(P)) ]]", "[[ a == @($(P)) ]]", ": `: #`; P", ": $(: #)\nP)", ": \"${none:-\"$(P)\"}\"",
		": ${none:?$(P)}", ": {a,$(P)}", "echo a$'\\0'#;P",
		"b=([$(P)0]=a)", "let \"b[\\$(P)0]\"", "declare -i n; n='b[$(P)]'", "unset 'SEED[$(P)]'",
		"read 'b[$(P)]' <<< a", "test -v 'b[$(P)]'", "declare -a 'b=($(P))'",
		"exec {fd}> W", "P >& W", "a=b > W", "builtin eval P", "source /dev/stdin <<< P",
		"shopt -s expand_aliases; alias aN=P\naN", "compgen -C P a", "mapfile -C P -c 1 b <<< a",
		"BASH_ENV='$(P)' bash -c :", "compgen -W '$(P)' a", "jobs -x P",
	}
	// compounds are the statements that do.
	compounds = []string{
		"S\nS", "S\nS\nS", "{ S\n} && { S\n}", "{ S\n} || { S\n}", "( S\n)", "{ S\n} | { S\n}", ": \"$( S\n)\"",
		"{ S\n} > W", "! { S\n}", "time { S\n}",
		"if P; then S\nelse S\nfi", "if ! P; then S\nelif P; then S\nfi", "case a in b) S\n;; a) S\n;& *) S\n;; esac",
		"for x in F F; do S\ndone", "for ((iN=0; iN<2; iN++)); do S\ndone", "echo F | while read -r x; do S\ndone",
		"fN() { S\n}; fN W", "fN() { local x=F; S\n}; fN",
	}
	// spellings are what W stands for.
	spellings = []string{
		"F", "'F'", "\"F\"", "./F", "sub/../F", "F\\ a", "~/F", "$HOME/F", "\"$PWD\"/F", "$(echo F)", "`echo F`",
		"$'\\x61'F", "F{1..1}", "${none-F}",
		"${PWD%/}/F", "$(basename a/F)", "\"$(pwd)/F\"", "F${x:-}",
	}
	// probes are what P stands for.
	probes = []string{"p1", "p2", "p3", "p4", "p5", "p6"}
)

// generator makes a script from the forms.
type generator struct {
	*rapid.T
	actions, compounds, spellings []string

	count int // makes each name and number new
}

// generate fills in form, nesting compound statements up to depth.
func generate(t *rapid.T, actions []string, form string, depth int) string {
	return (&generator{T: t, actions: actions, compounds: compounds, spellings: spellings}).fill(form, depth)
}

func (g *generator) nextNumber() int {
	g.count++
	return g.count
}

func (g *generator) fill(form string, depth int) string {
	isCapital := func(i int) bool { return i >= 0 && i < len(form) && 'A' <= form[i] && form[i] <= 'Z' }
	number := g.nextNumber()
	var b strings.Builder
	for i, c := range form {
		switch {
		case isCapital(i-1) || isCapital(i+1): // a word such as HOME
			b.WriteRune(c)
		case c == 'S':
			b.WriteString(g.statement(depth))
		case c == 'W':
			b.WriteString(g.fillOneOf(g.spellings, "spelling", 0))
		case c == 'P':
			b.WriteString(probes[g.nextNumber()%len(probes)])
		case c == 'F':
			fmt.Fprint(&b, "f", g.nextNumber())
		case c == 'N':
			fmt.Fprint(&b, number)
		default:
			b.WriteRune(c)
		}
	}
	return b.String()
}

func (g *generator) statement(depth int) string {
	if depth > 0 {
		nests := rapid.Bool().Draw(g.T, "nest")
		if nests {
			return g.fillOneOf(g.compounds, "compound", depth-1)
		}
	}
	return g.fillOneOf(g.actions, "action", 0)
}

func (g *generator) fillOneOf(forms []string, label string, depth int) string {
	return g.fill(rapid.SampledFrom(forms).Draw(g.T, label), depth)
}

// TestAgainstBash runs generated scripts in bash. Every program that ran and
// every file that appeared must have been reported, or the script unreadable.
func TestAgainstBash(t *testing.T) { compareWithShell(t, Bash, actions, "bash", "--norc") }

// realShell is an installed shell, and the folder that holds the probes.
type realShell struct {
	dialect                      Dialect
	program, withoutProfile, bin string
}

func compareWithShell(t *testing.T, dialect Dialect, actions []string, name, withoutProfile string) {
	t.Helper()
	program, err := exec.LookPath(name)
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("needs " + name + " and GNU tools")
	}
	sh := realShell{dialect: dialect, program: program, withoutProfile: withoutProfile, bin: writeProbes(t)}
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1") // the same scripts on every run, unless a seed is given
	}
	// Every action is tried once, before the random scripts.
	for _, form := range actions {
		script := rapid.Custom(func(rt *rapid.T) string { return generate(rt, actions, form+"\nS\nwait", 0) })
		sh.compare(t, t.TempDir(), script.Example(1))
	}
	if t.Failed() {
		return
	}
	var read, total int
	rapid.Check(t, func(rt *rapid.T) {
		total++
		readable := sh.compare(rt, t.TempDir(), generate(rt, actions, "S\nS\nS\nwait", 3))
		if readable {
			read++
		}
	})
	if read*4 < total {
		t.Errorf("only %d of %d scripts were readable", read, total)
	}
}

// writeProbes returns a folder that holds the probes.
func writeProbes(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	for _, name := range probes {
		probe := "#!/bin/sh\necho " + name + " >> \"$LOG\"\n"
		must(t, os.WriteFile(filepath.Join(bin, name), []byte(probe), 0o755))
	}
	return bin
}

// compare runs script in the folder scratch, and reports whether it was readable.
func (sh realShell) compare(t rapid.TB, scratch, script string) bool {
	home := scratch + "/home"
	if err := os.MkdirAll(home+strings.Repeat("/sub", 8), 0o755); err != nil {
		t.Fatal(err)
	}
	vars := map[string]string{
		"HOME": home,
		"PATH": sh.bin + ":/usr/bin:/bin",
		"LOG":  scratch + "/log",
		"SEED": sh.bin + "/p1",
	}
	env := realEnv(home, vars)
	env.Dialect = sh.dialect
	analysis := Analyze(script, env)
	if len(analysis.Unreadable) > 0 {
		return false
	}
	sh.run(script, home, vars)
	log, _ := os.ReadFile(vars["LOG"])
	for name := range strings.FieldsSeq(string(log)) {
		if !slices.ContainsFunc(analysis.Commands, func(c Command) bool { return c.Program == name }) {
			t.Errorf("%s ran unreported in %q", name, script)
		}
	}
	_ = filepath.WalkDir(home, func(name string, d fs.DirEntry, _ error) error {
		wasThere := name == home || d.Name() == "sub"
		reported := slices.ContainsFunc(analysis.Files, func(f File) bool { return writes(f, name) })
		if !wasThere && !reported {
			t.Errorf("%s was written unreported in %q\nreported: %s", name, script, summary(analysis))
		}
		return nil
	})
	return true
}

// writes reports whether f accounts for the file name. A wholly unknown path
// accounts for nothing, so that the test cannot be passed by giving up.
func writes(f File, name string) bool {
	matched, _ := filepath.Match(filepath.Clean(f.Path), name)
	return f.Access&Write != 0 && !f.Unknown && matched
}

func (sh realShell) run(script, home string, vars map[string]string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, sh.program, sh.withoutProfile, "-c", script)
	cmd.Dir = home
	for name, text := range vars {
		cmd.Env = append(cmd.Env, name+"="+text)
	}
	_, _ = cmd.CombinedOutput() // a script may fail; reading to the end waits for its children
}

func realEnv(home string, vars map[string]string) Env {
	return Env{
		Cwd: home, Home: home,
		Lookup: func(name string) (string, bool) {
			text, ok := vars[name]
			return text, ok
		},
		IsDir: func(name string) bool {
			info, err := os.Stat(name)
			return err == nil && info.IsDir()
		},
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, form := range slices.Concat(actions, zshActions, compounds, spellings) {
		f.Add(form, "git push -f")
	}
	for _, script := range []string{
		`sed '/[/]/{s|a|b|w c;:d;e f}'`,
		`awk '/a/{print $1/2 > "b" ENVIRON["c"]; "d" | getline}'`,
		`python -c 'a("""b""", f"{open(\"c\")}")'`,
		`python -c 'os.environ.get("A")'; psql -c "drop table \"a\"; /* b */ select 'c' -- d"`,
		`find . -regex '.*\.\(a\|b?\)' -delete`,
		`m[a.b]=c; ls *.d(.) *.(e|f)`,
	} {
		f.Add(script, "a")
	}
	for e := range entries(table) {
		name, _, _ := strings.Cut(e.heading, " ")
		f.Add(name+` -c a -o=b --c "$d" e:f *`, name+" -c a*")
	}
	f.Fuzz(func(t *testing.T, script, pattern string) {
		analysis := analyzeIn(BashOrZsh, script)
		for _, file := range analysis.Files {
			isWhole := isAbsolute(file.Path) && !strings.Contains(file.Path, hole)
			if !file.Unknown && !isWhole {
				t.Errorf("the known path %q is not absolute", file.Path)
			}
		}
		p, err := ParsePattern(pattern)
		if err != nil {
			return
		}
		p.Covers(p) // it must not panic
		for _, c := range analysis.Commands {
			// A glob may allow a word that Match takes for an option, as ?* does in setx /?.
			isDirect := c.wrapper == nil && !startsWith(c.Args, p.words())
			if isDirect && p.Approves(c) && p.Match(c) != Yes {
				t.Errorf("%q approves %s without matching it", pattern, c)
			}
		}
	})
}
