package machine

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// CommandLine returns the words that started the client, or nil if the system does not show them.
func (c Client) CommandLine() []string {
	words, _ := c.readStart()
	return words
}

// StartEnv returns the environment that the client was started in, or nil if the system does not show it.
func (c Client) StartEnv() Env {
	_, env := c.readStart()
	return env
}

func (c Client) readStart() (words, env []string) {
	// The answer is the number of words, the program's path, NULs as padding, the words, and the environment.
	const countSize = 4
	answer, err := unix.SysctlRaw("kern.procargs2", c.PID)
	if err != nil || len(answer) < countSize {
		return nil, nil
	}
	count := int(binary.NativeEndian.Uint32(answer))
	_, afterPath, _ := strings.Cut(string(answer[countSize:]), "\x00")
	all := strings.Split(strings.TrimLeft(afterPath, "\x00"), "\x00")
	if len(all) <= count || all[count] == "" {
		return all[:min(count, len(all))], nil
	}
	return all[:count], all[count:]
}
