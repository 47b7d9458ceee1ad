//go:build !darwin

package machine

import (
	"strconv"
	"strings"

	"hookpin/internal/store/files"
)

// CommandLine returns the words that started the client, or nil if the system has no /proc to show them.
func (c Client) CommandLine() []string { return c.readList("cmdline") }

// StartEnv returns the environment that the client was started in, or nil if the system does not show it.
func (c Client) StartEnv() Env { return c.readList("environ") }

func (c Client) readList(name string) []string {
	const maxList = 8 << 20
	data, err := files.Read("/proc/"+strconv.Itoa(c.PID)+"/"+name, maxList)
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}
