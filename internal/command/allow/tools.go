package allow

import (
	"fmt"

	"hookpin/internal/parse/tomledit"
	"hookpin/internal/store/machine"
)

// A Rewrite is a policy file's content before and after an edit.
type Rewrite struct {
	Path          string
	Before, After []byte // Before is nil if there is no file
}

// ListTools returns a policy file with entries added to allow and to ask in [tools]. It writes nothing.
func ListTools(m *machine.Machine, target Target, allowed, asked []string) (Rewrite, error) {
	f, err := openFile(m, target)
	if err != nil {
		return Rewrite{}, err
	}
	lists := []struct {
		key     string
		entries []string
	}{{"allow", allowed}, {"ask", asked}}
	for _, list := range lists {
		f.text, err = tomledit.Append(f.text, []string{"tools", list.key}, list.entries...)
		if err != nil {
			return Rewrite{}, fmt.Errorf("%s: %w", m.Short(f.path), err)
		}
	}
	after, err := f.encode()
	return Rewrite{Path: f.path, Before: f.original, After: after}, err
}
