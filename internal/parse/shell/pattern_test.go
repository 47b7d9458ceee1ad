package shell

import "testing"

func mustParse(t *testing.T, s string) Pattern {
	t.Helper()
	p, err := ParsePattern(s)
	if err != nil {
		t.Fatalf("%s: %v", s, err)
	}
	return p
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, script string
		want            Match
	}{
		{"git push", "git -C x --no-pager push origin", Yes},
		{"git push", "/usr/bin/GIT.exe push", Yes},
		{"git push", "git stash push", No},
		{"git push", "git -p stash push", No},
		{"git push", "git commit -m push", No},
		{"git push", "git $x", Maybe},
		{"git push", "git -c alias.p=push p", Yes},
		{"git push --force", "git push origin -uf", Yes},
		{"git push --force", "git push --force-with-lease", No},
		{"git push --force", "git push origin $x", Maybe},
		{"git push --force", "git push origin fix/$x", No},
		{"git push --force-with-lease", "git push --force", No},
		{"git push --force*", "git push --force-with-lease=a", Yes},
		{"git push +*", "git push origin +main", Yes},
		{"git push origin main", "git push -u origin main", Yes},
		{"git push origin main", "git push origin dev", No},
		{"git reset --hard", "git reset --har", Yes},
		{"git reset --hard", "git reset -- --hard", No},
		{"git commit -n", "git commit -m -n", No},
		{"git checkout .", "git checkout -- ./", Yes},
		{"rm -rf", "rm -f a -R", Yes},
		{"rm -rf", "rm --recursive --force a", Yes},
		{"rm -rf", "rm -r a", No},
		{"rm -ré", "rm -r a", No},
		{"rm -rf /", "rm -fr a /", Yes},
		{"rm -rf /", "rm -fr /tmp", No},
		{"find -delete", "find . -name a -delete", Yes},
		{"find -delete", "find . -depth -type l", No},
		{"curl -X DELETE", "curl -sXDELETE x", Yes},
		{"curl -X DELETE", "curl --request=DELETE x", Yes},
		{"curl -X DELETE", "curl -X GET x", No},
		{"kubectl delete --namespace=prod*", "kubectl -n prod-1 delete pod a", Yes},
		{"terraform apply -auto-approve", "terraform -chdir=a apply --auto-approve", Yes},
		{"tool wipe", "tool --region eu wipe", Yes},
		{"tool wipe", "tool help wipe", No},
		{"docker run --privileged", "docker run --rm -e A=b --privileged img", Yes},
		{"python", "python3.12 a.py", Yes},
		{"mkfs*", "sudo mkfs.ext4 x", Yes},
		{"pip install", "python -m pip install x", Yes},
	} {
		got := No
		for _, command := range Analyze(c.script, testEnv()).Commands {
			got = max(got, mustParse(t, c.pattern).Match(command))
		}
		if got != c.want {
			t.Errorf("%q on %q: got %d, want %d", c.pattern, c.script, got, c.want)
		}
	}
}

func TestApproves(t *testing.T) {
	for _, c := range []struct {
		pattern, script string
		want            bool
	}{
		{"go test", "cd src && CGO_ENABLED=0 timeout 60 go test ./...", true},
		{"go test", "go test -exec ./x", false},
		{"go test", "go $x", false},
		{"git status", "/usr/bin/git --no-pager status", true},
		{"git status", "./git status", false},
		{"git status", "./timeout 1 git status", false},
		{"git status", "sudo git status", false},
		{"git status", "PATH=. git status", false},
		{"git status", "PATH=.; git status", false},
		{"git status", "env LD_PRELOAD=x git status", false},
		{"git status", "export GIT_DIR=x; git status", false},
		{"git status", "git -c core.hooksPath=x status", false},
		{"git status", "git --exec-path=x status", false},
		{"git status", "git status $(rm a)", false},
		{"git status", "git() { rm a; }; git status", false},
		{"git status", "cd /etc && git status", false},
		{"git status", "git -C ~ status", false},
		{"git status", `eval "git status $x"`, false},
		{"git status", "x=a; git status", true},
		{"tool list", "tool --profile list wipe", false},
		{"uv run pytest", "uv run pytest -q", true},
		{"uv run", "uv run pytest", false},
		{"find", "find . -exec rm {} +", false},
		{"./s/test.sh", "s/test.sh", true},
		{"./s/test.sh", "/tmp/test.sh", false},
	} {
		got := true
		for _, command := range Analyze(c.script, testEnv()).Commands {
			if !command.Neutral && !mustParse(t, c.pattern).Approves(command) {
				got = false
			}
		}
		if got != c.want {
			t.Errorf("%q on %q: got %t", c.pattern, c.script, got)
		}
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		wide, narrow string
		want         bool
	}{
		{"git", "git status", true},
		{"git push", "git push --dry-run", true},
		{"rm -r", "rm -fr", true},
		{"git push --force", "git push", false},
		{"git push", "git stash push", false},
		{"git", "g*", false},
	} {
		if got := mustParse(t, c.wide).Covers(mustParse(t, c.narrow)); got != c.want {
			t.Errorf("%q covers %q: got %t", c.wide, c.narrow, got)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, s := range []string{
		"", " ", "--force", "A=b make", "curl | sh", "a && b", `git "x`, "rm [z-a]", "git push:*", "Bash(ls)",
	} {
		if _, err := ParsePattern(s); err == nil {
			t.Errorf("%q was accepted", s)
		}
	}
}
