package gather

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// longName returns the name in full, if path ends in a short name such as PROGRA~1. It follows no link.
func longName(path string) (name string, isShort bool) {
	written := filepath.Base(path)
	if !strings.Contains(written, "~") {
		return "", false
	}
	short, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return "", false
	}
	long := make([]uint16, windows.MAX_LONG_PATH)
	if n, err := windows.GetLongPathName(short, &long[0], windows.MAX_LONG_PATH); err != nil || int(n) > len(long) {
		return "", false
	}
	name = filepath.Base(windows.UTF16ToString(long))
	return name, !strings.EqualFold(name, written)
}
