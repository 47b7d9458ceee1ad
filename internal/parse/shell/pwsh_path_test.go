package shell

import (
	"slices"
	"testing"
)

func TestLoadingVariablesHidesNoCopyOfTheirFile(t *testing.T) {
	for body, wantRead := range map[string]bool{
		`Set-Content "env:$k" $v`:                       false,
		`Set-Content "env:$k" $v; Set-Content notes $v`: true,
		`Set-Content "env:$k", notes $v`:                true,
	} {
		script := `Get-Content .env | ForEach-Object { $k, $v = $_ -split '='; ` + body + ` }`
		got := Analyze(script, Env{Cwd: "/project", Home: "/home/me", Dialect: PowerShell})
		isRead := slices.ContainsFunc(got.Files, func(f File) bool {
			return f.Path == "/project/.env" && f.Access == Read
		})
		if isRead != wantRead || got.Unreadable != nil {
			t.Errorf("%s: .env is read = %v, want %v; unreadable: %q", body, isRead, wantRead, got.Unreadable)
		}
	}
}
