package claude

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pathBuffer is no local variable, because fcntl gets its address as a number, and a stack can move.
var pathBuffer [unix.PathMax]byte

// namesOf returns an open file's path, and a name that opens it again. /dev/fd would give a copy that cannot read.
func namesOf(f *os.File) (path, openAs string) {
	if _, err := unix.FcntlInt(f.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(&pathBuffer)))); err != nil {
		return "", ""
	}
	path = unix.ByteSliceToString(pathBuffer[:])
	return path, path
}
