//go:build linux

package sandbox

import "os"

// InstallSDK lets a script in the home folder, or below it, import the Agent SDK.
func (b *Box) InstallSDK() {
	b.t.Helper()
	b.check(os.Symlink(npmDir+"/sdk/node_modules", b.Path("~/node_modules")))
}
