package policy_test

import (
	"fmt"
	"time"

	"hookpin/policy"
)

// noFiles is a machine with nothing on its disk. A real program asks os.Lstat, os.ReadDir and os.ReadFile.
type noFiles struct{}

func (noFiles) Lstat(string) (policy.FileKind, string) { return policy.Missing, "" }
func (noFiles) ReadDir(string, int) ([]string, bool)   { return nil, false }
func (noFiles) ReadFile(string) string                 { return "" }

func Example() {
	p, err := policy.Parse("hookpin.toml", "version = 1\n[command.git]\ndeny = ['git push --force']", nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	layers := policy.Layers{{Scope: policy.Project, Policy: p}}
	facts := policy.Facts{
		Places: policy.Places{
			OS:      "linux",
			Home:    "/home/dev",
			Project: "/home/dev/app",
			Start:   "/home/dev/app",
			Temp:    []string{"/tmp"},
			Claude:  "/home/dev/.claude",
			Hookpin: []string{"/home/dev/.config/hookpin", "/home/dev/.local/state/hookpin"},
		},
		FS:  noFiles{},
		Env: []string{"HOME=/home/dev"},
		Now: time.Now(),
	}
	for _, input := range []string{
		`{"command": "git push origin main"}`,
		`{"command": "git push origin main -f"}`,
		`{"command": "cat ~/.ssh/id_ed25519"}`,
	} {
		d := layers.Decide(policy.Call{Tool: "Bash", Input: input}, facts)
		fmt.Println(d.Effect, d.Rules())
	}
	// Output:
	// allow []
	// deny [command.git command.destructive]
	// deny [path.secrets]
}
