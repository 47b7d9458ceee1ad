package main

import (
	"slices"
	"testing"
)

// The library by itself reads some patterns differently, such as [^a].
func TestOnlyOnePackageUsesTheGlobLibrary(t *testing.T) {
	for _, p := range linkedPackages(t) {
		usesLibrary := isOurs(p.path) && slices.Contains(p.imports, "github.com/gobwas/glob")
		if usesLibrary && p.path != "hookpin/internal/parse/glob" {
			t.Errorf("%s imports gobwas/glob; use internal/parse/glob", p.path)
		}
	}
}
