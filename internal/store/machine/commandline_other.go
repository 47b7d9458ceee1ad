//go:build !darwin

package machine

import (
	"strconv"
	"strings"

	"hookpin/internal/store/files"
)

// CommandLine returns the words that started the client, or nil if the system has no /proc to show them.
func (c Client) CommandLine() []string {
	const maxCommandLine = 8 << 20
	data, err := files.Read("/proc/"+strconv.Itoa(c.PID)+"/cmdline", maxCommandLine)
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}
