//go:build unix

package fspath_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/gather"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// realDisk is the product's view of the disk, in this package's types.
type realDisk struct{ policy.FS }

func (d realDisk) Lstat(path string) (fspath.Kind, string) {
	kind, target := d.FS.Lstat(path)
	return fspath.Kind(kind), target
}

func realSpace(root string) *fspath.Space {
	facts := gather.Facts(&machine.Machine{Home: root, Root: root + "/a"})
	facts.Places.OS = "linux"
	return fspath.New(realDisk{facts.FS}, fspath.Places(facts.Places))
}

func TestPatterns(t *testing.T) {
	tests := []struct {
		pattern, name string
		want          bool
	}{
		{".", "/h/a/x", true}, {".", "/h/ab", false},
		{"./src/", "/h/a/src/x", true}, {"./src", "/h/a/b/src", false}, {`.\src`, "/h/a/src", true},
		{"src", "/h/a/b/src/x", true}, {"src/x", "/h/a/b/src/x", false},
		{"*.pem", "/h/a/b/c.pem", true}, {"*.pem", "/h/c.pem", false}, {"**/*.pem", "/c.pem", true},
		{"../lib", "/h/lib/x", true}, {"./b/../../lib", "/h/lib", true},
		{"~/x", "/h/x", true}, {"/", "/x", true}, {"{tmp}/x", "/tmp/x/y", true},
		{"./src/**", "/h/a/src", true}, {"./*/x", "/h/a/b/c/x", false}, {"./{b/c,d}", "/h/a/b/c", true},
	}
	for _, tt := range tests {
		patterns, err := fspath.Compile(tt.pattern)
		got := false
		for _, p := range patterns {
			got = got || realSpace("/h").Match(&p, tt.name, false)
		}
		if err != nil || got != tt.want {
			t.Errorf("%q on %q: got %v, %v", tt.pattern, tt.name, got, err)
		}
	}
}

// FuzzLocate holds the resolution of links against the standard library's, and
// puts any text through the readers of patterns and of each system's paths.
func FuzzLocate(f *testing.F) {
	root, err := filepath.EvalSymlinks(f.TempDir())
	err = errors.Join(err, os.MkdirAll(root+"/a/b/c", 0o700))
	links := map[string]string{"a/u": "..", "a/d": "b/c", "a/b/r": root + "/a/d/..", "a/l": "l", "a/n": "none/x"}
	for link, target := range links {
		err = errors.Join(err, os.Symlink(target, root+"/"+link))
	}
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"d/../r/c", "u/a/./d//", "l/x", "n/../d", `C:\a\..\{b,c}*.`, `\\localhost\c$`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		space := realSpace(root)
		abs := root + "/a/" + name
		got := space.Locate(abs).Resolved[0]
		want, err := filepath.EvalSymlinks(abs)
		const tooShortForLinkLimit = 60 // the standard library follows more links than a kernel does
		canCompare := err == nil && strings.HasPrefix(want, root) && len(name) < tooShortForLinkLimit
		if canCompare && got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
		patterns, _ := fspath.Compile(name + "x")
		for _, system := range []string{"linux", "darwin", "windows"} {
			places := fspath.Places{OS: system, Home: root, Project: root + "/a"}
			other := fspath.New(realDisk{gather.Facts(&machine.Machine{}).FS}, places)
			at := other.Locate(other.Abs(name, root))
			if !strings.HasPrefix(at.Written, "/") {
				t.Errorf("%s: %q is not absolute", system, at.Written)
			}
			for _, p := range patterns {
				other.Match(&p, at.Written, false)
				other.Below(&p, at.Written)
			}
		}
	})
}
