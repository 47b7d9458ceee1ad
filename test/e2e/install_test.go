//go:build e2e && linux

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"hookpin/test/e2e/sandbox"
)

// buildInstallers builds the last commit as a stranger would: from a clone,
// outside the checkout. The results appear in a box under Bin/installers.
func buildInstallers(stage string) error {
	selected, err := isSelected("TestInstall")
	if !selected {
		return err
	}
	checkout, err := filepath.Abs("../..")
	if err != nil {
		return err
	}
	out := filepath.Join(stage, "installers")
	clone := filepath.Join(out, "clone")
	defer os.RemoveAll(clone)
	run := func(dir string, argv ...string) error {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "GOBIN="+filepath.Join(out, "gobin"))
		if output, err := cmd.CombinedOutput(); err != nil {
			// The error is not wrapped, because sandbox.Main would take its exit status for that of the tests.
			return fmt.Errorf("%q: %s\n%s", argv, err.Error(), output)
		}
		return nil
	}
	if err := run(stage, "git", "clone", "--quiet", "file://"+checkout, clone); err != nil {
		return err
	}
	if err := run(clone, "go", "install", "./cmd/hookpin"); err != nil {
		return err
	}
	if _, err := exec.LookPath("goreleaser"); err != nil {
		return nil // The tests of the release files skip.
	}
	if err := narrowRelease(filepath.Join(clone, ".goreleaser.yaml"), filepath.Join(out, "dist")); err != nil {
		return err
	}
	return run(clone, "goreleaser", "release", "--snapshot")
}

// isSelected reports whether the flag -run lets a top-level test run.
func isSelected(test string) (bool, error) {
	flag.Parse()
	topLevelPattern, _, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	return regexp.MatchString(topLevelPattern, test)
}

// narrowRelease makes a GoReleaser configuration build this platform alone, into dist.
func narrowRelease(path, dist string) error {
	var config struct {
		Dist   string
		Builds []map[string]any
		Rest   map[string]any `yaml:",inline"`
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(data, &config); err != nil {
		return err
	}
	config.Dist = dist
	for _, build := range config.Builds {
		build["goos"] = []string{runtime.GOOS}
		build["goarch"] = []string{runtime.GOARCH}
	}
	data, err = yaml.Marshal(config)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func TestInstall(t *testing.T) {
	ways := []struct {
		name   string
		from   string // a folder of buildInstallers
		script string // runs there, and installs into "$1"
		bin    string // where the binary then is, under "$1"
	}{
		{name: "go install", from: "gobin", script: `cp hookpin "$1"`},
		{
			name: "archive", from: "dist",
			script: `sha256sum --check checksums.txt && tar -xzf hookpin_*.tar.gz -C "$1" && test -f "$1/LICENSE"`,
		},
		{name: "deb", from: "dist", script: `dpkg-deb --extract hookpin_*.deb "$1"`, bin: "/usr/bin"},
	}
	for _, way := range ways {
		t.Run(way.name, func(t *testing.T) {
			box := sandbox.New(t)
			from := box.Bin + "/installers/" + way.from
			to := box.Path("~/installed")
			_, err := exec.LookPath("dpkg-deb")
			cannotUnpack := way.name == "deb" && err != nil
			if !box.Exists(from) || cannotUnpack {
				t.Skip("this needs goreleaser on PATH, and dpkg-deb for the .deb")
			}
			box.Remove(box.Bin + "/hookpin")
			box.Must("sh", "-c", `mkdir "$1" && cd "$2" && `+way.script, "sh", to, from)
			box.Must("ln", "-s", to+way.bin+"/hookpin", box.Bin)

			version := box.Must("hookpin", "version")
			if way.from == "dist" && !strings.Contains(version, "SNAPSHOT") {
				t.Errorf("the release has no version: %s", version)
			}
			box.Must("hookpin", "init", "--yes")
			box.Write(".env", "API_TOKEN=stands-for-a-token\n")
			good := sandbox.Bash("ls")
			bad := sandbox.Bash("cat .env")
			box.Claude().Prompt("go", good, bad)
			wantRan(t, good)
			wantRefused(t, bad, "path.secrets")
		})
	}
}
