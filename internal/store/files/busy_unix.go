//go:build unix

package files

import "os"

// Here a file can be opened and replaced whoever has it open.

func openFile(path string, flag int) (*os.File, error) { return os.OpenFile(path, flag, privateFile) }

func rename(from, to string) error { return os.Rename(from, to) }
