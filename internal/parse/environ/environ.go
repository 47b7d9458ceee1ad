// Package environ reads an environment that is given as NAME=value strings.
package environ

import (
	"runtime"
	"slices"
	"strings"
)

// Lookup returns a variable's value and whether it is set. The last entry of a name counts.
func Lookup(env []string, name string) (string, bool) {
	ignoreCase := runtime.GOOS == "windows"
	for _, entry := range slices.Backward(env) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name {
			return value, true
		}
		if ignoreCase && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}
