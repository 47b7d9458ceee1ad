//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

func TestNoPagerOfTheProjects(t *testing.T) {
	home := t.TempDir()
	project := filepath.Join(home, "project")
	own, usual := home+"/my bin/pager", home+"/usual/less"
	for _, program := range []string{own, usual, home + "/usual/view", project + "/bin/view", project + "/bin/most"} {
		if err := files.Write(program, []byte("#!/bin/sh\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	err := errors.Join(os.Symlink(project+"/bin/most", home+"/link"), os.Mkdir(project+"/.git", 0o755))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(project)
	t.Setenv("PATH", home+"/usual:"+project+"/bin")
	m, _ := machine.Find(machine.Env{"HOME=" + home}, project, home)

	for chosen, want := range map[string][]string{
		"":                              {usual},
		own:                             {own},
		"view -R -":                     {home + "/usual/view", "-R", "-"},
		"missing":                       {usual},
		"most":                          {usual},
		"./bin/most":                    {usual},
		home + "/link":                  {usual},
		"view " + project + "/bin/most": {usual},
	} {
		t.Setenv("PAGER", chosen)
		if got := findPager(m); len(got) < len(want) || !slices.Equal(got[:len(want)], want) {
			t.Errorf("PAGER=%s: got %q, want %q", chosen, got, want)
		}
	}
}
