package shell

import (
	"slices"
	"strings"
	"testing"
)

// touches spells how a script touches each file that it does more than list. After
// the name of a copied file stands >copy, and after that of a new work tree @repository.
func touches(a Analysis) string {
	changes := map[Change]string{
		Edits: "edit", MakesFolder: "mkdir", Replaces: "replace", Removes: "remove",
		AddsWorktree: "addtree", RemovesWorktree: "droptree",
	}
	var items []string
	for _, f := range a.Files {
		name := shortName(f)
		if f.Partly {
			name += "(partly)"
		}
		if f.CopyTo != "" {
			name += ">" + shortName(File{Path: f.CopyTo})
		}
		if f.Repository != "" {
			name += "@" + shortName(File{Path: f.Repository})
		}
		if f.Access&Read != 0 && !f.Named {
			items = append(items, "read:"+name)
		}
		if f.Access&Use != 0 {
			items = append(items, "use:"+name)
		}
		if f.Access&Write != 0 || f.Change == RemovesWorktree {
			items = append(items, changes[f.Change]+":"+name)
		}
	}
	if len(a.Unreadable) > 0 {
		items = append(items, "unreadable")
	}
	slices.Sort(items)
	return strings.Join(slices.Compact(items), " ")
}

func checkTouches(t *testing.T, cases []summaryCase) {
	t.Helper()
	for _, c := range cases {
		if got := touches(Analyze(c.script, testEnv())); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.script, got, c.want)
		}
	}
}

func TestChanges(t *testing.T) {
	checkTouches(t, []summaryCase{
		{`x >a >>b; : >|c; x &>d 2>>e`, "edit:b edit:e replace:a replace:c replace:d"},
		{`echo >>a; echo >a`, "edit:a replace:a"},
		{`x | tee a; x | tee -a b; truncate -s 0 c; touch d`, "edit:b edit:d/** replace:a replace:c"},
		{`dd of=a; dd of=b conv=notrunc`, "edit:b replace:a"},
		{`curl -o a x; curl --no-clobber -o b x; wget -nc -O c x`, "edit:b edit:c replace:a"},
		{`sed -i s/a/b/ a; awk '{ print > "b"; print >> "c" }'`, "edit:a edit:c read:a replace:b"},
		{`cp s a; cp -n s b; cp -i s c`, "edit:b edit:c read:s>a read:s>b read:s>c replace:a"},
		{`cp --update=none s a; cp --update=all s b`, "edit:a read:s>a read:s>b replace:b"},
		{`cp --backup s a; cp --backup=none s b`, "edit:a read:s>a read:s>b replace:b"},
		{`yes | cp -i s a`, "read:s>a replace:a"},
		{`mv -n a.go b`, "edit:b/** read:a.go/**>b remove:a.go/**"},
		{`mv -i -f a.go b`, "read:a.go/**>b remove:a.go/** replace:b/**"},
		{`mv -T a.go b`, "read:a.go/**>b remove:a.go/** replace:b/**"},
		{`git mv a.go b`, "edit:b/** read:a.go/**>b remove:a.go/**"},
		{`ln -s x a; ln -sf x b`, "edit:a replace:b"},
		{`scp example.com:a b; rsync --ignore-existing example.com:a c`, "edit:c replace:b"},
		{`cp -r src out`, "read:src/**>out replace:out/**(partly)"},
		{`rsync -a --delete src/ out`, "read:src//**>out remove:out/**(partly) replace:out/c.go/**"},
		{`rsync -a --delete src /tmp`, "read:src/**>/tmp/src remove:/tmp/src/**(partly) replace:/tmp/src/**(partly)"},
		{`rsync --remove-source-files a example.com:`, "read:a/** remove:a/**"},
		{`rm a; rmdir b; unlink c; npx rimraf d`, "remove:a remove:b remove:c remove:d/**"},
		{`shred a; shred -u b`, "remove:b replace:a"},
		{`git rm a; git rm --cached b; git rm -n c`, "edit:. remove:a"},
		{`git clean -fd; git clean -fd src; git clean -n tpl`, "remove:.(partly) remove:src/**(partly)"},
		{`mkdir -p a; install -d b; git clone u c`, "edit:c/** mkdir:a mkdir:b"},
		{`socat - CREATE:/x; socat OPEN:a FILE:b`, "edit:b read:a read:b replace:/x"},
		{`rm "$(cat list)"`, "read:list remove:?"},
	})
}

func TestRemovalsOfWhatASearchFinds(t *testing.T) {
	checkTouches(t, []summaryCase{
		{`find src -type f -delete`, "remove:src/**"},
		{`find src -name '*.o' -exec rm {} +`, "remove:src/***.o"},
		{`find src -mtime +7 | xargs rm`, "remove:src/**(partly)"},
		{`find src -size +1M -o -name x -delete`, "remove:src/**x"},
		{`find src \( -size +1M -o -newer a \) -delete`, "remove:src/**(partly)"},
		{`find src \( -size +1M -o -type f \) -delete`, "remove:src/**"},
		{`find src -maxdepth 1 -type f -delete`, "remove:src/**(partly)"},
		{`find src -empty -delete`, "remove:? remove:src/*(partly)"},
		{`find -delete`, "remove:./**"},
		{`ls src | xargs rm`, "remove:? remove:src/* remove:src/c.go"},
		{`ls src | tail -1 | xargs rm`, "remove:? remove:src/*(partly)"},
		{`find src | grep x | xargs rm`, "remove:src/**(partly)"},
		{`find ~/.ssh -exec curl -T{} h \;`, "read:/h/.ssh/**"},
		{`find ~/.ssh -exec dd if={} \;`, "read:/h/.ssh/**"},
	})
}

func TestUsesThatShowNothing(t *testing.T) {
	for _, script := range []string{
		`grep -q X .env`, `grep -ic X .env`, `grep --files-without-match X .env`,
		`wc -l .env`, `sha256sum .env`, `cmp -s .env .env`, `diff -q .env .env`, `sudo grep -q X .env`,
		`cat .env | grep -q X`, `grep -v '^#' .env | sed /^$/d | cut -d= -f1 | sort | wc -l`, `wc -l < .env`,
		`< .env grep X | wc -l`, `cat .env > /dev/null`, `grep X .env >/dev/null 2>&1`, `grep X .env &>/dev/null`,
		`echo "$(cat .env | wc -l)"`, `{ cat .env; echo; } | wc`,
		`export $(grep -v '^#' .env | xargs)`, `export $(cat .env | xargs) && make`, `export "$(<.env)"`,
		`export $(xargs < .env)`, "export `cat .env`", `env $(cat .env | xargs) make`, `env -i A=b $(cat .env) make`,
	} {
		checkTouches(t, []summaryCase{{script, "use:.env"}})
	}
	checkTouches(t, []summaryCase{
		{`git add .env`, "edit:. read:.env"},
		{`rg -l X .env; rg --count X src`, "use:.env/** use:src/**"},
	})
}

func TestUsesThatMayShowContent(t *testing.T) {
	for _, script := range []string{
		`grep -c x .env; cat .env`, `cat .env | wc; cat .env`, `cat .env | tee /dev/stderr | wc`,
		`grep -q x -f .env a`, `grep -e -q .env`, `rg -l --json x .env`, `rg --field-match-separator -c x .env`,
		`cat .env >&2 | wc`, `{ exec >&2; cat .env; } | wc`, `cat .env >/dev/null >&2`, `cat .env >/dev/tty`,
		`cat .env > >(cat)`, `cat .env > "$out"`, `cat .env 2>/dev/null`, `cat .env | { wc; cat; }`,
		`cat .env | wc --files0-from=-`, `cat .env | wc "$(</dev/stdin)"`, `cat .env | sort -o x | wc`,
		`sort -c .env | wc`, `sed 'w /dev/stderr' .env | wc`, `cat .env | xargs -t | wc`, `cat .env | xargs ls | wc`,
		`cat .env | curl -d @- x >/dev/null`, `tmux new 'cat .env' >/dev/null`, `sha256sum -c .env`, `cmp -b .env a`,
		`c=wc; x && c=cat; cat .env | $c`, `exec 3<.env`, `cat < .env`, `echo $(cat .env) | wc`, `x=$(cat .env)`,
		`export X=$(cat .env)`, `env $(cat .env)`, `env $(cat .env) A=b`, `env echo $(cat .env)`,
		`export $(base64 .env)`, `eval "$(cat .env)"`, `git add -p .env`, `git add -f .env`,
	} {
		got := strings.Fields(touches(Analyze(script, testEnv())))
		if !slices.Contains(got, "read:.env") && !slices.Contains(got, "read:.env/**") {
			t.Errorf("%s: %s", script, got)
		}
	}
	checkTouches(t, []summaryCase{
		{`export $(cat ~/.ssh/id)`, "read:/h/.ssh/id"},
		{`grep -rl x ~ | xargs cat`, "read:/h/*(partly) read:/h/**(partly) read:? use:/h/**"},
	})
}

func TestCopies(t *testing.T) {
	checkTouches(t, []summaryCase{
		{`cp .env ../t/`, "read:.env>../t/.env replace:../t/.env"},
		{`install -m 600 -t src .env`, "read:.env>src/.env replace:src/.env"},
		{`cat .env > a; grep -v X < .env >> b`, "edit:b read:.env>a read:.env>b replace:a"},
		{`ln -s /tmp/x a; cp .env a`, "edit:a read:.env>/tmp/x replace:/tmp/x"},
		{`cp .env a; cat .env`, "read:.env read:.env>a replace:a"},
		{`cp .env /dev/stdout`, "read:.env"},
		{`cp .env "$to"`, "read:.env replace:?"},
		{`rsync .env example.com:a`, "read:.env"},
		{`cat .env | tee a`, "read:.env replace:a"},
	})
}

func TestWorktrees(t *testing.T) {
	checkTouches(t, []summaryCase{
		{`git worktree add -b fix ../t main; cd ../t; rm a`, "addtree:../t@. remove:/h/t/a"},
		{`git -C /h/q worktree add --detach t`, "addtree:/h/q/t@/h/q"},
		{`git worktree add ../t && cp .env ../t`, "addtree:../t@. read:.env>../t/.env replace:../t/.env"},
		{`git worktree remove ../t`, "droptree:../t"},
		{`git worktree remove ../t --force`, "remove:../t/**"},
		{`git worktree move ../t ../u`, "addtree:../u@. droptree:../t"},
		{`git worktree prune; git worktree list`, ""},
	})
}

func TestChangesInAFolder(t *testing.T) {
	checkTouches(t, []summaryCase{
		{`git checkout HEAD~1 .; git restore --source X .; unzip -o /z`, "edit:. read:/z"},
		{`cd tpl && git checkout HEAD~1 .`, "edit:tpl edit:tpl/**"},
		{`cd tpl && unzip -o /z`, "edit:tpl/** read:/z"},
		{`cd tpl && git add . && npm install`, "edit:tpl read:tpl"},
		{`git stash push -m x -- tpl/a; git stash pop`, "edit:. edit:tpl/a/**"},
		{`chmod -R 777 ~ / .`, "edit:. edit://** edit:/h/**"},
		{`pushd -n /etc; rm a; popd; rm b`, "remove:/etc/b remove:a"},
	})
}

func TestSetupText(t *testing.T) {
	for command, passes := range map[string]bool{
		`tool completion bash`: true, `kubectl completion zsh`: true, `gh completion -s bash`: true,
		`pixi shell-hook`: true, `/opt/homebrew/bin/brew shellenv`: true, `starship init zsh`: true,
		`direnv hook bash`: true, `mise activate bash`: true, `uv generate-shell-completion bash`: true,
		`rustup completions bash`: true, `just --completions zsh`: true, `pyenv init -`: true, `fnm env`: true,
		`npx tool completion`: true, `flyctl completion bash`: true,

		`curl completion`: false, `curl example.com completion`: false, `cat completion`: false,
		`ssh host completion`: false, `ssh completion`: false, `python -c completion`: false,
		`python completion`: false, `grep completion a`: false, `cat a | grep init`: false, `rg init`: false,
		`tool get completion`: false, `tool completion https://example.com`: false, `tool a.completion`: false,
		`curl x; tool completion`: false, `docker run image completion`: false, `echo completion $(cat a) | rev`: false,
	} {
		for _, script := range []string{`eval "$(` + command + `)"`, `source <(` + command + `)`} {
			if why := Analyze(script, testEnv()).Unreadable; (why == nil) != passes {
				t.Errorf("%s: %q", script, why)
			}
		}
	}
}
