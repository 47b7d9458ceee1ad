package shell

import (
	"slices"
	"strings"
	"testing"
)

func TestZshWords(t *testing.T) {
	checkSummariesIn(t, Zsh, []summaryCase{
		{`f="a b"; g='*.go'; e=; cat $f $g $e $(echo c '*.d')`, "r:*.d r:*.go r:a b r:c"},
		{`f="a b"; g='*.go'; cat ${=f} ${~g} ${NONE:-c d}`, "r:a r:a.go r:b r:b.go r:c d"},
		{`setopt SH_WORD_SPLIT; f="a b"; cat $f`, "r:a r:b"},
		{`a=(x y z); cat $a[1] ${a[-1]}; rm $a`, "r:x r:z w:x w:y w:z"},
		{`a=(x y z); cat "$a[2,3]" ${a[0]}/b; rm "${a[@]:1}"`, "r:/b r:y z w:y w:z"},
		{`a=(xy); s=xy; cat $a[1]; rm $s[1]`, "r:xy w:x"},
		{`a=(x y); a+=z; a[1]=w; cat $a; rm ${^a}.o`, "r:w r:y r:z w:w.o w:y.o w:z.o"},
		{`a=(x y); b=(${(O)a}); cat $b[1]`, "r:x r:y"},
		{`a=(x y); b=(${a:#x}); cat $b[1]`, "r:x r:y"},
		{`a=(x y); shift a; cat $a[1]`, "r:x r:y"},
		{`d=/etc; cat ~d/a ${=:-b c}`, "r:/etc/a r:b r:c"},
		{`a=($(b)); cat $a[3]`, "r:?"},
		{`typeset -A m; m=(1 x); cat $m[1]`, "r:1 r:x"},
		{`f=d/a.tar.gz; cat ${f:h} $f:t "$f:r:r" ${f:e} ${f:t:u} $f:s/a/b/ $f:8`,
			"r:A.TAR.GZ r:a.tar.gz r:d r:d/a r:d/a.tar.gz:8 r:d/b.tar.gz r:gz"},
		{`f=..; rm ${PWD:h}/x ${f:A}/y`, "w:/h/x w:/h/y"},
		{`s=a,b; n=s; cat ${(s:,:)s} ${(U)s} ${(P)n} ${(j:/:)${(s:,:)s}}`, "r:A,B r:a r:a,b r:a/b r:b"},
		{`cat ${(f)"$(printf 'a b\nc')"} ${(L)NONE:-D} ${${:-e/f}:h}`, "r:a b r:c r:d r:e"},
		{`x=a; cat ${!x} ${x^^}`, "r:a"},
		{`=rm a; [ b == c ]`, "w:a"},
		{`cat $(echo '\x61') $(print -r -- b) $(print -f %s.x c); print -v d e; rm $d`, "r:a r:b r:c.x w:e"},
	})
}

func TestZshGlobs(t *testing.T) {
	checkSummariesIn(t, Zsh, []summaryCase{
		{`cat *.go(.om[1,2]); rm *.(go|c)`, "r:a.go r:b.go w:a.go w:b.go"},
		{`cat .e*(.)`, "r:.env"},
		{`cat *v(D.)`, "r:.env"},
		{`setopt glob_dots; cat *v`, "r:.env"},
		{`cat (x|.env)`, "r:.env"},
		{`cat a.g(o)`, "r:a.g r:a.go"},
		{`cat src/*(Nm+7:t)`, "r:c.go"},
		{`setopt extendedglob; cat src/^x *.go~a*(#q.); git show HEAD~1`, "r:HEAD~1 r:a.go r:b.go r:src/c.go"},
		{`cat **/*v(D)`, "r:./***v r:.env"},
		{`cat a<1-9> b<->`, "r:a[0-9]* r:b[0-9]*"},
		{`cat **/*.(go|c); rm ~/**/id`, "r:./***.{go,c} w:/h/**id"},
	})
}

func TestZshControl(t *testing.T) {
	checkSummariesIn(t, Zsh, []summaryCase{
		{`echo a | read d; rm $d; true | cd src; rm b`, "w:a w:src/b"},
		{`for f (a b) rm $f; for k v in c d; do cat $v; done; repeat 2 rm e`, "r:d w:a w:b w:e"},
		{`() { rm $1 } a; function f g { rm b }; g; chpwd() { rm c }`, "w:a w:b w:c"},
		{`{ f=a; x } always { rm b }; cd /etc &| rm c`, "w:b w:c"},
		{`echo a | while read d; do :; done; rm x$d`, "w:? w:x* w:xa"},
		{`- rm a; noglob cd src; nocorrect rm b`, "w:a w:src/b"},
		{`chdir src; cd src tpl; rm a`, "w:tpl/a"},
		{`x >! a >>! b &>! c >>| d`, "w:a w:b w:c w:d"},
		{`echo 'rm a' > s > t; sh s`, "r:s w:a w:s w:t"},
		{`echo 'rm a' > /dev/null | sh`, "w:a"},
		{`sh <<< 'rm a' <<< 'rm b'`, "w:a w:b"},
		{`< .env`, "r:.env"},
		{`diff =(cat a) b; echo $((3.5 * abs($(cat c))))`, "r:a r:b r:c"},
		{`bash -c 'a=(x y); cat $a'; a=(b c); rm $a`, "r:x w:b w:c"},
	})
	checkSummaries(t, []summaryCase{
		{`zsh -c 'a=(x y); cat $a'; a=(b c); rm $a`, "r:x r:y w:b"},
		{`echo 'x >! a' | zsh`, "w:a"},
		{`printf '#!/bin/zsh\nx >! a' > s; ./s`, "w:a w:s"},
		{`zsh -o globdots -c 'cat *v'`, "r:.env"},
	})
}

func TestEitherShell(t *testing.T) {
	checkSummariesIn(t, BashOrZsh, []summaryCase{
		{`f="a b"; cat $f`, "r:a r:a b r:b"},
		{`for f (a) rm $f`, "w:a"},
		{`coproc c { rm a; }`, "w:a"},
		{`rm !(a.go|src|tpl)`, "w:b.go"},
		{`ls *(e:x:)`, "unreadable"},
		{`for f (.env) cat $f; $cmd`, "r:.env unreadable"},
		{`echo "a`, "unreadable"},
	})
}

func TestUnreadableInZsh(t *testing.T) {
	for _, script := range []string{
		`ls *(e:'cat a':)`, `ls *(e:a\|b:)`, `ls *(+f)`, `ls *(oe:a:)`, `ls *(P:a:)`, `cat (a|$b)`, `[[ a == ($(b)) ]]`,
		`echo ${(e)x}`, `echo ${(~j:|:)x}`, `cat ${f:h2}`, `cat ${f:s/a/$(b)/}`, `echo $mapfile[a]`, `cat **/../a`,
		`emulate sh`, `emulate zsh -c a`, `setopt ksharrays`, `set -o globsubst`, `set -y`, `unsetopt noautocd`,
		`setopt extendedglob; rm a#`, `zsh --emulate sh -c a`, `alias -g A=b`, `hash ls=/bin/rm`,
		`functions[a]=b`, `commands[ls]=/bin/rm`,
		`zmv '(*)' '../$1'`, `zargs a -- rm`, `READNULLCMD=a`, `echo ${x:-=(a)}`,
	} {
		if len(analyzeIn(Zsh, script).Unreadable) == 0 {
			t.Errorf("%q was read", script)
		}
	}
}

func TestReadableInZsh(t *testing.T) {
	for _, script := range []string{
		`set -euo pipefail; setopt null_glob; unsetopt nomatch; emulate -L zsh`,
		`setopt extended_glob; ls *.go ~/a`,
		`(( ${+commands[brew]} )) && echo $#a ${a[(r)b]} ${(l:3::0:)n} ${(kv)m} ${(M)a:#b*} ${(%):-%N}`,
		`[[ $a =~ ^(b|c)$ && $a == (b|c)* ]]`,
		`commands=(a b); options="c"`,
		`echo === a \(b\) ${x:-(none)}`,
		`autoload zmv; zmv -n '(*).a' '$1.b'`,
	} {
		if why := analyzeIn(Zsh, script).Unreadable; len(why) > 0 {
			t.Errorf("%q: %s", script, why)
		}
	}
}

func TestZshLimits(t *testing.T) {
	items := "a=(" + strings.Repeat("b ", 50_000) + "); "
	for name, script := range map[string]string{
		"quoting":    `x="'"; echo $x` + strings.Repeat(":q", 60),
		"joining":    items + "echo ${(j:" + strings.Repeat("c", 500_000) + ":)a}",
		"counting":   items + strings.Repeat("echo $#a ${(U)a};", 1000),
		"characters": "x=" + strings.Repeat("b", 500_000) + ";" + strings.Repeat("echo $x[1];", 10_000),
		"nesting":    "echo " + strings.Repeat("${", 300) + "x" + strings.Repeat("}", 300),
		"rewriting":  strings.Repeat("echo ${!x};", 2000),
	} {
		if len(analyzeIn(Zsh, script).Unreadable) == 0 {
			t.Errorf("%s: no limit was reached", name)
		}
	}
}

// zshActions are the forms that TestAgainstZsh adds to those of TestAgainstBash.
var zshActions = []string{
	"P >! W", "P >>! W", "P &>! W", "P >&! W", "P >>& W", "P >>&! W", "P >&| W", "P &>>| W", "echo a > W > W",
	"echo P > W | sh", "echo P >&1 > W | sh", "sh <<< P <<< P", "sh < <(echo P) <<< P",
	"aN=(F F); touch $aN", "aN=(F F); touch $aN[1]", "aN=(F F F); touch ${aN[2,-1]}", "aN=(F F); touch \"$aN\"",
	"aN=(F F); touch ${^aN}.x", "aN=(F); aN+=F; touch $aN", "aN=(F F); aN[1]=F; touch $aN", "vN=F; touch $vN[2,-1]",
	"aN=(F F); touch x${aN}y", "aN=(F F); touch \"${(@)aN}\"", "aN=(P F); $aN", "set -- F F; touch $argv $*[1]",
	"typeset -A mN; mN=(k F); touch $mN[k]", "read -A aN <<< 'F F'; touch $aN",
	"vN='F F'; touch $vN", "vN='F F'; touch ${=vN}", "touch ${none:-F F}", "vN='F F'; touch \"${=vN}\"",
	"vN=sub/F.x; touch $vN:t $vN:r ${vN:h}/F ${vN:e}F ${vN:t:u} ${vN:a}y", "vN=F; touch $vN:s/f/g/ ${vN:gs/f/h}",
	"vN=F,F; touch ${(s:,:)vN} ${(U)vN} ${(j:-:)${(s:,:)vN}}",
	"touch ${(f)\"$(print -l F F)\"}",
	"vN=F; wN=vN; touch ${(P)wN}", "touch ${${:-sub/F}:t}", "vN='a F'; eval touch ${(q)vN}",
	"touch $(echo '\\x61F')", "print -v y F", "print P | sh", "echo F | read x; touch $x", ": | cd sub",
	"=P", "- P", "noglob P", "nocorrect P", "repeat 2 P", "coproc P", "() { P > $1 } W", "{ P } always { P }", "P &|",
	"for x (F F) touch $x", "for x y in F F; do touch $y; done", "foreach x (F) touch $x; end", "chdir sub",
	"cd sub; cd sub sub/sub", "chpwd() { P }; cd sub", "TRAPEXIT() { P }", "zshexit() { P }",
	"function fN gN { P }; gN",
	": =(P)", ": ${a[$(P)0]}", ": $a[$(P)0]", ": ${a[(r)$(P)]}", ": ${$(P)}", ": ${(e):-'$(P)'}",
	": ${HOME:s/a/$(P)/}", ": ${HOME:#$(P)}", ": ${(l:`P`1:)HOME}", ": sub(e:P:)", ": sub(+P)", ": (sub|$(P))",
	"vN='sub(e:P:)'; : ${~vN}",
	"if [[ a ]] { P }", "while [[ ! $vN ]] { vN=a; P }", "case a { a) P ;; }", "case a in a) P ;| *) P ;; esac",
	"emulate sh -c P", "alias -g GN=P; eval GN", "functions[fN]=P; fN", "NULLCMD=P; > W", "integer iN=$(P)0",
	"setopt shwordsplit; vN='F F'; touch $vN", "set -A aN F; touch $aN", "bash -c 'aN=(F F); touch ${aN[1]}'",
}

// TestAgainstZsh is TestAgainstBash for zsh.
func TestAgainstZsh(t *testing.T) {
	compareWithShell(t, Zsh, slices.Concat(actions, zshActions), "zsh", "-f")
}

func TestDialectOf(t *testing.T) {
	for shells, want := range map[string]Dialect{
		"/bin/zsh": Zsh, " /opt/bin/zsh-5.9": Zsh, "/bin/bash /bin/zsh": Bash, "/bin/fish /bin/zsh": Zsh,
		`C:\Git\bash.exe`: Bash, "/home/zsh/fish": BashOrZsh, "": BashOrZsh,
	} {
		if got := DialectOf(strings.Split(shells, " ")...); got != want {
			t.Errorf("%q: got %d, want %d", shells, got, want)
		}
	}
}
