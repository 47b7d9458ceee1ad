package hook

import (
	"context"
	"path/filepath"
)

// directoryAdded remembers a folder that the person gave to Claude Code with /add-dir. It outlasts /clear.
func (e *event) directoryAdded(context.Context) (Reply, error) {
	folder := e.text("directory")
	if !filepath.IsAbs(folder) {
		return Reply{}, nil
	}
	if err := e.session.OfClient(e.machine).AddFolders(filepath.Clean(folder)); err != nil {
		e.tellOfLostHistory(err)
	}
	return Reply{}, nil
}
