//go:build unix

package gather

// longName finds nothing, since only Windows has short names.
func longName(string) (name string, isShort bool) { return "", false }
