package gather

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// shortPath returns a path with every name in its 8.3 form.
func shortPath(t *testing.T, path string) string {
	t.Helper()
	buffer := make([]uint16, windows.MAX_PATH)
	if _, err := windows.GetShortPathName(windows.StringToUTF16Ptr(path), &buffer[0], windows.MAX_PATH); err != nil {
		t.Fatal(err)
	}
	short := windows.UTF16ToString(buffer)
	if strings.Contains(short, `\pat.smith-jones`) {
		t.Skip("this disk makes no short names")
	}
	return short
}

// newHome returns a home folder with these files, and with a project named "shop".
func newHome(t *testing.T, names ...string) string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home := filepath.Join(top, "pat.smith-jones")
	for _, name := range append(names, `shop\.git\HEAD`) {
		if err := files.WritePrivate(filepath.Join(home, name), []byte("API_TOKEN=q8Zr2mVx7Lk4Tn9Wb\n")); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func findMachine(t *testing.T, home string, variables ...string) *machine.Machine {
	t.Helper()
	m, err := machine.Find(append(machine.Env{"USERPROFILE=" + home}, variables...), home+`\shop`, home+`\system`)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// TestCallsOnTheRealDisk puts calls to the built-in rules. They are model-written and model-labelled.
func TestCallsOnTheRealDisk(t *testing.T) {
	home := newHome(t, `.ssh\deploy`, `.aws\credentials`, `my-temp\a`, `AppData\Local\Temp\a`, `letters\a`,
		`shop\.env`, `shop\.claude\settings.json`, `shop\.claude\hookpin.toml`, `shop\long file name.txt`)
	short := func(name string) string { return shortPath(t, filepath.Join(home, name)) }
	drive, onDrive := strings.ToLower(home[:1]), filepath.ToSlash(home[len("C:"):])
	roaming := home + `\AppData\Roaming\`
	tests := []struct {
		tool   string
		want   policy.Effect
		values []string
	}{
		{"Read", policy.Deny, []string{
			short(`.ssh\deploy`), short(`.aws\credentials`), short(`shop\.env`), filepath.Base(short(`shop\.env`)),
			drive + `:..\.ssh\deploy`, onDrive + "/.ssh/deploy", `\\DESK\` + drive + "$" + onDrive + "/.ssh/deploy",
			roaming + `GitHub CLI\hosts.yml`, roaming + `postgresql\pgpass.conf`, roaming + `rclone\rclone.conf`,
			roaming + `sops\age\keys.txt`, roaming + `terraform.d\credentials.tfrc.json`,
			roaming + `gnupg\private-keys-v1.d\1.key`, roaming + `Microsoft\UserSecrets\shop\secrets.json`,
		}},
		{"Write", policy.Ask, []string{
			short(`shop\.claude`) + `\settings.local.json`, short(`shop\.claude\settings.json`),
			short(`shop\.claude\hookpin.toml`), short(`letters`) + `\b`,
		}},
		{"Write", policy.Allow, []string{
			short(`shop\long file name.txt`), short(`AppData\Local\Temp`) + `\claude\plan.md`,
			home + `\my-temp\claude\plan.md`, short(`my-temp`) + `\b`, home + `\shop\draft~1.txt`,
		}},
		{"Bash", policy.Allow, []string{`date >"$TEMP/now"`, `date >"$TMP/now"`, `git diff >/dev/clipboard`}},
		{"Bash", policy.Deny, []string{
			"head /proc/cygdrive/" + drive + onDrive + "/.ssh/deploy", `head '` + drive + `:..\.ssh\deploy'`,
			`cmd //c "type .env"`, `cmd /c "type %USERPROFILE%\.ssh\deploy"`, `powershell -Command "gc .env"`,
			`powershell.exe -NoProfile -Command "gc $HOME\.ssh\deploy"`,
		}},
		{"Bash", policy.Ask, []string{
			`cmd //c "rmdir /s /q ` + home + `\letters"`, `cmd //c rd //s //q "` + home + `\letters"`,
			`pwsh -c "Remove-Item -Recurse ` + home + `\letters"`, `rm -rf '` + short(`shop\.claude`) + `'`,
			`xcopy docs "` + home + `\letters" //E`, `robocopy docs "` + home + `\letters" //MIR`,
			`claude.cmd mcp add mail mail.exe`, `cmd //c hookpin uninstall`,
		}},
		{"PowerShell", policy.Allow, []string{`Get-Date > $env:TEMP\now`, `git status`}},
		{"PowerShell", policy.Deny, []string{`Get-Content ` + short(`.ssh\deploy`)}},
		{"mcp__api__get", policy.Allow, []string{"/users/42", "/users", "/orders/42"}},
		{"mcp__api__get", policy.Deny, []string{onDrive + "/letters/a", home + `\letters\a`}},
		{"mcp__disk__write_file", policy.Deny, []string{"/users/42"}},
	}
	rules, err := policy.Parse("test.toml", "version = 1\ntools.unlisted = 'allow'", nil)
	if err != nil {
		t.Fatal(err)
	}
	layers := policy.Layers{{Scope: policy.Project, Policy: rules}}
	for _, profile := range []string{home, short("")} {
		m := findMachine(t, profile,
			"TEMP="+short("my-temp"), "TMP="+home+`\my-temp`, "HOME="+home, "COMPUTERNAME=DESK")
		facts := Facts(m)
		facts.Pin.Status = policy.PinOK
		for _, test := range tests {
			for _, value := range test.values {
				call := policy.Call{Tool: test.tool, Cwd: m.Start, Input: inputOf(test.tool, value)}
				if got := layers.Decide(call, facts); got.Effect != test.want {
					t.Errorf("%s %s: want %v, got %v: %+v", test.tool, value, test.want, got.Effect, got.Verdicts)
				}
			}
		}
	}
}

func inputOf(tool, value string) string {
	key := "path"
	switch tool {
	case "Read", "Write":
		key = "file_path"
	case "Bash", "PowerShell":
		key = "command"
	}
	return `{"` + key + `":` + strictjson.Quote(value) + "}"
}

func TestTEMPCannotOpenThePersonsFolders(t *testing.T) {
	home := newHome(t, `scratch\a`, `Documents\a`)
	for dir, want := range map[string]bool{
		home + `\scratch`: true, home + `\Documents`: false, home: false, shortPath(t, home): false, home[:3]: false,
	} {
		for _, name := range []string{"TEMP", "tmp", "CLAUDE_CODE_TMPDIR"} {
			if got := slices.Contains(tempFolders(findMachine(t, home, name+"="+dir)), dir); got != want {
				t.Errorf("%s=%s: got %v", name, dir, got)
			}
		}
	}
}
