package pin

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// A file name longer than maxNameLength is cut to cutNameLength, and ends in a hash of the server's name.
const (
	maxNameLength = 150
	cutNameLength = 100
)

// FileName returns a name that is one harmless path segment on every system,
// and different for different servers. An ordinary name stays as it is.
func FileName(server string) string {
	var name strings.Builder
	for i, c := range []byte(server) {
		if needsEscape(server, i) {
			fmt.Fprintf(&name, "%%%02X", c)
		} else {
			name.WriteByte(c)
		}
	}
	if name.Len() > maxNameLength || server == "" {
		return fmt.Sprintf("%.*s~%.16x", cutNameLength, name.String(), sha256.Sum256([]byte(server)))
	}
	return name.String()
}

// needsEscape reports whether the byte at index i of a server's name cannot stand in a file name.
func needsEscape(server string, i int) bool {
	if i == 0 && isWindowsDevice(server) {
		return true
	}
	switch server[i] {
	case '@', '+':
		return false
	case '.', ' ':
		// A dot at the start hides the file, and Windows drops dots and spaces from the end.
		return i == 0 || i == len(server)-1
	}
	return !isNameByte(server[i])
}

// isWindowsDevice reports whether Windows takes a file of this name for a device, such as NUL or COM1.txt.
func isWindowsDevice(name string) bool {
	base, _, _ := strings.Cut(name, ".")
	base = strings.ToLower(strings.TrimRight(base, " "))
	if slices.Contains([]string{"con", "prn", "aux", "nul"}, base) {
		return true
	}
	port := strings.TrimRight(base, "0123456789")
	hasOneDigit := len(base) == len(port)+1
	return hasOneDigit && slices.Contains([]string{"com", "lpt"}, port)
}
