package sessions

import (
	"os"
	"path/filepath"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// FirstTime reports whether nobody has been told text in a project yet, and notes that they now are,
// as an empty file told/DIGEST in the state folder. If that cannot be made, it is never the first time.
func FirstTime(m *machine.Machine, project, text string) bool {
	f, err := files.OpenPrivate(filepath.Join(m.StateDir, "told", digestOf(project+"\x00"+text)), os.O_WRONLY|os.O_EXCL)
	return err == nil && f.Close() == nil
}
