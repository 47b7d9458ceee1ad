package machine

import "golang.org/x/sys/windows"

// Executable returns a path that runs the client's program, and the name of that file. Both are "" if not known.
func (c Client) Executable() (path, name string) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(c.PID))
	if err != nil {
		return "", ""
	}
	defer func() { _ = windows.CloseHandle(process) }()
	buffer := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(buffer))
	if err := windows.QueryFullProcessImageName(process, 0, &buffer[0], &size); err != nil {
		return "", ""
	}
	path = windows.UTF16ToString(buffer[:size])
	return path, path
}
