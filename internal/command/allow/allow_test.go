package allow

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"hookpin/internal/gather"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A scratch is a project in ~/shop.
type scratch struct {
	*testing.T
	machine *machine.Machine
}

func newScratch(t *testing.T, project string) scratch {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the calls have Unix paths")
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m, err := machine.Find(machine.Env{"HOME=" + home}, filepath.Join(home, "shop"), filepath.Join(home, "system"))
	if err != nil {
		t.Fatal(err)
	}
	s := scratch{t, m}
	s.write(policyfile.Path(m, policy.Project), "version = 1\n"+project)
	s.write(filepath.Join(m.Root, "a"), "")
	s.write(filepath.Join(m.Root, "b"), "")
	return s
}

func (s scratch) write(path, text string) {
	s.Helper()
	if err := files.Write(path, []byte(text), 0o644); err != nil {
		s.Fatal(err)
	}
}

func (s scratch) read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func (s scratch) decide(call policy.Call) (policy.Layers, policy.Decision) {
	s.Helper()
	layers, err := policyfile.Layers(s.machine)
	if err != nil {
		s.Fatal(err)
	}
	facts := gather.Facts(s.machine)
	facts.Pin.Status = policy.PinOK
	facts.History = sessions.NewMemory()
	return layers, layers.Decide(call, facts)
}

func (s scratch) passes(call policy.Call) bool {
	s.Helper()
	_, d := s.decide(call)
	return d.Effect.Passes()
}

// stop has a call objected to, as the hook would, and returns the hook's notice.
func (s scratch) stop(call policy.Call) string {
	s.Helper()
	layers, d := s.decide(call)
	if len(d.Rules()) == 0 {
		s.Fatalf("nothing objects to %v", call)
	}
	if err := sessions.SaveLast(s.machine, time.Now(), call.Tool, d); err != nil {
		s.Fatal(err)
	}
	return Notice(layers, d, gather.Facts(s.machine).Places)
}

func (s scratch) allow(target Target) (string, error) {
	var out bytes.Buffer
	err := Run(s.machine, Options{Target: target, Out: &out, Confirm: func(string) (bool, error) { return true, nil }})
	return out.String(), err
}

func (s scratch) want(target Target, wantErr error, says string) {
	s.Helper()
	if out, err := s.allow(target); !errors.Is(err, wantErr) || !strings.Contains(out, says) {
		s.Errorf("got %v, want %v and %q\n%s", err, wantErr, says, out)
	}
}

func (s scratch) policies() string {
	m := s.machine
	user, project := policyfile.Path(m, policy.User), policyfile.Path(m, policy.Project)
	return s.read(user) + s.read(project) + s.read(policyfile.LocalPath(m))
}

func bash(text string) policy.Call  { return script("Bash", text) }
func write(path string) policy.Call { return callWith("Write", "file_path", path) }
func fetch(url string) policy.Call  { return callWith("WebFetch", "url", url) }
func mail(to string) policy.Call    { return callWith("mcp__mail__send", "to", to) }
func query(sql string) policy.Call  { return callWith("mcp__db__query", "sql", sql) }
func tool(name string) policy.Call  { return policy.Call{Tool: name, Input: "{}"} }

const (
	anyTool     = "[tools]\nallow = ['mcp__*']\n"
	mailRule    = anyTool + "[recipient.r]\ntools = ['mcp__mail__*']\n"
	sqlRule     = anyTool + "[value.r]\ntools = ['mcp__db__*']\nargs = ['sql']\n"
	commandRule = "[command.r]\n"
	onlyProject = "[path.r]\nallow = ['.']" // the scratch home is in the temp folder, which path.writes allows
)

func TestTheEditLetsTheCallPassAndNotItsNeighbour(t *testing.T) {
	for _, c := range []struct {
		policy          string
		call, neighbour policy.Call
		edit            string
	}{
		{"", write("/opt/lib/a.js"), write("/opt/lib/b.js"), `add "/opt/lib/a.js" to allow in [path.writes]`},
		{"", write("/opt/[id]/{a,b}?"), write("/opt/i/ax"), `"/opt/[[]id]/[{]a,b}[?]"`},
		{"", bash("touch /opt/a /opt/b /opt/a"), write("/opt/c"), `"/opt/b"`},
		{"[path.r]\ndeny = ['./data']", bash("cat data/a"), bash("cat data/b"), `add "!./data/a" to deny in [path.r]`},
		{"[path.r]\nask = ['./a', './b']", bash("grep -r x ./a"), bash("cat b"), `add "!./a" to ask`},
		{"[path.r]\ndeny = ['./a', './b']", bash("grep -r --exclude=b x ."), bash("cat b"), `add "!./a" to deny`},
		{"", tool("mcp__a__b"), tool("mcp__a__c"), `add "mcp__a__b" to allow in [tools]`},
		{"[tools]\nunlisted_builtin = 'deny'", tool("Skill"), tool("Agent"), `add "Skill" to allow`},
		{"[tools]\ndeny = ['mcp__a__*']\nask = ['*b']", tool("mcp__a__b"), tool("mcp__a__c"), `"!mcp__a__b" to ask`},
		{"[url.r]\nallow = []", fetch("https://Example.com/a?b"), fetch("https://a.example.com"), `"example.com"`},
		{"[url.r]\nallow = []", bash("curl localhost:81/a"), bash("curl localhost:82"), `"localhost:81"`},
		{"[url.r]\nallow = []", fetch("http://[::1]/"), fetch("http://[::2]/"), `"[::1]"`},
		{"[url.r]\nallow = ['example.com/a']", fetch("example.com/b"), fetch("example.com/c"), `"example.com/b"`},
		{"[url.r]\ndeny = ['example.com']", fetch("example.com/b"), fetch("example.com/c"), `"!example.com/b"`},
		{mailRule + "allow = []", mail("Sam <s@example.net>"), mail("t@example.net"), `"s@example.net"`},
		{mailRule + "allow = []", mail("*@example.net"), mail("t@example.net"), `"[*]@example.net"`},
		{mailRule + "allow = []", mail("!room"), mail("room"), `'\!room'`},
		{mailRule + "args = ['**.to', 'subject']\nrequired = true\nask = ['#*']",
			policy.Call{Tool: "mcp__mail__send", Input: `{"m": {"to": ["#a"]}, "subject": "b"}`},
			policy.Call{Tool: "mcp__mail__send", Input: `{"m": {"to": ["#b"]}, "subject": "b"}`}, `"!#a" to ask`},
		{sqlRule + "deny = ['/drop/']", query("drop a, b"), query("drop a"), `add "!drop a, b" to deny`},
		{sqlRule + "allow = []\ndeny = ['*']", query("a *\nb"), query("a x\nb"), `add '/^a \*\x{a}b$/' to allow`},
		{commandRule + "allow = ['ls']", bash("npm test"), bash("npm publish"), `add "npm test" to allow`},
		{commandRule + "ask = ['git push']", bash("git push o a"), bash("git push o b"), `"!git push o a"`},
		{commandRule + "allow = []", bash(`tool 'a*' "it's so"`), bash(`tool ab "it's so"`), `a[*] 'it'\"'\"'s so'`},
		{commandRule + "allow = ['ls']", bash(`find . -exec ls \;`), bash("find . -delete"), `-exec ls [;]`},
		{commandRule + "allow = []", bash(`tool '{a,b}' '!c' '<glob>'`), bash("tool a '*'"), `[{]a,b} @(!)c [<]glob>`},
		{commandRule + "ask = ['tool <folder>']", bash("cd / && tool usr"), bash("tool a/"), `"!tool usr"`},
		{commandRule + "deny = ['tool a', 'tool b']", bash("tool a"), bash("tool b"), `cancels the entry "tool a"`},
		{"[path.k]\ncredentials = true\ndeny = ['/opt/**/*.k']", write("/opt/a"), write("/opt/b"), `"/opt/a"`},
		{anyTool + commandRule + "ask = ['npm']", script("mcp__sh__start_process", "npm ci"), bash("npm i"), `!npm ci`},
		{commandRule + "allow = []", bash("tool '' a"), bash("tool a"), `"tool @() a"`},
		{"[path.r]\nask = ['/opt']", write("/opt/a"), write("/opt/b"), `add "!/opt/a" to ask in [path.r]`},
	} {
		for _, target := range []Target{Local, Project} {
			t.Run(c.edit, func(t *testing.T) {
				s := newScratch(t, c.policy)
				if notice := s.stop(c.call); !strings.Contains(notice, `"hookpin allow"`) {
					t.Errorf("the notice is %q", notice)
				}
				s.want(target, nil, c.edit)
				edited := s.policies()
				if !s.passes(c.call) || s.passes(c.neighbour) {
					t.Errorf("the edit is too narrow or too wide:\n%s", edited)
				}
				s.want(target, nil, "by now")
				if s.policies() != edited {
					t.Errorf("a second run changed it to\n%s", s.policies())
				}
			})
		}
	}
}

func TestWhatNoEntryMayLiftChangesNothing(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	for _, c := range []struct {
		policy string
		call   policy.Call
		says   string
	}{
		{"", bash("cat ~/.ssh/id_ed25519"), "never opens credentials"},
		{onlyProject, bash("echo a >> ~/.netrc"), "would cover credentials"},
		{onlyProject, bash("ls ~/.config"), "would cover credentials"},
		{"[path.r]\ncredentials = true\ndeny = ['./k']", bash("cat k"), "never opens credentials"},
		{"", write(".mcp.json"), "never loosens [path.guard]"},
		{"", bash("touch /opt/a; hookpin pin"), "never loosens [command.guard]"},
		{"", fetch("https://example.com/?k=" + token), "never lets a secret out"},
		{onlyProject, bash("ls ~"), "the whole home folder"},
		{onlyProject, bash("ls /"), "the whole home folder"},
		{"", bash("touch /opt/a$RANDOM"), "not known until it runs"},
		{"[url.r]\nallow = []", bash(`curl "$(cat a)"`), `unknown = "allow"`},
		{"[url.r]\nallow = []", fetch(`https://a\b`), "cannot be read"},
		{commandRule + "ask = ['git push']", bash(`git push "$(cat a)"`), "not known until it runs"},
		{commandRule + "allow = ['xargs']", bash("xargs -I{} tool {} <a"), "not known until it runs"},
		{commandRule + "allow = []", bash("tool " + token), "holds a secret"},
		{commandRule + "allow = []", bash("tool 'a\n\x1b[2Jb'"), "hidden character"},
		{commandRule + "allow = []", bash("tool " + strings.Repeat("a", 600)), "too long"},
		{mailRule + "allow = []", mail("example.net"), "no entry can match this value alone"},
		{sqlRule + "max = 5", query("6"), "change max in [value.r]"},
		{"[size.r]\nmax = 5", bash("ls"), "raise max in [size.r]"},
		{"[rate.r]\nmax = '0/h'", bash("ls"), "raise max in [rate.r]"},
		{"", bash(`"$(cat a)" b`), "a script that cannot be read"},
		{"", bash("touch /opt/{1..21}"), "too many"},
		{"", bash("rm -rf ~"), "no entry lets the agent remove"},
	} {
		t.Run(c.says, func(t *testing.T) {
			s := newScratch(t, c.policy)
			before := s.policies()
			if notice := s.stop(c.call); notice != "" {
				t.Errorf("the notice is %q", notice)
			}
			for _, target := range []Target{Local, Project, User} {
				out, err := s.allow(target)
				leaks := strings.Contains(out, token) || strings.Contains(out, "\x1b")
				if !errors.Is(err, ErrStands) || !strings.Contains(out, c.says) || leaks || s.policies() != before {
					t.Errorf("got %v\n%s\n%s", err, out, s.policies())
				}
			}
		})
	}
}

func TestWideningIsNotSuggestedOverCredentials(t *testing.T) {
	s := newScratch(t, onlyProject)
	s.stop(bash("cat ~/notes/a"))
	s.want(Project, nil, `shorten the entry to "~/notes"`)
	s.stop(bash("cat ~/.config/a ~/b"))
	if out, err := s.allow(Project); err != nil || strings.Contains(out, "shorten") {
		t.Errorf("got %v\n%s", err, out)
	}
}

func TestALinkDoesNotHideCredentials(t *testing.T) {
	s := newScratch(t, onlyProject)
	s.write(filepath.Join(s.machine.Home, "dotfiles", "aws", "config"), "")
	if err := os.Symlink("dotfiles/aws", filepath.Join(s.machine.Home, ".aws")); err != nil {
		t.Fatal(err)
	}
	s.stop(bash("echo a >> ~/dotfiles/aws/config"))
	s.want(Local, ErrStands, "would cover credentials")
}

func TestEachLayerIsEditedOnlyByItsOwnFlag(t *testing.T) {
	s := newScratch(t, "[url.r]\nallow = []\n[path.writes]\nallow = ['/srv']")
	s.write(policyfile.Path(s.machine, policy.User), "version = 1\n[url.r]\nallow = []")
	before := s.policies()
	call := bash("curl -o /opt/a example.com")
	if notice := s.stop(call); !strings.Contains(notice, "hookpin allow --user") {
		t.Errorf("the notice is %q", notice)
	}
	s.want(Local, ErrStands, `run "hookpin allow --user"`)
	s.want(Project, ErrStands, `run "hookpin allow --user"`)
	if s.policies() != before {
		t.Error(s.policies())
	}
	s.want(User, ErrStands, "That lifts only a part")
	s.want(User, ErrStands, "Nothing was changed")
	s.want(Local, nil, `add "example.com" to allow in [url.r]`)
	if !s.passes(call) || strings.Count(s.policies(), "/opt/a") != 1 {
		t.Error(s.policies())
	}
}

func TestTheUserPolicyNamesThisProjectsFileOnly(t *testing.T) {
	s := newScratch(t, "")
	s.write(policyfile.Path(s.machine, policy.User), "version = 1\n[path.r]\nask = ['*.sql']")
	s.stop(bash("cat a.sql"))
	s.want(User, nil, `add "!~/shop/a.sql" to ask`)
}

func TestANewUserPolicyTakesOverNoTools(t *testing.T) {
	s := newScratch(t, "[path.writes]\nallow = ['/srv']")
	s.stop(tool("mcp__a__b"))
	s.want(User, ErrStands, "without --user")
	s.stop(write("/opt/a"))
	s.want(User, nil, "What this project opens in [path.writes] closes")
	if !s.passes(write("/opt/a")) || strings.Contains(s.policies(), "[tools]") {
		t.Error(s.policies())
	}
}

func TestTheDefaultUserPolicyIsKeptWhereItStoodIn(t *testing.T) {
	s := newScratch(t, "")
	s.machine.UserLayer = true
	s.stop(write("/opt/a"))
	s.machine.UserLayer = false // only the hook knows
	s.want(Local, ErrStands, "--user")
	s.want(User, nil, `"/opt/a"`)
	if !strings.HasPrefix(s.policies(), policy.DefaultUser) {
		t.Error(s.policies())
	}
}

func TestALocalRuleDoesNotReachTheTeam(t *testing.T) {
	s := newScratch(t, "")
	s.write(policyfile.LocalPath(s.machine), "version = 1\n[url.r]\nallow = []")
	s.stop(fetch("example.com"))
	s.want(Project, ErrStands, "without --project")
}

func TestAnEditThatWouldNotWorkIsNotMade(t *testing.T) {
	s := newScratch(t, "[url.r]\nallow = ['*', '!example.com']")
	s.stop(fetch("example.com"))
	s.want(Project, ErrStands, "would not lift it")
}

func TestAnObjectionInAuditModeCanBeLifted(t *testing.T) {
	s := newScratch(t, "mode = 'audit'")
	s.stop(write("/opt/a"))
	s.want(Project, nil, `"/opt/a"`)
}

func TestTheFileKeepsItsEncoding(t *testing.T) {
	for _, mark := range []string{"", "\ufeff", "\xff\xfe", "\xfe\xff"} {
		encode := func(text string) string {
			encoded, _ := encodingOf([]byte(mark)).NewEncoder().String(text)
			return encoded
		}
		s := newScratch(t, "")
		path := policyfile.Path(s.machine, policy.Project)
		s.write(path, encode("version = 1 # é\r\n"))
		s.stop(write("/opt/a"))
		s.want(Project, nil, "Wrote")
		want := encode("version = 1 # é\r\n\r\n[path.writes]\r\nallow = [\"/opt/a\"]\r\n")
		if got := s.read(path); got != want || !strings.HasPrefix(got, mark) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFileThatChangesDuringTheQuestionIsLeftAlone(t *testing.T) {
	s := newScratch(t, "")
	s.stop(write("/opt/a"))
	editMeanwhile := func(string) (bool, error) {
		s.write(policyfile.Path(s.machine, policy.Project), "version = 1 # mine")
		return true, nil
	}
	err := Run(s.machine, Options{Target: Project, Out: &bytes.Buffer{}, Confirm: editMeanwhile})
	if err == nil || s.policies() != "version = 1 # mine" {
		t.Errorf("got %v\n%s", err, s.policies())
	}
}

func TestAge(t *testing.T) {
	for passed, want := range map[time.Duration]string{
		-time.Hour: "Just now", 61 * time.Second: "1 minute ago",
		5 * time.Hour: "5 hours ago", 73 * time.Hour: "3 days ago",
	} {
		if got := age(passed); got != want {
			t.Errorf("%v: got %q", passed, got)
		}
	}
}

func TestAnEntryMatchesItsValueAndNoOther(t *testing.T) {
	s := newScratch(t, "")
	facts := gather.Facts(s.machine)
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	for table, callFor := range map[string]func(string) policy.Call{
		"[path.r]\n": func(value string) policy.Call { return callWith("Read", "file_path", "/opt/x"+value+"x") },
		sqlRule:      query,
		commandRule:  func(value string) policy.Call { return bash("tool x " + quote(value)) },
	} {
		decide := func(t *rapid.T, entries string, call policy.Call) (policy.Layers, policy.Verdict) {
			p, err := policy.Parse("p", "version = 1\n"+table+"allow = ["+entries+"]", nil)
			if err != nil {
				t.Fatal(err)
			}
			layers := policy.Layers{{Scope: policy.Project, Policy: p}}
			for _, v := range layers.Decide(call, facts).Verdicts {
				if strings.HasSuffix(v.Rule, ".r") {
					return layers, v
				}
			}
			t.Skip("the rule takes no value from it")
			return nil, policy.Verdict{}
		}
		rapid.Check(t, func(t *rapid.T) {
			text := rapid.StringOfN(rapid.RuneFrom([]rune(`a*?[]{},!\'" (|;^<é`)), 1, 4, -1)
			value := text.Draw(t, "value")
			layers, v := decide(t, "", callFor(value))
			e, err := editFor(v, RuleOf(v, layers.Rules()), facts.Places)
			if err != nil {
				return
			}
			entry := strings.TrimSuffix(strings.TrimPrefix(e.String(), "add "), " to allow in ["+e.rule.ID+"]")
			if _, v := decide(t, entry, callFor(value)); !v.Effect.Passes() {
				t.Fatalf("%s does not match %q", entry, value)
			}
			for _, other := range []string{"a", "aa", value + "a", text.Draw(t, "other")} {
				if _, v := decide(t, entry, callFor(other)); other != value && v.Effect.Passes() {
					t.Fatalf("%s matches %q", entry, other)
				}
			}
		})
	}
}

func TestAnOrganisationsRuleIsForItsAdministrator(t *testing.T) {
	s := newScratch(t, "")
	call := &stoppedCall{machine: s.machine, facts: gather.Facts(s.machine), tool: "Write"}
	call.layers = policy.Layers{{Scope: policy.Organisation, Policy: &policy.Policy{}}}
	d := call.layers.Decide(write("/opt/a"), call.facts)
	if notice := Notice(call.layers, d, call.facts.Places); notice != "" {
		t.Errorf("the notice is %q", notice)
	}
	for _, target := range []Target{Local, Project, User} {
		p, err := call.plan(target, objectionsIn(d))
		if err != nil || !p.isBlocked() || !strings.Contains(p.obstacles[0].remedy.Error(), "administrator") {
			t.Errorf("got %+v, %v", p, err)
		}
	}
}

func TestOnlyTheQuestionAboutTheCommandItselfIsItsOwn(t *testing.T) {
	s := newScratch(t, "")
	for text, want := range map[string]bool{
		"hookpin allow --yes": true, "hookpin pin": false, "hookpin allow; touch /opt/a": false, "ls": false,
	} {
		if _, d := s.decide(bash(text)); IsOwnQuestion(d) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}
