package fspath_test

import (
	"strings"
	"testing"

	"hookpin/internal/parse/fspath"
)

// windowsDisk has, for each path in lower case, "" for a folder, "= " and a long name, or "-> " and a link's target.
type windowsDisk map[string]string

func (d windowsDisk) Lstat(path string) (fspath.Kind, string) {
	entry, found := d[strings.ToLower(path)]
	sign, target, _ := strings.Cut(entry, " ")
	if !found {
		return fspath.Missing, ""
	}
	return map[string]fspath.Kind{"": fspath.Folder, "=": fspath.Alias, "->": fspath.Link}[sign], target
}

func (windowsDisk) ReadDir(string, int) ([]string, bool) { return nil, false }
func (windowsDisk) ReadFile(string) string               { return "" }

const windowsProject = `C:\Users\Pat.Smith\shop`

func windowsSpace() *fspath.Space {
	disk := windowsDisk{
		`c:\`: "", `c:\dev`: "", `c:\unc`: "", `c:\users`: "",
		`c:\users\pat.smith`: "", `c:\users\pat.smith\shop`: "",
		`c:\users\pat.smith\.ssh`:          "",
		`c:\users\pat~1.smi`:               "= Pat.Smith",
		`c:\users\pat.smith\ssh~1`:         "= .ssh",
		`c:\users\pat.smith\shop\linked~1`: "= linked keys",

		`c:\users\pat.smith\shop\linked keys`: `-> C:\Users\PAT~1.SMI\SSH~1`,
	}
	places := fspath.Places{
		OS: "windows", Host: "DESK", Home: `C:\Users\PAT~1.SMI`, Project: windowsProject, Start: windowsProject,
	}
	return fspath.New(disk, places)
}

func TestWindowsSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"/c/users/pat.smith/.ssh/key": {
			`~\.ssh\key`, `..\SSH~1\key`, `C:\Users\PAT~1.SMI\ssh~1.\key`, `linked keys\key`, `LINKED~1/key`,
			`C:..\.ssh\key`, `c:../.ssh/key`, `/c/Users/Pat.Smith/shop/C:..\.ssh\key`,
			`\Users\Pat.Smith\.ssh\key`, `/Users/Pat.Smith/.ssh/key`,
			`/cygdrive/c/Users/Pat.Smith/.ssh/key`, `/proc/cygdrive/c/Users/Pat.Smith/.ssh/key`,
			`\\?\UNC\localhost\c$\Users\Pat.Smith\.ssh\key`, `\\desk\C$\Users\Pat.Smith\.ssh\key`,
		},
		"/c/users/pat.smith/shop/.env":  {`C:.env`, `c:.env.`},
		"/c/users/pat.smith/shop/new~1": {`new~1`},
		"/d/a":                          {`D:a`, `D:\a`, `/mnt/d/a`},
		"/c":                            {`C:`, `C:\`, `\\?\C:\`},
		"/unc/attic/c$/a":               {`\\attic\c$\a`, `\\?\UNC\attic\c$\a`},
		"/dev/null":                     {`NUL`, `/dev/null`, `/dev/clipboard`},
		"/orders/42":                    {`/orders/42`},
	} {
		for _, name := range spellings {
			space := windowsSpace()
			if got := space.Locate(space.Abs(name, windowsProject)).Resolved[0]; got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

// Removing a link leaves its target alone. Removing a short name does not.
func TestAShortNameIsALinkOnlyIfTheLongOneIs(t *testing.T) {
	const link = "/c/users/pat.smith/shop/linked keys"
	space := windowsSpace()
	for name, want := range map[string]string{`..\SSH~1`: "", `/Users`: "", `~\shop\LINKED~1`: link} {
		if at, _ := space.LocateLink(space.Abs(name, windowsProject)); at.Written != want {
			t.Errorf("%s: got %q, want %q", name, at.Written, want)
		}
	}
	if got := space.Locate(space.Abs(`LINKED~1\key`, windowsProject)).Written; got != link+"/key" {
		t.Errorf("it is written as %s", got)
	}
}

func TestPatternsWithOtherSpellingsOfAFolder(t *testing.T) {
	for _, entry := range []string{`~/.ssh`, `C:\Users\PAT~1.SMI\SSH~1`, `/Users/Pat.Smith`} {
		patterns, err := fspath.Compile(entry)
		if err != nil || !windowsSpace().Match(&patterns[0], "/c/users/pat.smith/.ssh/key", true) {
			t.Errorf("%s does not hold the key: %v", entry, err)
		}
	}
}
