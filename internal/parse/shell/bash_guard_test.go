package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestWritesGuardedByAbsence(t *testing.T) {
	for script, want := range map[string]string{
		`[ -f .env ] || W`: "edit", `[ ! -f .env ] && W`: "edit", `test -e ./.env || W`: "edit",
		`! test -s .env && W`: "edit", `[[ -f .env ]] || W`: "edit", `[[ ! -e .env && -f a ]] && W`: "edit",
		`[ ! -f .env -a -f a ] && W`: "edit", `[ -f a ] && [ ! -f .env ] && { x; W; }`: "edit",
		`if [ ! -f .env ]; then x; W; fi`: "edit", `if [ -f .env ]; then x; else W; fi`: "edit",
		`if [ -f .env ]; then x; elif y; then W; fi`: "edit", `if [ -f .env ]; then exit; fi; W`: "edit",
		`[ -f .env ] && exit; W`: "edit", `[ -f .env ] && echo there || W`: "edit", `ls -l .env || W`: "edit",
		`f=.env; [ -f "$f" ] || (W)`: "edit", `cd . && [ -f a ] || x; [ -f .env ] || W`: "edit",

		`[ -f .env ] && W`: "replace", `[ ! -f .env ] || W`: "replace", `[ -f a ] || W`: "replace",
		`[ -f .env ] || x; W`: "replace", `[ ! -f .env ] && x; W`: "replace", `[ ! -f .env ] && x || W`: "replace",
		`if [ -f .env ]; then x; fi; W`: "replace", `if [ ! -f .env ]; then x; fi; W`: "replace",
		`if [ ! -f .env ]; then x; else W; fi`: "replace", `[ -f .env ] && x || W`: "replace",
		`[[ ! -f .env || -f a ]] && W`: "replace", `[ -f .env ] | x || W`: "replace", `[ -d .env ] || W`: "replace",
		`(cd src; [ -f .env ]) || W`: "replace", `[ -f .env ] && (exit); W`: "replace",
		`[[ ! -f .env && -f a || -f b ]] && W`: "replace",
	} {
		got := strings.Fields(touches(Analyze(strings.Replace(script, "W", "echo > .env", 1), testEnv())))
		got = slices.DeleteFunc(got, func(item string) bool { return !strings.HasSuffix(item, ":.env") })
		if strings.Join(got, " ") != want+":.env" {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
}

// knownRemovals spells what a script surely removes, leaving out the paths with an unknown part.
func knownRemovals(script string) string {
	var names []string
	for _, f := range Analyze(script, testEnv()).Files {
		if f.Change == Removes && !f.Unknown && !strings.Contains(f.Path, "*") {
			names = append(names, path.Clean(f.Path))
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func TestRemovalsWithUnsetVariables(t *testing.T) {
	const everything = "/etc /h /tmp"
	for script, want := range map[string]string{
		`rm -rf "$X"/*`: everything, `rm -rf $X/`: "/", `rm -rf ~/$X`: "/h", `rm -rf ${X}/etc`: "/etc",
		`cd $X && rm -rf *`: "/h/p", `cd "$X" && rm -f *.go`: "/h/p/a.go /h/p/b.go", `find "$X/" -delete`: "/",
		`d=$X/; sudo rm -r "$d"`: "/", `X=a; bash -c 'rm -r $X/'`: "/", `[ -n $X ] && rm -r $X/`: "/",
		`[ -z "$X" ] && echo oops; rm -r $X/`: "/", `[ -n "$Y$HOME" ] && rm -r $X/`: "/",
		`set -u; set +u; rm -r $X/`: "/", `rm -r $X/; source a`: "/", `trap 'rm -r $X/' EXIT`: "/",
		`[ -n "$X" ] && x; rm -r $X/`: "/", `mv $X/etc /tmp/y`: "/etc",
	} {
		if got := knownRemovals(script); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
	for _, script := range []string{
		`rm -rf "$X"`, `rm -f "$X/x.log"`, `rm -rf "${X:?}"/*`, `: "${X:?unset}"; rm -r $X/`, `set -u; rm -r $X/`,
		`set -euo pipefail; rm -r $X/`, `set -o nounset; rm -r $X/`, `[ -n "$X" ] && rm -r $X/`,
		`[ -z "$X" ] && exit 1; rm -r $X/`, `[ -z $X ] && { echo no; exit; }; rm -r $X/`,
		`test -n "$X" || exit; rm -r $X/`, `if [ -d "$X" ]; then rm -r $X/; fi`, `[[ $X ]] && rm -r $X/`,
		`if [[ -z $X || -z $Y ]]; then exit; fi; rm -r $X/$Y`, `[ "$X" != "" ] && rm -r $X/`,
		`die() { exit 1; }; [ "$X" ] || die; rm -r $X/`, `set -e; [ -n "$X" ]; rm -r $X/`,
		`d=$X; [ -n "$d" ] && rm -r $d/`, `read X; rm -r $X/`, `X=$(x); rm -r $X/`, `for X in $(x); do rm -r $X/; done`,
		`source a; rm -r $X/`, `export $(cat .env); rm -r $X/`, `eval "$(tool init)"; rm -r $X/`,
		`find "$X" -delete`, `rm -r /tmp/$UID`, `cd "$X/none" && rm -rf *`, `rm -r $API_TOKEN/`,
	} {
		if got := knownRemovals(script); got != "" {
			t.Errorf("%s: removes %s", script, got)
		}
	}
	checkTouches(t, []summaryCase{
		{`rm -r ${X:-build}/`, "remove:build//**"},
		{`cat $X/etc/hosts > $X/tmp/x; rm "$X"`, "read:? remove:? replace:?"},
		{`for . in /tmp; do :; done; rm a`, "remove:a"},
	})
}

// largeEnv has a folder /g of this many files and then id_rsa, and /m with as many folders and then z/.env.
func largeEnv(size int) Env {
	names := make([]string, size)
	for i := range names {
		names[i] = fmt.Sprint("a", i)
	}
	listings := map[string][]string{
		"/g": append(slices.Clip(names), "id_rsa"), "/m": append(slices.Clip(names), "z"), "/m/z": {".env"},
		"/s": {"x"}, "/s/x": {".env"},
	}
	return Env{
		Cwd: "/", Home: "/h",
		ReadDir: func(dir string) []string { return listings[path.Clean(dir)] },
		IsDir:   func(name string) bool { return listings[path.Clean(name)] != nil || path.Dir(name) == "/m" },
	}
}

func TestLimitsKeepNames(t *testing.T) {
	words := strings.Repeat("a b c ", 700)
	branches := strings.Repeat("x && f=${f}a;", 2*maxBindings)
	for _, c := range []struct {
		size         int
		script, want string
	}{
		{2100, `cat m/*/.env`, "read:/m/z/.env"},
		{maxListings + 10, `ls m/*/package.json; cat s/*/.env`, "read:/s/x/.env"},
		{maxWords + 10, `cat g/*`, "read:/g/id_rsa"},
		{maxWords + 10, `wc g/*; echo g/* | xargs cat`, "read:/g/id_rsa"},
		{maxWords + 10, `cd g; for f in *; do rm "$f"; done`, "remove:/g/id_rsa"},
		{2100, `for f in g/*; do wc "$f"; cat "$f"; done`, "read:/g/id_rsa"},
		{2100, `for f in g/*; do cat "/x/${f#g/}.b"; done`, "read:/x/id_rsa.b"},
		{2100, `for d in m/*; do cat "$d"/.e*; done`, "read:/m/z/.env"},
		{2100, `for f in g/*; do echo $f; done | xargs -I{} cat {}`, "read:/g/id_rsa"},
		{0, `for f in .env ` + words + `; do echo $f; done | xargs cat`, "read:/.env"},
		{0, `for f in ` + words + `~/.ssh/id_rsa; do cat $f; done`, "read:/h/.ssh/id_rsa"},
		{0, `f=a;` + branches + `x && f=.env; cat $f`, "read:/.env"},
		{0, `printf '%s\n' ` + words[:100] + ` .env | while read f; do cat $f; done`, "read:/.env"},
		{MaxListing + 10, `cd g; rm *`, "remove:/g/*"},
		{MaxListing - 10, `rm g/*`, "remove:/g/id_rsa"},
		{MaxListing - 10, `for f in g/*; do cat "$f"; done`, "read:/g/id_rsa"},
	} {
		got := strings.Fields(touches(Analyze(c.script, largeEnv(c.size))))
		if !slices.Contains(got, c.want) || slices.Contains(got, "unreadable") {
			last := got[max(len(got)-3, 0):]
			t.Errorf("%.80s, on %d files: want %s, got …%s", c.script, c.size, c.want, last)
		}
	}
}

func TestTooManyFilesToJudge(t *testing.T) {
	for _, script := range []string{`cat g/*`, `cat m/*/*`, `rm m/*/.env`, `for f in m/*/*; do cat "$f"; done`} {
		if Analyze(script, largeEnv(MaxListing+10)).Unreadable == nil {
			t.Errorf("%s was read", script)
		}
	}
	if got := touches(Analyze(`cat m/*/.env`, largeEnv(maxListings+10))); got != "read:/m/*/.env read:? unreadable" {
		t.Errorf("the name is lost: %s", got)
	}
}
