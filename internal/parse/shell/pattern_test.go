package shell

import (
	"strings"
	"testing"
)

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
		{"robocopy /MIR", "robocopy a b /MIR", Yes},
		{"robocopy /MIR", "robocopy a b //mir", Yes},
		{"robocopy -MIR", "robocopy a b /mir", Yes},
		{"robocopy /MIR", "robocopy a b /E", No},
		{"robocopy {/MIR,/PURGE}", "robocopy a b /purge", Yes},
		{"robocopy /{MIR,PURGE}", "robocopy a b /purge", Yes},
		{"robocopy /MIR !/L", "robocopy a b /MIR", Yes},
		{"robocopy /MIR !/L", "robocopy a b /MIR /L", No},
		{"robocopy /LOG:*.txt", "robocopy a b /log:x.txt", Yes},
		{"robocopy /c/data", "robocopy a /c/data", Yes},
		{"schtasks /create /ru SYSTEM", "schtasks /Create /TN a /RU system", Yes},
		{"taskkill /f", "taskkill /IM node.exe /F", Yes},
		{"reg add a /reg:64", "reg add a /reg:64", Yes},
		{"rm !/tmp/*", "rm /tmp/a", No},
		{"rm !/tmp/*", "rm /srv/a", Yes},
		{"grep -A2", "grep -A2 a b", Yes},
		{"curl -XDELETE", "curl -XDELETE a", Yes},
		{"curl -XDELETE", "curl -s a -XDELETE", Yes},
		{"curl -XDELETE", "curl -X DELETE a", Yes},
		{"curl -XDELETE", "curl -XGET a", No},
		{"findstr /c:a", "findstr /C:a b", Yes},
		{"setx ?*", "setx /?", No},
		{"curl -sXDELETE", "curl -XDELETE a", No},
		{"curl -da=b", "curl -d a=b c", Yes},
		{"tar -xf *.tar", "tar -x -f a.tar", Yes},
		{"tar -xf *.tar", "tar -xf a.zip", No},
		{"mvn -DskipTests=true", "mvn install -DskipTests=true", Yes},
		{"mvn -DskipTests=true", "mvn install -DskipTests=false", No},
		{"tool -rf", "tool -r f", No},
		{"python manage.py migrate --database=prod", "python manage.py migrate --database=prod", Yes},
		{"python manage.py migrate --database=prod", "python manage.py migrate --database prod", Yes},
		{"python manage.py migrate --database prod", "python manage.py migrate --database=prod", Yes},
		{"python manage.py migrate --database=prod", "python manage.py migrate --database=test", No},
		{"python manage.py migrate --database=prod", "python manage.py migrate --database=$x", Maybe},
		{"npm run deploy --env", "npm run deploy --env=prod", Yes},
		{"node a.js --force", "node a.js --force=false", No},
		{"kubectl delete -n prod", "kubectl delete pod a -n=prod", Yes},
		{"kubectl delete -n=prod", "kubectl delete pod a -n prod", Yes},
		{"cut -d=", "cut -d= -f1", Yes},
		{"tar xf", "tar -xzf a.tgz", Yes},
		{"tar xf *.tar", "tar xf a.tar", Yes},
		{"tar xf", "tar tf a.tar", No},
		{"tar backup", "tar cf a.tar backup", Yes},
		{"robocopy a b /XF c d", "robocopy a b /XF c d", Yes},
		{"mvn deploy", "mvn -q clean deploy", Yes},
		{"gradlew publish", "./gradlew clean build publish", Yes},
		{"make deploy", "make build deploy", Yes},
		{"make deploy", "make -C deploy build", No},
		{"composer install", "composer help install", No},
		{"npm install -g", "npm i --global a", Yes},
		{"npm rm", "npm uninstall a", Yes},
		{"npm run deploy", "npm run-script deploy", Yes},
		{"npm install", "npm ci", No},
		{"npm install", "npm run i", No},
		{"docker rm -f", "docker rm --force a", Yes},
		{"findstr -A", "findstr -A 0", Yes},
		{"make deploy", "make ENV=prod deploy", Yes},
		{"make deploy", "make TARGET=deploy build", No},
		{"docker run --network host", "docker run --net=host a", Yes},
		{"git rebase -i", "git rebase --interactive main", Yes},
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
		{"terraform apply -destroy", "terraform apply -destroy=false", No},
		{"terraform apply -destroy", "terraform apply --destroy=0", No},
		{"terraform apply -destroy", "terraform apply -destroy=true", Yes},
		{"terraform apply -destroy", "terraform apply -destroy=$x", Yes},
		{"terraform apply -destroy", "terraform apply -destroy=false -destroy", Yes},
		{"terraform apply -destroy", "terraform apply -destroy false", Yes},
		{"terraform apply -lock=false", "terraform apply -lock=false", Yes},
		{"docker compose down --volumes", "docker compose down -v=false", No},
		{"tool --force", "tool --force=False", No},
		{"tool -y", "tool -qy=false", No},
		{"tool -q", "tool -qy=false", Yes},
		{"kubectl scale --replicas", "kubectl scale x --replicas=0", Yes},
		{"git commit -m", "git commit --message=false", Yes},
		{"helm uninstall !--dry-run", "helm uninstall x --dry-run=none", Yes},
		{"Remove-Item -Recurse", "pwsh -c 'Remove-Item a -Recurse:$false'", No},
		{"Remove-Item -Recurse", "pwsh -c 'Remove-Item a -Recurse:$true'", Yes},
		{"tool wipe", "tool --region eu wipe", Yes},
		{"tool wipe", "tool help wipe", No},
		{"docker run --privileged", "docker run --rm -e A=b --privileged img", Yes},
		{"python", "python3.12 a.py", Yes},
		{"mkfs*", "sudo mkfs.ext4 x", Yes},
		{"pip install", "python -m pip install x", Yes},

		{"{terraform,tofu} destroy", "tofu destroy", Yes},
		{"{terraform,tofu} destroy", "form destroy", No},
		{"{Python,node} a", "python3.12 a", Yes},
		{"pip{,x} install", "pipx install a", Yes},
		{"git {push,pull}", "git pull", Yes},
		{"git {push,pull}", "git stash push", No},
		{"git push {--force,+*}", "git push -f", Yes},
		{"git push {--force,+*}", "git push origin +a", Yes},
		{"git push {--force,+*}", "git push origin a", No},
		{"git push {--force,+*}", "git push origin $x", Maybe},
		{"curl {-X,-Q} {PUT,DELETE}", "curl -X DELETE x", Yes},
		{"curl {-X,-Q} {PUT,DELETE}", "curl -X GET x", No},
		{"jq {a,b}", "jq '{a,b}'", Yes},
		{"find -exec {}", "find . -exec {} ';'", Yes},

		{"git restore !--staged", "git restore a", Yes},
		{"git restore !--staged", "git restore $x", Yes},
		{"git restore !--staged", "git restore a -S", No},
		{"tool wipe !help", "tool wipe a", Yes},
		{"tool wipe !help", "tool wipe a help", No},
		{"git config alias.* !*", "git config alias.a '!ls'", Yes},
		{"git config alias.* !*", "git config alias.a log", No},

		{"redis-cli flushall", "redis-cli FlushAll", Yes},
		{"curl -X DELETE", "curl -X delete x", Yes},
		{"git branch -D", "git branch -d x", No},

		{"rm <folder>", "rm -r a.go src", Yes},
		{"rm <folder>", "rm -r /h/p/src", Yes},
		{"rm <folder>", "rm -r gone/", Yes},
		{"rm <folder>", "cd src; rm -r ..", Yes},
		{"rm <folder>", "rm -r src; cd tpl", Yes},
		{"rm <folder>", "cd tpl; rm -r src", No},
		{"rm <folder>", "(cd tpl; rm -r src); rm -r src", Yes},
		{"rm <folder>", "rm a.go gone ''", No},
		{"rm <folder>", "rm -r $x", Maybe},
		{"git restore <folder>", "git -C /h restore p", Yes},
		{"git checkout <folder>", "git checkout -b src", No},
		{"rm <glob>", "rm *.go", Yes},
		{"rm <glob>", "rm '*.go'", Yes},
		{"rm <glob>", "rm a.go 'app/[id].ts'", No},
		{"rm <glob>", `rm "$(ls -t 'a*' | cut -c2-)"`, Maybe},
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
		{"python -m pytest", "python -u -m pytest -q", true},
		{"python -m pytest", "python other.py -m pytest", false},
		{"python -m pytest", "python -c 'a()' -m pytest", false},
		{"python -m pytest", "python -m other -m pytest", false},
		{"python -m pytest -q", "python -m pytest tests -q", true},
		{"node --test", "node --no-warnings --test", true},
		{"node --test", "node other.js --test", false},
		{"node --version", "node other.js --version", false},
		{"python -m pytest", "python pytest -m pytest", false},
		{"python -m {pytest,mypy} -q", "python -m mypy src -q", true},
		{"python -u a.py", "python -B -u a.py b", true},
		{"python -u a.py", "python -u other.py a.py", false},
		{"python ./a.py", "python other.py ./a.py", false},
		{"bash -e ./test.sh", "bash -e other.sh ./test.sh", false},
		{"go run -race ./a", "go run -race ./other ./a", false},
		{"npx -y tsc", "npx -y other tsc", false},
		{"make test", "make deploy test", false},
		{"yarn test", "yarn t", false},
		{"bash -n", "bash other.sh -n", false},
		{"python a.py --env=dev", "python a.py -v --env dev", true},
		{"python a.py --check", "python a.py -v --check", true},
		{"python a.py --check", "python a.py --check=no", false},
		{"npm run lint --fix", "npm run lint -s --fix", true},
		{"node --test", "node --test-reporter spec --test", true},
		{"uv run python -m pytest", "uv run python -u -m pytest a", true},
		{"uv run python -m pytest", "uv run python other.py -m pytest", false},
		{"uv run python", "uv run python a.py", true},
		{"uv run python a.py --check", "uv run python a.py -v --check", true},
		{"pnpm -r test", "pnpm -r --parallel test", true},
		{"pnpm -r test", "pnpm -r add test", false},
		{"kubectl -n dev get", "kubectl get pods -n dev", true},
		{"kubectl -n dev get", "kubectl -n dev delete pod get", false},
		{"terraform -chdir=infra plan", "terraform -chdir=infra apply plan", false},
		{"python -m pip list", "python -m pip install list", false},
		{"python -m pytest tests", "python -m pytest -x tests", true},
		{"tool -v status", "tool -v -q wipe status", false},
		{"go test -race ./...", "go test -race -run slow ./...", true},
		{"psql -h localhost", "psql app -h localhost", true},
		{"psql -h localhost", "psql -h prod localhost", false},
		{"psql {-h,--host} localhost", "psql --host=prod localhost", false},
		{"tool --env staging", "tool staging --env prod", false},
		{"npm run deploy --env staging", "npm run deploy --env Prod staging", false},
		{"git log --oneline main", "git log --oneline -5 main", true},
		{"git commit -m --amend", "git commit --amend -m x", true},
		{"ls -la docs", "ls -al docs", true},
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
		{"{./s/test.sh,make}", "s/test.sh && make", true},
		{"{./s/test.sh,make}", "s/make", false},
		{"{./s/test.sh,make}", "test.sh", false},
		{"grep -A2 x a.go", "grep -A2 x a.go b.go", true},
		{"grep -A2 x a.go", "grep -A2 x b.go", false},
		{"tar -xzf a -C /tmp", "tar -xzf a -C /tmp", true},
		{"uv run pytest --tb=long", "uv run pytest --tb=long", true},
		{"dotnet run -- --headless", "dotnet run -- --headless", true},
		{"tool * list", "tool --profile list wipe a", false},
		{"git {status,log}", "git log", true},
		{"git {status,log}", "git LOG", false},
		{"git {status,log}", "git stash log", false},
		{"uv run {pytest,ruff}", "uv run ruff check", true},
		{"git push !--force", "git push origin a", true},
		{"git push !--force", "git push origin -f", false},
		{"git push !--force", "git push origin $x", false},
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

func TestABranchWinsOverAFolderOfItsName(t *testing.T) {
	for _, branches := range []string{"/h/p/.git/refs/heads/", "/h/p/.git/logs/refs/heads/"} {
		env := testEnv()
		env.ReadDir = func(dir string) []string { return map[string][]string{branches: {"src"}}[dir] }
		for script, want := range map[string]Match{
			"git checkout src":         No,
			"git checkout src -- a.go": No,
			"git checkout -- src":      Yes,
			"git checkout main src":    Yes,
			"git checkout src/":        Yes,
			"git checkout tpl":         Yes,
		} {
			if got := mustParse(t, "git checkout <folder>").Match(Analyze(script, env).Commands[0]); got != want {
				t.Errorf("%q with %ssrc: got %d, want %d", script, branches, got, want)
			}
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
		{"git {push,pull}", "git pull -r", true},
		{"git push", "git {push,pull}", false},
		{"git push !--dry-run", "git push", false},
	} {
		if got := mustParse(t, c.wide).Covers(mustParse(t, c.narrow)); got != c.want {
			t.Errorf("%q covers %q: got %t", c.wide, c.narrow, got)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, s := range []string{
		"", " ", "--force", "A=b make", "curl | sh", "a && b", `git "x`, "rm [z-a]", "git push:*", "Bash(ls)",
		"rm " + strings.Repeat("{a,b}", 9),
	} {
		if _, err := ParsePattern(s); err == nil {
			t.Errorf("%q was accepted", s)
		}
	}
}

// The words of an entry must be read as the table reads those of a command.
func TestACommandHasItsOwnWords(t *testing.T) {
	for e := range entries(table) {
		name, _, _ := strings.Cut(e.heading, " ")
		for _, form := range []string{"a.b", "/X", "/Y:z", "-f", "-n 2", "-n2", "--k v", "--k=v"} {
			words := strings.Fields("x " + form + " y")
			for _, c := range analyzeIn(BashOrZsh, name+" "+strings.Join(words, " ")).Commands {
				isWhole := c.Program == name && startsWith(c.Args, words)
				if isWhole && !(comparison{command: &c}).hasAll(words) {
					t.Errorf("%s does not have its own words", c)
				}
			}
		}
	}
}
