//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
)

// UseOlderClient makes "claude" the older version that the Makefile installs.
func (b *Box) UseOlderClient() {
	b.t.Helper()
	link := filepath.Join(b.Bin, "claude")
	b.Remove(link)
	b.check(os.Symlink(filepath.Join(npmDir, "older", clientPath()), link))
}
