package sessions

import "encoding/json"

// SecretFiles are the files that a project's live secrets are read from, kept as JSON
// in "secret-files-DIGEST", where the digest is that of the project root. They hold no value.
type SecretFiles struct {
	Version int          `json:"version"`
	Files   []SecretFile `json:"files"`   // the nearest to the root first
	Partial bool         `json:"partial"` // the search for them reached a bound
	Told    []string     `json:"told"`    // the files of which the person has been told, and "" for a bound
}

// A SecretFile is one of SecretFiles.
type SecretFile struct {
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Reviewed string `json:"reviewed,omitempty"` // its files.Stamp when it was last checked for what cannot be read
}

const secretFilesVersion = 1

func secretFilesName(root string) string { return "secret-files-" + digestOf(root) }

// SecretFiles returns what SaveSecretFiles kept, unless that is missing or damaged.
func (s *Session) SecretFiles(root string) (list SecretFiles, ok bool) {
	data, err := s.Read(secretFilesName(root))
	if err != nil || json.Unmarshal(data, &list) != nil || list.Version != secretFilesVersion {
		return SecretFiles{}, false
	}
	return list, true
}

// SaveSecretFiles keeps the list for the project at root.
func (s *Session) SaveSecretFiles(root string, list SecretFiles) error {
	list.Version = secretFilesVersion
	data, err := json.Marshal(list)
	if err != nil {
		return err
	}
	return s.Write(secretFilesName(root), data)
}

// LockSecretFiles is for a change to the list, which parallel calls would otherwise undo.
func (s *Session) LockSecretFiles() (unlock func(), err error) { return s.Lock("secret-files") }
