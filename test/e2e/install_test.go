//go:build e2e && linux

package e2e

import (
	"errors"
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

func init() { programs.Prepare = append(programs.Prepare, buildInstallers) }

// buildInstallers builds the last commit as a stranger would: from a clone,
// outside the checkout. The results appear in a box under Bin/installers.
func buildInstallers(stage string) error {
	flag.Parse()
	selected, _, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	if wanted, err := regexp.MatchString(selected, "TestInstall"); !wanted {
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
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOBIN="+filepath.Join(out, "gobin"))
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%q: %s\n%s", argv, err.Error(), output) // A wrapped exit status would pass for the tests' own.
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

// narrowRelease makes a GoReleaser configuration build this platform alone, into dist.
func narrowRelease(path, dist string) error {
	var config struct {
		Dist   string
		Builds []map[string]any
		Rest   map[string]any `yaml:",inline"`
	}
	data, err := os.ReadFile(path)
	if err = errors.Join(err, yaml.Unmarshal(data, &config)); err != nil {
		return err
	}
	config.Dist = dist
	for _, build := range config.Builds {
		build["goos"], build["goarch"] = []string{runtime.GOOS}, []string{runtime.GOARCH}
	}
	data, err = yaml.Marshal(config)
	return errors.Join(err, os.WriteFile(path, data, 0o644))
}

func TestInstall(t *testing.T) {
	for _, way := range []struct{ name, from, script, bin string }{
		{"go install", "gobin", `cp hookpin "$1"`, ""},
		{"archive", "dist", `sha256sum --check checksums.txt && tar -xzf hookpin_*.tar.gz -C "$1" && test -f "$1/LICENSE"`, ""},
		{"deb", "dist", `dpkg-deb --extract hookpin_*.deb "$1"`, "/usr/bin"},
	} {
		t.Run(way.name, func(t *testing.T) {
			box := sandbox.New(t)
			from, to := box.Bin+"/installers/"+way.from, box.Path("~/installed")
			if _, err := exec.LookPath("dpkg-deb"); !box.Exists(from) || err != nil && way.name == "deb" {
				t.Skip("this needs goreleaser on PATH, and dpkg-deb for the .deb")
			}
			box.Remove(box.Bin + "/hookpin")
			box.Must("sh", "-c", `mkdir "$1" && cd "$2" && `+way.script, "sh", to, from)
			box.Must("ln", "-s", to+way.bin+"/hookpin", box.Bin)

			if version := box.Must("hookpin", "version"); way.from == "dist" && !strings.Contains(version, "SNAPSHOT") {
				t.Errorf("the release has no version: %s", version)
			}
			box.Must("hookpin", "init", "--yes")
			box.Write(".env", "A=1\n")
			good, bad := sandbox.Bash("ls"), sandbox.Bash("cat .env")
			box.Claude().Prompt("go", good, bad)
			wantRan(t, good)
			wantRefused(t, bad, "path.secrets")
		})
	}
}
