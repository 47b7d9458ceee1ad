package policy_test

import (
	"path"
	"strconv"
	"strings"
	"testing"

	"hookpin/policy"
)

// hugeData is a disk on which the project's data holds a thousand folders, each of a thousand folders, and so on.
type hugeData struct{ disk }

const dataFolder = "/home/dev/project/data"

func (d hugeData) Lstat(name string) (policy.FileKind, string) {
	if strings.HasPrefix(name, dataFolder) {
		return policy.Folder, ""
	}
	return d.disk.Lstat(name)
}

func (d hugeData) ReadDir(dir string, limit int) (names []string, ok bool) {
	if !strings.HasPrefix(dir, dataFolder) {
		return d.disk.ReadDir(dir, limit)
	}
	for i := range 1000 {
		names = append(names, strconv.Itoa(i))
	}
	return names, len(names) <= limit
}

func TestTheSearchOfASentFolderEnds(t *testing.T) {
	facts := linux()
	files := facts.FS.(disk)
	files.files[path.Join(dataFolder, "0")] = ""
	facts.FS = hugeData{files}
	for command, want := range map[string]policy.Effect{
		"rsync -a --exclude .env ./ host:app":                policy.Ask,
		"rsync -a --exclude .env --exclude data ./ host:app": policy.Allow,
	} {
		d := policy.Layers{}.Decide(call("Bash", `{"command":"`+command+`"}`), facts)
		wantEffect(t, command, d, want)
		if want == policy.Ask && !strings.Contains(d.Message(), "too many files") {
			t.Errorf("%s: %s", command, d.Message())
		}
	}
}
