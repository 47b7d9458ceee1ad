package sessions

import (
	"strings"
)

// The file "added-folders" holds the folders that the person gave to Claude Code, each followed by a NUL.
const foldersName = "added-folders"

// AddFolders remembers folders that the person gave to Claude Code.
func (s *Session) AddFolders(folders ...string) error {
	if len(folders) == 0 {
		return nil
	}
	unlock, err := s.Lock(foldersName)
	if err != nil {
		return err
	}
	defer unlock()
	all := append(s.AddedFolders(), folders...)
	return s.Write(foldersName, []byte(strings.Join(all, "\x00")+"\x00"))
}

// AddedFolders returns what AddFolders was given. Those that cannot be read are left out, and so are asked about.
func (s *Session) AddedFolders() []string {
	data, _ := s.Read(foldersName)
	folders := strings.Split(string(data), "\x00")
	return folders[:len(folders)-1] // after the last NUL comes nothing, or a name that was cut short
}

// ForgetFolders undoes AddFolders.
func (s *Session) ForgetFolders() { s.remove(foldersName) }
