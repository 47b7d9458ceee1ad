package claude

import (
	"os"
	"reflect"
	"runtime"

	"golang.org/x/sys/unix"
)

// namesOf returns an open file's path, and a name that opens it again. /dev/fd would give a copy that cannot read.
func namesOf(f *os.File) (path, openAs string) {
	// fcntl takes the address as a number, so the buffer must not move until it returns.
	buffer := new([unix.PathMax]byte)
	var pinner runtime.Pinner
	pinner.Pin(buffer)
	defer pinner.Unpin()
	if _, err := unix.FcntlInt(f.Fd(), unix.F_GETPATH, int(reflect.ValueOf(buffer).Pointer())); err != nil {
		return "", ""
	}
	path = unix.ByteSliceToString(buffer[:])
	return path, path
}
